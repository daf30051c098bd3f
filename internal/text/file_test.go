package text

import (
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/b3ubot/b3ubot/internal/fault"
)

func stream(t testing.TB, r io.Reader, encoding string) string {
	t.Helper()
	r, err := NewReader(r, encoding)
	require.NoError(t, err)
	data, err := io.ReadAll(r)
	require.NoError(t, err)
	return string(data)
}

func TestDecodeAndEncode(t *testing.T) {
	for _, c := range []struct{ name, raw, encoding, text, is, edited, want string }{
		{"crlf", "a\r\nb\r\n", "", "a\nb\n", "utf-8 crlf", "a\nx\ny\n", "a\r\nx\r\ny\r\n"},
		{"mixed", "a\r\nb\nc\r\n", "", "a\nb\nc\n", "utf-8 mixed", "a\nb\nx\n", "a\r\nb\nx\r\n"},
		{"mixed insert", "a\r\nb\nc", "", "a\nb\nc", "utf-8 mixed", "0\na\nb\nx\nc\nd", "0\r\na\r\nb\nx\nc\nd"},
		{"mixed loses its last line", "a\nb\r\nc", "", "a\nb\nc", "utf-8 mixed", "a\nb\n", "a\nb"},
		{"doubled CR", "a\r\r\nb\r\r\n", "", "a\nb\n", "utf-8 mixed", "a\nx\n", "a\r\r\nx\r\r\n"},
		{"cr", "a\rb\r", "", "a\nb\n", "utf-8 cr", "a\nx\ny\n", "a\rx\ry\r"},
		{"CR as content", "a\rb\nc\n", "", "a\rb\nc\n", "utf-8 lf", "a\rb\nx\n", "a\rb\nx\n"},
		{"reply in CRLF", "a\n", "", "a\n", "utf-8 lf", "a\r\nb\r\n", "a\nb\n"},
		{"final newline kept", "a\n", "", "a\n", "utf-8 lf", "b", "b\n"},
		{"final newline not added", "a", "", "a", "utf-8 none", "b\n", "b"},
		{"emptied", "a\n", "", "a\n", "utf-8 lf", "", ""},
		{"was empty", "", "", "", "utf-8 none", "a\n", "a\n"},
		{"bom", "\ufeffa\n", "latin1", "a\n", "utf-8-bom lf", "\ufeffé\n", "\ufeffé\n"},
		{"utf-16le", "\xff\xfeh\x00i\x00", "", "hi", "utf-16le none", "hé", "\xff\xfeh\x00\xe9\x00"},
		{"utf-16be", "\xfe\xff\x00a\x00\r\x00\n", "", "a\n", "utf-16be crlf", "a\n😀\n", "\xfe\xff\x00a\x00\r\x00\n\xd8\x3d\xde\x00\x00\r\x00\n"},
		{"utf-16 with an LF's bytes astride", "\xff\xfe\x05\x0a\x00\x01\n\x00", "", "ਅĀ\n", "utf-16le lf", "ਅĀ\nb\n", "\xff\xfe\x05\x0a\x00\x01\n\x00b\x00\n\x00"},
		{"utf-16 by name", "h\x00\n\x00", "UTF-16LE", "h\n", "utf-16le lf", "i\n", "i\x00\n\x00"},
		{"utf-16 named for other files", "hi", "utf-16le", "hi", "utf-8 none", "ho", "ho"},
		{"utf-32", "\xff\xfe\x00\x00a\x00\x00\x00", "", "a", "utf-32le none", "b", "\xff\xfe\x00\x00b\x00\x00\x00"},
		{"utf-8 beats the name", "é\n", "latin1", "é\n", "utf-8 lf", "è\n", "è\n"},
		{"ascii takes the name", "a\n", "latin1", "a\n", "iso-8859-1 lf", "é\n", "\xe9\n"},
		{"shift_jis", "\x95\x5c\n", "shift_jis", "表\n", "shift_jis lf", "表示\n", "\x95\x5c\x8e\xa6\n"},
		{"a character with two spellings", "\x87\x90\na\n", "cp932", "≒\na\n", "shift_jis lf", "≒\nb\n", "\x87\x90\nb\n"},
		{"stateful", "\x1b$@I=\x1b(J\na\n", "iso-2022-jp", "表\na\n", "iso-2022-jp lf", "表\n表\n", "\x1b$@I=\x1b(J\n\x1b$BI=\x1b(B\n"},
		{"a shift after the last line", "a\n\x1b(B", "jis", "a\n", "iso-2022-jp lf", "b\na\n", "b\na\n\x1b(B"},
		{"unknown", "# Gr\xf6\xdfe\nn=1\n", "", "# Größe\nn=1\n", "unknown-8bit lf", "# Größe\nn=2\n", "# Gr\xf6\xdfe\nn=2\n"},
		{"unknown, on the same line", "n=1 # Gr\xf6\xdfe \x81\r\n", "", "n=1 # Größe \u0081\n", "unknown-8bit crlf", "n=2 # Größen \u0081\n", "n=2 # Gr\xf6\xdfen \x81\r\n"},
		{"unknown, a word copied", "gr\xfcn\n", "", "grün\n", "unknown-8bit lf", "grün\nx = grün\n", "gr\xfcn\nx = gr\xfcn\n"},
		{"unknown, both spellings", "ö \xf6 1\n", "", "ö ö 1\n", "unknown-8bit lf", "ö ö 2\n", "ö \xf6 2\n"},
		{"not valid in the name", "\xff\na\n", "shift_jis", "ÿ\na\n", "unknown-8bit lf", "ÿ\nb\n", "\xff\nb\n"},
	} {
		t.Run(c.name, func(t *testing.T) {
			f, err := Decode([]byte(c.raw), c.encoding)
			require.NoError(t, err)
			assert.Equal(t, c.text, f.Text)
			assert.Equal(t, c.is, f.Encoding+" "+f.Newline)
			assert.Equal(t, c.text, stream(t, strings.NewReader(c.raw), c.encoding))
			got, err := f.Encode(c.edited)
			require.NoError(t, err)
			assert.Equal(t, c.want, string(got))
		})
	}
}

