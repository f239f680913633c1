package confine

import (
	"strings"

	"termlings/lib/sys/sandbox"
	"termlings/lib/team/runtimes"
)

// Unasked is one kind of project file that an editor, a shell, a hook manager or an
// agent program runs without being asked. Each field has spaces between its items.
type Unasked struct {
	// Patterns are what a landing needs approval for, at any depth and in lower case.
	Patterns string
	// InPlace are the paths among them that a sandbox protects at the top of a work
	// tree. They are whole names, since most do not exist when it starts.
	InPlace string
	// Further are patterns for those that only the guard follows, as it follows InPlace
	// at any depth. They cost a start nothing.
	Further string
	// OfRepository means that only git and its hooks read them, at a repository's top.
	OfRepository bool
}

// packageDirs are where package managers unpack, or clone, other people's projects.
const packageDirs = "node_modules bower_components .yarn .pnpm-store site-packages vendor pods _deps .terraform"

// RunUnasked returns every kind, besides those in the table of runtimes.
func RunUnasked() []Unasked {
	return []Unasked{
		{Patterns: ".cursor", InPlace: ".cursor/mcp.json .cursor/hooks.json"},
		{Patterns: ".windsurf", InPlace: ".windsurf/hooks.json"},
		{Patterns: ".agents/mcp_servers.json", InPlace: ".agents/mcp_servers.json"},
		{Patterns: ".envrc .envrc.local .envrc.private .direnv", InPlace: ".envrc", Further: ".envrc.local .envrc.private .direnv/*.rc"},
		{Patterns: "mise.toml mise.*.toml .mise* .config/mise* mise/config*.toml mise/conf.d", InPlace: "mise.toml mise.local.toml .mise.toml .mise.local.toml .mise/config.toml .mise/config.local.toml " +
			".config/mise.toml .config/mise.local.toml .config/mise/config.toml .config/mise/config.local.toml .config/mise/conf.d",
			Further: "mise.*.toml .mise.*.toml .miserc.toml .config/mise.*.toml " + withEndings("mise .mise .config/mise", "/config*.toml /conf.d")},
		{Patterns: ".vscode *.code-workspace", InPlace: ".vscode/tasks.json .vscode/settings.json .vscode/mcp.json", Further: "*.code-workspace"},
		{Patterns: ".idea .run", InPlace: ".idea/workspace.xml", Further: ".idea/watchertasks.xml .idea/startup.xml"},
		{Patterns: ".fleet", InPlace: ".fleet/settings.json"},
		{Patterns: ".zed", InPlace: ".zed/tasks.json .zed/settings.json"},
		{Patterns: ".helix", InPlace: ".helix/config.toml .helix/languages.toml"},
		{Patterns: ".devcontainer*", InPlace: ".devcontainer.json .devcontainer/devcontainer.json", Further: ".devcontainer/*/devcontainer.json"},
		{Patterns: ".nvim.lua .nvimrc .exrc .vimrc .lazy.lua", InPlace: ".nvim.lua .nvimrc .exrc .vimrc .lazy.lua"},
		{Patterns: ".dir-locals*.el", InPlace: ".dir-locals.el .dir-locals-2.el"},
		{Patterns: ".husky .githooks", InPlace: ".husky/pre-commit .husky/pre-push .husky/commit-msg .husky/prepare-commit-msg .husky/post-commit .husky/post-checkout .husky/post-merge", OfRepository: true},
		{Patterns: ".pre-commit-config.y*ml", InPlace: ".pre-commit-config.yaml .pre-commit-config.yml", OfRepository: true},
		{Patterns: "lefthook*.* .lefthook*", InPlace: withEndings("lefthook .lefthook lefthook-local .lefthook-local", ".yml .yaml .toml .json"), OfRepository: true},
		{Patterns: ".lintstagedrc*", InPlace: ".lintstagedrc " + withEndings(".lintstagedrc", ".json .yaml .yml .js .cjs .mjs")},
		{Patterns: ".overcommit.yml", InPlace: ".overcommit.yml", OfRepository: true},
		{Patterns: ".gitmodules .lfsconfig", InPlace: ".gitmodules .lfsconfig", OfRepository: true},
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

// GuardedNames returns what a sandbox that works in place may leave nowhere in its tree.
func GuardedNames() sandbox.Names {
	names := sandbox.Names{Packages: strings.Fields(packageDirs)}
	for _, kind := range RunUnasked() {
		list := &names.Settings
		if kind.OfRepository {
			list = &names.OfRepository
		}
		*list = append(*list, strings.Fields(kind.InPlace+" "+kind.Further)...)
	}
	for _, runtime := range runtimes.All() {
		names.Settings = append(names.Settings, runtime.Footprint.Executed...)
	}
	return names
}
