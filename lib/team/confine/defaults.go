package confine

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"termlings/lib/sys/disk"
	"termlings/lib/sys/environ"
	"termlings/lib/sys/gitdir"
	"termlings/lib/sys/sandbox"
	"termlings/lib/sys/xdg"
	"termlings/lib/team/launcher"
	"termlings/lib/team/runtimes"
	"termlings/lib/team/workspace"
)

// These are below the user's home directory. The first are hidden even within a wider grant,
// and the second run later, outside.
const (
	keyStores = ".ssh .gnupg .aws .azure .kube .docker .netrc .git-credentials .password-store .config/gcloud .config/gh " +
		".local/share/keyrings .mozilla .config/google-chrome .config/chromium Library/Keychains Library/Cookies"
	startupFiles = ".profile .bashrc .bash_aliases .bash_profile .bash_login .bash_logout .zshrc .zshenv .zprofile .zlogin .zlogout " +
		".config/zsh/ .config/fish/ .config/direnv/ .config/mise/ .tmux.conf .config/tmux/tmux.conf .vimrc .vim/vimrc .vim/plugin/ .config/nvim/ .emacs .emacs.d/init.el " +
		".gitconfig .config/git/ .ssh/config .xprofile .xinitrc .config/autostart/ .config/environment.d/ .config/systemd/ Library/LaunchAgents/ .local/bin/ bin/"
)

// NewPolicy returns the default policy with what o adds. It changes nothing.
func NewPolicy(o sandbox.Options) (*sandbox.Policy, error) {
	defaults, _, _ := defaultsFor(o)
	return sandbox.NewPolicy(defaults, o)
}

// ForCommand is [NewPolicy] for a command that is about to run, with the destinations
// that it needs.
func ForCommand(o sandbox.Options) (*sandbox.Policy, Needs, error) {
	defaults, needs, project := defaultsFor(o)
	policy, err := sandbox.NewPolicy(defaults, o)
	if err == nil { // even with no network now, since the command could write those files
		needs.Project = projectHosts(project)
	}
	return policy, needs, err
}

// boundsFor returns the defaults that say what is hidden or protected. They decide all
// that lies in the work tree dir, since [user.mayLend] lends nothing from there.
func boundsFor(o sandbox.Options) (defaults sandbox.Defaults, lender user, dir string) {
	unreadable := make(chan []string, 1)
	go func() { unreadable <- unreadableSettings() }()
	user := user{env: os.Environ(), links: disk.Links{}, home: disk.Resolve(xdg.Home())}
	dir, _ = disk.Physical(cmp.Or(o.Dir, "."))
	defaults = sandbox.Defaults{
		WithoutTree:     dir == user.home,
		System:          system(),
		Secrets:         secrets(user),
		ProjectSettings: protectedInPlace(),
		Anywhere:        GuardedNames(),
		StartupFiles:    strings.Fields(startupFiles),
		OthersRefs:      "^refs/(.*/)?" + workspace.BranchPrefix,
		SetAside:        filepath.Join(xdg.State(), "set-aside"),
		View:            workspaceView(o.Workspace, dir),
		LateSecrets:     unreadable,
	}
	for _, runtime := range runtimes.All() {
		uses := runtime.Footprint
		defaults.ProjectSettings = append(defaults.ProjectSettings, uses.Executed...)
		defaults.StartupFiles = append(defaults.StartupFiles, uses.UserSettings...)
		if uses.TempVariable != "" {
			defaults.TempVariables = append(defaults.TempVariables, uses.TempVariable)
		}
	}
	user.project = dir
	if o.Own {
		defaults.Own = dir
	}
	if tree, checkouts, found := checkoutOf(o.Dir, dir); found {
		dir = tree
		user.project = checkouts.Owner().Project()
		defaults.Own = tree
		defaults.Secrets = append(defaults.Secrets, operatorsFiles(checkouts.Owner(), tree)...)
		defaults.Tools = []string{checkouts.Borrowed(), checkouts.OwnerPath()}
	}
	defaults.Home = disk.Resolve(xdg.Absolute(cmp.Or(o.Home, filepath.Join(xdg.Cache(), "homes", shortHash(dir)))))
	return defaults, user, dir
}

