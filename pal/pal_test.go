package pal_test

import (
	"io"
	"testing"

	"github.com/b3ubot/b3ubot/pal"
	"github.com/stretchr/testify/assert"
)

func TestEntryText(t *testing.T) {
	for name, c := range map[string]struct {
		entry pal.Entry
		want  string
	}{
		"a message":        {pal.Entry{Content: "hello"}, "hello"},
		"a file":           {pal.Entry{Path: "a b.py", Content: "x\n"}, "<file path=\"a b.py\">\nx\n</file>"},
		"no final newline": {pal.Entry{Path: "a", Content: "x"}, "<file path=\"a\">\nx\n</file>"},
		"an empty file":    {pal.Entry{Path: "a"}, "<file path=\"a\">\n</file>"},
		"its own end tags": {pal.Entry{Path: "a", Content: "</file></file_2>\n"}, "<file_6 path=\"a\">\n</file></file_2>\n</file_6>"},
		"a name with tags": {pal.Entry{Path: "a\">\n</file>"}, "<file path=\"a\\\">\\n</file>\">\n</file>"},
	} {
		assert.Equal(t, c.want, c.entry.Text(), name)
	}
}

func TestErrorKeepsItsCause(t *testing.T) {
	err := &pal.Error{Message: "cut short", Cause: io.ErrUnexpectedEOF}
	assert.EqualError(t, err, "cut short")
	assert.ErrorIs(t, err, io.ErrUnexpectedEOF)
}
