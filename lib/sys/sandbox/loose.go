package sandbox

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"termlings/lib/sys/disk"
)

// loosen marks a protected path as a file of the project, which git manages. The
// sandbox may remove it, and bring back a version of the user's.
func (p *Policy) loosen(path string) {
	for _, step := range p.changeableSteps(path) {
		if !isInGitDir(step) && !slices.Contains(p.loose, step) {
			p.loose = append(p.loose, step)
		}
	}
}

// tighten protects a path whatever git would do with it.
func (p *Policy) tighten(path string) {
	p.protect(path)
	for _, step := range p.changeableSteps(path) {
		p.loose = slices.DeleteFunc(p.loose, func(loose string) bool { return within(step, loose) || within(loose, step) })
	}
}

func (p *Policy) isLoose(path string) bool {
	inView := p.view != "" && within(p.view, path)
	return !inView && p.treeOf(path) != "" && !isInGitDir(path) && slices.ContainsFunc(p.loose, func(loose string) bool { return within(loose, path) })
}

func isInGitDir(path string) bool { return strings.Contains(path+"/", ".git/") }

// changeableSteps returns those of a path's links, and its target, that confined code can change.
func (p *Policy) changeableSteps(path string) []string {
	links, target := p.links.Trail(path)
	return slices.DeleteFunc(append(links, target), func(step string) bool { return !p.isTheirs(step) || step == p.dir })
}

// reached returns a file and, if it is a link, what it leads to.
func (g *guard) reached(path string, f file) snapshot {
	files := snapshot{}
	if f.Mode&fs.ModeSymlink != 0 {
		for _, step := range g.policy.changeableSteps(fromLink(path, f)) {
			files.add(g.top(step), step)
		}
	}
	files[path] = f
	return files
}

func fromLink(path string, link file) string {
	if filepath.IsAbs(string(link.Content)) {
		return string(link.Content)
	}
	return filepath.Dir(path) + "/" + string(link.Content)
}

func (g *guard) yoursMark(path string, f file) string {
	return g.mark(".yours", path, f.kind(), string(f.Content))
}

// remember records that a file was the user's, so that it may come back.
func (g *guard) remember(path string, f file) {
	for step, is := range g.reached(path, f) {
		if good, isGuarded := g.good[step]; step != path && isGuarded {
			is = good
		} else if suspect := g.suspects.files[step]; step != path && suspect != nil {
			is = suspect.was
		}
		if is.Exists && !is.Partial {
			setMark(g.yoursMark(step, is))
		}
	}
}

// isUsersVersion reports whether the user had a file there, or has committed it.
func (g *guard) isUsersVersion(path string, f file) bool {
	for step, is := range g.reached(path, f) {
		if !is.Partial && disk.Exists(g.yoursMark(step, is)) {
			continue
		}
		if _, isUsers := g.inHistory(step, is); !isUsers {
			return false
		}
	}
	return true
}

// inHistory is [history.holds] for whichever tree has the file.
func (g *guard) inHistory(path string, f file) (held, isUsers bool) {
	for _, h := range g.suspects.histories {
		if held, isUsers = h.holds(path, f); held {
			break
		}
	}
	return held, isUsers
}
