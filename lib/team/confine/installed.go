package confine

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"termlings/lib/sys/disk"
	"termlings/lib/sys/environ"
)

// An installedSource says where a package manager keeps settings within an
// installation, as 'npm config set --global' does.
type installedSource struct {
	// names are patterns below the installation.
	names string
	// copy is where the tool looks in a home directory, or "" if nothing is passed on.
	copy string
	// keys is as in [settingsSource].
	keys string
	// holdsSecret is for a file that ships with much that keys does not know. Any
	// other is hidden unless all of it is known to be harmless.
	holdsSecret func(content string) bool
}

const (
	npmCopy   = ".npmrc"
	goCopy    = ".config/go/env"
	condaKeys = `(default_)?channels|channel_(alias|priority)|(custom|mirrored)_channels(\..+)?|ssl_verify|auto_activate(_base)?|solver`
	// systemCopies stands in for /etc/xdg.
	systemCopies = ".config/system"
)

func installedSources() []installedSource {
	return []installedSource{
		{"etc/npmrc", npmCopy, npmKeys, nil},
		{"etc/yarnrc", ".yarnrc", npmKeys, nil},
		{"pip.conf", ".pip/pip.conf", pipKeys, nil},
		{".condarc condarc .mambarc condarc.d/*", ".condarc", condaKeys, nil},
		{"conf/settings.xml opt/maven/libexec/conf/settings.xml", mavenCopy, "", mavenHoldsSecret},
		{"go.env", goCopy, goKeys, namesSecret},
		{"etc/gitconfig", gitCopy, "", namesSecret},
		{"etc/gemrc", ".gemrc", ":sources", namesSecret},
		{"gradle.properties init.d/*.gradle*", "", "", namesSecret},
	}
}

// systemSources are those in /etc.
func systemSources() []installedSource {
	return []installedSource{
		{"npmrc", npmCopy, npmKeys, nil},
		{"yarnrc", ".yarnrc", npmKeys, nil},
		{"pip.conf xdg/pip/pip.conf", systemCopies + "/pip/pip.conf", pipKeys, nil},
		{"xdg/uv/uv.toml uv/uv.toml", systemCopies + "/uv/uv.toml", uvKeys, nil},
		{"conda/.condarc conda/condarc conda/.mambarc conda/condarc.d/*", ".conda/condarc", condaKeys, nil},
		{"maven/settings.xml", mavenCopy, "", mavenHoldsSecret},
		{"gitconfig", gitCopy, "", namesSecret},
		{"gemrc", ".gemrc", ":sources", namesSecret},
		{"environment wgetrc apt/auth.conf apt/auth.conf.d/* apt/apt.conf apt/apt.conf.d/*prox* apt/sources.list apt/sources.list.d/* " +
			"yum.conf dnf/dnf.conf yum.repos.d/* apk/repositories", "", "", namesSecret},
	}
}

// namesSecret reports whether a file has an address with a secret, or a setting
// whose name suggests one.
func namesSecret(content string) bool {
	for line := range strings.Lines(content) {
		line = strings.TrimSpace(line)
		isComment := strings.HasPrefix(line, "#") || strings.HasPrefix(line, "//")
		if firstAltered(line) != "" || !isComment && (withoutCredentials(line) != line ||
			namesAny(strings.ToLower(line), "password", "passwd", "_pass", "token", "secret", "authorization", "extraheader", "apikey", "_key", "_auth")) {
			return true
		}
	}
	return false
}

// installedSettings are those in installations that may hold a secret.
type installedSettings struct {
	// hidden has what is harmless in each, by its physical path.
	hidden map[string][]byte
	// copies has that of the installations on PATH, by its name in a home directory.
	copies map[string]settingsFile
	// origins are the hidden files, and lostIndexes is as in [settingsFile].
	origins     []string
	lostIndexes map[string]string
	// links are as in [home].
	links map[string]string
}

