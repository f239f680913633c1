package sandbox

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"termlings/lib/sys/disk"
)

// An absence begins when the sandbox removes a guarded file, or moves its directory.
// Nothing runs from there meanwhile, and a file that was put back at once would be in
// the way of git stash pop, or of a script that restores its backup.
type absence struct {
	was file
	// latest is what to put back: was, or the version that git has since brought.
	latest file
	// kept is a copy on disk, so that the file outlasts a guard that is killed.
	kept string
	by   remover
	at   time.Time
	// count is that of the sandbox's writes, with the one that removes the file.
	count uint64
	// told means that the user knows of it.
	told bool
	// isSuperseded means that the user has since made a file there.
	isSuperseded bool
}

// A remover is the process that caused an absence.
type remover struct {
	// stays is true of git's removals. Any program can pass for git, so no plant may depend on it.
	stays bool
	// group is its process group, which a script shares with its commands. It is 0 if no
	// call has named the file.
	group int
}

// A movedDir holds guarded files, and the sandbox has renamed it.
type movedDir struct {
	origin string
	info   fs.FileInfo
	// places are where it can be now, the older first.
	places []string
}

func (d *movedDir) isAt(place string) bool {
	info, err := os.Lstat(place)
	return err == nil && os.SameFile(d.info, info)
}

// place returns "" unless the directory could be moved back.
func (d *movedDir) place() string {
	if at := slices.IndexFunc(d.places, d.isAt); at >= 0 && !disk.Exists(d.origin) {
		return d.places[at]
	}
	return ""
}

// isBlank reports whether a file is missing, or empty as one is that is about to be written.
func (f file) isBlank() bool {
	return !f.Exists || f.Mode.IsRegular() && !f.Partial && len(f.Content) == 0
}

// standingFor returns the version whose place a blank file holds during an absence.
func (g *guard) standingFor(path string, f file) file {
	if a := g.absences[path]; a != nil && f.isBlank() {
		return a.latest
	}
	return f
}

// beginAbsence fails if the file could not be brought back.
func (g *guard) beginAbsence(path string, by remover) error {
	was := g.corrected(path, g.good[path])
	a := g.absences[path]
	if a == nil {
		a = &absence{was: was, latest: was}
	}
	if a.was.Partial {
		return syscall.EFBIG
	}
	if len(g.absences) == 0 {
		g.absentDir = g.newAsideDir()
	}
	if a.was.Exists && a.kept == "" {
		kept, err := g.keepCopy(g.absentDir, path, a.was)
		if err != nil {
			return err
		}
		a.kept = kept
	}
	g.remember(path, was)
	a.by = by
	a.at = time.Now()
	if g.writes != nil {
		a.count = g.writes.state().count
	}
	g.absences[path] = a
	return nil
}

func (g *guard) endAbsence(path string) {
	if a := g.absences[path]; a != nil && a.kept != "" && !a.told {
		dropCopy(a.kept)
	}
	delete(g.absences, path)
}

// allows reports whether a change by the sandbox can stay for now.
func (g *guard) allows(path string, was, is file) bool {
	a := g.absences[path]
	if !g.policy.isLoose(path) {
		return a != nil && (!is.Exists || a.was.equal(is))
	}
	var isUsers bool
	var targets snapshot
	if is.Exists && (a != nil || !was.alike(is)) {
		targets, isUsers = g.checkVersion(path, is)
	}
	if !isUsers && !is.isBlank() {
		return false
	}
	// A removal that no call has named is the user's, or another sandbox's.
	isNamed := a != nil && a.by.group != 0
	isAdded := isUsers && !was.Exists
	if !isNamed && !isAdded && g.beginAbsence(path, remover{stays: !is.Exists}) != nil {
		return false
	}
	if isUsers && is.isLink() {
		g.giveBack(path, is) // or it would lead nowhere
		g.guardTargets(path, targets)
	}
	if isUsers && isNamed && a.by.stays && is.Mode.IsRegular() {
		a.latest = is
	}
	return true
}

// guardTargets follows from now on what a link that has come back leads to.
func (g *guard) guardTargets(link string, checked snapshot) {
	for _, step := range g.policy.changeableSteps(link) {
		if slices.ContainsFunc(g.paths, func(guarded string) bool { return within(guarded, step) }) {
			continue
		}
		if !g.covers(step) {
			g.policy.loose = append(g.policy.loose, step)
		}
		for path, f := range checked {
			if within(step, path) && !g.covers(path) {
				g.good[path] = f
			}
		}
		g.paths = append(g.paths, step)
		if g.writes != nil { // the sandbox may have opened it while that was of no concern
			g.named[strings.ToLower(step)] = g.writes.state().count
		}
	}
}

