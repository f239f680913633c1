package confine

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"termlings/lib/sys/disk"
	"termlings/lib/sys/git"
	"termlings/lib/sys/xdg"
)

// A settingsFile is one of the user's, with only the keys that are known to hold
// no secret.
type settingsFile struct {
	content []byte
	// read is the certificates and local mirrors that it names.
	read []string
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
		{".config/uv/uv.toml", "", `(pip\.)?((extra-)?index-url|native-tls|exclude-newer|no-build)|index\.(name|url|default|explicit)`},
		{".cargo/config.toml", "", cargoKeys},
		{".cargo/config", "", cargoKeys},
		{".config/go/env", "GOENV", goKeys},
		{"Library/Application Support/go/env", "", goKeys},
		{".config/mise/config.toml", "MISE_GLOBAL_CONFIG_FILE", `tools\..+`},
		{".bundle/config", "", `bundle_mirror__.+|bundle_jobs`},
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
			isYAML := strings.HasSuffix(source.name, ".yml") || strings.HasSuffix(source.name, ".yaml")
			files[source.name] = filterSettings(content, regexp.MustCompile(`^(`+source.keys+`)$`), isYAML)
		}
	}
	if mirrors := mavenMirrors(filepath.Join(u.home, ".m2", "settings.xml")); mirrors != nil {
		files[".m2/settings.xml"] = settingsFile{content: mirrors}
	}
	return files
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
func filterSettings(content string, keys *regexp.Regexp, nested bool) (file settingsFile) {
	type heading struct {
		name, line string
		indent     int
		written    bool
	}
	var above []heading
	var keeping bool
	var keyIndent, openBrackets int
	write := func(line string) {
		line = withoutCredentials(line)
		file.content = append(file.content, line+"\n"...)
		file.read = append(file.read, localMirrors(line)...)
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
			if keeping && !strings.Contains(text, "{") {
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
		name := strings.ToLower(strings.NewReplacer(`"`, "", "'", "").Replace(strings.Join(append(names, key), ".")))
		// A table in braces can hold any key, and a variable is not there to expand.
		keeping = keys.MatchString(name) && !strings.Contains(withoutCredentials(value), "{")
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
		write(line)
		if path := strings.Trim(value, `"'`); filepath.IsAbs(path) && !strings.HasSuffix(name, "linker") && name != "cc" && name != "cxx" {
			file.read = append(file.read, path)
		}
	}
	return file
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

// mavenMirrors returns settings that hold only the user's mirrors. Their passwords
// are elsewhere in the file, under servers.
func mavenMirrors(path string) []byte {
	content, err := disk.Settings.Read(path)
	if err != nil {
		return nil
	}
	content = regexp.MustCompile(`(?s)<!--.*?-->`).ReplaceAll(content, nil)
	mirrors := regexp.MustCompile(`(?s)<mirrors>.*</mirrors>`).Find(content)
	if mirrors == nil {
		return nil
	}
	lines := strings.ReplaceAll(string(mirrors), "<", " <") // so that an address ends before a tag
	return []byte("<settings>" + strings.ReplaceAll(withoutCredentials(lines), " <", "<") + "</settings>\n")
}

const gitKeys = `^(user\.(name|email|useconfigonly)|init\.defaultbranch|core\.(autocrlf|eol|safecrlf|whitespace|quotepath|hookspath|excludesfile)|` +
	`pull\.(rebase|ff)|push\.(default|autosetupremote)|merge\.(ff|conflictstyle)|rebase\.auto(stash|squash)|rerere\.enabled|fetch\.prune|` +
	`diff\.(algorithm|renames)|color\.ui|filter\.lfs\..+|safe\.directory|protocol\.(.+\.)?allow|url\..+\.insteadof|http\.(sslcainfo|sslverify|proxy))$`

// gitSettings has git read the user's own, so that includes are followed.
func (u user) gitSettings() map[string]settingsFile {
	var file settingsFile
	ignored := u.placeOf(".config/git/ignore")
	for _, setting := range u.gitConfig("--get-regexp", gitKeys) {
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
		if strings.Contains(key, "?") { // a query in an address
			continue
		}
		_, value, _ = strings.Cut(withoutCredentials(key[strings.LastIndex(key, "."):]+"="+value), "=")
		file.content = append(file.content, git.ConfigText([][2]string{{withoutCredentials(key), value}})...)
	}
	// The keys that sign stay outside, whatever the system's settings say.
	file.content = append(file.content, "[commit]\n\tgpgSign = false\n[tag]\n\tgpgSign = false\n"...)
	files := map[string]settingsFile{".config/git/config": file}
	if patterns, err := disk.Settings.Read(ignored); err == nil && u.mayLend(ignored) {
		files[".config/git/ignore"] = settingsFile{content: patterns}
	}
	return files
}

// gitConfig asks git about the user's settings as they apply in the project.
func (u user) gitConfig(args ...string) []string {
	if u.env.Get("GIT_CONFIG_GLOBAL") == "" && !disk.Exists(filepath.Join(u.home, ".gitconfig")) && !disk.Exists(u.placeOf(".config/git/config")) {
		return nil
	}
	for _, dir := range filepath.SplitList(u.env.Get("PATH")) {
		if program := filepath.Join(dir, "git"); disk.Exists(program) && u.mayLend(program) {
			cmd := git.Repo{Dir: u.project}.Command(append([]string{"config", "--global", "--includes", "-z"}, args...)...)
			cmd.Path = program
			cmd.Err = nil
			output, _, _ := disk.Settings.Run(cmd)
			return git.Records(string(output))
		}
	}
	return nil
}
