package confine

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"termlings/lib/sys/environ"
	"termlings/lib/sys/git"
	"termlings/lib/sys/sandbox"
	"termlings/lib/team/apps"
	"termlings/lib/team/gate"
	"termlings/lib/team/runtimes"
	"termlings/lib/team/workspace"
)

// The variables that every sandbox gets, with spaces between them.
const (
	plainVariables = "PATH USER LOGNAME SHELL TZ LANG LANGUAGE LC_ALL LC_COLLATE LC_CTYPE LC_MESSAGES LC_MONETARY LC_NUMERIC LC_TIME " +
		"TERM COLORTERM NO_COLOR FORCE_COLOR CLICOLOR COLUMNS LINES PAGER EDITOR VISUAL CI " +
		"GIT_AUTHOR_NAME GIT_AUTHOR_EMAIL GIT_AUTHOR_DATE GIT_COMMITTER_NAME GIT_COMMITTER_EMAIL GIT_COMMITTER_DATE " +
		"GIT_EDITOR GIT_PAGER GIT_PROTOCOL GIT_TERMINAL_PROMPT " +
		"TERMLINGS_IPC_DIR TERMLINGS_EXEC_PATH TERMLINGS_LANDLOCK_ABI"
	// toolVariables choose versions, flags and mirrors.
	toolVariables = "HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY http_proxy https_proxy all_proxy no_proxy " +
		"GOPROXY GOSUMDB GONOSUMDB GONOPROXY GOPRIVATE GOINSECURE GOFLAGS GOTOOLCHAIN GOOS GOARCH GOEXPERIMENT CGO_ENABLED CGO_CFLAGS CGO_LDFLAGS " +
		"CC CXX CFLAGS CXXFLAGS CPPFLAGS LDFLAGS MACOSX_DEPLOYMENT_TARGET RUSTFLAGS RUSTUP_TOOLCHAIN RUSTUP_DIST_SERVER NODE_ENV " +
		"PYENV_VERSION RBENV_VERSION ASDF_DIR PYENV_ROOT RBENV_ROOT NVM_DIR VIRTUAL_ENV CONDA_PREFIX HOMEBREW_PREFIX NIX_PROFILES NIX_LDFLAGS NIX_CFLAGS_COMPILE " +
		"PIP_INDEX_URL PIP_EXTRA_INDEX_URL PIP_TRUSTED_HOST PIP_FIND_LINKS PIP_NO_INDEX UV_INDEX_URL UV_EXTRA_INDEX_URL UV_DEFAULT_INDEX UV_INDEX " +
		"npm_config_registry NPM_CONFIG_REGISTRY npm_config_ignore_scripts NPM_CONFIG_IGNORE_SCRIPTS YARN_NPM_REGISTRY_SERVER COREPACK_NPM_REGISTRY"
	// pathVariables name certificates and installations, which are granted with them.
	pathVariables = "SSL_CERT_FILE SSL_CERT_DIR NIX_SSL_CERT_FILE CURL_CA_BUNDLE REQUESTS_CA_BUNDLE NODE_EXTRA_CA_CERTS GIT_SSL_CAINFO PIP_CERT CARGO_HTTP_CAINFO " +
		"GOROOT JAVA_HOME DOTNET_ROOT ANDROID_HOME SDKROOT DEVELOPER_DIR PKG_CONFIG_PATH TERMINFO LOCALE_ARCHIVE GIT_EXEC_PATH PLAYWRIGHT_BROWSERS_PATH"
)

// givenPrefix marks a variable of sandbox-exec's as one for its command. Under its
// own name it could steer the programs that build the sandbox, and as an argument
// other users could read it.
const givenPrefix = "TERMLINGS_GIVE_"

// Giving returns the variables that make sandbox-exec give its command those of given.
func Giving(given environ.Env) (marked environ.Env) {
	for _, entry := range given {
		marked = append(marked, givenPrefix+entry)
	}
	return marked
}

// Given is the reverse of [Giving].
func Given(env environ.Env) (given environ.Env) {
	for _, entry := range env {
		if variable, isGiven := strings.CutPrefix(entry, givenPrefix); isGiven {
			given = append(given, variable)
		}
	}
	return given
}

// variables returns a sandbox's environment.
func (u user) variables(o sandbox.Options, home, tree string) environ.Env {
	var env environ.Env
	for _, entry := range u.env.Only(strings.Fields(plainVariables + " " + toolVariables + " " + pathVariables)) {
		env = append(env, withoutCredentials(entry))
	}
	kept := u.env.Only(o.Keep).Without(func(key string) bool { return strings.HasPrefix(key, givenPrefix) })
	// Java finds the home directory in the password file, and mise trusts by path.
	own := environ.Env{"MAVEN_OPTS=-Duser.home=" + home, "GRADLE_USER_HOME=" + filepath.Join(home, ".gradle"), "MISE_TRUSTED_CONFIG_PATHS=" + tree}
	// mise also reads settings in each directory above, and fails on any that Landlock denies.
	own = append(own, "MISE_CEILING_PATHS="+filepath.Dir(tree))
	// pnpm would keep its downloads in the tree, since no hard link crosses bubblewrap's mounts.
	own = append(own, "pnpm_config_store_dir="+filepath.Join(home, ".local/share/pnpm/store"))
	env = env.Plus(own).Plus(kept).Plus(o.Given).Plus(Given(u.env)).Without(func(key string) bool {
		return environ.Matches(o.Unset, key) && !environ.Matches(o.Keep, key)
	})
	// What the command installs, as with go install, is found after the user's own.
	path := filepath.SplitList(env.Get("PATH"))
	for _, dir := range slices.Clone(path) {
		if below, isBelow := strings.CutPrefix(dir, u.env.Get("HOME")+"/"); isBelow && strings.Count(below, "/") <= 1 && filepath.Base(below) == "bin" {
			path = append(path, filepath.Join(home, below))
		}
	}
	if len(path) > 0 {
		env = env.With("PATH", strings.Join(path, ":"))
	}
	return env.With("HOME", home).With("XDG_CACHE_HOME", filepath.Join(home, ".cache"))
}

// OnHost returns the environment of an agent that has no sandbox: the operator's,
// less the keys of apps, and what it is given.
func OnHost(ws workspace.Dir, given environ.Env) environ.Env {
	withheld := append(apps.Claims(ws), runtimes.InheritedVariables()...)
	env := gate.AsOperator(ws, git.Unbound(os.Environ()))
	return env.Without(func(key string) bool { return environ.Matches(withheld, key) }).Plus(given)
}
