package sandbox

import (
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// admit readies the guard for a call. With an error, the call must not run.
func (w *writes) admit(e *errand, isHidden bool) error {
	destinations, err := w.announce(e, isHidden)
	if err == nil && len(destinations) > 0 && w.putOff(e.call, destinations) {
		_, err = w.announce(e, isHidden)
	}
	return err
}

// announce tells the guard which files a call is about to change, as far as its paths say.
// For a hidden call, the [census] finds the rest.
func (w *writes) announce(e *errand, isHidden bool) ([]destination, error) {
	s := w.suspects
	var paths []string
	for _, o := range e.operands {
		paths = append(paths, o.path)
	}
	if slices.ContainsFunc(paths, func(path string) bool { return s.guard.policy.treeOf(path) != "" }) {
		s.touchedAt.Store(time.Now().UnixNano())
		w.refresh()
	}
	w.noteCall(e.effect)
	if isHidden || w.concerns(e) {
		w.begin(e.thread, isHidden, paths...)
		if isHidden || e.effect == linksHard {
			w.judged = judgedFiles{}
		}
		for _, o := range e.operands {
			s.guard.judgeBeforeChange(o.path)
			s.touch(o.path, o.given)
		}
	}
	if len(paths) == 0 {
		return nil, nil
	}
	switch e.effect {
	case makesDir:
		w.beforeCreation(e.call, paths[0])
		return nil, nil
	case linksSoft:
		w.beforeCreation(e.call, paths[0])
		s.touchLink(paths[0], e.target)
		return []destination{{path: paths[0], target: e.target}}, nil
	case linksHard:
		if target, err := os.Readlink(paths[0]); err == nil {
			s.touchLink(paths[1], target)
		}
		return []destination{{path: paths[1]}}, nil
	case unlinks, removesDir, makesNode:
		if err := w.checkRemoval(e.thread, paths[0]); err != nil {
			return nil, err
		}
		return nil, w.beforeRemoval(e.call, paths[0], "")
	case moves:
		there, err := w.beforeMove(e.call, paths[0], paths[1])
		if err != nil || !e.exchanges() {
			return there, err
		}
		back, err := w.beforeMove(e.call, paths[1], paths[0])
		return append(there, back...), err
	}
	w.beforeCreation(e.call, paths[0])
	return []destination{{path: paths[0]}}, nil
}

// concerns reports whether a call that is not hidden can change anything that the guard judges.
// Most cannot, and to the guard the sandbox is then idle.
func (w *writes) concerns(e *errand) bool {
	if e.changesNoFile() || e.opensUnnamed() {
		return false
	}
	g := w.suspects.guard
	g.looking.Lock()
	defer g.looking.Unlock()
	// A link or a directory brings more than its own name.
	bringsMore := e.effect == linksSoft || len(e.operands) > 1 && slices.ContainsFunc(e.operands, func(o operand) bool {
		return o.is(unix.S_IFDIR) || o.is(unix.S_IFLNK)
	})
	return slices.ContainsFunc(e.operands, func(o operand) bool {
		found, _ := w.suspects.roleOf(o.path, o.given)
		isGits := isInGitDir(strings.ToLower(o.path)) ||
			slices.ContainsFunc(w.suspects.histories, func(h *history) bool { return overlapsInAnyCase(h.gitDirs, o.path) })
		return found != noRole || isGits || bringsMore && g.policy.treeOf(o.path) != "" || overlapsInAnyCase(g.paths, o.path)
	})
}

func (w *writes) beforeMove(c *call, from, to string) ([]destination, error) {
	if err := w.checkMove(c.thread, from, to); err != nil {
		return nil, err
	}
	if err := w.beforeRemoval(c, from, to); err != nil {
		return nil, err
	}
	return w.suspects.move(from, to), nil
}
