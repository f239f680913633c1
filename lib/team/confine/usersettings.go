package confine

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"termlings/lib/sys/disk"
	"termlings/lib/sys/git"
	"termlings/lib/sys/gitdir"
	"termlings/lib/sys/pattern"
	"termlings/lib/sys/xdg"
)

// A settingsFile is one of the user's, with only the keys that are known to hold
// no secret.
type settingsFile struct {
	content []byte
	// read is the certificates and local mirrors that it names.
	read []string
	// origin is the user's file. If they have granted it, it takes the copy's place.
	origin  string
	granted bool
	// altered means that an address has lost a secret, and lostIndexes holds the first
	// such index of a tool in [indexVariables].
	altered     bool
	lostIndexes map[string]string
}

// A settingsSource says where a tool keeps its settings, and which may be passed on.
type settingsSource struct {
	// name is the place below the home directory, and variable can name another file.
	name, variable string
	// keys matches section.key in lower case, with dots between nested names.
	keys string
}

const (
	npmKeys = `(@[^:]+:)?registry|ignore-scripts|strict-ssl|cafile|(https?-)?proxy|no-?proxy|save-(exact|prefix)|engine-strict|legacy-peer-deps|` +
		`fund|audit|update-notifier|before|min(imum)?-release-age|node-linker|auto-install-peers|replace-registry-host|omit-lockfile-registry-resolved|` +
		`disturl|[a-z_-]+[_-](mirror|binary_site)`
	pnpmKeys = `registry|registries\.(default|@[^.]+)|ignorescripts|strictssl|save(exact|prefix)|enginestrict|minimumreleaseage|trustpolicy|nodelinker|autoinstallpeers`
	pipKeys  = `[a-z]+\.((extra-)?index[-_]url|no[-_]index|find[-_]links|trusted[-_]host|cert|proxy|timeout|retries|(only|no)[-_]binary|` +
		`require[-_](hashes|virtualenv)|disable[-_]pip[-_]version[-_]check)`
	cargoKeys = `source\..+\.(registry|replace-with|directory|local-registry)|registries\..+\.(index|protocol)|registry\.default|` +
		`net\.(offline|retry)|http\.(proxy|cainfo|timeout|multiplexing)|build\.(jobs|rustflags)|target\..+\.(linker|rustflags)`
	uvKeys = `(pip\.)?((extra-)?index-url|find-links|native-tls|exclude-newer|no-build)|index(\.(name|url|default|explicit))?`
	goKeys = `go(proxy|sumdb|nosumdb|noproxy|private|insecure|flags|toolchain)|cgo_enabled|cc|cxx`
)

func settingsSources() []settingsSource {
	return []settingsSource{
		{".npmrc", "NPM_CONFIG_USERCONFIG", npmKeys},
		{".config/pnpm/rc", "", npmKeys},
		{".config/pnpm/config.yaml", "", pnpmKeys},
		{".yarnrc", "", npmKeys},
		{".yarnrc.yml", "", `(npmscopes\..+\.)?npmregistryserver|enablescripts|nodelinker|https?proxy|httpscafilepath|unsafehttpwhitelist`},
		{".config/pip/pip.conf", "PIP_CONFIG_FILE", pipKeys},
		{".pip/pip.conf", "", pipKeys},
		{".config/uv/uv.toml", "", uvKeys},
		{".cargo/config.toml", "", cargoKeys},
		{".cargo/config", "", cargoKeys},
		{".config/go/env", "GOENV", goKeys},
		{"Library/Application Support/go/env", "", goKeys},
		{".config/mise/config.toml", "MISE_GLOBAL_CONFIG_FILE", `tools\..+`},
		{".bundle/config", "", `bundle_mirror__.+|bundle_jobs`},
		{mavenCopy, "", ""},
	}
}

// settings returns the user's settings for git and the package managers.
func (u user) settings() map[string]settingsFile {
	files := u.gitSettings()
	for _, source := range settingsSources() {
		path := u.placeOf(source.name)
		if named := cmp.Or(u.env.Get(source.variable), u.env.Get(strings.ToLower(source.variable))); source.variable != "" && named != "" {
			path = named
		}
		if !disk.Exists(path) || !u.mayLend(path) {
			continue
		}
		if content, err := disk.Settings.ReadText(path); err == nil {
			file := source.filter(content)
			file.origin = path
			file.granted = u.hasGranted(path)
			files[source.name] = file
		}
	}
	return files
}

// hasGranted reports whether the user has given the sandbox a file, or what holds it.
func (u user) hasGranted(path string) bool {
	return slices.ContainsFunc(u.granted, func(dir string) bool { return within(dir, u.links.Resolve(path)) })
}

