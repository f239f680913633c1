package trust

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"termlings/lib/sys/disk"
	"termlings/lib/sys/gitdir"
	"termlings/lib/team/roster"
	"termlings/lib/team/runtimes"
	"termlings/lib/team/workspace"
)

// A reader returns the capabilities in one version of the file at path. With an
// error it returns those that it could still make out.
type reader func(path string, data []byte) (set, error)

// A source is one kind of file that gives capabilities.
type source struct {
	// pattern may have a * in one of its names, or end in [wholeTree].
	pattern string
	read    reader
}

// wholeTree ends a pattern for every file in a folder, however deep.
const wholeTree = "/**"

func (s source) matches(path string) bool {
	if folder, isTree := strings.CutSuffix(s.pattern, wholeTree); isTree {
		return strings.Contains(path, "/"+folder+"/")
	}
	names := strings.Split(path, "/")
	end := names[max(len(names)-1-strings.Count(s.pattern, "/"), 0):]
	matches, _ := filepath.Match(s.pattern, strings.Join(end, "/"))
	return matches
}

// find returns the paths in dir that s matches.
func (s source) find(dir string) (paths []string) {
	folder, isTree := strings.CutSuffix(s.pattern, wholeTree)
	if !isTree {
		names, _ := fs.Glob(os.DirFS(dir), s.pattern)
		for _, name := range names {
			paths = append(paths, filepath.Join(dir, name))
		}
		return paths
	}
	// The slash follows a link to the folder itself. One within it could lead anywhere.
	filepath.WalkDir(filepath.Join(dir, folder)+"/", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			paths = append(paths, path)
		}
		return nil
	})
	return paths
}

var workspaceSources = []source{
	{"spawn.json", readSpawnAndAgents},
	{"sandbox.json", readSandbox},
	{"workspace.json", readConfig},
	{"agents/*/SOUL.md", readSoul},
	{workspace.Dotenv, readDotenv},
	{workspace.Browser + "/config.json", readBrowser},
	{workspace.Store + "/evals/tasks/*.json", readEval},
	{workspace.Store + "/launchers/*.json", readLaunch},
}

// projectSources are looked for in the project, and above it within its repository.
var projectSources = append(runtimeSources(), source{".worktreeinclude", readInclude})

func runtimeSources() (sources []source) {
	for _, pattern := range runtimes.GrantingFiles() {
		s := source{pattern, readLines}
		if strings.HasSuffix(pattern, ".json") {
			s.read = readSettings
		}
		sources = append(sources, s)
	}
	return sources
}

// A file is one that a source matches, or once matched.
type file struct {
	ws   workspace.Dir
	name string // relative to the project
}

func fileAt(ws workspace.Dir, path string) file {
	name, _ := filepath.Rel(ws.Project(), path)
	return file{ws, name}
}

func (f file) path() string { return filepath.Join(f.ws.Project(), f.name) }

// part returns the first name of f within the workspace, or "" if it is outside.
func (f file) part() string {
	within, isWithin := strings.CutPrefix(f.path(), string(f.ws)+"/")
	if !isWithin {
		return ""
	}
	first, _, _ := strings.Cut(within, "/")
	return first
}

func (f file) isPrivate() bool {
	return slices.Contains([]string{workspace.Store, workspace.Browser, workspace.Dotenv}, f.part())
}

// parse returns the capabilities that f would give if it held data.
func (f file) parse(data []byte) (set, error) {
	for _, s := range slices.Concat(workspaceSources, projectSources) {
		isOurs := slices.ContainsFunc(workspaceSources, func(ours source) bool { return ours.pattern == s.pattern })
		if !s.matches(f.path()) || isOurs != (f.part() != "") {
			continue
		}
		found, err := s.read(f.path(), data)
		if err != nil {
			found = append(found, f.damage(data)...)
		}
		for i := range found {
			found[i].File = f.name
		}
		return found.distinct(), err
	}
	return nil, nil
}

// damage is what f grants by being unreadable: anything, since a tool that checks
// less than we do may obey part of it. The digest makes each further change count,
// and the other keeps an edit from vouching for damage that was pulled.
func (f file) damage(data []byte) set {
	if f.isPrivate() { // no pull changes what is obeyed of these
		return nil
	}
	return set{
		{File: f.name, Key: unreadableKey, Value: "it is damaged, and may hold anything"},
		{File: f.name, Key: digestKey, Value: digest(data)},
	}
}

func (c Capability) isDamage() bool { return c.Key == unreadableKey || c.Key == digestKey }

func (f file) read() (set, error) {
	if f.isApp() {
		return f.readApp(), nil
	}
	data, err := disk.Read(f.path())
	if err == nil {
		return f.parse(data)
	}
	info, statErr := os.Stat(f.path())
	isFolder := statErr == nil && info.IsDir()
	target, linkErr := os.Readlink(f.path())
	switch {
	case isFolder && linkErr == nil && f.part() == "":
		return set{{File: f.name, Key: "link to the folder", Value: target}}, nil
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR), isFolder:
		return nil, nil
	case f.part() == "": // a runtime may make more of it than we can
		return set{{File: f.name, Key: unreadableKey, Value: err.Error()}}, nil
	}
	return f.damage(nil), err
}

// findFiles leaves out the private parts that git tracks, which are never obeyed.
func findFiles(ws workspace.Dir, tracked []string) (files []file) {
	find := func(dir string, sources []source) {
		for _, s := range sources {
			for _, path := range s.find(dir) {
				files = append(files, fileAt(ws, path))
			}
		}
	}
	find(string(ws), workspaceSources)
	for _, dir := range gitdir.Upward(ws.Project()) {
		find(dir, projectSources)
	}
	// fs.Glob cannot enter a directory whose name is not UTF-8.
	slugs, _ := roster.Slugs(ws, roster.Agent)
	for _, slug := range slugs {
		if soul := soulOf(ws, slug); !slices.Contains(files, soul) {
			files = append(files, soul)
		}
	}
	return slices.DeleteFunc(files, func(f file) bool { return slices.Contains(tracked, f.part()) })
}

func soulOf(ws workspace.Dir, slug string) file {
	path, _ := roster.SoulPath(ws, roster.Agent, slug)
	return fileAt(ws, path)
}

// survey returns the capabilities in files. A damaged file also keeps those that it
// had in earlier, so that mending it asks only about what has changed.
func survey(files []file, earlier set) (now set, unreadable error) {
	for _, f := range files {
		found, err := f.read()
		if err != nil {
			kept := earlier.inFile(f.name).only(func(c Capability) bool { return !c.isDamage() })
			found = append(kept, found...).distinct()
			if unreadable == nil && !f.isPrivate() {
				unreadable = err
			}
		}
		now = append(now, found...)
	}
	return now, unreadable
}
