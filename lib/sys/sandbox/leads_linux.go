package sandbox

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
)

// A link with a role gives it to what it leads to. The census keeps the steps of each such
// link, so that a call which names one of them concerns the guard.

// follow comes before the sandbox makes a link.
func (c *census) follow(link, target string) {
	g := c.suspects.guard
	steps := g.policy.stepsOfLink(link, target)
	for _, other := range c.linksTo(link) {
		c.leads[other] = slices.Compact(slices.Sorted(slices.Values(append(c.leads[other], steps...))))
	}
	if found, _ := g.policy.roleOf(link, g.since); found != noRole && !g.covers(link) {
		c.leads[link] = append(c.leads[link], steps...)
	}
}

// addLead takes a link that is there.
func (c *census) addLead(link string) {
	c.leads[link] = slices.DeleteFunc(c.suspects.guard.policy.changeableSteps(link), func(step string) bool { return step == link })
}

// promote gives a plain link the role that another has turned out to give it.
func (c *census) promote(path string, found role) {
	if c.known[path].role == aParent && found != aParent {
		delete(c.known, path)
	}
	if suspect := c.suspects.files[path]; suspect != nil && suspect.role == aParent {
		suspect.role = found
	}
}

// noteWritten comes when the deputy has opened or changed a file. If that has no role, a link
// may yet turn up that gives it one.
func (c *census) noteWritten(path string) {
	g := c.suspects.guard
	suspect := c.suspects.files[path]
	if g.policy.treeOf(path) != "" && !g.covers(path) && (suspect == nil || suspect.isPlainLink(g.policy, path)) {
		c.written[path] = true
	}
}

// isWrittenThroughLink reports whether the sandbox may have changed a file since the user made
// a link to it, which the search has only now found.
func (c *census) isWrittenThroughLink(path string, is file) bool {
	if is.names() > 1 {
		return slices.ContainsFunc(slices.Collect(maps.Keys(c.written)), func(other string) bool {
			info, _ := os.Lstat(other)
			return os.SameFile(info, is.info)
		})
	}
	return c.written[path] && slices.ContainsFunc(c.linksTo(path), func(link string) bool {
		born, _ := birthOf(link) // the sandbox can set its other times
		return !born.After(changeTime(is.info))
	})
}

func (c *census) linksTo(path string) (links []string) {
	for link, steps := range c.leads {
		if overlaps(steps, path) {
			links = append(links, link)
		}
	}
	return links
}

// roleOf returns the role that a file has had so far, or that a link gives it.
func (c *census) roleOf(path string) (role, string) {
	g := c.suspects.guard
	for _, link := range c.linksTo(path) {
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
	return slices.ContainsFunc(c.linksTo(path), isUnjudged) || isUnjudged(filepath.Join(dir, "HEAD"))
}
