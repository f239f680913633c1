package sandbox

import (
	"os"
	"path/filepath"
	"strings"
)

// roleOf is for a physical path, which was reached by given. It needs the guard's lock.
func (s *suspects) roleOf(path, given string) (role, string) {
	g := s.guard
	if g.policy.treeOf(path) == "" {
		return noRole, ""
	}
	found, dir := g.policy.roleOf(path, g.since)
	if found == noRole && given != path { // the user's own link leads here
		found, dir = g.policy.roleOf(given, g.since)
	}
	if found == noRole {
		found, dir = g.writes.roleOf(path)
	}
	if suspect := s.files[path]; found == noRole && suspect != nil {
		return suspect.role, filepath.Dir(path)
	}
	return found, dir
}

// touch comes before a change to a physical path, which was reached by given.
func (s *suspects) touch(path, given string) role {
	g := s.guard
	g.looking.Lock()
	defer g.looking.Unlock()
	found, dir := s.roleOf(path, given)
	if found != noRole {
		s.add(path, found, dir)
	}
	return found
}

// touchLink comes before a symbolic link is made, which could lead to settings.
func (s *suspects) touchLink(path, target string) {
	g := s.guard
	g.looking.Lock()
	defer g.looking.Unlock()
	if g.policy.wouldGuard(path) {
		s.add(path, aParent, filepath.Dir(path))
	}
	g.writes.follow(path, target)
}

// add takes a file that has its role in dir.
func (s *suspects) add(path string, found role, dir string) {
	g := s.guard
	if g.covers(path) {
		return
	}
	if s.files[path] == nil {
		s.files[path] = &suspect{role: found, was: g.writes.usersFile(path, dir), inNew: isNew(dir, g.since)}
		if !s.files[path].isPlainLink(g.policy, path) || g.ownClaim.dir == "" {
			g.widenClaim()
		}
	}
	suspect := s.files[path]
	suspect.count = g.writes.state().count
	if suspect.inNew && g.ownClaim.dir != "" {
		setMark(reservation(g.ownClaim.dir, path))
	}
	suspect.isNamed = true
}

// move comes before a rename. What was the user's in its old place stays so.
func (s *suspects) move(from, to string) (destinations []destination) {
	g := s.guard
	g.followMove(from, to)
	if g.policy.treeOf(from) == "" && g.policy.treeOf(to) == "" || !g.policy.inWritable(rule{path: from}) {
		return nil
	}
	walk(from, everyDir, func(old string, isLink bool) {
		path := to + old[len(from):]
		before := s.touch(old, old)
		found := s.touch(path, path)
		if isLink {
			target, _ := os.Readlink(old)
			s.touchLink(path, target)
		}
		if found == noRole && before == aGitFile && old != from && g.policy.treeOf(to) != "" { // its HEAD has not arrived yet
			found = before
			g.looking.Lock()
			s.add(path, found, to)
			g.looking.Unlock()
		}
		if before != noRole && (found == before || found == noRole) && filepath.Base(old) == filepath.Base(path) {
			s.carry(old, path)
		}
		if old == from || found == aSetting {
			destinations = append(destinations, destination{path: path, from: old})
		}
	})
	return destinations
}

// afterMove finds what another sandbox has put in a directory on its way, and the files that a
// repository's arrival gives a role. It needs the guard's lock.
func (s *suspects) afterMove(dir string) {
	if info, err := os.Lstat(dir); err != nil || !info.IsDir() || s.guard.policy.treeOf(dir) == "" {
		return
	}
	if strings.EqualFold(filepath.Base(dir), ".git") {
		dir = filepath.Dir(dir)
	}
	s.sweep(dir)
}

// carry makes the user's file at one path theirs at another.
func (s *suspects) carry(old, path string) {
	g := s.guard
	g.looking.Lock()
	defer g.looking.Unlock()
	users := g.corrected(old, s.usersFile(old))
	g.remember(path, users)
	// A link must be judged again, since it may lead elsewhere from there.
	isPlain := users.Exists && users.Mode.IsRegular() && !users.Partial
	if suspect := s.files[path]; suspect != nil && suspect.role == aSetting && !suspect.was.Exists && isPlain {
		suspect.was = users
	}
}
