package sandbox

import (
	"os"
	"slices"
	"time"
)

// writtenFiles are those with no role that the sandbox has changed since the last search. The
// next may turn up a link of the user's that gave one a role before that change.
type writtenFiles struct {
	// at has the latest time at which it can have changed each.
	at map[string]time.Time
	// sharedAt has that time for those that had a second name then.
	sharedAt map[inode]time.Time
	// mayBeOpen have not been found closed yet, so they outlast a search.
	mayBeOpen map[string]bool
}

func newWrittenFiles() writtenFiles {
	return writtenFiles{map[string]time.Time{}, map[inode]time.Time{}, map[string]bool{}}
}

// noteWritten comes when the deputy has opened, changed or moved a file.
func (c *census) noteWritten(path string) {
	g := c.suspects.guard
	suspect := c.suspects.files[path]
	if g.policy.treeOf(path) != "" && !g.covers(path) && (suspect == nil || suspect.isPlainLink(g.policy, path)) {
		c.written.at[path] = coarseNow()
		c.written.mayBeOpen[path] = true
	}
}

// reviewOpened finds the files that the sandbox has done with. Later changes are the user's.
func (c *census) reviewOpened() {
	w := c.written
	for path := range w.mayBeOpen {
		c.suspects.guard.withholdIfLate()
		if !isOpenForWriting(path) {
			delete(w.mayBeOpen, path)
		}
		info, err := os.Lstat(path)
		if err != nil {
			continue
		}
		if changeTime(info).After(w.at[path]) {
			w.at[path] = changeTime(info)
		}
		if (file{info: info}).names() > 1 {
			w.sharedAt[inodeOfFile(info)] = coarseNow()
		}
	}
}

// isWrittenThroughLink reports whether the sandbox may have changed a file since the user made
// a link to it, which the search has only now found.
func (c *census) isWrittenThroughLink(path string, is file) bool {
	g := c.suspects.guard
	wasLinkedBy := func(then time.Time) bool {
		return slices.ContainsFunc(c.linksTo(path), func(link string) bool {
			born, _ := birthOf(link) // the sandbox can set its other times
			return !born.After(then)
		})
	}
	writtenAt, isWritten := c.written.at[path]
	if c.written.mayBeOpen[path] {
		writtenAt = changeTime(is.info)
	}
	if isWritten && wasLinkedBy(writtenAt) {
		return true
	}
	sharedAt, wasShared := c.written.sharedAt[inodeOfFile(is.info)]
	if !wasShared {
		return false
	}
	born, _ := birthOf(path)
	isThatFile := born.Before(sharedAt) && (!born.IsZero() || is.names() > 1) // and no heir to its number
	named, _ := g.policy.roleOf(path, g.since)
	return isThatFile && (named != noRole || wasLinkedBy(sharedAt))
}
