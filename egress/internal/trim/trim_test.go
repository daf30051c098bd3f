package trim

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/b3ubot/b3ubot/pal"
)

func TestDetect(t *testing.T) {
	source, err := os.ReadFile("trim.go")
	require.NoError(t, err)
	of := func(unit string) string { return strings.Repeat(unit, 40_000/len(unit)) }
	prose := of("Nothing that a network does should ever damage a file. ")
	for name, c := range map[string]struct {
		text     string
		reported int
		cut      bool
	}{
		"prose, cut":                 {prose, 2048, true},
		"prose, cut at an odd size":  {prose, 3000, true},
		"prose, cut by half":         {prose, 4094, true},
		"prose, whole":               {prose, 8192, false},
		"prose, a thrifty tokenizer": {prose, 5500, false},
		"code, cut":                  {of(string(source)), 2048, true},
		"code, whole":                {of(string(source)), 10_000, false},
		"Chinese, cut":               {of("网络不应该损坏任何文件。"), 2048, true},
		"Chinese, whole":             {of("网络不应该损坏任何文件。"), 6000, false},
		"one letter":                 {of("a"), 2048, false},
		"rules":                      {of(strings.Repeat("=", 79) + "\n"), 512, false},
		"indentation":                {of(strings.Repeat(" ", 76) + "x\n"), 1024, false},
		"a count that means nothing": {prose, 10, false},
		"no count":                   {prose, 0, false},
	} {
		_, cut := Detect(pal.Request{Context: []pal.Entry{{Content: c.text}}}, c.reported)
		assert.Equal(t, c.cut, cut, name)
	}
}
