package term

import (
	"context"
	"io"
)

// keyboard is the terminal at which a person answers.
type keyboard struct {
	file    io.ReadWriteCloser
	screen  stream
	pending chan typed // a read that a cancelled question left open
	afterCR bool
}

// typed is a whole line, or the end of input.
type typed struct {
	line string
	ok   bool
}

// console is a terminal with separate files for each direction.
type console struct {
	io.ReadCloser
	io.Writer
}

// filesOf gives a terminal's two directions as the files that they are.
func filesOf(tty io.ReadWriter) (io.Reader, io.Writer) {
	if c, ok := tty.(console); ok {
		return c.ReadCloser, c.Writer
	}
	return tty, tty
}

// CanAsk reports whether there is a terminal to ask at. Standard input plays no part: a pipe can't consent.
func (t *Terminal) CanAsk() bool { return t.keyboard() != nil }

func (t *Terminal) keyboard() *keyboard {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.tty == nil {
		file, err := t.opts.OpenTTY()
		if err != nil {
			return nil
		}
		_, screen := filesOf(file)
		t.tty = &keyboard{file: file, screen: t.newStream(screen)}
	}
	return t.tty
}

// discard drops what was typed before a question could be seen.
func (k *keyboard) discard() {
	input, _ := filesOf(k.file)
	withFD(input, flushInput)
	select {
	case <-k.pending:
		k.pending = nil
	default:
	}
}

func (k *keyboard) line(ctx context.Context) (string, error) {
	if k.pending == nil {
		k.pending = make(chan typed, 1)
		go func(result chan<- typed) { result <- k.read() }(k.pending)
	}
	select {
	case <-ctx.Done():
		return "", ctx.Err()
	case got := <-k.pending:
		k.pending = nil
		if !got.ok {
			return "", errQuit
		}
		return got.line, ctx.Err()
	}
}

// read goes byte by byte, so that nothing lies in a buffer where discard can't reach it.
func (k *keyboard) read() typed {
	var line []byte
	for c := make([]byte, 1); ; {
		if _, err := io.ReadFull(k.file, c); err != nil {
			return typed{}
		}
		tailOfCRLF := k.afterCR && c[0] == '\n'
		k.afterCR = c[0] == '\r'
		switch {
		case tailOfCRLF:
		case c[0] == '\n' || c[0] == '\r':
			return typed{string(line), true}
		default:
			line = append(line, c[0])
		}
	}
}
