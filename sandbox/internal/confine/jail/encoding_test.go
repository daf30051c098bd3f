//go:build linux || darwin

package jail

import (
	"bufio"
	"reflect"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestASpecArrivesWhole(t *testing.T) {
	spec := &Spec{
		Kind: Landlock, Argv: []string{"a", "", "\xff\n"}, Env: []string{"A=1"}, Dir: "/d", Self: true, Loopback: true, MaxABI: 3,
		Read: []Mount{{"/a", "/b", true}}, Write: []Mount{{"/c", "/d", false}}, Links: []Link{{"/l", "t"}},
		Overlay: Overlay{[]string{"/1", "/2"}, "/u", "/w", "/at"}, Empty: [2]string{"/e", "/f"}, User: 1000, Group: 100,
	}
	for field, value := range reflect.ValueOf(*spec).Fields() {
		require.False(t, value.IsZero(), "this test must set %s", field.Name)
	}
	text := encode(spec)
	got, err := decode(bufio.NewReader(strings.NewReader(text)))
	require.NoError(t, err)
	assert.Equal(t, spec, got)

	_, err = decode(bufio.NewReader(strings.NewReader(text[:len(text)-1])))
	assert.Error(t, err)
}
