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
	"termlings/lib/team/workspace"
)

// A reader returns the capabilities in one version of the file at path.
type reader func(path string, data []byte) (set, error)

// A source is one kind of file that gives capabilities.
type source struct {
	// pattern may have a * in one of its names.
	pattern string
	read    reader
}

var workspaceSources = []source{
	{"spawn.json", readSpawn},
	{"sandbox.json", readSandbox},
	{"workspace.json", readConfig},
	{"agents/*/SOUL.md", readSoul},
	{workspace.Dotenv, readDotenv},
	{workspace.Browser + "/config.json", readBrowser},
	{workspace.Store + "/evals/tasks/*.json", readEval},
	{workspace.Store + "/launchers/*.json", readLaunch},
}

// projectSources are looked for in the project, and above it within its repository.
var projectSources = []source{
	{".worktreeinclude", readInclude},
	{".mcp.json", readSettings},
	{".claude/settings*.json", readSettings},
	{".claude/hooks/*", readLines},
	{".codex/*.toml", readLines},
	{".codex/*.json", readSettings},
	{".codex/hooks/*", readLines},
	{".codex/rules/*", readLines},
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
	names := strings.Split(f.path(), "/")
	for _, s := range slices.Concat(workspaceSources, projectSources) {
		end := names[max(len(names)-1-strings.Count(s.pattern, "/"), 0):]
		isOurs := slices.ContainsFunc(workspaceSources, func(ours source) bool { return ours.pattern == s.pattern })
		if matches, _ := filepath.Match(s.pattern, strings.Join(end, "/")); !matches || isOurs != (f.part() != "") {
			continue
		}
		found, err := s.read(f.path(), data)
		for i := range found {
			found[i].File = f.name
		}
		return found.distinct(), err
	}
	return nil, nil
}

func (f file) read() (set, error) {
	data, err := disk.Read(f.path())
	if err == nil {
		return f.parse(data)
	}
	info, statErr := os.Stat(f.path())
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR), statErr == nil && info.IsDir():
		return nil, nil
	case f.part() == "": // a runtime may make more of it than we can
		return set{{File: f.name, Key: "unreadable", Value: err.Error()}}, nil
	}
	return nil, err
}

// findFiles leaves out the private parts that git tracks, which are never obeyed.
func findFiles(ws workspace.Dir, tracked []string) (files []file) {
	find := func(dir string, sources []source) {
		for _, s := range sources {
			names, _ := fs.Glob(os.DirFS(dir), s.pattern)
			for _, name := range names {
				files = append(files, fileAt(ws, filepath.Join(dir, name)))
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

// survey returns the capabilities in files. Our tools obey nothing of a file that
// they cannot read, so such a file counts as it was in earlier.
func survey(files []file, earlier set) (now set, unreadable error) {
	for _, f := range files {
		found, err := f.read()
		if err != nil {
			found = earlier.inFile(f.name)
			if unreadable == nil && !f.isPrivate() {
				unreadable = err
			}
		}
		now = append(now, found...)
	}
	return now, unreadable
}
