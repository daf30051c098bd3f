package sandbox_test

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/sandbox"
)

func gibberish(seed uint64, length int) string {
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	r := rand.New(rand.NewPCG(seed, 3))
	out := make([]byte, length)
	for i := range out {
		out[i] = letters[r.IntN(len(letters))]
	}
	return string(out)
}

func madeUpToken(seed uint64) string { return "gh" + "p_" + gibberish(seed, 36) }

func madeUpKey() string {
	const label = " RSA PRIVATE " + "KEY-----"
	return strings.Join([]string{"-----BEGIN" + label, gibberish(7, 64), gibberish(8, 64), gibberish(9, 64), "-----END" + label}, "\n")
}

func placeholderIn(text string) string {
	return regexp.MustCompile(`\[REDACTED-\w+\]`).FindString(text)
}

func TestEditsKeepTheFormOfAFile(t *testing.T) {
	for _, c := range []struct{ before, old, replacement, after, encoding, editorconfig string }{
		{before: "a\r\nb\r\n", old: "b", replacement: "b\nc", after: "a\r\nb\r\nc\r\n"},
		{before: "p\r\nq\r\n", old: "p\nq", replacement: "r", after: "r\r\n"},
		{before: "a\r\nb\nc\r\n", old: "c", replacement: "d", after: "a\r\nb\nd\r\n"},
		{before: "# Gr\xf6\xdfe\nn=1\n", old: "n=1", replacement: "n=2", after: "# Gr\xf6\xdfe\nn=2\n"},
		{before: "\xff\xfeh\x00i\x00", old: "i", replacement: "o", after: "\xff\xfeh\x00o\x00"},
		{before: "\ufeffa", old: "a", replacement: "é", after: "\ufeffé"},
		{before: "\x95\x5c\n", old: "表", replacement: "表表", after: "\x95\x5c\x95\x5c\n", encoding: "shift_jis"},
		{before: "\x95\x5c\n", old: "表", replacement: "表表", after: "\x95\x5c\x95\x5c\n", encoding: "shift_jis", editorconfig: "utf-8"},
		{before: "\xe9\n", old: "é", replacement: "ü", after: "\xfc\n", editorconfig: "latin1"},
		{before: "h\x00i\x00", old: "i", replacement: "o", after: "h\x00o\x00", editorconfig: "utf-16le"},
	} {
		d := newDesk(t, layout{"f": c.before, ".editorconfig": "[f]\ncharset = " + c.editorconfig})
		d.opts.Encoding = c.encoding
		v := d.view()
		assert.Equal(t, []string{"f"}, d.expand(v, "?"), "%q", c.before)
		assert.Contains(t, d.search(v, strings.Split(c.old, "\n")[0]).Paths, "f", "%q", c.before)
		require.NoError(t, tryEdit(v, "f", c.old, c.replacement), "%q", c.before)
		assert.Equal(t, c.after, string(d.changes(v)["f"].After))
	}
}

func TestNewFilesFollowEditorConfig(t *testing.T) {
	d := newDesk(t, layout{
		".editorconfig": "[*.bat]\nend_of_line = crlf\ncharset = utf-8-bom\n", "old.bat": "a\n",
		"../theirs": "[*]\nend_of_line = cr\n", "sub/.editorconfig": "-> ../../theirs",
	})
	v := d.view()
	for path, want := range map[string]string{"new.bat": "\ufeffb\r\n", "old.bat": "b\n", "sub/new.txt": "b\n"} {
		d.write(v, path, "b\n")
		assert.Equal(t, want, string(d.changes(v)[path].After), path)
	}
}

func TestEditFailsClosed(t *testing.T) {
	d := newDesk(t, layout{"a": "one\n\ttwo\none\n", "bin": "one\x00", "latin": "Gr\xf6\xdfe\nn\n"})
	v := d.view()
	d.fails(tryEdit(v, "a", "one", "1"), fault.Failed, "a: ", "1", "3")
	d.fails(tryEdit(v, "a", "    two", "2"), fault.Failed, "two")
	d.fails(tryEdit(v, "latin", "n", "世"), fault.Failed, "latin", "--encoding")
	d.fails(tryEdit(v, "bin", "one", "1"), fault.Usage, "bin is a binary file")
	d.fails(tryWrite(v, "bin", "1"), fault.Usage, "bin is a binary file")
	require.Error(t, tryEdit(v, "a", "", "x"))
	require.Error(t, tryEdit(v, "a", "two", "two"))
	assert.Empty(t, v.Changed())

	result, err := v.EditFile(t.Context(), sandbox.EditFileArgs{Path: "a", OldString: "one", NewString: "1", ExpectedCount: 2})
	require.NoError(t, err)
	assert.Equal(t, []int{1, 3}, result.Lines)
	require.NoError(t, tryMove(v, "bin", "bin2"))
}

