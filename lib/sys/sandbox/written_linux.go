package sandbox

import (
	"slices"
	"time"
)

// A link that the user makes gives a file a role at once, but the census learns of it only at
// the next search. So it keeps until then what the sandbox has written.

// noteWritten comes when the deputy has opened, changed or moved a file.
func (c *census) noteWritten(path string) {
	g := c.suspects.guard
	suspect := c.suspects.files[path]
	if g.policy.treeOf(path) != "" && !g.covers(path) && (suspect == nil || suspect.isPlainLink(g.policy, path)) {
		c.writtenAt[path] = coarseNow()
	}
}

// isWrittenThroughLink reports whether that came after the user's link. The file's own times
// cannot say, since the user's edits move them too.
func (c *census) isWrittenThroughLink(path string, is file) bool {
	g := c.suspects.guard
	wasLinkedBy := func(then time.Time) bool {
		return slices.ContainsFunc(c.linksTo(path), func(link string) bool {
			born, _ := birthOf(link) // the sandbox can set its other times
			return !born.After(then)
		})
	}
	if then, isWritten := c.writtenAt[path]; isWritten && wasLinkedBy(then) {
		return true
	}
	then, isWritten := c.sharedWrittenAt[inodeOfFile(is.info)]
	if !isWritten {
		return false
	}
	born, _ := birthOf(path)
	isThatFile := born.Before(then) && (!born.IsZero() || is.names() > 1) // and no heir to its number
	named, _ := g.policy.roleOf(path, g.since)
	return isThatFile && (named != noRole || wasLinkedBy(then))
}
