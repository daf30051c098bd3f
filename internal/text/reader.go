package text

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"golang.org/x/text/transform"

	"github.com/b3ubot/b3ubot/internal/fault"
)

// window is how much of a stream is looked at to settle its encoding and line endings.
const window = 64 << 10

// NewReader streams what Decode would give as Text, in constant memory. It fails with
// ErrBinary as Decode does. What Decode settles from the whole file, it settles from 64 KiB:
// at the start or, for the encoding, at the first byte beyond ASCII.
func NewReader(r io.Reader, encoding string) (io.Reader, error) {
	in := bufio.NewReaderSize(r, window)
	head, whole, err := peek(in)
	if err != nil {
		return nil, err
	}
	set, err := detect(head, encoding, whole)
	if err != nil {
		return nil, err
	}
	start, _, _ := transform.Bytes(set.decoder(), head[len(set.bom):])
	endings := &lfTransformer{loneCR: bytes.IndexByte(start, '\n') < 0}
	if set.isLegacy() && !whole && plainPrefix(head) == len(head) {
		return transform.NewReader(&undecided{in: in, named: set}, endings), nil
	}
	if _, err := in.Discard(len(set.bom)); err != nil {
		return nil, err
	}
	return transform.NewReader(set.reader(in), endings), nil
}

func peek(in *bufio.Reader) (head []byte, whole bool, err error) {
	head, err = in.Peek(window)
	if errors.Is(err, io.EOF) {
		return head, true, nil
	}
	return head, false, err
}

func (c charset) reader(in io.Reader) io.Reader {
	if c.codec == nil {
		return transform.NewReader(in, c.decoder())
	}
	return transform.NewReader(in, strictDecoder{c.decoder(), c})
}

// strictDecoder fails where a decoder would put U+FFFD for bytes that it can't read.
type strictDecoder struct {
	transform.Transformer
	charset charset
}

func (d strictDecoder) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	written, read, err = d.Transformer.Transform(dst, src, atEOF)
	if bytes.Contains(dst[:written], []byte(replacement)) {
		if spelled, ok := d.charset.encode(replacement); !ok || !bytes.Contains(src[:read], []byte(spelled)) {
			return 0, 0, fault.New(fault.Failed, "part of the file isn't valid %s", d.charset.name).
				WithHint("name the file's encoding with --encoding").WithFlags("--encoding")
		}
	}
	return written, read, err
}

// undecided passes ASCII through, and chooses between UTF-8 and the named encoding at the first other byte.
type undecided struct {
	in      *bufio.Reader
	named   charset
	decided io.Reader
}

func (u *undecided) Read(p []byte) (int, error) {
	if u.decided != nil {
		return u.decided.Read(p)
	}
	next, err := u.in.Peek(min(len(p), window))
	if plain := plainPrefix(next); plain > 0 {
		return u.in.Read(p[:plain])
	}
	if len(next) == 0 {
		return 0, err
	}
	head, whole, err := peek(u.in)
	if err != nil {
		return 0, err
	}
	if validUTF8(head, whole) && !IsASCII(head) || !u.named.fits(head, whole) {
		u.named = plainUTF8
	}
	u.decided = u.named.reader(u.in)
	return u.decided.Read(p)
}

// plainPrefix counts the bytes at the start that read the same in UTF-8 and in every legacy encoding.
func plainPrefix(data []byte) int {
	for i, c := range data {
		if isHigh(c) || c == escape {
			return i
		}
	}
	return len(data)
}

// lfTransformer turns each line ending into LF.
type lfTransformer struct {
	loneCR  bool // the file's lines end in CR
	pending int  // CRs whose meaning depends on what follows them
}

func (t *lfTransformer) Reset() { t.pending = 0 }

func (t *lfTransformer) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	for read < len(src) || atEOF && t.pending > 0 {
		switch {
		case read < len(src) && src[read] == '\r':
			t.pending++
			read++
		case read < len(src) && src[read] == '\n' && t.pending > 0:
			t.pending = 0
			t.loneCR = false
		case written == len(dst):
			return written, read, transform.ErrShortDst
		case t.pending > 0:
			dst[written] = '\r'
			if t.loneCR {
				dst[written] = '\n'
			}
			t.pending--
			written++
		default:
			plain, _, _ := bytes.Cut(src[read:], []byte{'\r'})
			t.loneCR = t.loneCR && bytes.IndexByte(plain, '\n') < 0
			n := copy(dst[written:], plain)
			written += n
			read += n
		}
	}
	return written, read, nil
}
