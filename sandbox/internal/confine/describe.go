//go:build linux || darwin

package confine

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/b3ubot/b3ubot/internal/glob"
	"github.com/b3ubot/b3ubot/sandbox/internal/confine/diagnose"
	"github.com/b3ubot/b3ubot/sandbox/internal/confine/jail"
)

// Describe says how a job was confined, for a diagnosis of its failure.
func (r *Runner) Describe(job Job, ended Result) diagnose.Failure {
	tools := r.toolchains(job.Tree)
	return diagnose.Failure{
		Argv:        job.Argv,
		Refused:     ended.Refused,
		Root:        job.Tree.Root,
		UserHome:    r.opts.Getenv("HOME"),
		PrivateHome: ended.Home,
		Hidden:      job.Tree.Hidden(),
		Readable:    func(path string) bool { return tools.Allows(path) || glob.Inside(path, r.scratch) },
		IsSecret: func(path string) bool {
			isSecretName := func(name string) bool { return r.opts.IsSecret(name, false) }
			return glob.Inside(path, r.opts.Home) || slices.ContainsFunc(strings.Split(path, "/"), isSecretName)
		},
		SharedSystem:   r.kind != jail.Namespaces,
		LoopbackClosed: r.kind == jail.Seatbelt && !r.opts.Loopback,
	}
}

// OpensLoopback reports whether commands can reach the user's other programs, as commands.loopback asks.
// The Linux kinds give a command a loopback of its own instead.
func (r *Runner) OpensLoopback() bool { return r.kind == jail.Seatbelt && r.opts.Loopback }

// Weaker says why a stronger kind isn't in force, and how to get it. Both are "" if there is none.
func (r *Runner) Weaker() (reason, remedy string) {
	if len(r.passedOver) == 0 {
		return "", ""
	}
	reason, remedy = whyNoNamespaces("/")
	if reason == "" {
		reason = strings.Join(r.passedOver, "; ")
	}
	return reason, remedy
}

// whyNoNamespaces looks for the usual causes, in the file system at root.
func whyNoNamespaces(root string) (reason, remedy string) {
	holds := func(name, text string) bool {
		data, err := os.ReadFile(filepath.Join(root, name))
		return err == nil && strings.HasPrefix(string(data), text)
	}
	switch {
	case holds("proc/sys/user/max_user_namespaces", "0"):
		return "user namespaces are turned off", "sudo sysctl user.max_user_namespaces=15000"
	case holds("proc/sys/kernel/unprivileged_userns_clone", "0"):
		return "user namespaces are for root only", "sudo sysctl kernel.unprivileged_userns_clone=1"
	case holds(".dockerenv", ""), holds("run/.containerenv", ""):
		return "this container forbids user namespaces, or mounts in them",
			"run b3ubot outside it, or start it with --security-opt for each of seccomp=unconfined, apparmor=unconfined and systempaths=unconfined, which weakens the container itself"
	case holds("proc/sys/kernel/apparmor_restrict_unprivileged_userns", "1"):
		return "AppArmor restricts user namespaces",
			"give b3ubot an AppArmor profile that allows userns, or lift it for all: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0"
	}
	return "", "allow user namespaces for this user, on Linux 5.12 or later"
}
