package reply

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/b3ubot/b3ubot/internal/lazy"
)

// call is a tool call that stands in a reply's text, as when a server doesn't know a model's template.
type call struct {
	name     string
	args     map[string]string
	exact    bool // the values are JSON strings, and so share no newline with a tag
	from, to int  // its place in the text
}

// editTools are the names under which this and other programs offer to change a file.
var editTools = []string{
	editTag, writeTag, deleteTag, moveTag, "write_to_file", "create_file", "replace_in_file", "apply_diff", "apply_patch",
	"insert_content", "search_and_replace", "str_replace", "str_replace_editor", "str_replace_based_edit_tool",
}

// IsEditTool tells whether this or another program offers to change a file under that name.
func IsEditTool(name string) bool { return slices.Contains(editTools, name) }

// readCalls turns the calls that change a file into blocks. Others are left in the text, for checkNoCall.
func (s Scope) readCalls(text string) (Reply, error) {
	var found Reply
	var words prose
	rest := 0
	for _, c := range findCalls(text) {
		name := c.arg("path", "file_path", "filename", "file")
		if s.quotes(text[c.from:c.to]) || !IsEditTool(c.name) && !s.meansFile(name) {
			continue
		}
		blocks, err := s.blocksOf(c, strings.TrimSpace(name))
		if err != nil {
			return Reply{}, err
		}
		if len(blocks) > 0 {
			words.addAll(text[rest:c.from])
			words.skipBlock()
			rest = c.to
			found.Blocks = append(found.Blocks, blocks...)
		}
	}
	words.addAll(text[rest:])
	found.Text = strings.TrimSpace(callWrapper().ReplaceAllString(words.String(), ""))
	return found, nil
}

func (c call) arg(names ...string) string {
	for _, name := range names {
		if value, ok := c.args[name]; ok {
			return value
		}
	}
	return ""
}

// blocksOf gives none for a call that only reads, and an error for a change whose meaning isn't certain.
func (s Scope) blocksOf(c call, name string) ([]Block, error) {
	content := c.arg("content", "contents", "file_text")
	anchor := c.arg(oldTag, "old_str", "old_text")
	verb := strings.ToLower(cmp.Or(c.args["command"], c.name))
	replacesAll := c.args["replace_all"] == "true" || cmp.Or(c.args["expected_count"], "1") != "1"
	switch {
	case name == "" || replacesAll:
	case c.name == deleteTag:
		return []Block{{Op: Delete, Path: name}}, nil
	case anchor != "" && c.has(newTag, "new_str", "new_text"):
		return []Block{{Op: Edit, Path: name, Old: anchor, New: c.arg(newTag, "new_str", "new_text")}}, nil
	case content != "" && (verb == "" || hasAnyPrefix(verb, "write", "create")):
		// One newline may be the tag's or the file's, so the file's end stays as it was.
		file, _ := s.file(name)
		losesBlankLine := !c.exact && strings.HasSuffix(file.Content, "\n\n") && !strings.HasSuffix(content, "\n\n")
		if losesBlankLine || !strings.HasSuffix(content, "\n") {
			content += "\n"
		}
		return []Block{s.unwrapBlock(Block{Op: Write, Path: name, New: content}, nil)}, nil
	case c.has("diff"):
		if edits, err := s.readSearchReplace(name + "\n" + c.args["diff"] + "\n"); err != nil || len(edits.Blocks) > 0 {
			return edits.Blocks, err
		}
	}
	if content != "" || anchor != "" || IsEditTool(c.name) {
		return nil, s.callInText(c.name)
	}
	return nil, nil
}

func (c call) has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		_, ok := c.args[name]
		return ok
	})
}

// findCalls gives the calls of the first dialect that text holds.
func findCalls(text string) []call {
	if calls := taggedCalls(text); len(calls) > 0 {
		return calls
	}
	return jsonCalls(text)
}

var (
	// A call opens as <function=NAME>, as <invoke name="NAME">, or as <NAME> with a <path> inside.
	callOpening = lazy.Regexp(`<function=([\w.-]+)>|<[^<>\s]* ?invoke name="([\w.-]+)">|<(\w+)>\s*<path>`)
	argOpening  = lazy.Regexp(`^\s*<(?:(parameter)=(\w+)|([^<>\s]* ?parameter) name="(\w+)"[^<>]*|((\w+)))>`)
	callClosing = lazy.Regexp(`^\s*</[^<>]+>`)
	callWrapper = lazy.Regexp(`</?[^<>\s]*(tool_calls?|function_calls)>\s*|\[TOOL_CALLS\]`)
	jsonOpening = lazy.Regexp(`\{\s*"(name|function|type|id|path|file_path)"\s*:`)
)

func taggedCalls(text string) (calls []call) {
	for from := 0; ; {
		at := callOpening().FindStringSubmatchIndex(text[from:])
		if at == nil {
			return calls
		}
		c := call{from: from + at[0]}
		for group := 2; group < len(at); group += 2 {
			if at[group] >= 0 {
				c.name = text[from+at[group] : from+at[group+1]]
			}
		}
		from = c.from + strings.IndexByte(text[c.from:], '>') + 1
		args, length, closed := taggedArgs(text[from:])
		if !closed {
			return calls
		}
		from += length
		c.args = args
		c.to = from
		calls = append(calls, c)
	}
}

