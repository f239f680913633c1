package guard

import (
	"cmp"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"termlings/lib/sys/disk"
	"termlings/lib/sys/git"
	"termlings/lib/sys/xdg"
	"termlings/lib/team/checkout"
)

// Changed returns the guarded paths that change from each tree to the next. Every
// step counts, since the operator may check any commit out.
func Changed(p *checkout.Project, trees []string) ([]string, error) {
	var changes []git.Change
	for i := range trees[1:] {
		more, err := p.Repo.Changes(trees[i], trees[i+1])
		if err != nil {
			return nil, err
		}
		changes = append(changes, more...)
	}
	zones, err := zonesOf(p, trees, changes)
	if err != nil {
		return nil, err
	}
	var guarded, added []string
	for _, change := range changes {
		// What a submodule's new commit holds cannot be seen from here.
		if change.Mode == git.Submodule || slices.ContainsFunc(zones, func(z *zone) bool { return z.holds(change.Path) }) {
			guarded = append(guarded, change.Path)
		} else if change.OldMode == git.Absent {
			added = append(added, change.Path)
		}
	}
	guarded = append(guarded, ignored(p.Repo, added)...)
	slices.Sort(guarded)
	return slices.Compact(guarded), nil
}

// zonesOf returns the zone of the last tree, and that of every other if the
// changes touch a link.
func zonesOf(p *checkout.Project, trees []string, changes []git.Change) (zones []*zone, err error) {
	if !slices.ContainsFunc(changes, func(c git.Change) bool { return c.Mode == git.Link || c.OldMode == git.Link }) {
		trees = trees[len(trees)-1:]
	}
	used := usedOnHost(p)
	for _, tree := range trees {
		entries, err := p.Repo.Entries(tree)
		if err != nil {
			return nil, err
		}
		links, err := p.Repo.LinkTargets(entries)
		if err != nil {
			return nil, err
		}
		untracked := untrackedLinks(p)
		maps.Copy(untracked, links)
		z := newZone(p.Repo.Dir, untracked)
		for _, file := range used {
			z.add(fold(file))
		}
		z.addRepositories(entries)
		z.followLinks()
		zones = append(zones, z)
	}
	return zones, nil
}

// usedOnHost returns what the operator's git and shell run from their own tree:
// hooks, included settings and directories on PATH. The paths start at its top.
func usedOnHost(p *checkout.Project) (used []string) {
	repo := p.Repo
	hooks := cmp.Or(repo.HooksPath(), filepath.Join(p.Common, "hooks"))
	paths := []string{hooks}
	if filepath.Base(hooks) == "_" { // husky keeps the real hooks one directory up
		paths = append(paths, filepath.Dir(hooks))
	}
	entries, _ := os.ReadDir(xdg.From(repo.Dir, hooks))
	for _, entry := range entries {
		paths = append(paths, filepath.Join(hooks, entry.Name()))
	}
	settings := git.Records(repo.Config("-z", "--show-origin", "--get-regexp", `^include(if\..*)?\.path$`))
	for ; len(settings) >= 2; settings = settings[2:] {
		_, included, _ := strings.Cut(settings[1], "\n")
		paths = append(paths, xdg.From(filepath.Dir(strings.TrimPrefix(settings[0], "file:")), included))
	}
	paths = append(paths, slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(dir string) bool { return !filepath.IsAbs(dir) })...)
	for _, path := range paths {
		path = xdg.From(repo.Dir, path)
		for _, path := range []string{filepath.Clean(path), disk.Resolve(path)} {
			if below, isBelow := strings.CutPrefix(path, repo.Dir+"/"); isBelow {
				used = append(used, below)
			}
		}
	}
	return used
}

// untrackedLinks returns the links that the operator keeps among the guarded
// files at the top of the project, which a commit need not hold.
func untrackedLinks(p *checkout.Project) map[string]string {
	links := map[string]string{}
	names := newZone(p.Repo.Dir, nil)
	for _, dir := range slices.Compact([]string{".", filepath.Clean(p.Prefix)}) {
		fs.WalkDir(os.DirFS(p.Repo.Dir), dir, func(file string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil || file == dir:
			case entry.Type() == fs.ModeSymlink:
				links[file], _ = os.Readlink(filepath.Join(p.Repo.Dir, file))
			case entry.IsDir() && (!names.holds(file) || entry.Name() == ".git" || entry.Name() == "store" || entry.Name() == "node_modules"):
				return fs.SkipDir
			}
			return nil
		})
	}
	return links
}

// ignored returns the new files that the operator's rules ignore. Those lie among
// what their tools have installed and will run, as in node_modules or .venv.
func ignored(repo git.Repo, added []string) []string {
	if len(added) == 0 {
		return nil
	}
	// With ./ in front, a leading colon is no magic.
	output, err := repo.Feed("./"+strings.Join(added, "\x00./")+"\x00", "check-ignore", "-z", "--stdin", "--no-index")
	if err != nil && !git.SaidNo(err) { // one lies beyond a link or in a submodule
		return added
	}
	found := git.Records(output)
	for i := range found {
		found[i] = strings.TrimPrefix(found[i], "./")
	}
	return found
}
