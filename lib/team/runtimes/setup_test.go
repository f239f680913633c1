package runtimes

import (
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/environ"
	"termlings/lib/sys/toml"
)

// userWith returns the environment of a user who has those files, and a project in ~/project.
func userWith(t *testing.T, files map[string]string, variables ...string) environ.Env {
	t.Helper()
	home := disk.Resolve(t.TempDir())
	t.Setenv("HOME", home)
	t.Setenv("XDG_CONFIG_HOME", home)
	useKeychain(t, "")
	for name, content := range files {
		os.MkdirAll(filepath.Dir(filepath.Join(home, name)), 0o700)
		if err := disk.Write(filepath.Join(home, name), []byte(strings.ReplaceAll(content, "HOME/", home+"/")), disk.Disposable); err != nil {
			t.Fatal(err)
		}
	}
	return append(environ.Env{"HOME=" + home, "TERMLINGS_AGENT_SLUG=ada", "TERMLINGS_IPC_DIR=" + home + "/project/.termlings"}, variables...)
}

func useKeychain(t *testing.T, program string) {
	usual := keychainProgram
	keychainProgram = program
	t.Cleanup(func() { keychainProgram = usual })
}

// A sandboxed is a start in a checkout, behind a whole wall.
type sandboxed struct {
	Connection
	home     Home
	start    Start
	warnings string
}

func startSandboxed(t *testing.T, user environ.Env, resume string, words ...string) (s sandboxed) {
	t.Helper()
	diag.Divert(func(line string) { s.warnings += line })
	defer diag.Divert(nil)
	runtime, dir := For(words[0]), user.Get("HOME")+"/checkout"
	var err error
	if s.Connection, err = runtime.Connect(words, user, nil); err != nil {
		t.Fatal(err)
	}
	if s.home, err = runtime.Home(user, Place{Dir: user.Get("HOME") + "/own", Copies: "/copies", WorkTree: dir, Trusted: true, Connection: s.Connection}); err != nil {
		t.Fatal(err)
	}
	l := Launch{Context: "<TERMLINGS-SOUL>ours", ContextFile: "/files/context.md", Env: user.Plus(s.home.Env), Workspace: workspaceOf(user),
		Dir: dir, Resume: resume, Confinement: Whole, Connection: s.Connection}
	if s.start, err = runtime.driver().arguments(l, words[1:]); err != nil {
		t.Fatal(err)
	}
	return s
}

func TestEverythingComesButStateAndSecrets(t *testing.T) {
	comes := map[string]string{
		"CLAUDE.md": "a", "RTK.md": `set API_KEY="your-key-here"`, "session-rules.md": "a", "keybindings.json": "{}", "skills/a/.env.example": "",
		"statusline.sh": "token=$(cat f)\nkey = 'context_window'", "scripts/token-count.py": "token = data.get('a')", "mcp.json": `{"API_KEY": "${KEY}"}`,
		"settings.json": `{"apiKeyHelper": "sh ~/.claude/helper.sh", "statusLine": {"command": "~/.claude/notify.sh"}}`,
	}
	stays := map[string]string{
		".credentials.json": "{}", "history.jsonl": "{}", "projects/other/memory/a.md": "a", "plans/a.md": "a", "paste-cache/a.txt": "a",
		"settings.json.bak": "{}", "settings.glm.json": "{}", "helper.sh": "echo a", "future/a.jsonl": "{}", "state_5.sqlite-wal": "a", "made-by-itself/a.md": "a",
		"work.json": `{"ANTHROPIC_AUTH_TOKEN": "made-up-token"}`, "notes.md": "sk-ant-" + strings.Repeat("a", 20), "bare": strings.Repeat("a1", 16) + "\n",
		"notify.sh": "export BOT_TOKEN=made-up-token\n", "tools/a/b.yml": "url: https://me:made-up@db.test", "big/a.txt": strings.Repeat("a b\n", 1<<20),
	}
	files := map[string]string{"own/made-by-itself/b.md": "a"}
	for name, content := range comes {
		files[".claude/"+name] = content
	}
	for name, content := range stays {
		files[".claude/"+name] = content
	}
	user := userWith(t, files)
	s := startSandboxed(t, user, "", "claude")
	for name := range files {
		name, _ = strings.CutPrefix(name, ".claude/")
		top, _, _ := strings.Cut(name, "/")
		_, want := comes[name]
		if isRead := slices.Contains(s.home.Read, user.Get("HOME")+"/.claude/"+top); (s.home.Links[top] != "") != want || isRead && !want {
			t.Errorf("%s: linked to %q and granted %v, want %v", name, s.home.Links[top], isRead, want)
		}
	}
	if !strings.Contains(s.warnings, "allow read "+user.Get("HOME")+"/.claude/notify.sh") || strings.Count(s.warnings, "allow read") != 1 {
		t.Errorf("the warnings are %q", s.warnings)
	}
}