func TestAKeptPlaceholderKeepsItsSecret(t *testing.T) {
	token, key := madeUpToken(1), madeUpKey()
	d := newDesk(t, layout{"a.py": "t = '" + token + "'\r\nn = 1\r\n", "k.txt": key + "\nn = 1\n"})
	v := d.view()
	shown := d.read(v, "a.py")
	assert.NotContains(t, shown, token)
	assert.Equal(t, []sandbox.Event{{Kind: sandbox.Redacted, Path: "a.py", Line: 1, Rule: "github-pat"}}, d.reported(sandbox.Redacted))
	d.write(v, "a.py", strings.Replace(strings.TrimSpace(shown), "n = 1", "n = 2", 1))
	assert.Equal(t, strings.Replace(shown, "n = 1", "n = 2", 1), d.read(v, "a.py"))

	result, err := v.EditFile(t.Context(), sandbox.EditFileArgs{Path: "k.txt", OldString: "n = 1", NewString: "n = 2"})
	require.NoError(t, err)
	assert.Equal(t, []int{6}, result.Lines)
	assert.NotContains(t, result.Snippet, "KEY")
	assert.Equal(t, []sandbox.Match{{Path: "a.py", Line: 2, Text: "n = 2"}, {Path: "k.txt", Line: 6, Text: "n = 2"}}, d.search(v, "n = 2").Matches)

	changes := d.changes(v)
	assert.Equal(t, "t = '"+token+"'\r\nn = 2\r\n", string(changes["a.py"].After))
	assert.Equal(t, key+"\nn = 2\n", string(changes["k.txt"].After))
	assert.Empty(t, changes["a.py"].Confirm+changes["k.txt"].Confirm)
}

func TestASecretInANewPlaceNeedsConfirmingAndStaysHidden(t *testing.T) {
	d := newDesk(t, layout{"a": "postgres://app:" + "walrus@db/x\n"})
	v := d.view()
	placeholder := placeholderIn(d.read(v, "a"))
	require.NotEmpty(t, placeholder)
	d.write(v, "b", "bare "+placeholder+"\n")
	require.NoError(t, tryEdit(v, "b", "bare", "naked"))
	require.NoError(t, tryMove(v, "b", "c"))
	assert.Equal(t, "naked "+placeholder+"\n", d.read(v, "c"))
	assert.Empty(t, d.search(v, "walrus").Matches)
	assert.Equal(t, "naked walrus\n", string(d.changes(v)["c"].After))
	assert.Contains(t, d.changes(v)["c"].Confirm, "secret")
}

func TestAPlaceholderIsNeverStagedForDisk(t *testing.T) {
	token := madeUpToken(2)
	d := newDesk(t, layout{"a": token + "\n", "doc": "such as [REDACTED-0123456789ab]\n"})
	v := d.view()
	placeholder := placeholderIn(d.read(v, "a"))
	d.fails(tryWrite(v, "b", "[REDACTED-0123456789ab]"), fault.Failed, "placeholder")
	d.fails(tryWrite(v, "a", placeholder[:len(placeholder)-3]+"]"), fault.Failed, "placeholder")
	assert.NotContains(t, d.fails(tryEdit(v, "a", token[:9], "x"), fault.Failed), token[9:])
	assert.Empty(t, v.Changed())
	require.NoError(t, tryEdit(v, "doc", "such as", "like"), "the file's own text stays")
}

func TestPolicyPatternsAndRefusal(t *testing.T) {
	d := newDesk(t, layout{".b3ubot/policy.yaml": "redact: ['ACME-[0-9]{8}']\non_secret: refuse\n", "a": "plain\nACME-12345678\n"})
	d.opts.Secrets = []string{gibberish(4, 20)}
	v := d.view()
	for _, err := range []error{failure(v.Read("a")), failure(v.ReadFile(t.Context(), sandbox.ReadFileArgs{Path: "a"})), tryEdit(v, "a", "plain", "x")} {
		assert.NotContains(t, d.fails(err, fault.Refused, "a:2", "on_secret"), "12345678")
	}
	clean, err := d.w.Redact("input", "key "+d.opts.Secrets[0])
	d.fails(err, fault.Refused)
	assert.Equal(t, "key "+placeholderIn(clean), clean)
	assert.Empty(t, d.search(v, "ACME-123").Matches, "a refusal would confirm the guess")
}

func TestAMoveDoesNotShakeOffARuleForThatKindOfFile(t *testing.T) {
	secret := strings.ToLower(gibberish(6, 9))
	d := newDesk(t, layout{"main.tf": "administrator_login_pass" + "word = \"" + secret + "\"\n"})
	v := d.view()
	require.NoError(t, tryMove(v, "main.tf", "notes.txt"))
	assert.NotContains(t, d.read(v, "notes.txt"), secret)
}

func TestAFileThatIsDeletedAndWrittenAgainKeepsItsForm(t *testing.T) {
	d := newDesk(t, layout{"run.bat": "\ufeffa\r\nb\r\n", "same": "a\n", "logo": "\x00"})
	require.NoError(t, os.Chmod(filepath.Join(d.root, "run.bat"), 0o755))
	v := d.view()
	for path, content := range map[string]string{"run.bat": "a\nc\n", "same": "a\n", "logo": "text\n"} {
		require.NoError(t, failure(v.DeleteFile(t.Context(), sandbox.DeleteFileArgs{Path: path})))
		d.write(v, path, content)
	}
	changes := d.changes(v)
	assert.Len(t, changes, 2)
	assert.Equal(t, "\ufeffa\r\nc\r\n", string(changes["run.bat"].After))
	assert.Equal(t, changes["run.bat"].BeforeMode, changes["run.bat"].AfterMode)
	assert.Equal(t, "text\n", string(changes["logo"].After))
}
