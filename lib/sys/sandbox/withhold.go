package sandbox

import (
	"maps"
	"os"
	"slices"
	"time"
)

// patience is how long a change stays in the tree while the guard is busy. Confined code
// can make git, or a search, as slow as it likes, and a plant must not wait for those.
const patience = 2 * time.Second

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

// hold takes the guard's lock for work that can be slow, or reports. The sandbox's next write waits
// for that lock, and finds nothing withheld.
func (g *guard) hold() (release func()) {
	g.looking.Lock()
	g.patientUntil = time.Now().Add(patience)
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

// await runs slow work, which must leave alone the files and what the guard has seen of them.
func (g *guard) await(slow func()) {
	reports := g.untold
	g.untold = nil
	done := make(chan struct{})
	go func() {
		defer close(done)
		for _, what := range reports {
			g.job.breach(what)
		}
		slow()
	}()
	for {
		select {
		case <-done:
			return
		case <-time.After(time.Until(g.patientUntil)):
			if g.writes != nil {
				_, l := g.takeFromDisk()
				g.writes.review(l)
			}
			g.withholdIfLate()
		}
	}
}

// ask is [guard.await] for a question.
func (g *guard) ask(question func() bool) (answer bool) {
	g.await(func() { answer = question() })
	return answer
}

// withholdIfLate takes out all that is still to be judged, once patience has run out.
func (g *guard) withholdIfLate() {
	began := time.Now()
	if began.Before(g.patientUntil) {
		return
	}
	now, l := g.takeFromDisk()
	for _, path := range slices.Sorted(maps.Keys(now)) {
		was, is := g.good[path], now[path]
		if was.equal(is) || l.isByUser(was, is) || g.prevents(path) {
			continue
		}
		was = g.corrected(path, was)
		if harmless, _ := g.policy.compareConfig(path, was.Content, is); !harmless {
			g.withhold(path, was, is)
		}
	}
	g.suspects.withhold()
	// A file that is open can still be written, so this is done again and again.
	g.patientUntil = time.Now().Add(max(settleTime, time.Since(began)))
}

func (s *suspects) withhold() {
	g := s.guard
	enterable := g.nested.enterable()
	for path, suspect := range s.files {
		if suspect.role != aSetting && slices.ContainsFunc(enterable, func(dir string) bool { return within(dir, path) }) {
			suspect.inNew = false
		}
		if suspect.inNew && !s.isRested() {
			continue
		}
		was, is := g.corrected(path, suspect.was), g.onDisk(path)
		if !is.Exists || was.alike(is) || suspect.judged.alike(is) {
			continue
		}
		if harmless, good := s.runsNothing(path, suspect.role, was, is); !harmless {
			suspect.inNew = false
			g.withhold(path, good, is)
		}
	}
}

// withhold leaves a file that it cannot take out to [guard.undo], which says why.
func (g *guard) withhold(path string, was, is file) {
	earlier := g.withheld[path]
	if is.isBlank() || was.equal(is) || earlier != nil && earlier.standIn.equal(is) {
		return
	}
	wasOpen := isOpenForWriting(path)
	g.announce(path, is, was)
	kept := g.setAside(path, is)
	if g.put(path, was) != nil && is.equal(g.onDisk(path)) {
		dropCopy(kept.path)
		return
	}
	if earlier != nil {
		g.reportLost(path, earlier)
	}
	g.withheld[path] = &withheldFile{is, g.onDisk(path), kept, wasOpen}
}

// giveBack comes when a file has been found harmless.
func (g *guard) giveBack(path string, judged file) {
	held := g.withheld[path]
	if held == nil || !held.equal(judged) {
		return
	}
	delete(g.withheld, path)
	isFree := (snapshot{}).reach(g.top(path), path) && held.standIn.equal(g.onDisk(path))
	if !isFree || held.wasOpen || held.Partial {
		g.reportLost(path, held)
		return
	}
	os.Remove(g.announcement(path, held.file))
	if g.put(path, held.file) != nil {
		g.reportLost(path, held)
		return
	}
	dropCopy(held.aside.path)
}

func (g *guard) reportLost(path string, held *withheldFile) {
	g.tell(path + " runs outside the sandbox; it was put back as it was before a change to it could be judged" + held.aside.clause())
}
