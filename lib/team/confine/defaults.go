package confine

import (
	"bytes"
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"termlings/lib/sys/disk"
	"termlings/lib/sys/environ"
	"termlings/lib/sys/gitdir"
	"termlings/lib/sys/libexec"
	"termlings/lib/sys/sandbox"
	"termlings/lib/sys/xdg"
	"termlings/lib/team/apps"
	"termlings/lib/team/launcher"
	"termlings/lib/team/runtimes"
	"termlings/lib/team/workspace"
)

// Paths below HOME, with spaces between them.
const (
	keyStores = ".ssh .gnupg .aws .azure .kube .docker .netrc .git-credentials .password-store .pypirc .vault-token .Xauthority " +
		".cargo/credentials.toml .config/gcloud .config/gh .config/git/credentials .config/op .local/share/keyrings " +
		".mozilla .config/google-chrome .config/chromium Library/Keychains Library/Cookies .caelis"
	// startupFiles run code later, outside. They matter when HOME is writable.
	startupFiles = ".profile .bashrc .bash_profile .bash_login .bash_logout .zshrc .zshenv .zprofile .zlogin .gitconfig .config .local/bin bin"
)

const systemSockets = "/run/docker.sock /run/docker /run/containerd /run/podman /run/dbus /run/systemd/private /run/screen /run/libvirt /var/run/docker.sock"

// NewPolicy returns the default policy with what o adds. It starts nothing and
// changes nothing.
func NewPolicy(o sandbox.Options) (*sandbox.Policy, error) {
	defaults := sandbox.Defaults{
		StartupFiles: strings.Fields(startupFiles),
		Secrets:      secrets(),
		Sockets:      sockets(),
		SocketRoot:   launcher.RuntimeRoot(),
		Unset:        append([]string{"SSH_AUTH_SOCK", "SSH_AGENT_PID", "TMUX", "TMUX_PANE", "DOCKER_HOST", "DBUS_SESSION_BUS_ADDRESS"}, apps.Claims()...),
		View:         workspaceView(o),
	}
	for _, runtime := range runtimes.All() {
		uses := runtime.Footprint
		defaults.ProjectSettings = append(defaults.ProjectSettings, uses.ProjectSettings...)
		defaults.StartupFiles = append(defaults.StartupFiles, uses.UserSettings...)
		if uses.Secrets != nil {
			defaults.Secrets = append(defaults.Secrets, uses.Secrets(environ.Env(os.Environ()).With("HOME", xdg.Home()))...)
		}
		if uses.TempVariable != "" {
			defaults.TempVariables = append(defaults.TempVariables, uses.TempVariable)
		}
	}
	if tree, checkouts, found := checkoutOf(o.Dir); found {
		defaults.Own = tree
		defaults.Secrets = append(defaults.Secrets, operatorsFiles(checkouts.Owner(), tree)...)
		o.Read = slices.Concat(o.Read, []string{checkouts.Borrowed(), checkouts.OwnerPath(), libexec.Dir()})
	}
	return sandbox.NewPolicy(defaults, o)
}

// checkoutOf goes by the path as it is given first, since an agent can put a
// symbolic link anywhere within its checkout.
func checkoutOf(dir string) (tree string, checkouts workspace.Checkouts, found bool) {
	if tree, checkouts, found = workspace.CheckoutAt(dir); found {
		return tree, checkouts, true
	}
	physical, _ := disk.Physical(cmp.Or(dir, "."))
	return workspace.CheckoutAt(physical)
}

// operatorsFiles returns the working trees and the git directory of a workspace's
// repository, but for one that holds tree, as a repository of dotfiles does.
func operatorsFiles(ws workspace.Dir, tree string) []string {
	repo, found := gitdir.Find(ws.Project())
	if ws == "" || !found {
		return nil
	}
	paths := []string{repo.Top, repo.Common}
	if main, linked := repo.MainTop(); linked {
		paths = slices.Insert(paths, 0, main)
	}
	return slices.DeleteFunc(paths, func(path string) bool { return strings.HasPrefix(tree, path+"/") })
}

// Probe is [sandbox.Policy.Probe] for the policy of [NewPolicy].
func Probe(o sandbox.Options) (sandbox.Report, error) {
	policy, err := NewPolicy(o)
	if err != nil {
		return sandbox.Report{}, err
	}
	return policy.Probe()
}

func secrets() []string {
	home := xdg.Home()
	if physical, err := disk.Physical(home); err == nil {
		home = physical
	}
	var paths []string
	for name := range strings.FieldsSeq(keyStores) {
		paths = append(paths, filepath.Join(home, name))
	}
	// A workspace in the home directory gets a view instead.
	if caches := filepath.Join(home, workspace.Name); !disk.Exists(filepath.Join(caches, "agents")) {
		paths = append(paths, caches)
	}
	// Without a token it holds only the settings that installs need.
	npmrc := filepath.Join(home, ".npmrc")
	if content, _ := disk.Read(npmrc); bytes.Contains(content, []byte("_auth")) || bytes.Contains(content, []byte("_password")) {
		paths = append(paths, npmrc)
	}
	return append(paths, xdg.Config(), xdg.State(), xdg.BrowserProfiles())
}

func sockets() []string {
	uid := strconv.Itoa(os.Getuid())
	tmux, _, _ := strings.Cut(os.Getenv("TMUX"), ",")
	return append(strings.Fields(systemSockets), "/run/user/"+uid, os.Getenv("XDG_RUNTIME_DIR"),
		os.Getenv("SSH_AUTH_SOCK"), strings.TrimPrefix(os.Getenv("DOCKER_HOST"), "unix://"), tmux,
		filepath.Join(cmp.Or(os.Getenv("TMUX_TMPDIR"), "/tmp"), "tmux-"+uid))
}

// workspaceView shows the team's definition files, and none of its records or keys.
func workspaceView(o sandbox.Options) sandbox.View {
	view := sandbox.View{
		Dir:         o.Workspace,
		Private:     []string{"store", "browser", ".env"},
		AlsoPrivate: func(name string) bool { return strings.HasPrefix(strings.TrimLeft(name, "."), "env") },
		Calls:       workspace.CallsFolder,
		Variable:    workspace.HiddenVariable,
	}
	if dir, err := disk.Physical(cmp.Or(o.Dir, ".")); err == nil && view.Dir == "" {
		ws, _ := workspace.FindFrom(dir)
		view.Dir = string(ws)
	}
	return view
}
