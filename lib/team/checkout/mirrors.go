package checkout

import (
	"path/filepath"
	"strings"

	"termlings/lib/team/workspace"
)

// Mirrors is [Checkout.Mirrored] for many checkouts, by agent, with one run of git.
func (p *Project) Mirrors(all []*Checkout) (map[string]string, error) {
	output, err := p.Repo.Run("for-each-ref", "--format=%(refname) %(objectname)", p.Ref("agents/"))
	byRef := map[string]string{}
	for line := range strings.SplitSeq(output, "\n") {
		ref, commit, _ := strings.Cut(line, " ")
		byRef[ref] = commit
	}
	tips := map[string]string{}
	for _, c := range all {
		tips[c.Agent] = byRef[c.tipRef()]
	}
	return tips, err
}

// LastLanded returns the head that [Project.MarkLanded] took last, or "". While that and
// the target stay the same, so does what [Checkout.Unlanded] says of a tip.
func (p *Project) LastLanded() (string, error) {
	s, err := readState(p.WS)
	if len(s.Landed) == 0 {
		return "", err
	}
	return s.Landed[len(s.Landed)-1], err
}

// StatePaths returns what to watch for a first checkout, a landing, or another target.
func StatePaths(ws workspace.Dir) []string { return []string{statePath(ws), ws.ConfigPath()} }

// MirrorPaths returns what to watch for a new checkout, and for a move of target
// or of a mirrored branch, however git stores its refs.
func (p *Project) MirrorPaths(target Target) []string {
	paths := []string{p.place.Path("records")}
	for _, name := range []string{p.Ref("agents"), "refs/heads/" + target.Branch, "HEAD", "packed-refs", "reftable"} {
		paths = append(paths, filepath.Join(p.Common, name))
	}
	return paths
}