// taggedArgs reads arguments up to their call's closing tag. Anything else between them means that a value held a tag.
func taggedArgs(text string) (args map[string]string, length int, closed bool) {
	args = map[string]string{}
	for rest := text; ; {
		match := argOpening().FindStringSubmatch(rest)
		if match == nil {
			closing := callClosing().FindString(rest)
			return args, len(text) - len(rest) + len(closing), closing != ""
		}
		tag, name := cmp.Or(match[1], match[3], match[5]), cmp.Or(match[2], match[4], match[6])
		value, after, ok := strings.Cut(rest[len(match[0]):], "</"+tag+">")
		_, repeated := args[name]
		if !ok || repeated || tag == name && strings.Contains(value, "<"+tag+">") {
			return nil, 0, false
		}
		args[name] = value
		// With name="...", a value usually stands as it is, and a newline at only one end is its own.
		if match[3] == "" || strings.HasPrefix(value, "\n") && strings.HasSuffix(strings.TrimRight(value, " \t"), "\n") {
			args[name] = betweenTags(value)
		}
		rest = after
	}
}

func jsonCalls(text string) (calls []call) {
	const mostTries = 200 // each may read to the end of the text
	for from, tries := 0, 0; tries < mostTries; tries++ {
		at := jsonOpening().FindStringIndex(text[from:])
		if at == nil {
			break
		}
		from += at[0]
		decoder := json.NewDecoder(strings.NewReader(text[from:]))
		var object map[string]json.RawMessage
		if decoder.Decode(&object) != nil {
			from++
			continue
		}
		c := jsonCall(object)
		c.from = from
		from += int(decoder.InputOffset())
		c.to = from
		calls = append(calls, c)
	}
	return calls
}

// jsonCall reads {"name": ..., "arguments": ...}, also under "function". Any other object is taken for arguments alone.
func jsonCall(object map[string]json.RawMessage) call {
	if inner := asObject(object["function"]); inner != nil {
		object = inner
	}
	c := call{name: asText(object["name"]), args: map[string]string{}, exact: true}
	for _, key := range []string{"arguments", "parameters", "input"} {
		if args := asObject(object[key]); args != nil {
			object = args
			break
		}
	}
	for key, value := range object {
		c.args[key] = asText(value)
	}
	return c
}

// asObject also takes an object inside a string. It is nil for anything else.
func asObject(raw json.RawMessage) (object map[string]json.RawMessage) {
	if json.Unmarshal([]byte(asText(raw)), &object) != nil {
		return nil
	}
	return object
}

func asText(raw json.RawMessage) (text string) {
	if json.Unmarshal(raw, &text) != nil {
		return string(raw)
	}
	return text
}

var (
	// calledName finds a tool's name where one of the chat templates in use would put it.
	calledName = lazy.Regexp(`(?:<function=|invoke name="|"name": ?"|functions\.|\[TOOL_CALLS\]|<tool_call>|<tool_name>|｜>|DSML｜|^<)\s*(\w+)`)
	// codeCall is a reply that is nothing but a call, written as code.
	codeCall   = lazy.Regexp(`(?s)^(?:<\|python_tag\|>|<tool_call>\s*|\[|print\()?(?:default_api\.)?(\w+)\(\w+ ?=.*\)\]?\s*(?:</tool_call>)?$`)
	tagForFile = lazy.Regexp(`^<(\w+) (?:path|file|file_path|filename)=["']([^"']+)["']`)
	inlineCode = lazy.Regexp("`[^`]+`")
)

// checkNoCall finds an attempt to call a tool, or to change a file, that nothing could read.
func (s Scope) checkNoCall(text string) error {
	if len(s.Tools) == 0 && s.Files == nil {
		return nil
	}
	if match := codeCall().FindStringSubmatch(strings.TrimSpace(Unfence(text))); match != nil && s.isTool(match[1]) && !s.quotes(match[1]+"(") {
		return s.callInText(match[1])
	}
	hasArguments := strings.Contains(text, `"arguments"`) || strings.Contains(text, `"parameters"`)
	for line := range strings.Lines(text) {
		if !strings.ContainsAny(line, `<"[`) {
			continue
		}
		plain := strings.TrimSpace(inlineCode().ReplaceAllString(line, ""))
		for _, match := range calledName().FindAllStringSubmatch(plain, -1) {
			if s.isTool(match[1]) && (hasArguments || match[0][0] != '"') && !s.quotes(line) {
				return s.callInText(match[1])
			}
		}
		match := tagForFile().FindStringSubmatch(plain)
		if match != nil && !strings.HasPrefix(match[1], "file") && s.meansFile(match[2]) && !s.quotes(line) {
			return fmt.Errorf("there is no <%s> block; change %s with <%s%s>", match[1], match[2], editTag, s.Suffix)
		}
	}
	return nil
}

func (s Scope) isTool(name string) bool {
	return slices.Contains(s.Tools, name) || s.Files != nil && IsEditTool(name)
}

func (s Scope) callInText(name string) error {
	name = cmp.Or(name, "a tool")
	if slices.Contains(s.Tools, name) {
		return fmt.Errorf("the call to %s stands in the reply's text, where it does nothing; make it as a real tool call", name)
	}
	return fmt.Errorf("the reply's text holds a call to %s, which can't be read; give each change in the form that the instructions ask for", name)
}
