package ignore

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzIndex(f *testing.F) {
	stat := strings.Repeat("\x00", 62)
	f.Add([]byte("DIRC\x00\x00\x00\x02\x00\x00\x00\x01" + stat + "a\x00"))
	f.Add([]byte("DIRC\x00\x00\x00\x04\xff\xff\xff\xff" + stat + "\x00a\x00" + stat + "\x7fb\x00"))
	f.Fuzz(func(t *testing.T, index []byte) {
		require.LessOrEqual(t, len(indexPaths(index, 20)), len(index)/len(stat))
	})
}