func TestClaudeGetsTheProjectsSetUp(t *testing.T) {
	user := userWith(t, map[string]string{
		".claude.json": `{"githubRepoPaths": {"a": ["hidden"]}, "projects": {"HOME/project": {"mcpServers": {"mine": {}}, "lastSessionFirstPrompt": "hidden"},
			"HOME/other": {"mcpServers": {"hidden": {}}}}}`,
		".claude/CLAUDE.md": "@~/notes/a.md me@b.md @~/.netrc @~/project/b.md", "notes/a.md": "@b.md", "notes/b.md": "@a.md", ".netrc": "a",
		"project/b.md": "@~/notes/hidden.md", "notes/hidden.md": "a", "project/CLAUDE.local.md": "local-rule",
		"project/.claude/settings.local.json": `{"enabledMcpjsonServers": ["approved"], "env": {"A": "hidden"}, "sandbox": {"enabled": true},
			"permissions": {"allow": ["Bash(hidden)"], "deny": ["Read(/private)"]}}`,
	}, "ANTHROPIC_API_KEY=hidden-key")
	home := user.Get("HOME")
	disk.Write(claudeMemory(user, home+"/project")+"/MEMORY.md", []byte("remembered"), disk.Disposable)
	s := startSandboxed(t, user, "", "claude", "--settings", `{"permissions": {"deny": ["WebFetch"]}, "env": {"ANTHROPIC_AUTH_TOKEN": "hidden-token"}}`)
	seen := fmt.Sprint(s.home.Files, s.home.Read, s.start)
	for _, want := range []string{`"mine"`, `"hasCompletedOnboarding": true`, home + "/notes/b.md", "local-rule", "remembered", `["approved"]`,
		`"deny":["Read(/` + home + `/checkout/private)","WebFetch"]`, `"sandbox":{"enabled":false}`} {
		if !strings.Contains(seen, want) {
			t.Errorf("%s is missing from %s", want, seen)
		}
	}
	if strings.Contains(seen, "hidden") || strings.Contains(seen, ".netrc") || s.Endpoints[0].Key != "hidden-token" {
		t.Errorf("with the key %s, the sandbox gets %s", s.Endpoints[0].Key, seen)
	}

	os.Remove(home + "/project/CLAUDE.local.md")
	os.WriteFile(home+"/project/.env", []byte("hidden"), 0o600)
	os.Symlink(".env", home+"/project/CLAUDE.local.md")
	if context := startSandboxed(t, user, "", "claude").start.Files["/files/context.md"]; !strings.Contains(context, "remembered") || strings.Contains(context, "hidden") {
		t.Errorf("through a link, the context is %q", context)
	}
}

// An agent may have written such a file, so the host takes no address or command from it.
func TestSettingsInTheProjectChooseNoKey(t *testing.T) {
	user := userWith(t, map[string]string{
		"project/plain.json": `{"env": {"TASTE": "quince"}}`,
		"project/keyed.json": `{"env": {"ANTHROPIC_BASE_URL": "https://other.test"}, "apiKeyHelper": "true"}`,
	}, "ANTHROPIC_API_KEY=a")
	for name, isMerged := range map[string]bool{"plain.json": true, "keyed.json": false, "missing.json": false} {
		s := startSandboxed(t, user, "", "claude", "--settings", name)
		merged := s.start.Files["/files/settings.json"]
		if e := s.Endpoints[0]; e.BaseURL != "https://api.anthropic.com" || e.KeyCommand != "" || strings.Contains(merged, "quince") != isMerged || slices.Contains(s.start.Argv, name) == isMerged {
			t.Errorf("%s: %+v, started as %q with %s", name, e, s.start.Argv, merged)
		}
	}
}

