package runtimes

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/environ"
	"termlings/lib/sys/pattern"
	"termlings/lib/sys/text"
	"termlings/lib/team/workspace"
)

// What a sandboxed runtime does not get of the user's folder, as patterns of lower-case names.
const (
	// anyState is a login, a history, a cache or a copy of a settings file, in any runtime's folder.
	anyState = ".* *auth* *credential* *secret* *token* *session* *history* *transcript* *thread* *snapshot* *cache* *usage* *daemon* " +
		"*backup* *.bak* *.orig *.old *~ *.lock *-locks log logs tmp debug worktrees"
	// dataFiles keep out any directory that holds one.
	dataFiles = "*.jsonl *.sqlite* *.db *.log *.pem *.key .env*"
	// written are instructions and scripts, which come whatever they are called.
	written = "*.md *.sh *.py *.js *.mjs *.cjs *.ts"
)

// A lending says what a sandboxed runtime gets of the user's folder.
type lending struct {
	folder string
	// settings are patterns of the entries that always come, as they are or through
	// [Runtime.Redact]. State are those that never do, beside anyState.
	settings, state string
	// mentions is the text of the user's settings, and keyCommand what prints their key.
	mentions, keyCommand string
}

// borrow returns a home with every entry of the folder, less its state and secrets.
func (l lending) borrow(at Place, folderVariable string) Home {
	home := Home{Dir: at.Dir, Links: map[string]string{}, Copies: map[string]string{}}
	home.Env = []string{folderVariable + "=" + at.Dir, usersFolderVariable + "=" + l.folder}
	entries, _ := os.ReadDir(l.folder)
	for _, entry := range entries {
		name := entry.Name()
		path := filepath.Join(l.folder, name)
		info, err := os.Stat(path)
		isSettings := matchesAny(l.settings, name)
		switch {
		case err != nil, matchesAny(l.state, name), !isSettings && !l.mayCome(at, name):
		case info.IsDir() && isSettings:
			home.Links[name] = path
			home.Read = append(home.Read, disk.WithLinks(path)...)
		case info.IsDir() || !isSettings && info.Mode()&0o100 != 0: // a copy could not be run
			home.Links[name] = path
			home.Read = append(home.Read, path)
		default:
			home.Links[name] = filepath.Join(at.Copies, name)
			home.Copies[home.Links[name]] = path
			if !isSettings { // settings name a file by its own path too
				home.Read = append(home.Read, path)
			}
		}
	}
	return home
}

// mayCome judges an entry that is not known to be settings.
func (l lending) mayCome(at Place, name string) bool {
	if matchesAny(anyState, name) && !matchesAny(written, name) || strings.Contains(l.keyCommand, name) {
		return false
	}
	// What the runtime has made for itself is its state, whatever a later version calls that.
	if at.hasOwn(name) {
		return false
	}
	path := filepath.Join(l.folder, name)
	err := inspect(path, at.Connection)
	if err != nil && !errors.Is(err, errNoFiles) && strings.Contains(l.mentions, filepath.Base(l.folder)+"/"+name) {
		warnWithheld(path, err)
	}
	return err == nil
}

// hasOwn reports whether the runtime has made an entry of that name in its own folder.
func (at Place) hasOwn(name string) bool {
	info, err := os.Lstat(filepath.Join(at.Dir, name))
	return err == nil && info.Mode()&fs.ModeSymlink == 0
}

func warnWithheld(path string, why error) {
	diag.Warnf("your settings name %s, which stays out of the sandbox: %v; 'termlings allow read %s' grants it", path, why, text.Quote(path))
}

var errNoFiles = errors.New("it holds no file")

// inspect returns why a file or directory must stay out of the sandbox, if it must.
func inspect(top string, c Connection) error {
	const fileCost = 2 << 10 // so that many small files count too
	room := int64(disk.Settings)
	err := filepath.WalkDir(disk.Resolve(top), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || entry.Type() == fs.ModeSymlink {
			return err
		}
		if !entry.Type().IsRegular() || matchesAny(dataFiles, entry.Name()) {
			return fmt.Errorf("%s may be a log, a database or a key", entry.Name())
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		room -= info.Size() + fileCost
		if room < 0 {
			return errors.New("it is too large to check for secrets")
		}
		content, err := disk.Settings.Read(path)
		if err == nil && holdsSecret(path, string(content), c) {
			return fmt.Errorf("%s seems to hold a secret", entry.Name())
		}
		return err
	})
	if err == nil && room == int64(disk.Settings) {
		return errNoFiles
	}
	return err
}

