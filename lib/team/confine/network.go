package confine

import (
	"cmp"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"termlings/lib/sys/disk"
	"termlings/lib/sys/environ"
	"termlings/lib/sys/git"
	"termlings/lib/sys/gitdir"
	"termlings/lib/sys/hosts"
	"termlings/lib/sys/libexec"
	"termlings/lib/sys/sandbox"
	"termlings/lib/sys/text"
	"termlings/lib/sys/xdg"
	"termlings/lib/team/runtimes"
	"termlings/lib/team/workspace"
)

// Needs are the destinations that the work in a sandbox needs, by what is written down.
// The proxy learns the package managers' built-in registries by asking them.
type Needs struct {
	// Own are in the user's settings, or are the remotes of their repository.
	Own hosts.List `json:"own"`
	// Project are in the project's files.
	Project hosts.List `json:"project"`
	// Proxy is one that the user's settings, and not their variables, give the package managers.
	Proxy string `json:"proxy"`
}

// WithoutGiven returns env without what [Giving] has marked, and without the
// [runtimes.Network].
func WithoutGiven(env environ.Env) environ.Env {
	return env.Without(func(key string) bool { return strings.HasPrefix(key, givenPrefix) || key == runtimes.NetworkVariable })
}

// ControlSocket returns the path at which the proxy of an agent's sandbox takes
// requests. It lies beside the directory of the agent's calls, and so out of its reach.
func ControlSocket(calls string) string { return calls + ".proxy" }

// needs also takes the user's proxies out of settings. In a sandbox they would replace
// ours, and lead nowhere.
func (u user) needs(settings map[string]settingsFile, env environ.Env) (n Needs) {
	var own []hosts.Address
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		file := settings[name]
		var kept []byte
		for line := range strings.Lines(string(file.content)) {
			key, value := splitSetting(strings.TrimSpace(line))
			if !namesProxy(key) {
				kept = append(kept, line...)
			} else if !strings.HasPrefix(strings.ToLower(key), "no") {
				n.Proxy = cmp.Or(n.Proxy, strings.Trim(value, `"'`))
			}
		}
		file.content = kept
		if name == gitCopy {
			own = append(own, remotes(u.project, string(kept))...)
			file.content = append(file.content, sshThroughProxy()...)
		} else {
			own = append(own, hosts.InText(string(kept))...)
		}
		settings[name] = file
	}
	for _, variable := range env.Only(strings.Fields(toolVariables)) {
		if key, value, _ := strings.Cut(variable, "="); !namesProxy(key) {
			own = append(own, hosts.InText(value)...)
		}
	}
	n.Own = hosts.ListOf(own)
	return n
}

// quietNode adds a script that drops the warning which Node.js 22 prints in every process
// that has NODE_USE_ENV_PROXY. Its flag for that would keep older versions from starting.
func quietNode(settings map[string]settingsFile, env environ.Env, home string) environ.Env {
	const name = ".termlings-proxy.cjs"
	settings[name] = settingsFile{content: []byte(`const emit = process.emit
process.emit = function (name, warning) {
	return name === 'warning' && warning && warning.code === 'UNDICI-EHPA' ? false : emit.apply(this, arguments)
}
`)}
	path := strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(filepath.Join(home, name))
	return env.With("NODE_OPTIONS", strings.TrimSpace(`--require "`+path+`" `+env.Get("NODE_OPTIONS")))
}

// overSettings beats the proxies in a settings file that the user has granted as it is.
func overSettings() (env environ.Env) {
	for key := range strings.FieldsSeq("npm_config_proxy npm_config_https_proxy PIP_PROXY CARGO_HTTP_PROXY") {
		env = env.With(key, sandbox.ProxyURL)
	}
	return env.With("npm_config_noproxy", "localhost,127.0.0.1")
}

// namesProxy is false for Go's GOPROXY, which is a registry.
func namesProxy(key string) bool {
	key = strings.ToLower(key)
	return strings.HasSuffix(key, "proxy") && !strings.HasPrefix(key, "go")
}

// sshThroughProxy is needed since ssh reads no variable for a proxy.
func sshThroughProxy() string {
	dial := text.Quote(filepath.Join(libexec.Dir(), "proxy")) + " dial %h %p"
	return git.ConfigText([][2]string{{"core.sshCommand", "ssh -o " + text.Quote("ProxyCommand="+dial)}})
}

