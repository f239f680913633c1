package sandbox

import (
	"path/filepath"
	"time"
)

// touch comes before a change to a physical path, which was reached by given.
func (s *suspects) touch(path, given string) {
	g := s.guard
	if g.policy.treeOf(path) == "" {
		return
	}
	s.touchedAt.Store(time.Now().UnixNano())
	found, dir := g.policy.roleOf(path, g.since)
	if found == noRole && given != path { // the user's own link leads here
		found, dir = g.policy.roleOf(given, g.since)
	}
	if found != noRole {
		s.add(path, found, isNew(dir, g.since))
	}
}

// touchLink comes before a symbolic link is made, which could lead to settings.
func (s *suspects) touchLink(path string) {
	if p := s.guard.policy; p.wouldGuard(path) {
		s.add(path, aParent, isNew(filepath.Dir(path), s.guard.since))
	}
}

func (s *suspects) add(path string, found role, inNew bool) {
	g := s.guard
	g.looking.Lock()
	defer g.looking.Unlock()
	if g.covers(path) {
		return
	}
	if s.files[path] == nil {
		s.files[path] = &suspect{role: found, was: g.writes.usersFile(path), inNew: inNew}
	}
	suspect := s.files[path]
	suspect.count, _ = g.writes.state()
	if suspect.inNew {
		setMark(reservation(g.ownClaim.dir, path))
	}
	suspect.isNamed = true
}

// move comes before a rename. What was the user's in its old place stays so.
func (s *suspects) move(from, to string) (destinations []destination) {
	g := s.guard
	g.followMove(from, to)
	if g.policy.treeOf(to) == "" {
		return nil
	}
	walk(from, everyDir, func(old string, isLink bool) {
		path := to + old[len(from):]
		s.touch(path, path)
		if isLink {
			s.touchLink(path)
		}
		found, _ := g.policy.roleOf(path, g.since)
		before, _ := g.policy.roleOf(old, g.since)
		if found == noRole && before == aGitFile && old != from { // its HEAD has not arrived yet
			found = before
			s.add(path, found, true)
		}
		if found != noRole && found == before && filepath.Base(old) == filepath.Base(path) {
			s.carry(old, path)
		}
		if old == from || found == aSetting {
			destinations = append(destinations, destination{path: path, from: old})
		}
	})
	return destinations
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