func TestEncodeRefusesWhatItCannotStore(t *testing.T) {
	for _, c := range []struct{ raw, encoding, edited, message string }{
		{"sch\xf6n\n", "", "schön\nTöne\n", `line 2 needs the new non-ASCII text "Töne"`},
		{"sch\xf6n\n", "", "schän\n", "no --encoding"},
		{"\xff\n", "sjis", "ÿ\n表\n", "neither UTF-8 nor shift_jis"},
		{"\xe9\n", "latin1", "é\n€\n", "line 2 needs '€' (U+20AC), which iso-8859-1 can't hold"},
		{"a\r\n\x1b$BI=", "jis", "a\n表\nb", "shifts run across"},
		{"", "latin1", "é\n\n€\n", "line 3 needs '€'"},
	} {
		f, err := Decode([]byte(c.raw), c.encoding)
		require.NoError(t, err)
		_, err = f.Encode(c.edited)
		require.ErrorContains(t, err, c.message)
		assert.Contains(t, fault.From(err).Hint, "--encoding")
	}
}

func TestNew(t *testing.T) {
	for _, c := range [][4]string{
		{"", "", "a\r\nb\n", "a\r\nb\n"},
		{"", "crlf", "a\r\nb\n", "a\r\nb\r\n"},
		{"utf-8-bom", "cr", "a\n", "\ufeffa\r"},
		{"utf-16le", "lf", "a", "\xff\xfea\x00"},
		{"latin1", "", "é", "\xe9"},
	} {
		got, err := New(c[0], c[1]).Encode(c[2])
		require.NoError(t, err)
		assert.Equal(t, c[3], string(got))
	}
}

func TestBinary(t *testing.T) {
	for _, raw := range []string{"a\x00b", "\x89PNG\r\n\x1a\n\x00", "\xff\xd8\x01\x02\x10\x90", "\xff\xfe\x00\xd8a\x00", "\xff\xfea\x00\x00\x00"} {
		_, err := Decode([]byte(raw), "latin1")
		require.ErrorIs(t, err, ErrBinary, "%q", raw)
		_, err = NewReader(strings.NewReader(raw), "")
		require.ErrorIs(t, err, ErrBinary, "%q", raw)
		assert.True(t, IsBinary([]byte(raw)), "%q", raw)
		assert.Equal(t, raw, Display([]byte(raw), ""))
	}
	for _, head := range []string{"", "\xff\xfeh\x00i", "\xff\xfeh\x00\x3d\xd8", "\x1b[1m\xf6\f", "a\x01b\x01c"} {
		assert.False(t, IsBinary([]byte(head)), "%q", head)
	}
}

func TestEncodingNames(t *testing.T) {
	for _, name := range []string{"", "UTF8", "Shift-JIS", "cp1252", "ISO_8859-15", "utf-16", "GB2312"} {
		assert.NoError(t, CheckEncoding(name))
	}
	err := fault.From(CheckEncoding("shift_jiss"))
	assert.Equal(t, fault.Usage, err.Kind)
	assert.Equal(t, `did you mean "shift_jis"?`, err.Hint)
}

func TestReaderDecidesLate(t *testing.T) {
	raw, text := strings.Repeat("ab\r\n", window/2+1), strings.Repeat("ab\n", window/2+1)
	for _, c := range [][3]string{{"\x95\x5c", "sjis", "表"}, {"表", "sjis", "表"}, {"\xf6", "", "ö"}, {"\x1b$BI=\x1b(B", "jis", "表"}, {"\r", "sjis", "\r"}} {
		got := stream(t, strings.NewReader(raw+c[0]), c[1])
		assert.Equal(t, c[2], strings.TrimPrefix(got, text))
	}
	r, err := NewReader(strings.NewReader("\x95\x5c"+raw+"\xff"), "sjis")
	require.NoError(t, err)
	_, err = io.ReadAll(r)
	assert.ErrorContains(t, err, "isn't valid shift_jis")
}
