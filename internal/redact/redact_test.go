package redact

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func random(seed uint64, n int) string {
	const alphabet = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	rng := rand.New(rand.NewPCG(seed, 7))
	b := make([]byte, n)
	for i := range b {
		b[i] = alphabet[rng.IntN(len(alphabet))]
	}
	return string(b)
}

func token(seed uint64) string { return "ghp" + "_" + random(seed, 36) }

func privateKey() string {
	const kind = "RSA PRIVATE " + "KEY-----"
	return "-----BEGIN " + kind + "\n" + random(1, 64) + "\n" + random(2, 64) + "\n-----END " + kind
}

func url(password string) string { return "postgres://app" + ":" + password + "@db/main" }

func TestEditKeepsTheToken(t *testing.T) {
	r := New(Options{})
	file := "# one\nt = \"" + token(1) + "\" # gitleaks" + ":allow\nn = 1\n"

	sent, found := r.Redact("a.py", file)

	require.Len(t, found, 1)
	assert.Equal(t, Finding{"github-pat", 2, 11, 51, found[0].Placeholder}, found[0])
	assert.NotContains(t, sent, token(1))
	restored, secrets, err := r.Restore(strings.Replace(sent, "n = 1", "n = 2", 1), file)
	require.NoError(t, err)
	assert.Equal(t, strings.Replace(file, "n = 1", "n = 2", 1), restored)
	assert.Equal(t, []string{token(1)}, secrets)
}

func TestWhatIsHidden(t *testing.T) {
	value := random(3, 32)
	for _, c := range []struct {
		name, path, text string
		want             []string
	}{
		{"a private key, whole", "a", "k = `" + privateKey() + "`", []string{privateKey()}},
		{"a password in a URL", "a", url("hunter2"), []string{"hunter2"}},
		{"one with an at sign", "a", url("p@ss:w0rd"), []string{"p@ss:w0rd"}},
		{"one without a user", "a", "redis://" + ":hunter2@cache", []string{"hunter2"}},
		{"no variables", "a", url("${DB_PASS}") + " " + url("$DB_PASS") + " " + url("%s") + " " + url("{{.P}}"), nil},
		{"no stand-ins", "a", url("password") + " " + url("****") + " " + url("<pw>"), nil},
		{"no ports", "a", "http://host:8080/a@b ssh://git@host:22 http://[::1]:80,x@y", nil},
		{"a common word only in the URL", "a", url("postgres") + " runs postgres", []string{"postgres"}},
		{"a bare copy, even before", "a", value + "\napi_key = " + value + "\n", []string{value, value}},
		{"no guess in a lock file", "web/package-lock.json", "api_key = " + value, nil},
		{"but a sure thing there", "web/package-lock.json", token(2), []string{token(2)}},
		{"a rule for one kind of file", "a.tf", `password = "zq8` + `vv3vv9"`, []string{"zq8vv3vv9"}},
		{"and not for others", "a.txt", `password = "zq8` + `vv3vv9"`, nil},
		{"the provider's key", "", "401: bad key sk-dummy-1", []string{"sk-dummy-1"}},
		{"not a dummy key", "", "k is ok", nil},
		{"a team's pattern", "a", "see ACME-12345678.", []string{"ACME-12345678"}},
		{"less not_secret", "a", "see ACME-00000000 and " + url("my-dummy-pw"), nil},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := New(Options{Known: []string{"sk-dummy-1\n", "k", ""}, NotSecret: []*regexp.Regexp{regexp.MustCompile("0000|dummy")}})
			r.AddPattern("acme", regexp.MustCompile(`ACME-[0-9]{8}`))
			_, found := r.Redact(c.path, c.text)
			var got []string
			for _, f := range found {
				got = append(got, c.text[f.Start:f.End])
			}
			assert.Equal(t, c.want, got)
		})
	}
}

func TestSecondScanSeesWhatWasLearnedSince(t *testing.T) {
	r, value := New(Options{}), random(3, 32)
	text := "bare " + value + " ACME-1"
	_, found := r.Redact("a", text)
	require.Empty(t, found)

	r.Redact("b", "api_key = "+value)
	_, found = r.Redact("", text)
	require.Len(t, found, 1)

	r.AddPattern("acme", regexp.MustCompile(`ACME-\d`))
	_, found = r.Redact("", text)
	require.Len(t, found, 2)
}

func TestJSONStaysValid(t *testing.T) {
	data, err := json.Marshal([]string{privateKey(), url("hunter2"), "token=" + random(4, 30) + "\nx"})
	require.NoError(t, err)
	redacted, found := New(Options{}).Redact("", string(data))
	assert.Len(t, found, 3)
	assert.True(t, json.Valid([]byte(redacted)), redacted)
}

