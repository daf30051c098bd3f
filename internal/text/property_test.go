package text

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/b3ubot/b3ubot/internal/diff"
)

// storage is a way to save a file, with words in its own bytes.
type storage struct {
	encoding, bom string
	words         []string
	ascii         func(string) string
}

func same(text string) string { return text }

func utf16le(text string) string { return strings.Join(append(strings.Split(text, ""), ""), "\x00") }

var storages = []storage{
	{"", "", []string{"é", "日本", "\ufffd"}, same},
	{"", bomUTF8, []string{"é", "\ufeff"}, same},
	{"", "", []string{"\xf6\xdf", "\x81", "é", "\x95\x5c"}, same},
	{"", "\xff\xfe", []string{"\x05\x0a\x00\x01", "\x3d\xd8\x00\xde", "\xfd\xff"}, utf16le},
	{"shift_jis", "", []string{"\x95\x5c", "\x87\x90", "\x81\xe0"}, same},
	{"iso-2022-jp", "", []string{"\x1b$@I=\x1b(J", "\x1b$BI=\x1b(B"}, same},
}

// randomLines gives the bytes of n distinct lines.
func (s storage) randomLines(rng *rand.Rand, n int) []string {
	endings := [][]string{{"\n"}, {"\r\n"}, {"\r"}, {"\n", "\r\n", "\r\r\n"}}[rng.IntN(4)]
	if s.encoding == "iso-2022-jp" {
		endings = []string{"\n", "\r\n"}
	}
	lines := make([]string, n)
	for i := range lines {
		lines[i] = s.ascii(fmt.Sprintf("n%d= ", i)) + s.words[rng.IntN(len(s.words))] + s.ascii(endings[rng.IntN(len(endings))])
	}
	return lines
}

func TestUntouchedLinesKeepTheirBytes(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 3000 {
		s := storages[rng.IntN(len(storages))]
		raw := s.randomLines(rng, 2+rng.IntN(30))
		f, err := Decode([]byte(s.bom+strings.Join(raw, "")), s.encoding)
		require.NoError(t, err)
		var edited, kept []string
		for i, line := range diff.Lines(f.Text) {
			switch rng.IntN(8) {
			case 0:
			case 1:
				edited = append(edited, strings.Replace(line, "=", ":=", 1))
			case 2:
				edited = append(edited, "new\n")
				fallthrough
			default:
				edited, kept = append(edited, line), append(kept, raw[i])
			}
		}
		got, err := f.Encode(strings.Join(edited, ""))
		require.NoError(t, err)
		rest, found := bytes.CutPrefix(got, []byte(s.bom))
		for _, line := range kept {
			require.True(t, found)
			_, rest, found = bytes.Cut(rest, []byte(line))
		}
		require.True(t, found, "%q\n%q", raw, got)
		again, err := Decode(got, s.encoding)
		require.NoError(t, err)
		require.Equal(t, strings.Join(edited, ""), again.Text)
	}
}

func TestPickTakesExactlyTheChosenHunks(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	for range 500 {
		s := storages[rng.IntN(len(storages))]
		before := s.randomLines(rng, 41)
		after, want := slices.Clone(before), slices.Clone(before)
		var chosen []int
		for hunk := range 5 {
			at := 10 * hunk
			after[at] = []string{"", s.ascii("x") + before[at], before[at] + before[at]}[rng.IntN(3)]
			if rng.IntN(2) == 0 {
				want[at], chosen = after[at], append(chosen, hunk)
			}
		}
		file := func(lines []string) []byte { return []byte(s.bom + strings.Join(lines, "")) }
		got, err := Pick(file(before), file(after), s.encoding, chosen)
		require.NoError(t, err)
		require.Equal(t, file(want), got)
	}
}

func TestPickRefuses(t *testing.T) {
	middle := strings.Repeat("-\n", 9)
	before, after := []byte("a\n"+middle+"b\n"), []byte("\xff\xfe"+utf16le("x\n"+middle+"y\n"))
	_, err := Pick(before, after, "", []int{0})
	require.ErrorContains(t, err, "from utf-8 to utf-16le")
	_, err = Pick(before, after, "", []int{2})
	require.ErrorContains(t, err, "no hunk 3")
}

// FuzzRoundTrip holds for any bytes: unchanged text encodes to them, the stream agrees
// with Decode, and a line put first leaves all the others as they were.
func FuzzRoundTrip(f *testing.F) {
	encodings := []string{"", "shift_jis", "iso-2022-jp", "latin1", "utf-16le", "gb18030", "big5", "euc-kr"}
	for i, seed := range []string{"a\r\nb\nc", "\x95\x5c\r", "\x1b$BI=\x1b(B\n", "\xef\xbb\xbf\xf6\n", "\xff\xfeh\x00\n\x00", "a\r\r\n\r"} {
		f.Add([]byte(seed), uint8(i), "x\n")
	}
	f.Fuzz(func(t *testing.T, raw []byte, which uint8, other string) {
		encoding := encodings[int(which)%len(encodings)]
		file, err := Decode(raw, encoding)
		if err != nil {
			require.ErrorIs(t, err, ErrBinary)
			return
		}
		require.True(t, utf8.ValidString(file.Text))
		got, err := file.Encode(file.Text)
		require.NoError(t, err)
		require.Equal(t, string(raw), string(got))
		require.Equal(t, file.Text, stream(t, iotest.OneByteReader(bytes.NewReader(raw)), encoding))
		if file.Text != "" && !strings.HasPrefix(file.Text, "first") {
			got, err = file.Encode("first\n" + file.Text)
			require.NoError(t, err)
			require.True(t, strings.HasSuffix(string(got), file.body), "%q", got)
		}
		if got, err = file.Encode(other); err != nil {
			require.ErrorContains(t, err, "needs")
		} else if _, err = Pick(raw, got, encoding, nil); err != nil {
			t.Fatal(err)
		}
	})
}

func BenchmarkEditOneLine(b *testing.B) {
	for _, n := range []int{20_000, 200_000} {
		for i, s := range storages {
			raw := []byte(s.bom + strings.Join(s.randomLines(rand.New(rand.NewPCG(3, 3)), n), ""))
			b.Run(fmt.Sprintf("%d%s/%d", i, s.encoding, n), func(b *testing.B) {
				b.SetBytes(int64(len(raw)))
				for b.Loop() {
					f, err := Decode(raw, s.encoding)
					require.NoError(b, err)
					replaced, err := Replace(f.Text, Edit{Old: "n777=", New: "m="})
					require.NoError(b, err)
					_, err = f.Encode(replaced.Text)
					require.NoError(b, err)
				}
			})
		}
	}
}
