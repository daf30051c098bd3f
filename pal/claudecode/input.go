package claudecode

import (
	"github.com/b3ubot/b3ubot/internal/jsonx"
	"github.com/b3ubot/b3ubot/pal"
	"github.com/b3ubot/b3ubot/pal/internal/adapt"
)

// block is a part of a message, as in Anthropic's API.
type block struct {
	Type   string  `json:"type"`
	Text   string  `json:"text,omitempty"`
	Source *source `json:"source,omitempty"`
}

type source struct {
	Type      string `json:"type"`
	MediaType string `json:"media_type"`
	Data      []byte `json:"data"`
}

// input is the conversation as the program's one message: its attachments, then its text.
func input(entries []pal.Entry) []byte {
	var blocks []block
	for _, entry := range entries {
		if a := entry.Attachment; a != nil {
			kind := "document"
			if adapt.IsImage(a) {
				kind = "image"
			}
			blocks = append(blocks, block{Type: kind, Source: &source{Type: "base64", MediaType: a.MediaType, Data: a.Data}})
		}
	}
	if blocks == nil {
		return inputLine(transcript(entries))
	}
	return inputLine(append(blocks, block{Type: "text", Text: transcript(entries)}))
}

// inputLine marks the message as composed by a program, so that nothing in it is expanded.
func inputLine[Content string | []block](content Content) []byte {
	type message struct {
		Role    string  `json:"role"`
		Content Content `json:"content"`
	}
	line, _ := jsonx.Marshal(struct { // strings and bytes always encode
		Type     string  `json:"type"`
		Message  message `json:"message"`
		Composed bool    `json:"client_composed"`
	}{"user", message{"user", content}, true})
	return append(line, '\n')
}
