package sandbox

import (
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

// walkBehind takes a link that is there, and offers its role to all that it leads to. It goes on
// behind each link of the user's that takes one, once.
func (c *census) walkBehind(link string, followed map[string]bool, offer func(path, seenAs string) (hasRole bool)) {
	c.addLead(link)
	target, err := filepath.EvalSymlinks(link)
	if err != nil || c.suspects.guard.policy.treeOf(target) == "" {
		return
	}
	walk(target, everyDir, func(path string, isLink bool) {
		seenAs := link + path[len(target):]
		if !offer(path, seenAs) || !isLink {
			return
		}
		if followed[path] || c.suspects.files[path] != nil {
			c.addLead(seenAs)
			return
		}
		followed[path] = true
		c.walkBehind(seenAs, followed, offer)
	})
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
