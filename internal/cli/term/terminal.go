// Package term is all that a person sees of a run, and the only way they answer it.
//
//	t := term.New(term.Options{Out: os.Stdout, Err: os.Stderr})
//	defer t.Close()
//	t.Diff(changes, patch)
//	answer, err := t.Ask(ctx, engine.Question{Changes: changes})
//
// Text is never trusted: control and bidirectional characters are escaped on a terminal and
// on standard error. Only a piped standard output gets exact bytes. A Terminal is safe for goroutines.
package term

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"io"
	"os"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	xterm "golang.org/x/term"

	"github.com/b3ubot/b3ubot/engine"
)

// Options are a Terminal's streams and settings. A nil stream discards.
type Options struct {
	Out, Err io.Writer
	Color    string // auto (or ""), always or never
	Quiet    bool   // show only results, warnings and errors
	Verbose  int
	Context  context.Context                    // ends a pager when it is done; may be nil
	Getenv   func(string) string                // nil: the process's environment
	OpenTTY  func() (io.ReadWriteCloser, error) // nil: the real terminal
}

// Terminal writes to a run's streams and asks its questions.
type Terminal struct {
	opts     Options
	out, err stream
	seal     string // precedes the colour codes that Paint makes, which no file or reply can guess
	now      func() time.Time

	asking sync.Mutex // held for a whole dialogue

	mu       sync.Mutex
	live     live
	seen     seen
	tty      *keyboard
	heldBack []byte // the start of a character that a write to Out cut in two
	outErr   error  // the first failure to write to standard output
}

// stream is an output, with what it can show.
type stream struct {
	io.Writer
	palette
	terminal bool
	cursor   bool // it obeys cursor movements
	results  bool // it is standard output
}

// New makes a Terminal. It starts nothing and opens nothing until it has to.
func New(opts Options) *Terminal {
	if opts.Getenv == nil {
		opts.Getenv = os.Getenv
	}
	if opts.Context == nil {
		opts.Context = context.Background()
	}
	if opts.OpenTTY == nil {
		opts.OpenTTY = openTTY
	}
	t := &Terminal{opts: opts, seal: "\x1b_" + rand.Text() + "\x1b\\", now: time.Now}
	t.out = t.newStream(opts.Out)
	t.out.results = true
	t.err = t.newStream(opts.Err)
	return t
}

func (t *Terminal) newStream(w io.Writer) stream {
	if w == nil {
		w = io.Discard
	}
	s := stream{Writer: w}
	withFD(w, func(fd uintptr) {
		s.terminal = xterm.IsTerminal(int(fd))
		s.cursor = s.terminal && t.opts.Getenv("TERM") != "dumb" && enableEscapes(fd)
	})
	auto := cmp.Or(t.opts.Color, "auto") == "auto" && s.cursor && t.opts.Getenv("NO_COLOR") == ""
	s.colour = auto || t.opts.Color == "always"
	return s
}

// withFD calls use if v is a file. Unlike Fd, it leaves a read interruptible by Close.
func withFD(v any, use func(fd uintptr)) {
	if file, ok := v.(*os.File); ok {
		if conn, err := file.SyscallConn(); err == nil {
			_ = conn.Control(use) // fails only for a closed file
		}
	}
}

// Print writes a result to standard output, and ends its line.
func (t *Terminal) Print(text string) {
	if !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	t.write(t.out, t.forOut(text))
}

// PrintJSON writes a value to standard output, indented.
func (t *Terminal) PrintJSON(value any) error {
	encoder := json.NewEncoder(t.Out())
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// Status tells of progress on standard error: engine.LevelNormal unless quiet, and the later levels by verbosity.
func (t *Terminal) Status(level int, text string) {
	if t.opts.Quiet || level > t.opts.Verbose {
		return
	}
	text = t.safe(t.err, strings.TrimRight(text, "\r\n"))
	if level > 0 {
		text = t.err.paint(Dim, text)
	}
	t.write(t.err, text+"\n")
}

// Note is a status line that only --quiet hides.
func (t *Terminal) Note(text string) { t.Status(engine.LevelNormal, text) }

// Hint is a note on what to do next.
func (t *Terminal) Hint(text string) { t.Note("hint: " + text) }

// Remark shows a model's words. On a terminal a bar sets them apart, so that they can't pass for ours.
func (t *Terminal) Remark(text string) {
	if t.opts.Quiet || strings.TrimSpace(text) == "" {
		return
	}
	text = prose(strings.Trim(text, "\r\n"))
	if t.err.terminal {
		bar := t.err.paint(Dim, "│") + " "
		text = bar + strings.Join(wrap(text, min(t.err.columns(), 120)-3), "\n"+bar)
	}
	t.write(t.err, text+"\n")
}

// Warn shows a warning, even when quiet.
func (t *Terminal) Warn(text string) { t.write(t.err, t.warning(t.err, text)) }

func (t *Terminal) warning(s stream, text string) string {
	return s.paint(Yellow, "warning:") + " " + t.safe(s, strings.TrimRight(text, "\r\n")) + "\n"
}

// Out is standard output: exact when piped, escaped on a terminal. Once anything
// has failed to get there, every write gives that error, an empty one too.
func (t *Terminal) Out() io.Writer { return outWriter{t} }

type outWriter struct{ t *Terminal }

func (w outWriter) Write(p []byte) (int, error) {
	t := w.t
	t.mu.Lock()
	defer t.mu.Unlock()
	text := string(t.heldBack) + string(p)
	if t.out.terminal {
		cut := len(text)
		for i := max(0, cut-utf8.UTFMax+1); i < cut; i++ {
			if !utf8.FullRuneInString(text[i:]) {
				cut = i
			}
		}
		t.heldBack = []byte(text[cut:])
		text = text[:cut]
	}
	if err := cmp.Or(t.writeLocked(t.out, t.forOut(text)), t.outErr); err != nil {
		return 0, err
	}
	return len(p), nil
}

func (t *Terminal) forOut(text string) string {
	if t.out.terminal {
		return t.safe(t.out, text)
	}
	return strings.ReplaceAll(text, t.seal, "")
}

// write sends finished text. A stream that fails has nowhere to say so.
func (t *Terminal) write(s stream, text string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	_ = t.writeLocked(s, text)
	if s.terminal && t.seen.diffs != nil {
		t.seen.follow(text, s.columns())
	}
}

func (t *Terminal) writeLocked(s stream, text string) error {
	if text == "" {
		return nil
	}
	t.erase()
	if s.terminal {
		t.live.midLine = !strings.HasSuffix(text, "\n")
	}
	_, err := io.WriteString(s, text)
	if s.results {
		t.outErr = cmp.Or(t.outErr, err)
	}
	return err
}

// Close removes the live line for good and lets go of the terminal. Output still works afterwards.
func (t *Terminal) Close() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.stopLive()
	t.live.closed = true
	_ = t.writeLocked(t.out, Escape(string(t.heldBack)))
	t.heldBack = nil
	if t.tty != nil {
		_ = t.tty.file.Close()
		t.tty = nil
	}
}
