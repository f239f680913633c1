package sandbox

import (
	"maps"
	"os"
	"slices"
	"time"
)

// sharedFiles are those that concern the guard and have a second name, by which a call could
// change them. They are kept for a moment, since a package manager changes many hard links in a row.
type sharedFiles struct {
	files   []os.FileInfo
	foundAt time.Time
}

// reachesByOtherName reports whether a call changes one of them.
func (w *writes) reachesByOtherName(e *errand) bool {
	if !e.changesShared() {
		return false
	}
	hasOtherWriter := func(h *history) bool { return changedSince(h.path("writers"), w.shared.foundAt) }
	if time.Since(w.shared.foundAt) > time.Second || slices.ContainsFunc(w.suspects.histories, hasOtherWriter) {
		w.shared = w.findShared()
	}
	return slices.ContainsFunc(w.shared.files, func(info os.FileInfo) bool { return isInode(info, &e.operands[0].found) })
}

func (w *writes) findShared() (shared sharedFiles) {
	w.refresh()
	g := w.suspects.guard
	defer g.hold()()
	shared.foundAt = time.Now()
	paths := slices.Collect(maps.Keys(w.suspects.files))
	paths = slices.AppendSeq(paths, maps.Keys(w.known))
	paths = slices.AppendSeq(paths, maps.Keys(g.good))
	g.await(func() {
		for _, h := range w.suspects.histories {
			paths = slices.AppendSeq(paths, maps.Keys(h.refFiles()))
		}
		for _, path := range paths {
			if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() && (file{info: info}).names() > 1 {
				shared.files = append(shared.files, info)
			}
		}
	})
	return shared
}
