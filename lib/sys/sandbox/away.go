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
	// kept is a copy on disk, so that the file outlasts a guard that is killed.
	kept string
	by   remover
	at   time.Time
	// count is that of the sandbox's writes, with the one that removes the file.
	count uint64
	// told means that the user knows of it.
	told bool
}

// A remover is the process that caused an absence.
type remover struct {
	// isGit means that the removal stays. It says what is meant, and proves nothing.
	isGit bool
	// group is its process group, which a script shares with its commands, or 0.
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

// isBlank reports whether a file is missing, or empty as one is that is about to be written.
func (f file) isBlank() bool {
	return !f.Exists || f.Mode.IsRegular() && !f.Partial && len(f.Content) == 0
}

// beginAbsence fails if the file could not be brought back.
func (g *guard) beginAbsence(path string, by remover) error {
	was := g.corrected(path, g.good[path])
	a := g.absences[path]
	if a == nil {
		a = &absence{was: was}
	}
	if a.was.Partial {
		return syscall.EFBIG
	}
	if a.was.Exists && a.kept == "" {
		kept, err := g.keepCopy(path, a.was)
		if err != nil {
			return err
		}
		a.kept = kept
	}
	g.remember(path, was)
	a.by = by
	a.at = time.Now()
	if g.writes != nil {
		a.count, _ = g.writes.state()
	}
	g.absences[path] = a
	return nil
}

func (g *guard) endAbsence(path string) {
	if a := g.absences[path]; a != nil && a.kept != "" && !a.told {
		os.Remove(a.kept)
		os.Remove(filepath.Dir(a.kept))
	}
	delete(g.absences, path)
}

// removalMark tells the other guards of a tree that git has just removed a file.
func (g *guard) removalMark(path string) string { return g.mark(".removed", path) }

// allows reports whether a change by the sandbox can stay for now.
func (g *guard) allows(path string, was, is file) bool {
	isAbsent := g.absences[path] != nil
	if !g.policy.isLoose(path) {
		return isAbsent && (!is.Exists || g.absences[path].was.equal(is))
	}
	isUsers := is.Exists && (isAbsent || !was.alike(is)) && g.isUsersVersion(path, is)
	if !isUsers && !is.isBlank() {
		return false
	}
	if !isAbsent && !(isUsers && !was.Exists) { // no call has named it
		mark, err := os.Stat(g.removalMark(path))
		if g.beginAbsence(path, remover{isGit: err == nil && time.Since(mark.ModTime()) < restTime}) != nil {
			return false
		}
	}
	if isUsers && is.Mode&fs.ModeSymlink != 0 {
		g.guardTargets(path)
	}
	return true
}

// guardTargets follows from now on what a link that has come back leads to.
func (g *guard) guardTargets(link string) {
	for _, step := range g.policy.changeableSteps(link) {
		if !slices.ContainsFunc(g.paths, func(guarded string) bool { return within(guarded, step) }) {
			g.paths = append(g.paths, step)
			g.good.add(g.top(step), step)
			g.policy.loosen(step)
		}
	}
}

// isOver reports whether whoever removed the file has had time to bring it back.
func (g *guard) isOver(a *absence) bool {
	scriptRuns := !a.by.isGit && a.by.group > 1 && syscall.Kill(-a.by.group, 0) == nil
	return g.ended.Load() || time.Since(a.at) > restTime && !scriptRuns
}

// judgeAbsences puts back what only git may remove for good. It tells the user of the
// rest, since their tools meanwhile run without those settings.
func (g *guard) judgeAbsences() {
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
		case !isBack && is.isBlank() && !a.by.isGit && !(is.Exists && g.isUsersVersion(path, is)):
			g.good[path] = g.undo(path, a.was, is)
			g.endAbsence(path)
		default:
			isSafe := isBack || a.kept == ""
			if !isSafe && len(gone) <= mostNamed { // asking git takes a while
				isSafe, _ = g.inHistory(path, a.was)
			}
			if !isSafe {
				a.told = true
				gone = append(gone, path)
			}
			g.endAbsence(path)
		}
	}
	keptIn := ", which your tools run outside the sandbox; copies are kept in " + g.policy.defaults.SetAside
	if len(awaited) > 0 {
		g.job.breach("a command that is still running has removed " + listOf(awaited) + keptIn + ", and what is still missing at its end is put back")
	}
	if len(gone) > 0 {
		g.job.breach("git has removed or replaced " + listOf(gone) + keptIn)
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
	isAwaited := func(a *absence) bool { return a.by.isGit || !g.isOver(a) }
	var due []movedDir
	g.looking.Lock()
	for _, dir := range g.moved {
		if absent := g.absentIn(dir); len(absent) > 0 && !slices.ContainsFunc(absent, isAwaited) {
			due = append(due, *dir)
		}
	}
	g.looking.Unlock()
	for _, dir := range due {
		at := slices.IndexFunc(dir.places, dir.isAt)
		if at >= 0 && !disk.Exists(dir.origin) && g.writes.rename(dir.places[at], dir.origin) == nil {
			g.job.breach(dir.origin + " holds files that run outside the sandbox, so it is moved back from " + dir.places[at])
		}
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