func (s settingsSource) filter(content string) settingsFile {
	if s.name == mavenCopy {
		return mavenSettings(content)
	}
	isYAML := slices.ContainsFunc([]string{".yml", ".yaml", "condarc", ".gemrc"}, func(ending string) bool { return strings.HasSuffix(s.name, ending) })
	tool := map[string]string{pipKeys: "pip", uvKeys: "uv"}[s.keys]
	return filterSettings(content, regexp.MustCompile(`^(`+s.keys+`)$`), isYAML, tool)
}

// placeOf returns where the user has what is usually at name in the home directory.
func (u user) placeOf(name string) string {
	for prefix, variable := range map[string]string{".config/": "XDG_CONFIG_HOME", ".cargo/": "CARGO_HOME"} {
		if rest, found := strings.CutPrefix(name, prefix); found && filepath.IsAbs(u.env.Get(variable)) {
			return filepath.Join(u.env.Get(variable), rest)
		}
	}
	return filepath.Join(u.home, name)
}

// filterSettings keeps the lines of an INI, TOML or simple YAML file whose keys
// match, with the headings above them. Comments go, since old tokens end up there.
// Tool is one in [indexVariables], or "".
func filterSettings(content string, keys *regexp.Regexp, nested bool, tool string) (file settingsFile) {
	type heading struct {
		name, line string
		indent     int
		written    bool
	}
	var above []heading
	var keeping bool
	var name string
	var keyIndent, openBrackets int
	write := func(line string) (kept bool) {
		if namesAny(name, "registr", "index", "url", "mirror", "channel") {
			line = withoutReferences(line)
		}
		// A table in braces can hold any key, and a variable is not there to expand.
		dropped := strings.Contains(withoutCredentials(line), "{") && (tool != "uv" || !plainIndexes.Compiled().MatchString(line))
		if tool != "" && namesAny(name, "index", "links") {
			line = file.failSafe(tool, line, dropped)
		}
		clean := withoutCredentials(line)
		file.altered = file.altered || clean != line || strings.Contains(clean, inPlaceOfToken)
		if !dropped {
			file.content = append(file.content, clean+"\n"...)
			file.read = append(file.read, localMirrors(clean)...)
		}
		return !dropped
	}
	for line := range strings.Lines(content) {
		line = withoutComment(line)
		text := strings.TrimSpace(line)
		indent := len(line) - len(strings.TrimLeft(line, " \t"))
		if text == "" {
			continue
		}
		key, value := splitSetting(text)
		// A further line of a list: within brackets, after a dash, or indented with no key.
		if openBrackets > 0 || strings.HasPrefix(text, "- ") || !nested && indent > keyIndent && text[0] != '[' && !strings.Contains(text, " = ") && (value == "" || strings.Contains(key, "://")) {
			openBrackets = max(openBrackets+strings.Count(text, "[")-strings.Count(text, "]"), 0)
			if keeping {
				write(line)
			}
			continue
		}
		keeping = false
		if text[0] == '[' {
			above = []heading{{name: strings.Trim(text, "[] "), line: line, indent: -1}}
			continue
		}
		above = slices.DeleteFunc(above, func(h heading) bool { return h.indent >= indent })
		var names []string
		for _, h := range above {
			names = append(names, h.name)
		}
		keyIndent = indent
		openBrackets = max(strings.Count(value, "[")-strings.Count(value, "]"), 0)
		name = strings.ToLower(strings.NewReplacer(`"`, "", "'", "").Replace(strings.Join(append(names, key), ".")))
		keeping = keys.MatchString(name)
		if !keeping {
			if nested && value == "" {
				above = append(above, heading{name: key, line: line, indent: indent})
			}
			continue
		}
		for i := range above {
			if !above[i].written {
				write(above[i].line)
				above[i].written = true
			}
		}
		keeping = write(line)
		if path := strings.Trim(value, `"'`); filepath.IsAbs(path) && !strings.HasSuffix(name, "linker") && name != "cc" && name != "cxx" {
			file.read = append(file.read, path)
		}
	}
	return file
}

// plainIndexes matches a line whose tables in braces hold only keys of uvKeys.
const plainIndexes pattern.Regexp = `^[^{]*(\{(\s*(name|url|default|explicit)\s*=\s*("[^"{]*"|true|false)\s*,?)*\s*\}[\s,\]]*)+$`

func namesAny(s string, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(s, word) })
}

// failSafe notes an index that is lost, and puts it in the place of each later one.
func (f *settingsFile) failSafe(tool, line string, dropped bool) string {
	if lost := f.lostIndexes[tool]; lost != "" {
		return address.Compiled().ReplaceAllLiteralString(line, lost)
	}
	lost := firstAltered(line)
	if dropped {
		lost = withoutCredentials(address.Compiled().FindString(line))
	}
	if lost != "" {
		f.altered = true
		f.lostIndexes = map[string]string{tool: lost}
	}
	return line
}