// eachSetting calls visit with each line of a git settings file, and the heading above it.
func eachSetting(content string, visit func(heading, key, value string)) {
	var heading string
	for line := range strings.Lines(content) {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "[") {
			heading = line
			continue
		}
		key, value := splitSetting(line)
		visit(heading, strings.ToLower(key), strings.Trim(value, `"`))
	}
}

// remotes returns where the remotes of the repository at dir lead, under the user's
// settings for git. No sandbox can change either.
func remotes(dir, settings string) (found []hosts.Address) {
	repo, isRepository := gitdir.Find(dir)
	if !isRepository {
		return nil
	}
	config, _ := disk.Settings.Read(filepath.Join(repo.Common, "config"))
	eachSetting(string(config), func(heading, key, remote string) {
		if !strings.HasPrefix(heading, "[remote ") || key != "url" && key != "pushurl" {
			return
		}
		found = append(found, gitAddresses(remote)...)
		eachSetting(settings, func(heading, key, prefix string) {
			if key == "insteadof" && strings.HasPrefix(remote, prefix) {
				found = append(found, gitAddresses(strings.Trim(strings.TrimPrefix(heading, "[url"), ` "]`)+remote[len(prefix):])...)
			}
		})
	})
	return found
}

// gitAddresses adds HTTPS to a remote that uses ssh, for which a sandbox has no key.
func gitAddresses(remote string) []hosts.Address {
	if host, _, short := strings.Cut(remote, ":"); short && !strings.Contains(remote, "://") && !strings.ContainsAny(host, "/ ") {
		remote = "ssh://" + host
	}
	found := hosts.InText(remote)
	if len(found) == 1 && strings.HasPrefix(remote, "ssh://") && !found[0].IsLoopback() {
		found = append(found, hosts.Address{Host: found[0].Host, Port: 443})
	}
	return found
}

// projectSources are the files at a project's top that name its registries, with the
// keys that do, as for [filterSettings].
func projectSources() map[string]string {
	const python = `(tool\.uv\.|pip\.)?((extra-)?index-url|index\.url)|tool\.(poetry|pdm)\.source\.url`
	return map[string]string{
		".npmrc":             `(@[^:]+:)?registry`,
		".yarnrc":            `(@[^:]+:)?registry`,
		".yarnrc.yml":        `(npmscopes\..+\.)?npmregistryserver`,
		".cargo/config.toml": `source\..+\.registry|registries\..+\.index`,
		"uv.toml":            python,
		"pyproject.toml":     python,
		"requirements.txt":   `-i|--(extra-)?index-url`,
		"Gemfile":            `source`,
		".gitmodules":        `submodule.*\.url`,
	}
}

// projectHosts returns those that the project's files named when a sandbox first ran
// there. Since then confined code may have written them, in place or by a landing.
func projectHosts(dir string) (list hosts.List) {
	if repo, isRepository := gitdir.Find(dir); isRepository {
		dir = repo.Top
	}
	pinned := filepath.Join(xdg.State(), "project-hosts", shortHash(dir)+".json")
	if found, _ := disk.ReadJSON(pinned, &list); found {
		return list
	}
	var addresses []hosts.Address
	for name, keys := range projectSources() {
		path := filepath.Join(dir, name)
		if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
			continue
		}
		content, _ := disk.Settings.ReadText(path)
		registries := settingsSource{name: name, keys: keys}.filter(content)
		addresses = append(addresses, hosts.InText(string(registries.content))...)
	}
	list = hosts.ListOf(slices.DeleteFunc(addresses, hosts.Address.IsLoopback))
	if err := errors.Join(os.MkdirAll(xdg.State(), 0o700), disk.WriteJSON(pinned, list, disk.Disposable)); err != nil {
		return nil
	}
	return list
}

// WorkspaceOf returns the workspace whose project or checkout holds dir, or "".
func WorkspaceOf(dir string) workspace.Dir {
	if _, checkouts, found := workspace.CheckoutAt(dir); found {
		return checkouts.Owner()
	}
	ws, _ := workspace.FindFrom(dir)
	return ws
}
