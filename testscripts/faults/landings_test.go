package faults

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"termlings/testscripts/scratch"
)

// holdingGit stops before it changes the operator's files, for as long as the
// file ../hold exists. It then writes the id of the move's process group.
const holdingGit = `#!/bin/sh
case $* in *"read-tree -m -u "[0-9a-f]*)
	test ! -e ../hold || echo $PPID >../held
	while test -e ../hold; do sleep 0.01; done
esac
exec %s "$@"
`

const firstCommit = `git config --global user.name Operator
git config --global user.email operator@example.invalid
git config --global gc.auto 0
mkdir a b c
for file in a/1 a/2 b/1 b/2 b/stays c/1 c/2 edited staged committed; do echo first >$file; done
git init -qb main
echo /.termlings >.git/info/exclude
git add -A
git commit -qm first
for file in edited staged untracked; do echo mine >$file; done
git add staged`

// agentsCommit rewrites files, and replaces one directory by another.
const agentsCommit = `for file in [abc]/[12]; do echo "$1" >"$file"; done
rm -rf token*
mkdir "$1"
echo "$1" >"$1/new"
git add -A
git commit -qm "$1"`

// A landingTrial is a trial in which the operator has uncommitted work.
type landingTrial struct {
	*trial
	worker   string // how its command line starts
	checkout string
	span     time.Duration
	// change is the subject of this round's commit, and old the target before it.
	change, old string
}

// landings kills the caller, the worker alone, or the worker with all that it has
// started. An aimed kill comes within the move, or as the caller catches up.
func landings(t *trial) func() {
	l := newLandingTrial(t)
	var aims []func()
	for _, withGit := range []bool{true, false} {
		for _, wire := range []tripwire{
			{"b", removed}, {"b", created}, {"b", written}, {".git", replaced},
			{".git/refs/heads", created}, {".git/refs/heads", written}, {".git/refs/heads", replaced},
			{".git/index", gone}, {".git/termlings-moving", gone},
		} {
			aims = append(aims, func() { l.killInMove(wire, withGit) })
		}
		aims = append(aims, l.killInCatchUp)
	}
	atRandom := []func(){l.killCaller, func() { l.killWorker(false) }, func() { l.killWorker(true) }}
	return func() {
		l.commit()
		if earlier, aimed := t.aimed(); aimed {
			aims[earlier%len(aims)]()
		} else {
			atRandom[earlier%len(atRandom)]()
		}
		t.inspect()
		l.checkLandedOnce()
	}
}

func newLandingTrial(t *trial) *landingTrial {
	t.Run("sh", "-ec", firstCommit)
	t.Write(".termlings/workspace.json", `{"settings": {"land": {"check": "test -s token*/new"}}}`)
	t.Write("../bin/git", fmt.Sprintf(holdingGit, t.Find("git")))
	scratch.Check(os.Chmod(t.Root+"/bin/git", 0o777))
	t.Env = append(t.Env, "PATH="+t.Root+"/bin:"+strings.Join(t.Path, ":"))
	t.Run("termlings", "spawn", "--agent", "developer", "--", "true")
	l := &landingTrial{trial: t, worker: strings.TrimSpace(t.Run("termlings", "--exec-path")) + "/land work"}
	l.checkout = scratch.Must(filepath.Glob(t.Home + "/.local/state/termlings/checkouts/*/agents/developer"))[0]
	l.commit()
	l.span = timed(func() { t.Run(ownLanding...) })
	return l
}

var ownLanding = []string{"env", "TERMLINGS_AGENT_SLUG=developer", "termlings", "land"}

func (l *landingTrial) git(args ...string) string {
	return strings.TrimSuffix(l.Run(append([]string{"git", "--no-optional-locks"}, args...)...), "\n")
}

func (l *landingTrial) asAgent(script string, args ...string) string {
	return l.Run(append([]string{"termlings", "checkout", "shell", "developer", "--", "sh", "-ec", script, "sh"}, args...)...)
}

// commit gives both sides a commit, so that the landing has to rebase.
func (l *landingTrial) commit() {
	l.change = l.token()
	l.asAgent(agentsCommit, l.change)
	l.Write("committed", l.change)
	l.git("commit", "-qm", "operator", "committed")
	l.old = l.git("rev-parse", "main")
}

func (l *landingTrial) killCaller() {
	caller := l.start("", ownLanding...)
	l.pause(l.span)
	caller.Process.Kill()
	l.askAgain(caller)
}

