package sandbox

import (
	"bytes"
	"cmp"
	"fmt"
	"hash/fnv"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"termlings/lib/apps"
	"termlings/lib/disk"
	"termlings/lib/launcher"
	"termlings/lib/libexec"
	"termlings/lib/workspace"
	"termlings/lib/xdg"
)

// Paths below HOME, with spaces between them.
const (
	keyStores = ".ssh .gnupg .aws .azure .kube .docker .netrc .git-credentials .password-store .pypirc .vault-token .Xauthority .claude.json " +
		".cargo/credentials.toml .config/gcloud .config/gh .config/git/credentials .config/op .local/share/keyrings " +
		".mozilla .config/google-chrome .config/chromium Library/Keychains Library/Cookies .termlings .caelis"
	// startupFiles run code later, outside. They matter when HOME is writable.
	startupFiles = ".profile .bashrc .bash_profile .bash_login .bash_logout .zshrc .zshenv .zprofile .zlogin .gitconfig " +
		".config .local/bin bin .claude .claude.json .codex .agents/mcp_servers.json"
)

// runtimeSettings are what Claude Code and Codex execute from a project.
const runtimeSettings = ".claude .codex .mcp.json"

const systemSockets = "/run/docker.sock /run/docker /run/containerd /run/podman /run/dbus /run/systemd/private /run/screen /run/libvirt /var/run/docker.sock"

func (p *Policy) addDefaults(roots []string) {
	hash := fnv.New64a()
	hash.Write([]byte(p.dir))
	p.cache = physical(filepath.Join(xdg.Cache(), "sandbox", fmt.Sprintf("%016x", hash.Sum64())))
	p.put(p.cache, rule{access: Writable})

	if !p.options.ReadOnly {
		p.allowCommits(roots)
	}
	for i, root := range roots {
		for name := range strings.FieldsSeq(runtimeSettings) {
			if path := filepath.Join(root, name); i == 0 || disk.Exists(path) {
				p.protect(path, true)
			}
		}
	}
	home := physical(xdg.Home())
	if p.accessOf(home) == Writable {
		for name := range strings.FieldsSeq(startupFiles) {
			p.protect(filepath.Join(home, name), false)
		}
	}
	p.protect(libexec.Dir(), false) // these tools run outside, for an agent's calls
	p.hideKeys(home)
	p.hideSockets()
	p.addView()
	p.showPrograms(home)
}

func (p *Policy) hideKeys(home string) {
	for name := range strings.FieldsSeq(keyStores) {
		if path := filepath.Join(home, name); name != workspace.Name || !disk.Exists(filepath.Join(path, "agents")) {
			p.hide(path, false)
		}
	}
	// Without a token it holds only the settings that installs need.
	if npmrc, _ := disk.Read(filepath.Join(home, ".npmrc")); bytes.Contains(npmrc, []byte("_auth")) || bytes.Contains(npmrc, []byte("_password")) {
		p.hide(filepath.Join(home, ".npmrc"), false)
	}
	claude, codex := filepath.Join(home, ".claude"), filepath.Join(home, ".codex")
	for _, path := range []string{
		xdg.Config(), xdg.State(), xdg.BrowserProfiles(),
		filepath.Join(cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), claude), ".credentials.json"), filepath.Join(claude, "ide"),
		cmp.Or(os.Getenv("CODEX_HOME"), codex), // the whole folder: its daemon's socket is there too
	} {
		p.hide(absolute(p.dir, path), false)
	}
}

func (p *Policy) hideSockets() {
	uid := strconv.Itoa(os.Getuid())
	tmux, _, _ := strings.Cut(os.Getenv("TMUX"), ",")
	for _, path := range append(strings.Fields(systemSockets), "/run/user/"+uid, os.Getenv("XDG_RUNTIME_DIR"), launcher.RuntimeRoot(),
		os.Getenv("SSH_AUTH_SOCK"), strings.TrimPrefix(os.Getenv("DOCKER_HOST"), "unix://"), tmux,
		filepath.Join(cmp.Or(os.Getenv("TMUX_TMPDIR"), hostTemp), "tmux-"+uid)) {
		if filepath.IsAbs(path) {
			p.hide(path, true)
		}
	}
}

