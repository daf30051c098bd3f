package sandbox

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"syscall"

	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/internal/spill"
	"github.com/b3ubot/b3ubot/internal/text"
	"github.com/b3ubot/b3ubot/sandbox/internal/gate"
	"github.com/b3ubot/b3ubot/sandbox/internal/nofollow"
	"github.com/b3ubot/b3ubot/sandbox/internal/stage"
)

// maxWhole is the largest file that is read whole, or staged.
const maxWhole = 32 << 20

var errTooLarge = errors.New("over the limit of 32 MiB for a whole file")

func tooLarge(path string) error {
	return fault.New(fault.Usage, "%s is %w", path, errTooLarge).
		WithHint("leave it out with '!%s', page through it with read_file, or search it with search_files", path)
}

func isFolder(path, hint string) error {
	return fault.New(fault.Usage, "%s is a folder", path).WithHint("%s", hint)
}

// firstSeen is the disk's state at a resolved path when the run first looked.
// Every later read gives the same, so a change is always based on what was
// read, and a commit can tell that the file has been edited meanwhile.
func (w *Workspace) firstSeen(rel string) (stage.State, error) {
	key := w.gate.Key(rel)
	known, ok := w.seen.Load(key)
	if !ok {
		state, err := w.readDisk(rel)
		if err != nil {
			return stage.State{}, err
		}
		state.Data = spill.Keep(state.Data)
		known, _ = w.seen.LoadOrStore(key, state)
	}
	return known, nil
}

// readDisk is the disk's state at a resolved path now. A link there isn't followed.
func (w *Workspace) readDisk(rel string) (stage.State, error) {
	info, err := w.root.Lstat(rel)
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
		return stage.State{}, nil
	case err != nil:
		return stage.State{}, gate.Unreadable(rel, err)
	case info.Mode()&fs.ModeSymlink != 0:
		target, err := w.root.Readlink(rel)
		if err != nil {
			return stage.State{}, gate.Unreadable(rel, err)
		}
		return stage.State{Exists: true, Data: []byte(target), Mode: fs.ModeSymlink | fs.ModePerm}, nil
	case info.Size() > maxWhole:
		return stage.State{}, tooLarge(rel)
	}
	data, err := w.readAll(rel, info.Size())
	return stage.State{Exists: true, Data: data, Mode: info.Mode() &^ fs.ModeType}, err
}

func (w *Workspace) readAll(rel string, size int64) ([]byte, error) {
	file, err := w.openFile(rel)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return readWhole(file, rel, size)
}

// readWhole reads up to the limit for a whole file. size is only a guess.
func readWhole(file io.Reader, rel string, size int64) ([]byte, error) {
	buf := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	if _, err := buf.ReadFrom(io.LimitReader(file, maxWhole+1)); err != nil {
		return nil, gate.Unreadable(rel, err)
	}
	if buf.Len() > maxWhole {
		return nil, tooLarge(rel)
	}
	return buf.Bytes(), nil
}

// openFile opens the regular file at a resolved path. It never blocks, and
// follows no link that was put in the path since the gate looked.
func (w *Workspace) openFile(rel string) (*os.File, error) {
	file, err := nofollow.Open(w.root, rel)
	if err != nil {
		return nil, gate.Unreadable(rel, err)
	}
	return file, nil
}

// editorConfig is the charset and line ending that the .editorconfig files on disk set for a path.
func (w *Workspace) editorConfig(rel string) (charset, newline string) {
	return text.EditorConfig(rel, func(name string) []byte {
		if known, ok := w.editorConfigs.Load(name); ok {
			return known
		}
		data := w.readEditorConfig(name)
		w.editorConfigs.Store(name, data)
		return data
	})
}

// readEditorConfig follows a link only where the gate allows.
func (w *Workspace) readEditorConfig(name string) []byte {
	state, err := w.readDisk(name)
	if err == nil && state.IsLink() {
		var target gate.Target
		if target, err = w.gate.Pass(name, gate.Request{}); err == nil {
			state, err = w.readDisk(target.Path)
		}
	}
	if err != nil {
		return nil
	}
	return state.Data
}

// encodingOf is the encoding to assume for a file that is neither UTF-8 nor marked by a BOM.
func (w *Workspace) encodingOf(rel string) string {
	switch charset, _ := w.editorConfig(rel); charset {
	case "", "utf-8", "utf-8-bom":
		return w.opts.Encoding
	default:
		return charset
	}
}