const (
	// secretShape is a vendor's key, a JSON web token, a private key or an address with a password.
	secretShape pattern.Regexp = `\b(sk-|gh[opsu]_|github_pat_|glpat-|xox[a-z]-|AKIA|AIza|eyJ)[\w-]{16}|PRIVATE KEY-----|://[^/\s:@]+:[^/\s@$]+@`
	// secretSetting gives a literal value to a name that suggests a secret.
	secretSetting pattern.Regexp = `(?i:api_?key|[_-]key|token|secret|password|authorization)(["']?\s*[:=]\s*["'](Bearer |Basic )?[\w+][\w+/=.!-]{7}|(=|: )[\w+][\w+/=-]{7,}\s*$)|Bearer [\w.-]{12}`
)

// holdsSecret goes by looks. Prose often shows made-up settings, so there only a key's shape counts.
func holdsSecret(path, content string, c Connection) bool {
	if slices.ContainsFunc(c.Endpoints, func(e Endpoint) bool { return len(e.Key) > 8 && strings.Contains(content, e.Key) }) {
		return true
	}
	isProse := filepath.Ext(path) == ".md"
	if words := strings.Fields(content); len(words) == 1 && len(words[0]) >= 20 && !isProse && !strings.ContainsAny(content, "{[") {
		return true
	}
	for line := range strings.Lines(content) {
		if secretShape.Compiled().MatchString(line) || !isProse && secretSetting.Compiled().MatchString(line) {
			return true
		}
	}
	return false
}

func matchesAny(patterns, name string) bool {
	return slices.ContainsFunc(strings.Fields(patterns), func(pattern string) bool {
		matches, _ := filepath.Match(pattern, strings.ToLower(name))
		return matches
	})
}

// usersFolderVariable keeps the place of the user's folder, once the runtime's variable names the agent's.
const usersFolderVariable = "TERMLINGS_USER_SETTINGS"

// usersEnv returns the environment that leads to the user's own settings.
func (l Launch) usersEnv(folderVariable string) environ.Env {
	if l.Confinement == Unconfined {
		return l.Env
	}
	return l.Env.With(folderVariable, l.Env.Get(usersFolderVariable))
}

// workspaceOf returns the one that an agent is being started in.
func workspaceOf(user environ.Env) workspace.Dir { return workspace.Dir(user.Get("TERMLINGS_IPC_DIR")) }

// localInstructions returns a file of the project that git usually ignores, so that a checkout lacks it.
func localInstructions(l Launch, name string) []string {
	content, found := readInProject(l.Workspace.Project(), name)
	if !found || l.Dir == l.Workspace.Project() {
		return nil
	}
	return []string{"The operator's own instructions for this project (" + name + "):\n\n" + strings.TrimSpace(content)}
}

// readInProject follows no link, since an agent that shares the project could aim one at a secret.
func readInProject(project, name string) (content string, found bool) {
	path := filepath.Join(disk.Resolve(project), name)
	if disk.Resolve(path) != path {
		return "", false
	}
	root, err := os.OpenRoot(project)
	if err != nil {
		return "", false
	}
	defer root.Close()
	before, err := root.Lstat(name)
	if err != nil || !before.Mode().IsRegular() {
		return "", false
	}
	file, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return "", false
	}
	defer file.Close()
	if opened, err := file.Stat(); err != nil || !os.SameFile(before, opened) {
		return "", false
	}
	data, err := disk.Settings.ReadOpen(file)
	return string(data), err == nil
}

// isWithin reports whether path, or a link on the way to it, is in dir.
func isWithin(dir, path string) bool {
	links, target := disk.Trail(path)
	return slices.ContainsFunc(append(links, target), func(step string) bool { return strings.HasPrefix(step+"/", disk.Resolve(dir)+"/") })
}