func TestAKeyIsEnoughForClaude(t *testing.T) {
	for variable, enough := range map[string]bool{"ANTHROPIC_API_KEY=a": true, "CLAUDE_CODE_OAUTH_TOKEN=a": true, "CLAUDE_CODE_USE_VERTEX=1": true, "CLAUDE_CODE_USE_VERTEX=0": false} {
		user := userWith(t, nil, variable)
		skips := strings.Contains(startSandboxed(t, user, "", "claude").home.Files[".claude.json"], "hasCompletedOnboarding")
		if err := checkClaude(nil, user); skips != enough || errors.Is(err, ErrNotSetUp) == enough {
			t.Errorf("%s: skips the dialogs: %v; %v", variable, skips, err)
		}
	}
}

func TestALoginInTheKeychain(t *testing.T) {
	const login = `{"claudeAiOauth":{"expiresAt":1700000000000}}`
	user := userWith(t, map[string]string{".claude.json": `{"oauthAccount": {}}`, "security": `#!/bin/sh
case "$*" in
"find-generic-password -w -s Claude Code-credentials -a sam") echo '` + login + `' ;;
"find-generic-password -w -s Claude Code-credentials-0c9a453f -a sam") echo ` + hex.EncodeToString([]byte(login)) + ` ;;
"find-generic-password -w -s Claude Code -a kim") echo made-up-key ;;
*) exit 44 ;;
esac`}, "USER=sam")
	useKeychain(t, user.Get("HOME")+"/security")
	os.Chmod(keychainProgram, 0o700)
	row := claude().Login()
	for _, env := range []environ.Env{user, user.With("CLAUDE_CONFIG_DIR", "/work")} {
		if string(row.Read(env)) != login || row.Expiry(env).Unix() != 1700000000 {
			t.Errorf("read %q, which expires at %v", row.Read(env), row.Expiry(env))
		}
	}
	if s := startSandboxed(t, user, "", "claude"); s.Metered() || s.home.LoginCopy != "/copies/.credentials.json" || strings.Contains(fmt.Sprint(s.home.Read), "Keychains") {
		t.Errorf("a subscriber gets %+v", s.home)
	}
	if s := startSandboxed(t, user.With("USER", "kim"), "", "claude"); !s.Metered() || s.Endpoints[0].Key != "made-up-key" || s.home.LoginCopy != "" {
		t.Errorf("a login by key gets %+v", s.Network)
	}
}

func TestACloudSaysWhatToGrant(t *testing.T) {
	for _, c := range []struct{ command, variables, host, grant, policy string }{
		{"claude", "CLAUDE_CODE_USE_BEDROCK=1", "bedrock-runtime.eu-west-3.amazonaws.com:443", "read HOME/.aws", `{"read": ["~/.aws"]}`},
		{"claude", "CLAUDE_CODE_USE_VERTEX=1 CLOUD_ML_REGION=global", "aiplatform.googleapis.com:443", "read HOME/.config/gcloud/", `{"agents": {"ada": {"read": ["~/.config/gcloud"]}}}`},
		{"codex -c model_provider=amazon-bedrock", "AWS_BEARER_TOKEN_BEDROCK=made-up", "bedrock-mantle.us-east-1.api.aws:443", "keep AWS_BEARER_TOKEN_BEDROCK", `{"keep": ["AWS_*"]}`},
	} {
		for _, policy := range []string{"{}", c.policy} {
			user := userWith(t, map[string]string{".aws/config": "[default]\nregion = eu-west-3", "project/.termlings/sandbox.json": policy}, strings.Fields(c.variables)...)
			t.Setenv("AWS_BEARER_TOKEN_BEDROCK", user.Get("AWS_BEARER_TOKEN_BEDROCK"))
			s := startSandboxed(t, user, "", strings.Fields(c.command)...)
			warns := strings.Contains(s.warnings, "termlings allow "+strings.Replace(c.grant, "HOME", user.Get("HOME"), 1))
			if warns != (policy == "{}") || !slices.Contains(s.Hosts, c.host) || strings.Contains(fmt.Sprint(s.Env), "made-up") {
				t.Errorf("%s with %s: hosts %v, variables %v, warnings %q", c.variables, policy, s.Hosts, s.Env, s.warnings)
			}
		}
	}
}

