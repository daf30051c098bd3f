package ignore

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// config is the little of git's configuration that bears on ignoring.
type config struct {
	gitDir       string
	excludesFile string
	ignoreCase   bool
	hashSize     int
}

func loadConfig(gitDir, commonDir string) config {
	home, _ := os.UserHomeDir()
	xdg := filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "git")
	cfg := config{gitDir: gitDir, excludesFile: filepath.Join(xdg, "ignore"), hashSize: 20}
	if !isTrue(os.Getenv("GIT_CONFIG_NOSYSTEM")) {
		cfg.read(cmp.Or(os.Getenv("GIT_CONFIG_SYSTEM"), "/etc/gitconfig"), 0)
	}
	if global := os.Getenv("GIT_CONFIG_GLOBAL"); global != "" {
		cfg.read(global, 0)
	} else {
		cfg.read(filepath.Join(xdg, "config"), 0)
		cfg.read(filepath.Join(home, ".gitconfig"), 0)
	}
	if commonDir != "" {
		cfg.read(filepath.Join(commonDir, "config"), 0)
	}
	return cfg
}

func (c *config) read(file string, depth int) {
	const deepest = 4
	section := ""
	for line := range strings.Lines(strings.TrimPrefix(string(readFile(file, 1<<20)), "\ufeff")) {
		if line = strings.TrimSpace(line); strings.HasPrefix(line, "[") {
			section, line, _ = strings.Cut(line[1:], "]")
		}
		key, value, hasValue := strings.Cut(line, "=")
		key = strings.ToLower(strings.TrimSpace(key))
		value = unquote(value)
		switch setting := strings.ToLower(section) + "." + key; {
		case setting == "core.excludesfile":
			c.excludesFile = value
		case setting == "core.ignorecase":
			c.ignoreCase = !hasValue || isTrue(value)
		case setting == "extensions.objectformat" && value == "sha256":
			c.hashSize = 32
		case key == "path" && depth < deepest && c.includes(section, filepath.Dir(file)):
			c.read(from(filepath.Dir(file), value), depth+1)
		}
	}
}

// includes reports whether a section is [include], or an [includeIf "gitdir:..."] that holds.
func (c *config) includes(section, dir string) bool {
	name, condition, _ := strings.Cut(section, " ")
	kind, pattern, _ := strings.Cut(unquote(condition), ":")
	if !strings.EqualFold(name, "includeIf") || !strings.HasPrefix(kind, "gitdir") {
		return strings.EqualFold(section, "include")
	}
	if strings.HasSuffix(pattern, "/") {
		pattern += "**"
	}
	if strings.HasPrefix(pattern, "~/") || strings.HasPrefix(pattern, "./") {
		pattern = from(dir, pattern)
	} else if !filepath.IsAbs(pattern) {
		pattern = "**/" + pattern
	}
	pattern, gitDir := filepath.ToSlash(pattern), filepath.ToSlash(c.gitDir)
	if kind == "gitdir/i" {
		pattern, gitDir = strings.ToLower(pattern), strings.ToLower(gitDir)
	}
	return gitDir != "" && doublestar.MatchUnvalidated(pattern, gitDir)
}

// unquote gives a value without its quotes, escapes and comment.
func unquote(raw string) string {
	var value strings.Builder
	quoted := false
	for i := 0; i < len(raw) && (quoted || raw[i] != '#' && raw[i] != ';'); i++ {
		switch {
		case raw[i] == '"':
			quoted = !quoted
		case raw[i] == '\\' && i+1 < len(raw):
			i++
			value.WriteByte(raw[i])
		default:
			value.WriteByte(raw[i])
		}
	}
	return strings.TrimSpace(value.String())
}

func isTrue(value string) bool {
	return slices.Contains([]string{"true", "yes", "on", "1"}, strings.ToLower(value))
}
