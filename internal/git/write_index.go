package git

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/b3ubot/b3ubot/internal/amount"
	"github.com/b3ubot/b3ubot/internal/fault"
)

// File is what is to stand at a path.
type File struct {
	Path   string // in the workspace
	Exists bool
	Data   []byte // as in a work tree; a link's target
	Mode   fs.FileMode
}

// CheckBase refuses unless HEAD has the files as they are given here, which is how a change found them.
// A commit of the change would otherwise carry someone's other work along, or take it back.
func (w *Writer) CheckBase(ctx context.Context, files []File) error {
	index, err := w.add(ctx, files, false)
	if err != nil {
		return err
	}
	differences, err := index.list(ctx, []string{"diff-index", "--cached", "--raw", "-z", "--no-abbrev", "--no-renames", w.head, "--"})
	if err != nil {
		return err
	}
	var names []string
	for _, d := range differences {
		if d.Old.Hash != d.New.Hash {
			names = append(names, d.New.Path)
		}
	}
	if len(names) > 0 {
		return refuse(names, "didn't start from what HEAD has").
			WithHint("check out the commit that the run started from; if the files had uncommitted edits then, commit just those first")
	}
	return w.checkIgnored(ctx, files)
}

// checkIgnored refuses new files that git add would leave out.
func (w *Writer) checkIgnored(ctx context.Context, files []File) error {
	var created strings.Builder
	for _, f := range files {
		if !f.Exists {
			created.WriteString("./" + w.repo.prefix + f.Path + "\x00") // with ./ no name is taken for pathspec magic
		}
	}
	repo := w.repo.withFlags("--no-literal-pathspecs") // which check-ignore doesn't allow
	ignored, err := repo.git.feed(ctx, created.String(), "check-ignore", "--no-index", "-z", "--stdin")
	if saidNo(err) {
		return nil
	}
	if err != nil {
		return err
	}
	names := strings.Split(strings.TrimSuffix(ignored, "\x00"), "\x00")
	for i := range names {
		names[i] = path.Clean(names[i])
	}
	return refuse(names, "would add what git ignores").WithHint("list the exceptions in .gitignore, with ! before each")
}

func refuse(names []string, reason string) *fault.Error {
	return fault.New(fault.Refused, "the change %s, so nothing was made: %s", reason, amount.FirstFew(names, 10))
}

// add gives a Repo whose index is HEAD with the files added. Git adds them itself, from a
// work tree that holds only them, so line endings and modes are stored as git add would store them.
// Unless keep is set, the new objects go to the scratch folder.
func (w *Writer) add(ctx context.Context, files []File, keep bool) (*Repo, error) {
	tree := filepath.Join(w.scratch, "tree")
	index := w.repo.withEnv("GIT_DIR="+w.gitDir, "GIT_WORK_TREE="+tree, "GIT_INDEX_FILE="+filepath.Join(w.scratch, "index"))
	index.git.Dir = tree
	if !keep {
		index = index.withEnv("GIT_OBJECT_DIRECTORY=" + filepath.Join(w.scratch, "objects"))
	}
	if err := w.layOut(tree, files); err != nil {
		return nil, noScratch(err)
	}
	var present, gone strings.Builder
	for _, f := range files {
		if f.Exists {
			present.WriteString(w.repo.prefix + f.Path + "\x00")
		} else {
			gone.WriteString(w.repo.prefix + f.Path + "\x00")
		}
	}
	if _, err := index.git.Run(ctx, "read-tree", w.head); err != nil {
		return nil, err
	}
	if err := index.checkFilters(ctx, present.String()+gone.String()); err != nil {
		return nil, err
	}
	if _, err := index.git.feed(ctx, gone.String(), "update-index", "--force-remove", "-z", "--stdin"); err != nil {
		return nil, err
	}
	_, err := index.git.feed(ctx, present.String(), "update-index", "--add", "-z", "--stdin")
	if err != nil && ctx.Err() == nil {
		return nil, fault.New(fault.Refused, "%w", err).WithHint("a file in a submodule can't go into a commit of the repository around it")
	}
	return index, err
}

// checkFilters refuses files that git would store through another program, as it does with LFS or git-crypt.
func (r *Repo) checkFilters(ctx context.Context, paths string) error {
	out, err := r.git.feed(ctx, paths, "check-attr", "-z", "--stdin", "filter")
	if err != nil {
		return err
	}
	var names []string
	for fields := strings.Split(out, "\x00"); len(fields) > 3; fields = fields[3:] { // path, attribute, value
		if value := fields[2]; value != "unspecified" && value != "unset" {
			names = append(names, fields[0]+" (filter="+value+")")
		}
	}
	if len(names) > 0 {
		return refuse(names, "has files with a git filter, which b3ubot never runs").WithHint("commit those with git yourself")
	}
	return nil
}

// layOut makes dir hold the files, and the .gitattributes that apply to them.
func (w *Writer) layOut(dir string, files []File) error {
	if err := errors.Join(os.RemoveAll(dir), os.Mkdir(dir, 0o700)); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	placed := map[string]bool{}
	for _, f := range files {
		placed[w.repo.prefix+f.Path] = true
		if f.Exists {
			if err := put(root, w.repo.prefix+f.Path, f); err != nil {
				return err
			}
		}
	}
	for _, f := range files {
		for folder := w.repo.prefix + f.Path; folder != "."; {
			folder = path.Dir(folder)
			if name := path.Join(folder, ".gitattributes"); !placed[name] && !placed[folder] {
				placed[name] = true
				if err := w.copyAttributes(root, name); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// copyAttributes takes a .gitattributes from the real work tree, where it may have edits that HEAD lacks.
func (w *Writer) copyAttributes(root *os.Root, name string) error {
	source := filepath.Join(w.repo.git.Dir, name)
	if info, _ := os.Lstat(source); info == nil || !info.Mode().IsRegular() {
		return nil
	}
	data, err := os.ReadFile(source)
	if err != nil {
		return err
	}
	return put(root, name, File{Data: data})
}

func put(root *os.Root, name string, f File) error {
	if err := root.MkdirAll(path.Dir(name), 0o700); err != nil {
		return err
	}
	if f.Mode&fs.ModeSymlink != 0 {
		return root.Symlink(string(f.Data), name)
	}
	return root.WriteFile(name, f.Data, 0o600|f.Mode&0o100)
}
