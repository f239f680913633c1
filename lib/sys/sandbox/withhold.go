package sandbox

import (
	"cmp"
	"maps"
	"os"
	"slices"
	"time"
)

// patience is how long a change stays in the tree while the guard is busy. Confined code
// can make git, or a search, as slow as it likes, and a plant must not wait for those.
const patience = 2 * time.Second

// mergeTime is the last part of that, in which the guard looks for merges among the changes.
const mergeTime = patience / 2

// A withheldFile is a change that the guard has taken out before judging it. To the guard
// it is still in place, and it goes back there if it turns out to be harmless.
type withheldFile struct {
	file
	// standIn is in the tree meanwhile. With the copy that is set aside, a guard that is
	// killed leaves things as if it had undone the change.
	standIn file
	aside   aside
	// wasOpen means that its writer may not have finished, so it cannot go back.
	wasOpen bool
}

// hold takes the guard's lock for work that can be slow, or that has something to tell.
// The sandbox's next write waits for that lock, and finds nothing withheld.
func (g *guard) hold() (release func()) {
	g.looking.Lock()
	g.patientUntil = time.Now().Add(patience)
	g.mergesAt = g.patientUntil.Add(-mergeTime)
	clear(g.spared)
	return func() {
		for len(g.withheld) > 0 || len(g.untold) > 0 {
			if len(g.withheld) > 0 {
				g.judgeAll()
			} else {
				g.await(func() {})
			}
		}
		g.looking.Unlock()
	}
}

// tell leaves a report to [guard.await], since the sandbox can block the stream that takes it.
func (g *guard) tell(what string) { g.untold = append(g.untold, what) }

// await runs slow work, which must not use what the guard has seen of the guarded files.
func (g *guard) await(slow func()) {
	done := inBackground(slow)
	var told <-chan struct{}
	for done != nil || told != nil || len(g.untold) > 0 {
		if reports := g.untold; told == nil && len(reports) > 0 {
			g.untold = nil
			told = inBackground(func() {
				for _, what := range reports {
					g.job.breach(what)
				}
			})
		}
		select {
		case <-done:
			done = nil
		case <-told:
			told = nil
		case <-time.After(time.Until(cmp.Or(g.mergesAt, g.patientUntil))):
			if g.writes != nil {
				_, l := g.takeFromDisk()
				g.writes.review(l)
			}
			g.withholdIfLate()
		}
	}
}

func inBackground(work func()) (done <-chan struct{}) {
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		work()
	}()
	return ended
}

// ask is [guard.await] for a question.
func (g *guard) ask(question func() bool) (answer bool) {
	g.await(func() { answer = question() })
	return answer
}

// withholdIfLate takes out all that is still to be judged, once patience has run out. It
// reads no repository.
func (g *guard) withholdIfLate() {
	if !g.mergesAt.IsZero() && time.Now().After(g.mergesAt) {
		g.mergesAt = time.Time{}
		g.spareMerges()
	}
	began := time.Now()
	if began.Before(g.patientUntil) {
		return
	}
	changes := g.unjudged()
	var taken []string
	for _, path := range slices.Sorted(maps.Keys(changes)) {
		if g.withhold(path, g.corrected(path, changes[path])) {
			taken = append(taken, path)
		}
	}
	if len(taken) > 0 {
		g.tell("changes to the protected " + listOf(taken) + " are set aside while it takes long to tell whose they are; those that prove harmless will be put back")
	}
	// A file that is open can still be written, so this is done again and again.
	g.patientUntil = time.Now().Add(max(settleTime, time.Since(began)))
}

func (g *guard) spareMerges() {
	for path := range g.unjudged() {
		if is := g.onDisk(path); g.isManaged(path) && g.isMerged(path, is, g.patientUntil, anyMerge) {
			g.spared[path] = is
		}
	}
}

// unjudged returns the user's files in the places of the changes that could run.
func (g *guard) unjudged() snapshot {
	users := g.suspects.unjudged()
	now, l := g.takeFromDisk()
	for path, is := range now {
		if was := g.good[path]; !g.isUnchanged(path, was, is) && !g.isByUser(l, path, was, is) && !g.prevents(path) {
			users[path] = was
		}
	}
	return users
}

func (s *suspects) unjudged() snapshot {
	g := s.guard
	users := snapshot{}
	enterable := g.nested.enterable()
	for path, suspect := range s.files {
		// A command that is still running could keep its own directory from being judged anyway.
		if suspect.inNew && !g.exited.Load() && !suspect.isEnterable(path, enterable) {
			continue
		}
		is := g.onDisk(path)
		harmless := suspect.passed.alike(is) || suspect.role == aHead && suspect.was.Exists
		if suspect.role == aParent {
			harmless, _ = s.runsNothing(path, aParent, suspect.was, is)
		}
		if !harmless {
			users[path] = suspect.was
		}
	}
	return users
}

// withhold leaves a file that it cannot take out to [guard.undo], which says why.
func (g *guard) withhold(path string, was file) (isTaken bool) {
	is := g.onDisk(path)
	earlier := g.withheld[path]
	if is.isBlank() || was.alike(is) || g.spared[path].equal(is) || earlier != nil && earlier.standIn.equal(is) {
		return false
	}
	if g.isLeftToOthers(path) || g.isManaged(path) && g.isOnRecordWithTargets(path, is) {
		return false
	}
	wasOpen := isOpenForWriting(path)
	g.announce(path, is, was)
	kept := g.setAside(path, is)
	if g.put(path, was) != nil && is.isAt(path) {
		dropCopy(kept.path)
		return false
	}
	if earlier != nil {
		g.giveUp(path)
	}
	g.withheld[path] = &withheldFile{is, g.onDisk(path), kept, wasOpen}
	return true
}

// isUndisturbed reports whether nobody has put anything at its path since.
func (held *withheldFile) isUndisturbed(path string) bool {
	if held.standIn.Exists {
		return held.standIn.isAt(path)
	}
	_, err := os.Lstat(path)
	return err != nil
}

// giveBack puts a file in its place again, if it is withheld.
func (g *guard) giveBack(path string, judged file) {
	held := g.withheld[path]
	if held == nil {
		return
	}
	os.Remove(g.announcement(path, judged))
	if !held.equal(judged) {
		return
	}
	isFree := (snapshot{}).reach(g.top(path), path) && held.isUndisturbed(path)
	if !isFree || held.wasOpen || held.Partial || g.put(path, held.file) != nil {
		g.giveUp(path)
		return
	}
	delete(g.withheld, path)
	dropCopy(held.aside.path)
}

func (g *guard) giveUp(path string) {
	g.tell(path + " runs outside the sandbox, and a change to it that was set aside cannot be put back" + g.withheld[path].aside.clause())
	delete(g.withheld, path)
}