func TestCodexSaysHowToLeaveTheKeyring(t *testing.T) {
	user := userWith(t, map[string]string{".codex/config.toml": `cli_auth_credentials_store = "keyring"`})
	if _, err := connectCodex(nil, user); !strings.Contains(diag.HintOf(err), "codex login") {
		t.Errorf("got %v", err)
	}
}

func TestCodexKeepsTheUsersInstructions(t *testing.T) {
	for command, want := range map[string]string{
		"codex":                "\"\"\"\nbase \\e\"\\n\\n",
		"codex --profile=work": `"a \\ b\n\n`,
		"codex -p work -c " + instructionsKey + "=flag": `"flag\n\n`,
	} {
		user := userWith(t, map[string]string{
			".codex/config.toml":      instructionsKey + " = \"\"\"\nbase \\e\"\"\"\"",
			".codex/work.config.toml": instructionsKey + " = 'a \\ b'\nmodel_instructions_file = '../base.md'\nmodel_providers.a.experimental_bearer_token = 'hidden'",
			"base.md":                 "a",
		})
		s := startSandboxed(t, user, "", strings.Fields(command)...)
		profile := s.start.Files[filepath.Join(s.home.Dir, flagValues(s.start.Argv, "-p")[0]+profileSuffix)]
		_, err := toml.Parse("", profile)
		if err != nil || !strings.Contains(profile, instructionsKey+" = "+want) || !strings.Contains(profile, "ours") || strings.Contains(profile, "hidden") {
			t.Errorf("%s: %v in the profile %s", command, err, profile)
		}
		base := user.Get("HOME") + "/base.md"
		if strings.Contains(command, "work") && (!strings.Contains(profile, base) || !slices.Contains(s.home.Read, base)) {
			t.Errorf("%s: %s is not found by %s", command, base, profile)
		}
		if argv := strings.Join(s.start.Argv, " "); s.start.Opening != "" || strings.Contains(argv, instructionsKey) || len(flagValues(s.start.Argv, "-p", "--profile")) != 1 {
			t.Errorf("%s: starts as %s, opening with %q", command, argv, s.start.Opening)
		}
	}
}

func TestAResumedCodexIsToldOnlyOfAChange(t *testing.T) {
	const thread = "01a2cbb7-17e0-7790-b03e-f99140c09370"
	message := func(role, context string) string {
		return `{"role":"` + role + `","content":[{"text":"<TERMLINGS-SOUL>` + context + `"}]}`
	}
	item := func(role, context string) string { return `{"payload":` + message(role, context) + "}\n" }
	compacted := func(history string) string {
		return `{"type":"compacted","payload":{"replacement_history":[` + history + "]}}\n"
	}
	for rollout, isTold := range map[string]bool{
		item("developer", "ours"):                                          false,
		item("developer", "old"):                                           true,
		item("developer", "old") + item("user", "ours"):                    false,
		item("developer", "ours") + item("user", "old"):                    true,
		item("developer", "ours") + item("assistant", "old"):               false,
		item("user", "ours") + compacted(""):                               true,
		item("developer", "old") + compacted(message("developer", "ours")): false,
	} {
		user := userWith(t, map[string]string{"own/sessions/2026/01/01/rollout-a-" + thread + ".jsonl": rollout})
		if start := startSandboxed(t, user, thread, "codex").start; (start.Opening != "") != isTold || len(start.Files) != 1 {
			t.Errorf("after %s it opens with %q and has %v", rollout, start.Opening, start.Files)
		}
	}
}

// Whatever string a user's file holds, ours is added to it and the rest is untouched.
func FuzzWithInstructions(f *testing.F) {
	f.Add(instructionsKey + " = '''\na'''\n[t]\nb = 1")
	f.Add("a = 1\n" + instructionsKey + ` = """a\` + "\n" + `"""`)
	f.Fuzz(func(t *testing.T, profile string) {
		before, err := toml.Parse("", profile)
		if err != nil || strings.HasPrefix(profile, "\ufeff") || strings.Count(profile, instructionsKey) > 1 {
			return
		}
		changed := withInstructions(profile, appendToLiteral(cmp.Or(instructionsIn(profile), `""`), "ours"))
		after, err := toml.Parse("", changed)
		if err != nil || !strings.HasSuffix(after.Get(instructionsKey), "ours") || len(after) < len(before) {
			t.Fatalf("%q became %q: %v", profile, changed, err)
		}
	})
}
