package confine

import "strings"

// Unasked is one kind of project file that an editor, a shell, a hook manager or an
// agent program runs without being asked. Each field has spaces between its items.
type Unasked struct {
	// Patterns are what a landing needs approval for, at any depth and in lower case.
	Patterns string
	// InPlace are the paths among them that a sandbox protects at the top of a work
	// tree. They are whole names, since most do not exist when it starts.
	InPlace string
}

// RunUnasked returns every kind, besides those in the table of runtimes.
func RunUnasked() []Unasked {
	return []Unasked{
		{".gemini", ".gemini/settings.json"},
		{".cursor", ".cursor/mcp.json .cursor/hooks.json"},
		{".opencode opencode.json*", "opencode.json opencode.jsonc .opencode/opencode.json .opencode/opencode.jsonc .opencode/plugin .opencode/plugins"},
		{".pi", ".pi/settings.json .pi/extensions"},
		{".windsurf", ".windsurf/hooks.json"},
		{".agents/mcp_servers.json", ".agents/mcp_servers.json"},
		{".envrc .direnv", ".envrc"},
		{"mise.toml mise.*.toml .mise* .config/mise*", "mise.toml mise.local.toml .mise.toml .mise.local.toml .mise/config.toml .mise/config.local.toml " +
			".config/mise.toml .config/mise.local.toml .config/mise/config.toml .config/mise/config.local.toml .config/mise/conf.d"},
		{".vscode *.code-workspace", ".vscode/tasks.json .vscode/settings.json .vscode/mcp.json"},
		{".idea .run", ".idea/workspace.xml"},
		{".fleet", ".fleet/settings.json"},
		{".zed", ".zed/tasks.json .zed/settings.json"},
		{".helix", ".helix/config.toml .helix/languages.toml"},
		{".devcontainer*", ".devcontainer.json .devcontainer/devcontainer.json"},
		{".nvim.lua .nvimrc .exrc .vimrc .lazy.lua", ".nvim.lua .nvimrc .exrc .vimrc .lazy.lua"},
		{".dir-locals*.el", ".dir-locals.el .dir-locals-2.el"},
		{".husky .githooks", ".husky/pre-commit .husky/pre-push .husky/commit-msg .husky/prepare-commit-msg .husky/post-commit .husky/post-checkout .husky/post-merge"},
		{".pre-commit-config.y*ml", ".pre-commit-config.yaml .pre-commit-config.yml"},
		{"lefthook*.* .lefthook*", withEndings("lefthook .lefthook lefthook-local .lefthook-local", ".yml .yaml .toml .json")},
		{".lintstagedrc*", ".lintstagedrc " + withEndings(".lintstagedrc", ".json .yaml .yml .js .cjs .mjs")},
		{".overcommit.yml", ".overcommit.yml"},
		{".gitmodules .lfsconfig", ".gitmodules .lfsconfig"},
	}
}

func withEndings(stems, endings string) string {
	var names []string
	for stem := range strings.FieldsSeq(stems) {
		for ending := range strings.FieldsSeq(endings) {
			names = append(names, stem+ending)
		}
	}
	return strings.Join(names, " ")
}

func protectedInPlace() (names []string) {
	for _, kind := range RunUnasked() {
		names = append(names, strings.Fields(kind.InPlace)...)
	}
	return names
}
