package shell

import (
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/b3ubot/b3ubot/internal/fault"
)

// line puts words wherever template has "@@".
func line(template string, words ...string) []Piece {
	var pieces []Piece
	for i, text := range strings.Split(template, "@@") {
		if i > 0 {
			pieces = append(pieces, Piece{Words: words, IsData: true})
		}
		pieces = append(pieces, Piece{Text: text})
	}
	return pieces
}

// expect runs the line under each shell that sh may be.
func expect(t *testing.T, want string, pieces []Piece) {
	t.Helper()
	argv, err := Argv(pieces)
	require.NoError(t, err)
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("sh isn't installed")
	}
	for _, name := range []string{"sh", "bash"} {
		if _, err := exec.LookPath(name); err == nil {
			out, err := exec.Command(name, argv[1:]...).CombinedOutput()
			require.NoError(t, err, "%s: %q: %s", name, argv, out)
			assert.Equal(t, want, string(out), "%s: %q", name, argv)
		}
	}
}

var positions = map[string]string{
	`printf '[%s]' @@`:                          "[@@]",
	`printf '[%s]' '@@'`:                        "[@@]",
	`printf '[%s]' "@@"`:                        "[@@]",
	`printf '[%s]' a@@b 'c\@@d' "e @@ f@@"`:     `[a@@b][c\@@d][e @@ f@@]`,
	`printf '[%s]' "$(printf '%s.' @@ '@@')"`:   "[@@.@@.]",
	"printf '[%s]' \"`printf '%s.' @@`\"":       "[@@.]",
	`x=@@; export y=@@; printf '[%s]' "$x$y"@@`: "[@@@@@@]",
	`x=1; printf '[%s]' "$x@@" "${none:-@@}"`:   "[1@@][@@]",
	`f() { printf '[%s]' @@ "$#"; }; f a; #@@`:  "[@@][1]",
	`printf '[%s]' $# "$@"; set -- a; : @@`:     "[0]",
	`case @@ in @@) printf same;; esac`:         "same",
	"cat <<EOF\n'@@' \"@@\" $((1+1))\nEOF":      "'@@' \"@@\" 2\n",
	"cat <<'EOF'\n$x `a` \\@@ $@@\\\nEOF":       "$x `a` \\@@ $@@\\\n",
	`sh -c 'printf "[%s]" "$1"' sh @@`:          "[@@]",
}

func TestValuesArriveAsData(t *testing.T) {
	for template, want := range positions {
		for _, value := range []string{"it's $(echo hi)", "", "a  \"b\" `c` \\ * $HOME\nEOF\né; #"} {
			expect(t, strings.ReplaceAll(want, "@@", value), line(template, value))
		}
	}
}

func TestRandomValuesArriveAsData(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	alphabet := []rune("'\"`$\\(){}*? \n\t;&|<>#~!=aé" + markOpen)
	for range 40 {
		value := make([]rune, random.IntN(12))
		for i := range value {
			value[i] = alphabet[random.IntN(len(alphabet))]
		}
		want := strings.ReplaceAll("[@@][<@@>][<@@>]", "@@", string(value))
		expect(t, want, line(`printf '[%s]' @@ '<@@>' "<@@>"`, string(value)))
	}
}

func TestAListIsOneWordPerElement(t *testing.T) {
	for _, value := range []string{"@@", "'@@'", `"@@"`} {
		expect(t, "[x][a b][c]", line("printf '[%s]' x "+value, "a b", "c"))
		expect(t, "[x]", line("printf '[%s]' x "+value))
		expect(t, "[a b][c]", line("for x in "+value+`; do printf '[%s]' "$x"; done`, "a b", "c"))
		expect(t, "[a echo]", line("x="+value+`; printf '[%s]' "$x"`, "a", "echo"))
	}
	expect(t, "[<a][b>]", line(`printf '[%s]' "<@@>"`, "a", "b"))
	expect(t, "a b\n", line("cat <<E\n@@\nE", "a", "b"))
	expect(t, "abcdefghijk", line("printf %s @@", strings.Split("abcdefghijk", "")...))
}

func TestWordsFollowACommandInput(t *testing.T) {
	for _, end := range []string{"", "\n", "\r\n\n", ";", " ; \n", " # quick\n", "\n# done\n"} {
		command := Piece{Text: "true && printf '[%s]' '#'" + end, IsCommand: true}
		expect(t, "[#][a b]", append([]Piece{command}, line(" @@", "a b")...))
	}
	expect(t, "a\nb\n", []Piece{{Text: "echo a\n"}, {Text: "echo b\n", IsCommand: true}})
}

func TestPlacesThatEvaluateAreRefused(t *testing.T) {
	for _, template := range []string{
		"echo $((@@ + 1))", "echo $(( $(echo @@) ))", "((@@))", "let x=@@", "[[ @@ -eq 1 ]]", "[[ 1 -gt @@ ]]", "[[ -v @@ ]]",
		"echo ${x:@@}", "echo ${x[@@]}", "x[@@]=1", "declare -i x=@@", "export @@", "echo ${@@}", "@@() { :; }",
		"eval echo @@", "command eval '@@'", "trap '@@' EXIT", `sh -c "echo @@"`, "env A=1 /bin/bash -eo pipefail -c '@@'",
		"cat <<@@\nx\n", "cat <<'a b'\n@@\na b", `echo \@@`, `echo "$@@"`, "echo $'@@'", "echo '@@", "echo " + markOpen + "7" + markClose + " @@",
	} {
		_, err := Argv(line(template, "1"))
		require.Error(t, err, template)
		assert.Equal(t, fault.Usage, fault.From(err).Kind, template)
		assert.NotEmpty(t, fault.From(err).Hint, template)
	}
	_, err := Argv(line("echo @@", "a\x00b"))
	assert.ErrorContains(t, err, "NUL")
}

func TestShow(t *testing.T) {
	for want, pieces := range map[string][]Piece{
		"go test ./...":       line("go test ./..."),
		"gofmt -l a.go 'b c'": line("gofmt -l '@@'", "a.go", "b c"),
		"gofmt -l":            line("gofmt -l @@"),
		"cd a ...":            line("cd @@\nmake\n", "a"),
	} {
		argv, err := Argv(pieces)
		require.NoError(t, err)
		assert.Equal(t, want, Show(argv))
	}
	assert.Equal(t, "echo 'a b' ''", Show([]string{"echo", "a b", ""}))
}