// showPrograms keeps what the command may need to start, where /tmp is private
// or a version manager has put PATH inside a hidden folder.
func (p *Policy) showPrograms(home string) {
	for _, path := range append(filepath.SplitList(os.Getenv("PATH")), libexec.Dir(), home, p.dir) {
		if path = filepath.Clean(path); within(hostTemp, path) && !within(launcher.RuntimeRoot(), path) {
			p.showTempEntry(path)
		} else if r := p.ruleFor(path); r.sockets && r.path != path && disk.Exists(path) && !within(launcher.RuntimeRoot(), path) {
			p.show(path)
		}
	}
}

// showTempEntry shows the entry of /tmp that holds path.
func (p *Policy) showTempEntry(path string) {
	name, _, _ := strings.Cut(strings.TrimPrefix(path, hostTemp+"/"), "/")
	if entry := filepath.Join(hostTemp, name); within(hostTemp, path) && name != "" && p.ruleFor(entry).path == "" && disk.Exists(entry) {
		p.put(entry, rule{access: ReadOnly})
	}
}

// addView shows the team's definition files, and none of its records or keys.
func (p *Policy) addView() {
	ws := p.options.Workspace
	if ws == "" {
		if ws, _ = workspace.FindFrom(p.dir); ws == "" {
			return
		}
	}
	root := physical(string(ws))
	if p.protect(string(ws), false); root == p.dir {
		return
	}
	p.view = workspace.Dir(root)
	p.put(root, rule{access: Hidden, view: true})
	entries, _ := os.ReadDir(root)
	for _, entry := range entries {
		path := filepath.Join(root, entry.Name())
		private := slices.Contains([]string{"store", "browser", workspace.CallsFolder}, entry.Name()) || strings.HasPrefix(strings.TrimLeft(entry.Name(), "."), "env")
		switch {
		case private && entry.Type()&os.ModeSymlink != 0:
			p.hide(path, false)
		case private || p.ruleFor(path).path == path:
		case entry.Type()&os.ModeSymlink != 0:
			p.put(path, rule{access: ReadOnly})
			p.protect(physical(path), false)
		default:
			p.put(path, rule{access: ReadOnly})
		}
	}
}

// environ returns the environment of a confined command.
func (p *Policy) environ(backend, temp string) workspace.Env {
	env := workspace.Env(os.Environ()).Without(func(key string) bool {
		return workspace.Matches(p.unset(), key) && !workspace.Matches(p.options.Keep, key)
	})
	cache := p.cache
	if !p.ruleFor(cache).exists {
		cache = temp
	}
	env = env.Without(func(key string) bool { return key == "GOCACHE" || key == "NPM_CONFIG_CACHE" }).
		With("TMPDIR", temp).With("CLAUDE_CODE_TMPDIR", temp).With("PWD", p.dir).
		With("XDG_CACHE_HOME", cache).With("npm_config_cache", filepath.Join(cache, "npm"))
	if runtime.GOOS == "darwin" { // where Go does not read XDG_CACHE_HOME
		env = env.With("GOCACHE", filepath.Join(cache, "go-build"))
	}
	if p.options.Calls != "" {
		env = env.With(insideVariable, backend)
	} else if p.view != "" && backend != "landlock" && p.ruleFor(p.view.Path("store")).access == Hidden {
		env = env.With(workspace.HiddenVariable, string(p.view)) // Landlock cannot make it look empty
	}
	return env
}

func (p *Policy) unset() []string {
	return slices.Concat([]string{"SSH_AUTH_SOCK", "SSH_AGENT_PID", "TMUX", "TMUX_PANE", "DOCKER_HOST", "DBUS_SESSION_BUS_ADDRESS"}, apps.Claims(), p.options.Unset)
}
