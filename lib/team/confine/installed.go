package confine

import (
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
}

const (
	npmCopy   = ".npmrc"
	condaCopy = ".condarc"
	condaKeys = `(default_)?channels|channel_(alias|priority)|(custom|mirrored)_channels(\..+)?|ssl_verify|auto_activate(_base)?|solver`
)

func installedSources() []installedSource {
	return []installedSource{
		{"etc/npmrc", npmCopy, npmKeys},
		{"etc/yarnrc", "", npmKeys},
		{"pip.conf", ".pip/pip.conf", pipKeys},
		{".condarc condarc .mambarc condarc.d/*", condaCopy, condaKeys},
	}
}

// installedSettings are those in installations that may hold a secret.
type installedSettings struct {
	// hidden has what is harmless in each, by its physical path.
	hidden map[string][]byte
	// copies has that of the installations on PATH, by its name in a home directory.
	copies map[string]settingsFile
}

// installedSettings looks through the installations among the granted paths.
func (u user) installedSettings(env environ.Env, granted []string) installedSettings {
	found := installedSettings{hidden: map[string][]byte{}, copies: map[string]settingsFile{}}
	path := filepath.SplitList(env.Get("PATH"))
	var inUse []string
	for _, dir := range path {
		if filepath.Base(dir) == "bin" && filepath.IsAbs(dir) && !slices.Contains(inUse, filepath.Dir(dir)) {
			inUse = append(inUse, filepath.Dir(dir))
		}
	}
	for _, top := range inUse {
		u.lookThrough(top, found, true)
	}
	for _, top := range installationsIn(granted, path) {
		if !slices.Contains(inUse, top) {
			u.lookThrough(top, found, false)
		}
	}
	return found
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
func (u user) lookThrough(top string, found installedSettings, inUse bool) {
	if !u.mayLend(top) && top != "/" {
		return
	}
	entries, _ := os.ReadDir(top)
	has := func(pattern string) bool {
		first, _, _ := strings.Cut(pattern, "/")
		return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == first })
	}
	for _, source := range installedSources() {
		for pattern := range strings.FieldsSeq(source.names) {
			if !has(pattern) {
				continue
			}
			for _, path := range matchesIn(top, pattern) {
				if u.mayLend(path) {
					found.add(u.links.Resolve(path), source, inUse)
				}
			}
		}
	}
	if has("conda-meta") && has("envs") {
		for _, dir := range matchesIn(top, "envs/*") {
			if u.links.Resolve(dir) == filepath.Join(u.links.Resolve(top), "envs", filepath.Base(dir)) { // a link could lead back
				u.lookThrough(dir, found, false)
			}
		}
	}
}

// add hides a file unless all of it is known to be harmless.
func (s installedSettings) add(path string, source installedSource, inUse bool) {
	content, err := disk.Settings.ReadText(path)
	text := content
	isConda := source.copy == condaCopy
	if isConda { // a channel's token has a place of its own in the address
		text = regexp.MustCompile(`/t/[^/\s"',\]]+`).ReplaceAllString(text, "")
	}
	harmless := filterSettings(text, regexp.MustCompile(`^(`+source.keys+`)$`), isConda)
	// Homebrew's npm needs its prefix, which is no secret but is not to be granted.
	content = regexp.MustCompile(`(?m)^prefix *= */\S*$`).ReplaceAllString(content, "")
	if err == nil && slices.Equal(strings.Fields(content), strings.Fields(string(harmless.content))) {
		return
	}
	s.hidden[path] = harmless.content
	if _, taken := s.copies[source.copy]; inUse && !taken && source.copy != "" && len(harmless.content) > 0 {
		s.copies[source.copy] = harmless
	}
}

// passOn adds the copies to the user's own settings, which come first.
func (s installedSettings) passOn(settings map[string]settingsFile) {
	for name, file := range s.copies {
		own, taken := settings[name]
		if !taken || name == npmCopy { // only npm lets a later line replace an earlier one
			settings[name] = settingsFile{slices.Concat(file.content, own.content), slices.Concat(file.read, own.read)}
		}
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