func newInstalledSettings() *installedSettings {
	return &installedSettings{hidden: map[string][]byte{}, copies: map[string]settingsFile{}, lostIndexes: map[string]string{}, links: map[string]string{}}
}

// installedSettings looks through the installations among the granted paths.
func (u user) installedSettings(env environ.Env, granted []string) *installedSettings {
	found := newInstalledSettings()
	path := filepath.SplitList(env.Get("PATH"))
	var inUse []string
	for _, dir := range path {
		if filepath.Base(dir) == "bin" && filepath.IsAbs(dir) && dir != "/bin" && !slices.Contains(inUse, filepath.Dir(dir)) {
			inUse = append(inUse, filepath.Dir(dir))
		}
	}
	for _, top := range inUse {
		u.lookThrough(top, installedSources(), found, true)
	}
	for _, top := range installationsIn(granted, path) {
		if !slices.Contains(inUse, top) {
			u.lookThrough(top, installedSources(), found, false)
		}
	}
	return found
}

// systemSettings looks through /etc while the rest of a start goes on.
func (u user) systemSettings() <-chan *installedSettings {
	result := make(chan *installedSettings, 1)
	u.links = disk.Links{}
	go func() {
		found := newInstalledSettings()
		u.lookThrough("/etc", systemSources(), found, true)
		result <- found
	}()
	return result
}

// join adds the settings of the system, which come last.
func (s *installedSettings) join(system *installedSettings) {
	s.origins = append(s.origins, system.origins...)
	addMissing(s.hidden, system.hidden)
	addMissing(s.copies, system.copies)
	addMissing(s.lostIndexes, system.lostIndexes)
	addMissing(s.links, system.links)
}

func addMissing[V any](to, from map[string]V) {
	for key, value := range from {
		if _, taken := to[key]; !taken {
			to[key] = value
		}
	}
}

// installationsIn passes over programs and their libraries by name alone, since
// they are many and each look delays a start.
func installationsIn(granted, path []string) (tops []string) {
	versions := map[string]string{"versions": "*", "installs": "*/*", "tools": "image/*/*"}
	for _, dir := range granted {
		name := filepath.Base(dir)
		switch {
		case versions[name] != "":
			tops = append(tops, matchesIn(dir, versions[name])...)
		case slices.Contains(path, dir) || slices.Contains(path, filepath.Dir(dir)):
		case slices.Contains(strings.Fields(programParts+" "+managerParts), name):
		default:
			tops = append(tops, dir)
		}
	}
	slices.Sort(tops)
	return slices.Compact(tops)
}

func matchesIn(dir, pattern string) (paths []string) {
	names, _ := fs.Glob(os.DirFS(dir), pattern)
	for _, name := range names {
		paths = append(paths, filepath.Join(dir, name))
	}
	return paths
}

// lookThrough adds the settings of one installation. Listing it once spares asking
// for each name.
func (u user) lookThrough(top string, sources []installedSource, found *installedSettings, inUse bool) {
	if !u.mayLend(top) {
		return
	}
	entries, _ := os.ReadDir(top)
	has := func(pattern string) bool {
		first, _, _ := strings.Cut(pattern, "/")
		return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == first })
	}
	for _, source := range sources {
		for pattern := range strings.FieldsSeq(source.names) {
			if !has(pattern) {
				continue
			}
			for _, path := range matchesIn(top, pattern) {
				if u.mayLend(path) {
					u.addInstalled(found, path, source, inUse)
				}
			}
		}
	}
	if has("conda-meta") && has("envs") {
		for _, dir := range matchesIn(top, "envs/*") {
			if u.links.Resolve(dir) == filepath.Join(u.links.Resolve(top), "envs", filepath.Base(dir)) { // a link could lead back
				u.lookThrough(dir, sources, found, false)
			}
		}
	}
}

