package sandbox_test

import (
	"fmt"
	"io/fs"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/sandbox"
)

func TestEveryToolSeesStagedChanges(t *testing.T) {
	d := newDesk(t, layout{"a": "old\n", "gone": "new\n", "src/from": "new\n", "link": "-> a"})
	v := d.view()
	require.NoError(t, tryEdit(v, "a", "old", "new"))
	require.NoError(t, tryDelete(v, "gone"))
	require.NoError(t, tryMove(v, "src/from", "deep/er/to"))
	require.NoError(t, tryMove(v, "link", "link2"))
	d.write(v, "src/made", "new\n")

	assert.Equal(t, []string{"a", "deep", "deep/er", "deep/er/to", "link2", "src", "src/made"}, d.list(v))
	assert.Equal(t, []string{"a", "deep/er/to", "src/made"}, d.search(v, "new").Paths)
	assert.Equal(t, []string{"a", "deep/er/to", "src/made"}, d.expand(v, "."))
	assert.Equal(t, []string{"deep/er/to"}, d.expand(v, "deep/er"))
	assert.Equal(t, "new\n", d.read(v, "link2"))
	require.ErrorIs(t, failure(v.Read("gone")), fs.ErrNotExist)
	assert.True(t, v.Created("src/made"))
	assert.False(t, v.Created("a") || v.Created("deep/er/to"))
	assert.Equal(t, "old\n", d.onDisk("a"))
}

func TestChangesThatCancelOutAreNone(t *testing.T) {
	d := newDesk(t, layout{"a": "x\n", "b": "y\n"})
	v := d.view()
	d.write(v, "a", "x\n")
	d.write(v, "temp", "x")
	require.NoError(t, tryDelete(v, "temp"))
	require.NoError(t, tryMove(v, "b", "c"))
	require.NoError(t, tryMove(v, "c", "b"))
	assert.Empty(t, v.Changed())
	assert.Empty(t, d.changes(v))

	require.NoError(t, tryMove(v, "b", "c"))
	require.NoError(t, tryMove(v, "c", "d"))
	assert.Equal(t, "b", d.changes(v)["d"].From)
	d.fails(tryMove(v, "a", "d"), fault.Usage, "d already exists")
}

func TestForksAreSnapshotsAndMergeWholeOrNotAtAll(t *testing.T) {
	d := newDesk(t, layout{"a": "0"})
	v := d.view()
	d.write(v, "early", "x")
	first, second := v.Fork(), v.Fork()
	d.write(first, "a", "1")
	d.write(second, "a", "2")
	d.write(second, "b", "2")
	assert.Equal(t, []string{"a"}, first.Changed())
	assert.Equal(t, "0", d.read(v, "a"))

	require.NoError(t, v.Merge(first))
	require.NoError(t, v.Merge(first))
	assert.Equal(t, "2", d.read(second, "a"))
	d.fails(v.Merge(second), fault.Failed, "conflict: a")
	assert.Equal(t, []string{"a", "early"}, v.Changed())
}

func TestAPathIsNeverBothFileAndFolder(t *testing.T) {
	d := newDesk(t, nil)
	v := d.view()
	file, folder := v.Fork(), v.Fork()
	d.write(file, "x", "")
	d.write(folder, "other", "")
	d.write(folder, "x/y", "")
	d.fails(tryWrite(file, "x/y", ""), fault.Failed, "x is a file")
	d.fails(tryWrite(folder, "x", ""), fault.Usage, "x is a folder")

	other := v.Fork()
	require.NoError(t, other.Merge(folder))
	d.fails(other.Merge(file), fault.Failed, "folder")

	folder = v.Fork()
	d.write(folder, "other", "")
	d.write(folder, "x/y", "")
	require.NoError(t, v.Merge(file))
	d.fails(v.Merge(folder), fault.Failed, "x is a file")
	assert.Equal(t, []string{"x"}, d.list(v))
}

func TestAChangeBasedOnAStaleReadIsNotCommitted(t *testing.T) {
	for name, files := range map[string]layout{"edited": {"a": "first\n"}, "appeared": nil} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t, files)
			v := d.view()
			first, _ := v.Read("a")
			d.put(layout{"a": "by hand\n"})
			second, _ := v.Fork().Read("a")
			assert.Equal(t, first, second)
			d.write(v, "a", "from the first read\n")
			d.fails(d.commit(), fault.Refused)
			assert.Equal(t, "by hand\n", d.onDisk("a"))
		})
	}
}

func TestAViewGoesOnAfterACommit(t *testing.T) {
	d := newDesk(t, layout{"a": "1\n", "read": "1\n"})
	v := d.view()
	d.read(v, "read")
	d.write(v, "a", "2\n")
	d.write(v, "made", "x\n")
	require.NoError(t, d.commit())
	assert.Empty(t, v.Changed())
	assert.True(t, v.Created("made"))
	require.NoError(t, tryEdit(v, "a", "2", "3"))
	require.NoError(t, d.commit())
	assert.Equal(t, "3\n", d.onDisk("a"))

	d.put(layout{"read": "by hand\n"})
	d.write(v, "read", "2\n")
	d.fails(d.commit(), fault.Refused)
}

// editInForks changes each file in a fork of its own, 50 at a time, and merges in order.
func editInForks(v *sandbox.View, paths []string) error {
	var group errgroup.Group
	group.SetLimit(50)
	forks := make([]*sandbox.View, len(paths))
	for i, path := range paths {
		group.Go(func() error {
			forks[i] = v.Fork()
			step := forks[i].Fork()
			if err := tryEdit(step, path, "old", "new"); err != nil {
				return err
			}
			return forks[i].Merge(step)
		})
	}
	err := group.Wait()
	for i := 0; err == nil && i < len(forks); i++ {
		err = v.Merge(forks[i])
	}
	return err
}

func manyFiles(count int) (files layout, paths []string) {
	files = layout{}
	for i := range count {
		paths = append(paths, fmt.Sprintf("pkg%03d/file%05d.go", i/100, i))
		files[paths[i]] = fmt.Sprintf("package old\n\nconst n = %d\n", i)
	}
	return files, paths
}

func TestFiftyForksAtOnce(t *testing.T) {
	files, paths := manyFiles(300)
	d := newDesk(t, files)
	v := d.view()
	require.NoError(t, editInForks(v, paths))
	assert.Equal(t, paths, v.Changed())
	assert.Equal(t, paths, d.search(v, "package new").Paths)
	assert.Len(t, d.reported(sandbox.Read), 2*len(paths)) // whole for the edit, in part for the search
}

func BenchmarkForks(b *testing.B) {
	for _, count := range []int{1000, 10_000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			files, paths := manyFiles(count)
			d := newDesk(b, files)
			d.opts.Report = nil
			b.ReportAllocs()
			for b.Loop() {
				require.NoError(b, editInForks(d.view(), paths))
			}
		})
	}
}
