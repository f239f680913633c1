package remote

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"termlings/lib/sys/libexec"
	"termlings/lib/sys/sandbox"
	"termlings/lib/sys/xdg"
	"termlings/lib/team/workspace"
)

// paths turns this machine's into the other's. A start is planned as it would be here, so
// they also stand within arguments, variables and the files that we write.
type paths struct {
	ws    workspace.Dir
	facts Facts
	// pairs hold a path of ours and its counterpart, the longest first.
	pairs [][2]string
}

func newPaths(ws workspace.Dir, facts Facts) *paths {
	p := &paths{ws: ws, facts: facts}
	p.add(libexec.Dir(), facts.Tools)
	return p
}

func (p *paths) add(here, there string) {
	if here == "" {
		return
	}
	p.pairs = append(p.pairs, [2]string{here, there})
	slices.SortStableFunc(p.pairs, func(a, b [2]string) int { return cmp.Compare(len(b[0]), len(a[0])) })
}

func below(dir, path string) (name string, isBelow bool) {
	name, isBelow = strings.CutPrefix(path+"/", strings.TrimSuffix(dir, "/")+"/")
	return cmp.Or(strings.TrimSuffix(name, "/"), "."), isBelow
}

// of returns the counterpart of a path, if it has one.
func (p *paths) of(path string) (there string, found bool) {
	for _, pair := range p.pairs {
		if name, isBelow := below(pair[0], path); isBelow {
			return filepath.Join(pair[1], name), true
		}
	}
	return path, false
}

// inText replaces the paths that stand in a text.
func (p *paths) inText(s string) string {
	var words []string
	for _, pair := range p.pairs {
		words = append(words, pair[:]...)
	}
	return strings.NewReplacer(words...).Replace(s)
}

func (p *paths) inTexts(texts []string) (replaced []string) {
	for _, s := range texts {
		replaced = append(replaced, p.inText(s))
	}
	return replaced
}

// searchPath keeps what an agent's PATH has besides the operator's, before that of the other machine.
func (p *paths) searchPath(given string) string {
	ours := filepath.SplitList(os.Getenv("PATH"))
	var dirs []string
	for _, dir := range filepath.SplitList(given) {
		if there, found := p.of(dir); found || !slices.Contains(ours, dir) {
			dirs = append(dirs, there)
		}
	}
	return strings.Join(append(dirs, p.facts.Path), ":")
}

// grants reads a path in the operator's home directory as one in the home directory there.
// What the project opens to agents is not there at all.
func (p *paths) grants(g sandbox.Grants) sandbox.Grants {
	translate := func(paths []string) (there []string) {
		for _, path := range paths {
			counterpart, found := p.of(path)
			_, inProject := below(p.ws.Project(), path)
			name, inHome := below(xdg.Home(), path)
			switch {
			case inProject && (!found || strings.HasPrefix(path, string(p.ws)+"/")):
			case inHome && !found:
				there = append(there, filepath.Join(p.facts.Home, name))
			default:
				there = append(there, counterpart)
			}
		}
		return there
	}
	g.Read = translate(g.Read)
	g.Write = translate(g.Write)
	g.Hide = translate(g.Hide)
	g.Protect = translate(g.Protect)
	return g
}