func withoutComment(line string) string {
	line = strings.TrimRight(line, " \t\r\n")
	for _, mark := range []string{"#", ";"} {
		if strings.HasPrefix(strings.TrimSpace(line), mark) {
			return ""
		}
		line, _, _ = strings.Cut(line, " "+mark)
		line, _, _ = strings.Cut(line, "\t"+mark)
	}
	return line
}

// splitSetting takes "key = value", "key: value" and "key value".
func splitSetting(text string) (key, value string) {
	end := strings.IndexAny(text, "= \t")
	if end < 0 {
		return strings.TrimSuffix(text, ":"), ""
	}
	return strings.TrimSuffix(text[:end], ":"), strings.TrimLeft(text[end:], "=: \t")
}

const gitCopy = ".config/git/config"

const gitKeys = `^(user\.(name|email|useconfigonly)|init\.defaultbranch|core\.(autocrlf|eol|safecrlf|whitespace|quotepath|hookspath|excludesfile)|` +
	`pull\.(rebase|ff)|push\.(default|autosetupremote)|merge\.(ff|conflictstyle)|rebase\.auto(stash|squash)|rerere\.enabled|fetch\.prune|` +
	`diff\.(algorithm|renames)|color\.ui|filter\.lfs\..+|safe\.directory|protocol\.(.+\.)?allow|url\..+\.insteadof|http\.(sslcainfo|sslverify|proxy))$`

// gitSettings has git read the user's own, so that includes are followed.
func (u user) gitSettings() map[string]settingsFile {
	var file settingsFile
	ignored := u.placeOf(".config/git/ignore")
	for _, path := range []string{u.placeOf(".config/git/config"), filepath.Join(u.home, ".gitconfig"), u.env.Get("GIT_CONFIG_GLOBAL")} {
		if path != "" && disk.Exists(path) {
			file.origin = path
		}
	}
	if file.origin != "" {
		ignored = cmp.Or(u.addGitSettings(&file, "--global"), ignored)
	}
	// The keys that sign stay outside, whatever the system's settings say.
	file.content = append(file.content, "[commit]\n\tgpgSign = false\n[tag]\n\tgpgSign = false\n"...)
	files := map[string]settingsFile{gitCopy: file}
	var patterns []byte
	if u.mayLend(ignored) {
		patterns, _ = disk.Settings.Read(ignored)
	}
	if patterns = append(patterns, u.workspacePattern()...); len(patterns) > 0 {
		files[".config/git/ignore"] = settingsFile{content: patterns}
	}
	return files
}

// workspacePattern keeps git stash -u and git clean from failing on a workspace in the
// tree, which is read-only and shown only in part.
func (u user) workspacePattern() string {
	if u.workspace == "" {
		return ""
	}
	repo, found := gitdir.Find(filepath.Dir(u.workspace))
	if !found {
		return ""
	}
	literal := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "\n", "?")
	return "\n" + literal.Replace(strings.TrimPrefix(u.workspace, repo.Top)) + "/\n"
}

// addGitSettings takes in those of a scope, and returns the ignore file that they name.
func (u user) addGitSettings(file *settingsFile, scope string) (ignored string) {
	for _, setting := range u.gitConfig(scope, "--get-regexp", gitKeys) {
		key, value, hasValue := strings.Cut(setting, "\n")
		if !hasValue {
			value = "true"
		}
		if key == "core.excludesfile" {
			ignored = xdg.From(u.project, value)
			continue
		}
		if key == "core.hookspath" || key == "http.sslcainfo" {
			if strings.HasPrefix(value, "~/") {
				value = xdg.From("", value)
			}
			file.read = append(file.read, value)
		}
		_, clean, _ := strings.Cut(withoutCredentials(key[strings.LastIndex(key, "."):]+"="+value), "=")
		cleanKey := key
		if base, found := strings.CutSuffix(key, ".insteadof"); found {
			cleanKey = withoutCredentials(base) + ".insteadof"
		}
		if clean != value || cleanKey != key {
			if u.hasGranted(file.origin) { // git reads it there
				continue
			}
			file.altered = true
		}
		file.content = append(file.content, git.ConfigText([][2]string{{cleanKey, clean}})...)
	}
	return ignored
}

// gitConfig asks git about the user's settings as they apply in the project.
func (u user) gitConfig(scope string, args ...string) []string {
	for _, dir := range filepath.SplitList(u.env.Get("PATH")) {
		if program := filepath.Join(dir, "git"); disk.Exists(program) && u.mayLend(program) {
			cmd := git.Repo{Dir: u.project}.Command(append([]string{"config", scope, "--includes", "-z"}, args...)...)
			cmd.Path = program
			cmd.Err = nil
			output, _, _ := disk.Settings.Run(cmd)
			return git.Records(string(output))
		}
	}
	return nil
}
