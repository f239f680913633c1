package sandbox

import (
	"maps"
	"os"
	"slices"
	"time"
)

// judgedFiles are those that concern the guard, which a call could change by a second name.
// They are kept for a moment, since a package manager changes many hard links in a row.
type judgedFiles struct {
	paths   map[inode][]string
	foundAt time.Time
}

// reachesByOtherName reports whether a call changes one of them.
func (w *writes) reachesByOtherName(e *errand) bool {
	if !e.changesShared() {
		return false
	}
	hasOtherWriter := func(h *history) bool { return changedSince(h.path("writers"), w.judged.foundAt) }
	if time.Since(w.judged.foundAt) > time.Second || slices.ContainsFunc(w.suspects.histories, hasOtherWriter) {
		w.judged = w.findJudged()
	}
	changed := &e.operands[0].found
	return slices.ContainsFunc(w.judged.paths[inodeOf(changed)], func(path string) bool {
		now, _ := os.Lstat(path)
		return isInode(now, changed)
	})
}

func (w *writes) findJudged() judgedFiles {
	w.refresh()
	g := w.suspects.guard
	defer g.hold()()
	judged := judgedFiles{map[inode][]string{}, time.Now()}
	paths := slices.Collect(maps.Keys(w.suspects.files))
	paths = slices.AppendSeq(paths, maps.Keys(w.known))
	paths = slices.AppendSeq(paths, maps.Keys(g.good))
	g.await(func() {
		for _, h := range w.suspects.histories {
			paths = slices.AppendSeq(paths, maps.Keys(h.refFiles()))
		}
		for _, path := range paths {
			if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() {
				number := inodeOfFile(info)
				judged.paths[number] = append(judged.paths[number], path)
			}
		}
	})
	return judged
}
