package gate

import (
	"strings"
	"unicode"

	"github.com/b3ubot/b3ubot/internal/fault"
	"github.com/b3ubot/b3ubot/internal/policy"
)

func outside(typed, root, resolved string, typ Type, walkErr error) error {
	state := "exists"
	switch {
	case walkErr != nil:
		state = "can't be followed further"
	case typ == Missing:
		state = "doesn't exist"
	}
	return fault.New(fault.Refused, "%s is outside the workspace %s: it resolves to %s, which %s", typed, root, resolved, state).
		WithHint("name a path inside the workspace, or choose another workspace with --workspace")
}

// secret reads the same whether or not the file exists.
func secret(typed, rule string) error {
	return fault.New(fault.Refused, "%s is a secret path (rule: %s), which is never read or written", typed, rule).
		WithHint("work without it; no flag lifts this rule")
}

func secretRoot(root, rule string) error {
	return fault.New(fault.Refused, "the workspace %s lies in a secret folder (rule: %s)", root, rule).
		WithHint("run from a project's folder, or name one with --workspace")
}

func protected(typed, rule string) error {
	return fault.New(fault.Refused, "%s is protected (rule: %s): Python runs such files unasked, so they are never written", typed, rule).
		WithHint("make this change by hand")
}

func denied(typed string, rule *policy.Rule) error {
	return fault.New(fault.Refused, "policy denies %s: %s", typed, rule).
		WithHint("work without it, or ask the policy's owner to change that rule")
}

func localOnly(typed string, rule *policy.Rule) error {
	return fault.New(fault.Refused, "policy keeps %s on this machine: %s", typed, rule).
		WithHint("use a provider on a loopback address, such as --provider ollama")
}

func unpermitted(typed, rel string, limit *Rights, write bool) error {
	key, source, allowed := "read", "the recipe", "nothing"
	if write {
		key = "write"
	}
	if limit.source != "" {
		source = limit.source
	}
	if globs := limit.list(write); len(globs) > 0 {
		allowed = "only " + strings.Join(globs, ", ")
	}
	if rel != typed {
		typed += ", which leads to " + rel
	}
	return fault.New(fault.Refused, "no permission to %s %s: %s may %s %s", key, typed, source, key, allowed).
		WithHint("name a permitted path, or add this one to permissions.%s", key)
}

// NotFolder is the error for a path that goes through a file.
func NotFolder(typed, parent string) error {
	return fault.New(fault.Failed, "can't write %s: %s is a file, not a folder", typed, parent).
		WithHint("choose another path, or remove %s in a change of its own first", parent)
}

// checkNewName refuses to create what can only be a slip, or what no disk can hold.
func checkNewName(rel string) error {
	const longest = 255
	switch {
	case strings.ContainsRune(rel, '\\'):
		return fault.New(fault.Usage, "the new path %s holds a backslash", rel).WithHint("separate folders with /")
	case strings.ContainsFunc(rel, unicode.IsControl):
		return fault.New(fault.Usage, "the new path %q holds a control character", rel).WithHint("use a name on one line, of printable characters")
	}
	for name := range strings.SplitSeq(rel, "/") {
		if len(name) > longest {
			return fault.New(fault.Usage, "the name %.40s... is over %d bytes long", name, longest).WithHint("use a shorter name")
		}
	}
	return nil
}