// addInstalled hides a file that may hold a secret, unless the user has granted that very one.
func (u user) addInstalled(s *installedSettings, path string, source installedSource, inUse bool) {
	physical := u.links.Resolve(path)
	content, err := disk.Settings.ReadText(physical)
	if source.holdsSecret != nil && (errors.Is(err, fs.ErrPermission) || err == nil && !source.holdsSecret(content)) {
		return
	}
	var harmless settingsFile
	if source.copy == gitCopy {
		u.addGitSettings(&harmless, "--file="+physical)
	} else if source.copy != "" {
		harmless = settingsSource{name: source.copy, keys: source.keys}.filter(content)
	}
	if err == nil && source.holdsSecret == nil && slices.Equal(strings.Fields(withoutPrefix(content)), strings.Fields(string(harmless.content))) {
		return
	}
	// A mirror holds for whichever Maven is run, though PATH may have only a link to it.
	_, taken := s.copies[source.copy]
	copied := (inUse || source.copy == mavenCopy) && !taken && source.copy != "" && len(harmless.content) > 0
	if slices.Contains(u.granted, physical) {
		if copied { // an earlier run's copy would override it
			s.copies[source.copy] = settingsFile{}
		}
		return
	}
	s.hidden[physical] = harmless.content
	s.hidden[path] = harmless.content
	s.origins = append(s.origins, physical)
	maps.Copy(s.lostIndexes, harmless.lostIndexes)
	if source.copy == mavenCopy && !taken {
		for _, name := range []string{"logging", "toolchains.xml"} {
			s.links[mavenConf+"/"+name] = filepath.Join(filepath.Dir(path), name)
		}
	}
	if copied {
		s.copies[source.copy] = settingsFile{content: harmless.content, read: harmless.read}
	}
}

// withoutPrefix drops what Homebrew's npm needs, which is no secret but is not to be granted.
func withoutPrefix(content string) string {
	if !strings.Contains(content, "prefix") {
		return content
	}
	return regexp.MustCompile(`(?m)^prefix *= */\S*$`).ReplaceAllString(content, "")
}

// sparePlaces are where a tool also looks, if its files cannot be joined.
var sparePlaces = map[string]string{".pip/pip.conf": systemCopies + "/pip/pip.conf", ".condarc": ".conda/condarc"}

// passOn adds the copies to the user's own settings, which come first.
func (s *installedSettings) passOn(settings map[string]settingsFile) {
	for name, file := range s.copies {
		own, taken := settings[name]
		if spare := sparePlaces[name]; taken && spare != "" && len(s.copies[spare].content) == 0 {
			settings[spare] = file
			continue
		}
		switch {
		case name == mavenCopy && len(file.content) == 0:
			own.content = []byte(cmp.Or(string(own.content), "<settings/>\n"))
		case name == mavenCopy:
			own.content = mavenSettings(string(own.content), string(file.content)).content
		case !taken || slices.Contains([]string{npmCopy, ".yarnrc", goCopy, gitCopy}, name): // in these a later line replaces an earlier one
			own.content = slices.Concat(file.content, own.content)
			own.read = slices.Concat(file.read, own.read)
		}
		settings[name] = own
	}
}

// toolsOf returns what a program that need not be on PATH may read. The policy's
// secrets are fixed by then, so it gets what lies beside its installation's.
func (u user) toolsOf(program string) (read []string) {
	granted := u.installationOf(program)
	hidden := u.installedSettings(nil, granted).hidden
	for _, path := range granted {
		read = append(read, u.without(path, slices.Collect(maps.Keys(hidden)))...)
	}
	return read
}

// without returns path, or its parts if it holds some of hidden.
func (u user) without(path string, hidden []string) (parts []string) {
	physical := u.links.Resolve(path)
	if !slices.ContainsFunc(hidden, func(file string) bool { return within(physical, file) }) {
		return []string{path}
	}
	entries, _ := os.ReadDir(physical)
	for _, entry := range entries {
		part := filepath.Join(physical, entry.Name())
		if target := u.links.Resolve(part); target != physical && within(physical, target) { // a link must not widen the grant
			parts = append(parts, u.without(part, hidden)...)
		}
	}
	return parts
}