func TestRestoreRefusesDamagedPlaceholders(t *testing.T) {
	r := New(Options{})
	good, _ := r.Redact("a", token(1))
	id := idOf(good)
	for _, bad := range []string{
		"[REDACTED-0123456789ab]", good[1:], good[:len(good)-1], good[:len(good)-3] + "]",
		strings.ToLower(good), "[REDACTED-" + strings.ToUpper(id) + "F]", "REDACTED_" + id, "[REDACTED-1a...]",
	} {
		_, _, err := r.Restore("x = "+bad, token(1))
		assert.ErrorContains(t, err, "placeholder", bad)
	}
	_, _, err := r.Restore("[REDACTED] and redacted text, [REDACTED-NAME]", "")
	assert.NoError(t, err)
}

func TestAPlaceholderWithoutItsIDCannotReplaceASecret(t *testing.T) {
	r := New(Options{})
	before := "key = " + token(1) + "\n"
	sent, _ := r.Redact("a", before)

	_, _, err := r.Restore("key = [REDACTED]\n", before)
	require.ErrorContains(t, err, "[REDACTED] looks like the placeholder")

	restored, _, err := r.Restore(sent+"log([REDACTED])\n", before)
	require.NoError(t, err)
	assert.Equal(t, before+"log([REDACTED])\n", restored)
}

func TestTheUsersOwnLookalikesRoundTrip(t *testing.T) {
	r := New(Options{})
	pasted, _ := r.Redact("a", token(1))
	file := "[REDACTED-0123456789ab] REDACTED_deadbeef00 " + pasted + " " + token(2)
	sent, _ := r.Redact("notes.md", file)

	restored, secrets, err := r.Restore(sent, file)

	require.NoError(t, err)
	assert.Equal(t, file, restored)
	assert.Equal(t, []string{token(2)}, secrets)
	_, _, err = r.Restore(pasted, pasted+token(1))
	assert.ErrorContains(t, err, "can't be told apart")
}

func TestPlaceholdersAreStableWithinAHome(t *testing.T) {
	home := filepath.Join(t.TempDir(), "home")
	New(Options{Home: home}).Redact("a", "nothing here")
	require.NoDirExists(t, home)

	results := make([]string, 8)
	var runs sync.WaitGroup
	for i := range results {
		runs.Go(func() { results[i], _ = New(Options{Home: home}).Redact(fmt.Sprint(i), token(1)) })
	}
	runs.Wait()

	elsewhere, _ := New(Options{Home: t.TempDir()}).Redact("a", token(1))
	for _, result := range results {
		assert.Equal(t, results[0], result)
	}
	assert.NotEqual(t, results[0], elsewhere)
}

func TestStoredKey(t *testing.T) {
	home := t.TempDir()
	require.NoError(t, os.CopyFS(home, os.DirFS("../../testdata/formats/placeholder-key/v1")))
	redacted, _ := New(Options{Home: home}).Redact("a", url("hunter2"))
	assert.Equal(t, url("[REDACTED-8629d712da36]"), redacted)

	newer := []byte(`{"version": 2}`)
	require.NoError(t, os.WriteFile(filepath.Join(home, keyFile), newer, 0o600))
	_, found := New(Options{Home: home}).Redact("a", url("hunter2"))
	assert.Len(t, found, 1)
	kept, _ := os.ReadFile(filepath.Join(home, keyFile))
	assert.Equal(t, newer, kept)
}

func FuzzRoundTrip(f *testing.F) {
	pieces := []string{
		token(1), privateKey(), url("hunter2"), "api_key = ", random(5, 20), "\n", " ", "\"", "é\xff", "[REDACTED-", "0123456789ab",
		"]", "pin=", "curl -u ", "a:", "sk-dummy-1", "kind: Secret\ndata:\n", "  a: " + random(6, 120) + "\n",
	}
	rng := rand.New(rand.NewPCG(3, 4))
	for range 300 {
		var text strings.Builder
		for range rng.IntN(12) {
			text.WriteString(pieces[rng.IntN(len(pieces))])
		}
		f.Add(text.String())
	}
	f.Fuzz(func(t *testing.T, text string) {
		r := New(Options{Known: []string{"sk-dummy-1"}})
		r.AddPattern("pin", regexp.MustCompile(`pin=\S*|[0-9a-f]{12}`))
		redacted, found := r.Redact("a.yaml", text)
		require.Equal(t, redacted, Replace(text, found, func(f Finding) string { return f.Placeholder }))
		require.NotContains(t, redacted, "sk-dummy-1")
		require.NotContains(t, redacted, token(1))
		again, more := r.Redact("", redacted)
		require.Equal(t, redacted, again)
		require.Empty(t, more)
		restored, _, err := r.Restore(redacted, text)
		require.NoError(t, err)
		require.Equal(t, text, restored)
	})
}
