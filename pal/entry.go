package pal

import (
	"fmt"
	"strconv"
	"strings"
)

// Role tells who an [Entry] is from.
type Role string

// The roles in a conversation.
const (
	User       Role = "user"
	Assistant  Role = "assistant"
	ToolResult Role = "tool"
)

// Entry is one item of a request's context: a message, a file or a tool's result.
type Entry struct {
	Role    Role   `json:"role"`
	Path    string `json:"path,omitempty"` // set when Content is that file's text
	Content string `json:"content"`

	ToolCalls  []ToolCall `json:"tool_calls,omitempty"`   // what an assistant asked for
	ToolCallID string     `json:"tool_call_id,omitempty"` // the call that a result answers
	IsError    bool       `json:"is_error,omitempty"`     // the result is the tool's error
	Sources    []string   `json:"sources,omitempty"`      // files whose text a result holds
}

// Text is the entry as a model should see it. A file stands between tags that
// name it, and that its own text can't close.
func (e Entry) Text() string {
	if e.Path == "" {
		return e.Content
	}
	tag := "file"
	for n := 2; strings.Contains(e.Content, "</"+tag+">"); n *= 3 {
		tag = "file_" + strconv.Itoa(n)
	}
	content := e.Content
	if content != "" && !strings.HasSuffix(content, "\n") {
		content += "\n"
	}
	return fmt.Sprintf("<%s path=%q>\n%s</%s>", tag, e.Path, content, tag)
}
