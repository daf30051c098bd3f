package egress

import (
	"math/rand"
	"reflect"
	"testing"
	"testing/quick"
	"time"

	"github.com/stretchr/testify/require"
)

// Every field of Traffic is filled at random, so one that the summary leaves out fails.
func TestASummaryKeepsAWholeRun(t *testing.T) {
	random := rand.New(rand.NewSource(1))
	for range 20 {
		value, _ := quick.Value(reflect.TypeFor[Traffic](), random)
		run := Run{"id", time.Unix(1e9, 7).UTC(), "/é", "provider", "recipe", "outcome", true, value.Interface().(Traffic), "", nil}
		for _, list := range []*[]string{&run.Traffic.Destinations, &run.Traffic.Sent, &run.Traffic.MayHave, &run.Traffic.Hidden} {
			*list = append(*list, "\x00")
		}
		packed := packRun(run)
		got, ok := unpackRun(packed)
		require.True(t, ok)
		require.Equal(t, run, got)
		for _, spoiled := range [][]byte{nil, packed[:random.Intn(len(packed))], append(packed, 0), []byte(`{"id":"a"}`)} {
			_, ok := unpackRun(spoiled)
			require.False(t, ok)
		}
	}
}
