package git

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"

	"github.com/b3ubot/b3ubot/internal/fault"
)

// ErrTooLarge is a blob over the limit of 32 MiB.
var ErrTooLarge = errors.New("the blob is too large")

// Blobs reads contents, as stored, from one git process.
type Blobs struct {
	ctx  context.Context
	cmd  *exec.Cmd
	ask  io.WriteCloser
	read *bufio.Reader
}

// Blobs starts a reader, which the caller closes.
func (r *Repo) Blobs(ctx context.Context) (*Blobs, error) {
	cmd := r.git.command(ctx, "cat-file", "--batch")
	stdin, inErr := cmd.StdinPipe()
	stdout, outErr := cmd.StdoutPipe()
	err := errors.Join(inErr, outErr)
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, r.git.failure(ctx, "cat-file", "", err)
	}
	return &Blobs{ctx: ctx, cmd: cmd, ask: stdin, read: bufio.NewReader(stdout)}, nil
}

// Read gives a side's stored content.
func (b *Blobs) Read(s Side) ([]byte, error) {
	var size int
	_, err := io.WriteString(b.ask, s.Hash+"\n")
	if err == nil {
		header, _ := b.read.ReadString('\n') // a short one fails to scan
		_, err = fmt.Sscanf(header, s.Hash+" blob %d", &size)
	}
	if err != nil {
		return nil, b.missing(s)
	}
	if size > maxOutput {
		if _, err := b.read.Discard(size + len("\n")); err != nil {
			return nil, b.missing(s)
		}
		return nil, ErrTooLarge
	}
	data := make([]byte, size+len("\n"))
	if _, err := io.ReadFull(b.read, data); err != nil {
		return nil, b.missing(s)
	}
	return data[:size], nil
}

func (b *Blobs) missing(s Side) error {
	if err := b.ctx.Err(); err != nil {
		return err
	}
	return fault.New(fault.Failed, "the repository doesn't hold the stored version of %s", s.Path).WithHint(partialCloneHint)
}

// Close ends the process.
func (b *Blobs) Close() {
	_ = b.cmd.Process.Kill() // it only reads, and may be in the middle of a blob
	_ = b.cmd.Wait()
}
