package redact

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/zricethezav/gitleaks/v8/detect"
)

type source struct{ path, text string }

// goTree loads the text files under dir in the toolchain's src folder.
func goTree(tb testing.TB, dir string) (files []source, size int64) {
	root, err := exec.Command("go", "env", "GOROOT").Output()
	require.NoError(tb, err)
	tree := os.DirFS(filepath.Join(strings.TrimSpace(string(root)), "src"))
	require.NoError(tb, fs.WalkDir(tree, dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		data, err := fs.ReadFile(tree, path)
		if !bytes.Contains(data, []byte{0}) {
			files, size = append(files, source{path, string(data)}), size+int64(len(data))
		}
		return err
	}))
	return files, size
}

// TestGoTree counts alarms in a tree that holds no live secret, and compares each file with gitleaks' detector.
func TestGoTree(t *testing.T) {
	if os.Getenv("B3UBOT_SLOW_TEST") == "" {
		t.Skip("scans all of Go's src with gitleaks too; set B3UBOT_SLOW_TEST=1")
	}
	detector, err := detect.NewDetectorDefaultConfig()
	require.NoError(t, err)
	files, size := goTree(t, ".")
	byRule, flagged, outsideTests, theirs := map[string]int{}, 0, 0, 0
	for _, file := range files {
		redacted, found := New(Options{}).Redact(file.path, file.text)
		for _, f := range found {
			byRule[f.Rule]++
			if !strings.Contains(file.path, "test") {
				outsideTests++
				t.Logf("%s:%d: %s", file.path, f.Line, f.Rule)
			}
		}
		flagged += min(1, len(found))
		for _, w := range detector.Detect(detect.Fragment{Raw: file.text, FilePath: file.path}) { //nolint:staticcheck // v8 has no other way in
			theirs++
			if strings.Contains(redacted, w.Match) {
				require.Contains(t, []string{genericRule, "square-access-token"}, w.RuleID, file.path)
				require.NotRegexp(t, `^[0-9a-f]{32,}$`, w.Secret, "%s: that is key material", file.path)
				t.Logf("%s:%d: passed over %s", file.path, w.StartLine+1, w.Secret)
			}
		}
	}
	t.Logf("%d files, %d bytes: alarms in %d files, %v; %d outside tests; gitleaks: %d", len(files), size, flagged, byRule, outsideTests, theirs)
}

func BenchmarkGoTree(b *testing.B) {
	files, size := goTree(b, ".")
	b.SetBytes(size)
	for b.Loop() {
		r := New(Options{Known: []string{random(1, 40)}})
		for _, file := range files {
			r.Redact(file.path, file.text)
		}
	}
}

func BenchmarkSecondScan(b *testing.B) {
	files, size := goTree(b, "net/http")
	r := New(Options{Known: []string{random(1, 40)}})
	for i, file := range files {
		files[i].text, _ = r.Redact(file.path, file.text)
	}
	b.SetBytes(size)
	for b.Loop() {
		for _, file := range files {
			r.Redact("", file.text)
		}
	}
}

// BenchmarkFirstUse is what a short run pays: loading the rules, and compiling those that 200 lines call for.
func BenchmarkFirstUse(b *testing.B) {
	files, _ := goTree(b, "net/http")
	file := files[slices.IndexFunc(files, func(f source) bool { return f.path == "net/http/header.go" })]
	text := strings.Join(strings.Split(file.text, "\n")[:200], "\n")
	for name, text := range map[string]string{"plain": text, "token": fmt.Sprintf("%s\ntoken = %q\n", text, token(1))} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				newRuleSet().find(file.path, text)
			}
		})
	}
}
