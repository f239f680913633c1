package sandbox

import (
	"path/filepath"
	"slices"
	"strings"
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

// protectManaged protects a path, and loosens it.
func (p *Policy) protectManaged(path string) {
	p.protect(path)
	p.loosen(path)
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
	return !inView && p.treeOf(path) != "" && !isInGitDir(path) && overlaps(p.loose, path) // a link can stand for its directory
}

func isInGitDir(path string) bool { return strings.Contains(path+"/", "/.git/") }

// changeableSteps returns those of a path's links, and its target, that confined code can change.
func (p *Policy) changeableSteps(path string) []string {
	links, target := p.links.Trail(path)
	return slices.DeleteFunc(append(links, target), func(step string) bool { return !p.isTheirs(step) || step == p.dir })
}

// stepsOfLink returns those of a link's target.
func (p *Policy) stepsOfLink(link, target string) []string {
	if !filepath.IsAbs(target) {
		target = filepath.Dir(link) + "/" + target
	}
	return p.changeableSteps(target)
}

// targetsOf returns the files that a link leads to and that confined code can change.
func (g *guard) targetsOf(path string, f file) snapshot {
	files := snapshot{}
	if !f.isLink() {
		return files
	}
	for _, step := range g.policy.stepsOfLink(path, string(f.Content)) {
		files.add(g.top(step), step)
	}
	return files
}

func (g *guard) yoursMark(path string, f file) string {
	return g.mark(".yours", path, f.kind(), string(f.Content))
}

// remember records that a file was the user's, so that it may come back.
func (g *guard) remember(path string, f file) {
	yours := snapshot{path: f}
	for target := range g.targetsOf(path, f) {
		if g.covers(target) {
			yours[target] = g.corrected(target, g.good[target])
		} else if g.writes != nil {
			yours[target] = g.corrected(target, g.suspects.usersFile(target))
		}
	}
	for path, f := range yours {
		wasEmptied := f.isBlank() && g.absences[path] != nil
		if f.Exists && !f.Partial && !f.isLent && !wasEmptied {
			setMark(g.yoursMark(path, f))
			g.remembered[path] = withLatest(g.remembered[path], string(f.Content))
		}
	}
}

// rememberSettings remembers all those that git manages.
func (g *guard) rememberSettings() {
	for path, f := range g.good {
		if g.policy.isLoose(path) {
			g.remember(path, g.corrected(path, f))
		}
	}
	if g.writes == nil {
		return
	}
	for _, path := range g.writes.settings() {
		g.remember(path, g.corrected(path, g.suspects.usersFile(path)))
	}
}

func withLatest(contents []string, latest string) []string {
	const most = 8
	others := slices.DeleteFunc(contents, func(content string) bool { return content == latest })
	return append([]string{latest}, others[:min(len(others), most-1)]...)
}

// isManaged reports whether a version of the user's may come back to a path.
func (g *guard) isManaged(path string) bool {
	suspect := g.suspects.files[path]
	return g.policy.isLoose(path) || suspect != nil && suspect.role == aSetting
}
