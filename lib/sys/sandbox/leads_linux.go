package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"time"
)

// A link with a role gives it to what it leads to. The census keeps the steps of each such
// link, so that a call which names one of them concerns the guard.

// follow comes before the sandbox makes a link.
func (c *census) follow(link, target string) {
	g := c.suspects.guard
	steps := g.policy.stepsOfLink(link, target)
	for other, theirs := range c.leads {
		if overlaps(theirs, link) {
			c.leads[other] = slices.Compact(slices.Sorted(slices.Values(append(theirs, steps...))))
		}
	}
	if found, _ := g.policy.roleOf(link, g.since); found != noRole && !g.covers(link) {
		c.leads[link] = append(c.leads[link], steps...)
	}
}

// addLead takes a link that is there.
func (c *census) addLead(link string) {
	c.leads[link] = slices.DeleteFunc(c.suspects.guard.policy.changeableSteps(link), func(step string) bool { return step == link })
}

// noteWritten comes when the deputy has changed a file. If that is no suspect, a link may yet turn up.
func (c *census) noteWritten(path string) {
	if g := c.suspects.guard; g.policy.treeOf(path) != "" && c.suspects.files[path] == nil && !g.covers(path) {
		c.written[path] = time.Now()
	}
}

// isWrittenThroughLink reports whether the sandbox has changed a file since the user made a
// link to it, which the search has only now found.
func (c *census) isWrittenThroughLink(path string) bool {
	written, isWritten := c.written[path]
	if !isWritten {
		return false
	}
	for link, steps := range c.leads {
		if info, err := os.Lstat(link); err == nil && overlaps(steps, path) && changeTime(info).Before(written) {
			return true
		}
	}
	return false
}

// roleOf returns the role that a file has had so far, or that a link gives it.
func (c *census) roleOf(path string) (role, string) {
	g := c.suspects.guard
	for link, steps := range c.leads {
		if !overlaps(steps, path) {
			continue
		}
		for _, step := range g.policy.changeableSteps(link) { // as they are now
			seenAs := link
			if within(step, path) {
				seenAs += path[len(step):]
			}
			if found, dir := g.policy.roleOf(seenAs, g.since); found != noRole && step != link && overlaps([]string{step}, path) {
				return found, dir
			}
		}
	}
	return c.known[path].role, filepath.Dir(path)
}

// isLent reports whether a file may have its role in dir only from a HEAD or a link that is
// still to be judged. The sandbox could then have written it before it had one.
func (c *census) isLent(path, dir string) bool {
	isUnjudged := func(giver string) bool {
		suspect := c.suspects.files[giver]
		return suspect != nil && (!suspect.was.Exists || suspect.role != aHead && !suspect.was.isAt(giver))
	}
	for link, steps := range c.leads {
		if overlaps(steps, path) && isUnjudged(link) {
			return true
		}
	}
	return isUnjudged(filepath.Join(dir, "HEAD"))
}