// isOver reports whether whoever removed the file has had time to bring it back.
func (g *guard) isOver(a *absence) bool {
	scriptRuns := !a.by.stays && a.by.group > 1 && syscall.Kill(-a.by.group, 0) == nil
	return g.ended.Load() || a.isSuperseded || time.Since(a.at) > restTime && !scriptRuns
}

// judgeAbsences puts back what only git may remove for good. It tells the user of the
// rest, since their tools meanwhile run without those settings. That can take a search of
// the history, so it waits for a lull.
func (g *guard) judgeAbsences(isLull bool) {
	var gone, awaited []string
	for _, path := range slices.Sorted(maps.Keys(g.absences)) {
		a := g.absences[path]
		is := g.good[path]
		isBack := a.was.alike(is)
		switch {
		case isBack && a.count <= g.explained:
			g.endAbsence(path)
		case !g.isOver(a):
			if !isBack && !a.told && a.kept != "" && time.Since(a.at) > restTime {
				a.told = true
				awaited = append(awaited, path)
			}
		case !isBack && is.isBlank() && !a.by.stays && !a.isSuperseded:
			if slices.ContainsFunc(g.moved, func(dir *movedDir) bool { return within(dir.origin, path) && dir.place() != "" }) {
				continue // [guard.returnDirs] sees to it
			}
			g.good[path] = g.undo(path, a.latest, is)
			isBack = a.was.alike(a.latest)
			fallthrough
		default:
			isSafe := isBack || a.kept == ""
			if !isSafe && !isLull {
				continue
			}
			if !isSafe && len(gone) <= mostNamed { // asking git takes a while
				isSafe = g.isRecoverable(path, a.was, is)
			}
			if !isSafe {
				a.told = true
				gone = append(gone, path)
			}
			g.endAbsence(path)
		}
	}
	keptIn := "; copies are kept in " + g.absentDir
	if len(awaited) > 0 {
		g.tell("a command that is still running has removed the protected " + listOf(awaited) + keptIn + ", and what is still missing at its end is put back")
	}
	if len(gone) > 0 {
		g.tell("your uncommitted version of the protected " + listOf(gone) + " is no longer in the tree" + keptIn)
	}
	g.moved = slices.DeleteFunc(g.moved, func(dir *movedDir) bool { return len(g.absentIn(dir)) == 0 })
}

// mostNamed is how many files a message names.
const mostNamed = 5

func listOf(paths []string) string {
	if len(paths) > mostNamed {
		return strings.Join(paths[:mostNamed], ", ") + " and more"
	}
	return strings.Join(paths, ", ")
}

func (g *guard) absentIn(dir *movedDir) (absent []*absence) {
	for path, a := range g.absences {
		if within(dir.origin, path) {
			absent = append(absent, a)
		}
	}
	return absent
}

// returnDirs moves back whole the directories whose files would now be put back one by one.
func (g *guard) returnDirs() {
	isDue := func(a *absence) bool { return !a.by.stays && !a.isSuperseded && g.isOver(a) }
	due := map[string]string{}
	g.looking.Lock()
	for _, dir := range g.moved {
		if place := dir.place(); place != "" && slices.ContainsFunc(g.absentIn(dir), isDue) {
			due[dir.origin] = place
		}
	}
	g.looking.Unlock()
	for origin, place := range due {
		err := g.writes.rename(place, origin)
		release := g.hold()
		if err == nil {
			g.tell(origin + " holds files that run outside the sandbox, so it is moved back from " + place)
		}
		g.moved = slices.DeleteFunc(g.moved, func(dir *movedDir) bool { return dir.origin == origin })
		release()
	}
	if len(due) > 0 { // one may have brought back another that was moved within it
		g.returnDirs()
	}
}

// isAway reports whether a missing file has gone with its repository. If the file were
// put back, a command that had moved the repository aside would move it into the new one.
func isAway(path string) bool {
	if filepath.Base(path) == ".git" {
		return !disk.Exists(filepath.Dir(path))
	}
	top, _, isInGit := strings.Cut(path, "/.git/")
	return isInGit && !disk.Exists(top+"/.git")
}
