package gate

import (
	"path"
	"slices"
	"strings"
)

// secretRule names the rule that makes a path Secret, or is "".
func secretRule(p string, isDir bool) string {
	last := ""
	for name := range canonicalNames(p) {
		if rule := secretName(name); rule != "" {
			return rule
		}
		last = name
	}
	if isDir {
		return ""
	}
	return secretFile(last)
}

// IsSecret reports whether a file's path alone puts it in the Secret class.
func IsSecret(p string) bool { return secretRule(p, false) != "" }

// IsSecretName reports whether a file or folder of that name is Secret wherever it lies.
func IsSecretName(name string, isDir bool) bool { return secretRule(name, isDir) != "" }

func secretFolder(name string) bool {
	return name == ".git" || name == ".ssh" || name == ".aws" || name == ".gnupg" || name == ".kube"
}

// secretName covers the names that are Secret as a file and as a folder.
func secretName(name string) string {
	switch name {
	case ".env", ".netrc", "_netrc", ".npmrc", ".pypirc", ".pgpass", ".git-credentials":
		return name
	}
	if secretFolder(name) {
		return name
	}
	if strings.HasPrefix(name, ".env.") && !slices.Contains([]string{".example", ".sample", ".template", ".dist"}, path.Ext(name)) {
		return ".env.*"
	}
	return ""
}

func secretFile(name string) string {
	switch ext := path.Ext(name); ext {
	case ".pem", ".key", ".p8", ".p12", ".pfx", ".ppk", ".jks", ".jceks", ".keystore", ".kdbx", ".tfstate":
		return "*" + ext
	case ".bak", ".backup", ".old", ".orig":
		if strings.Contains(name, ".tfstate.") {
			return "*.tfstate"
		}
		return secretFile(strings.TrimSuffix(name, ext))
	case "":
		for _, key := range []string{"id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"} {
			if strings.HasPrefix(name, key) {
				return key
			}
		}
	}
	return ""
}

// protectedRule names the rule that makes a path Protected, or is "".
func protectedRule(p string) string {
	names := canonical(p)
	if len(names) == 0 {
		return ""
	}
	switch name := names[len(names)-1]; {
	case name == "sitecustomize.py", name == "usercustomize.py", name == "conftest.py":
		return name
	case path.Ext(name) == ".pth":
		return "*.pth"
	}
	return ""
}

// confirmClass lists runs of names that mark a path, at any depth, as Confirm.
var confirmClass = []struct {
	why   string
	paths []string
}{
	{"b3ubot's own configuration", []string{".b3ubot"}},
	{"a CI workflow", []string{
		".github/workflows", ".github/actions", ".gitea/workflows", ".forgejo/workflows", ".gitlab-ci.yml", ".gitlab/ci",
		".circleci", ".buildkite", ".woodpecker", ".woodpecker.yml", ".travis.yml", ".drone.yml", ".cirrus.yml", ".ci",
		"appveyor.yml", ".appveyor.yml", "azure-pipelines.yml", "bitbucket-pipelines.yml", "cloudbuild.yaml", "jenkinsfile",
	}},
	{"git hook configuration", []string{
		".githooks", ".husky", ".pre-commit-config.yaml", "lefthook.yml", "lefthook.yaml", ".lefthook.yml", ".lefthook",
		"lefthook-local.yml", ".overcommit.yml",
	}},
	{"editor configuration that can run commands", []string{
		".vscode/tasks.json", ".vscode/launch.json", ".vscode/settings.json", ".idea/runconfigurations", ".idea/workspace.xml",
		".zed/tasks.json", ".zed/settings.json", ".devcontainer", ".devcontainer.json", ".dir-locals.el", ".exrc", ".nvim.lua",
	}},
	{"run by direnv on entering its folder", []string{".envrc"}},
	{"instructions or tools for a coding agent", []string{
		"agents.md", "claude.md", "claude.local.md", "gemini.md", ".claude", ".codex", ".cursor", ".gemini", ".windsurf",
		".continue", ".roo", ".cursorrules", ".windsurfrules", ".clinerules", ".goosehints", ".aider.conf.yml", ".mcp.json", "mcp.json",
		".github/copilot-instructions.md", ".github/instructions",
	}},
	{"part of git's configuration", []string{".gitignore", ".gitattributes", ".gitmodules"}},
}

// confirmReason says why a path is in the Confirm class, or is "".
func confirmReason(p string) string {
	full := "/" + strings.Join(canonical(p), "/") + "/"
	for _, class := range confirmClass {
		for _, run := range class.paths {
			if strings.Contains(full, "/"+run+"/") {
				return class.why
			}
		}
	}
	return ""
}