// defaultsFor adds to [boundsFor] what a command borrows: toolchains, settings and variables.
func defaultsFor(o sandbox.Options) (defaults sandbox.Defaults, needs Needs, project string) {
	defaults, user, dir := boundsFor(o)
	defaults.ToolsOf = user.toolsOf
	if defaults.Own == "" && defaults.View.Dir != "" {
		user.workspace = disk.Resolve(defaults.View.Dir)
	}
	user.theirs = []string{dir, defaults.Home}
	for _, path := range o.Write {
		user.theirs = append(user.theirs, disk.Resolve(xdg.From(dir, path)))
	}
	for _, path := range slices.Concat(o.Read, o.Write) {
		user.granted = append(user.granted, disk.Resolve(xdg.From(dir, path)))
	}
	systemSettings := user.systemSettings()
	defaults.Env = user.variables(o, defaults.Home, dir)
	if defaults.Env.Get("XDG_RUNTIME_DIR") == "" { // or pnpm takes its locks in /tmp, which Landlock denies
		defaults.TempVariables = append(defaults.TempVariables, "XDG_RUNTIME_DIR")
	}
	toolchains := user.toolchains(defaults.Env)
	home := user.planHome(defaults.Env, o, toolchains, systemSettings)
	defaults.Env = user.failingSafe(defaults.Env, o, home, defaults.Home)
	if !o.HasHostNetwork() {
		needs = user.needs(home.settings, defaults.Env)
		defaults.Env = quietNode(home.settings, defaults.Env, defaults.Home)
	}
	if needs.Proxy != "" {
		defaults.Env = defaults.Env.Plus(overSettings())
	}
	defaults.Tools = slices.Concat(defaults.Tools, toolchains, home.read)
	defaults.Secrets = slices.AppendSeq(defaults.Secrets, maps.Keys(home.installed.hidden))
	defaults.Furnish = home.furnish
	defaults.StandIns = func() map[string][]byte { return user.standIns(home, dir) }
	return defaults, needs, user.project
}

// A user is the person whose tools and settings a sandbox borrows.
type user struct {
	env  environ.Env
	home string
	// project is their own directory of what the sandbox works on.
	project string
	// workspace is the physical path of that project's, for a sandbox that works in place.
	workspace string
	// theirs are the directories that confined code can write.
	theirs []string
	// granted are the physical paths that they have named for it.
	granted []string
	links   disk.Links
}

func shortHash(s string) string {
	hash := fnv.New64a()
	hash.Write([]byte(s))
	return fmt.Sprintf("%016x", hash.Sum64())
}

func within(dir, path string) bool {
	return path == dir || strings.HasPrefix(path, strings.TrimSuffix(dir, "/")+"/")
}

// checkoutOf goes by the path as it is given first, since an agent can put a
// symbolic link anywhere within its checkout.
func checkoutOf(given, physical string) (tree string, checkouts workspace.Checkouts, found bool) {
	if tree, checkouts, found = workspace.CheckoutAt(given); found {
		return tree, checkouts, true
	}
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
	return slices.DeleteFunc(paths, func(path string) bool { return within(path, tree) })
}

// Probe is [sandbox.Policy.Probe] for the policy of [NewPolicy].
func Probe(o sandbox.Options) (sandbox.Report, error) {
	policy, err := NewPolicy(o)
	if err != nil {
		return sandbox.Report{}, err
	}
	return policy.Probe()
}

// secrets returns what stays hidden within a wider grant.
func secrets(u user) []string {
	paths := []string{u.home, xdg.Config(), xdg.State(), xdg.BrowserProfiles(), launcher.RuntimeRoot(), xdg.Cache()}
	for name := range strings.FieldsSeq(keyStores) {
		paths = append(paths, filepath.Join(u.home, name))
	}
	for _, runtime := range runtimes.All() {
		if runtime.Footprint.Secrets != nil {
			paths = append(paths, runtime.Footprint.Secrets(u.env.With("HOME", u.home))...)
		}
	}
	return paths
}

// workspaceView shows the team's definition files, and none of its records or keys.
func workspaceView(named, dir string) sandbox.View {
	if named == "" && dir != "" {
		ws, _ := workspace.FindFrom(dir)
		named = string(ws)
	}
	return sandbox.View{
		Dir:         named,
		Private:     []string{"store", "browser", ".env"},
		AlsoPrivate: func(name string) bool { return strings.HasPrefix(strings.TrimLeft(name, "."), "env") },
		Executed:    []string{"agents", "apps", "spawn.json", "sandbox.json", "workspace.json"},
		Calls:       workspace.CallsFolder,
		Variable:    workspace.HiddenVariable,
	}
}