func (l *landingTrial) killInCatchUp() {
	caller, disarm := l.startArmed(tripwire{l.checkout, removed}, "", ownLanding...)
	defer disarm()
	l.askAgain(caller)
}

// askAgain does what an agent would whose call was cut off.
func (l *landingTrial) askAgain(caller *exec.Cmd) {
	l.succeeded(caller)
	l.inspect()
	l.checkOldOrNew()
	l.checkTreeWhole()
	l.Command(ownLanding...).Run() // it fails if nothing is left to land
	l.asAgent(`test -z "$(git status --porcelain)"; git pull -q`)
}

func (l *landingTrial) killWorker(withGit bool) {
	l.Run("termlings", "land", "developer", "--no-wait")
	l.pause(l.span / 2)
	if l.kill(l.worker) {
		l.landed++
	}
	if withGit {
		scratch.Await("all of it to end", func() bool { return !l.kill("") })
	}
	l.takeUpQueue(withGit)
}

func (l *landingTrial) killInMove(wire tripwire, withGit bool) {
	l.Write("../hold", "")
	l.Run("termlings", "land", "developer", "--no-wait")
	scratch.Await("the move to begin", func() bool { return l.read("../held") != "" })
	wire.path = filepath.Join(l.Dir, wire.path)
	disarm := []func(){wire.arm(l.only(l.worker))}
	if withGit {
		group := scratch.Must(strconv.Atoi(strings.TrimSpace(l.read("../held"))))
		disarm = append(disarm, wire.arm(-group))
	}
	scratch.Check(os.Remove(l.Root + "/held"))
	scratch.Check(os.Remove(l.Root + "/hold"))
	l.inspect()
	for _, undo := range disarm {
		undo()
	}
	if open := l.openLandings(); !strings.Contains(open, `"moving"`) {
		l.Fatalf("the kill at %v missed the move: %s", wire, open)
	}
	l.landed++
	l.takeUpQueue(withGit)
}

func (l *landingTrial) openLandings() (content string) {
	for _, path := range scratch.Must(filepath.Glob(l.Dir + "/" + store + "landings/open/*.json")) {
		content += string(scratch.Must(os.ReadFile(path)))
	}
	return content
}

// takeUpQueue does not ask for the landing again, since it was acknowledged.
func (l *landingTrial) takeUpQueue(gitWasKilled bool) {
	l.inspect()
	l.checkOldOrNew()
	l.checkOperatorsWork()
	if !gitWasKilled {
		l.checkTreeWhole()
	}
	l.Run("termlings", "land", "list")
}

func (l *landingTrial) checkOldOrNew() {
	if l.git("rev-parse", "main") != l.old && !l.isNew() {
		l.Fatalf("main is neither old nor new:\n%s", l.git("log", "-3"))
	}
}

func (l *landingTrial) isNew() bool {
	return l.git("log", "-1", "--format=%P %s", "main") == l.old+" "+l.change
}

func (l *landingTrial) checkOperatorsWork() {
	if work := l.read("edited") + l.read("staged") + l.read("untracked"); work != "mine\nmine\nmine\n" {
		l.Fatalf("the operator's uncommitted work is now %q", work)
	}
}

func (l *landingTrial) checkTreeWhole() {
	l.checkOperatorsWork()
	if status := l.git("status", "--porcelain"); status != " M edited\nM  staged\n?? untracked" {
		l.Fatalf("the operator's tree is not whole:\n%s", status)
	}
}

// checkNoGitLock looks for any lock that would stop the operator's git.
func (l *landingTrial) checkNoGitLock() {
	scratch.Check(fs.WalkDir(os.DirFS(l.Dir), ".git", func(path string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(path, ".lock") && !strings.Contains(path, "/termlings/") {
			l.Fatalf("%s is left", path)
		}
		return err
	}))
}

func (l *landingTrial) checkLandedOnce() {
	if open := l.openLandings(); open != "" || !l.isNew() {
		l.Fatalf("%s has not landed once:\n%s\n%s%s", l.change, l.git("log", "--oneline", "-3"), open, l.Run("termlings", "land", "list", "--limit", "2"))
	}
	l.checkTreeWhole()
	l.checkNoGitLock()
	if mails := strings.Count(l.Run("termlings", "inbox", "developer", "--json"), ": "+l.change); mails != 1 {
		l.Errorf("the author was told of %s %d times", l.change, mails)
	}
}
