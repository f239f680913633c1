package advance

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"termlings/lib/sys/disk"
	"termlings/lib/sys/git"
	"termlings/lib/sys/proc"
)

// The files of a move, in the worktree's git directory. We take git's own lock on
// the index as a second name of ourLock, so after a crash it is known to be ours.
const (
	indexLock = "index.lock"
	ourLock   = "termlings-landing"
	newIndex  = "termlings-index"
	// begun exists while the operator's files may be partly new.
	begun = "termlings-moving"
)

// ErrOvertaken means that the branch is no longer at From.
var ErrOvertaken = errors.New("the branch has moved")

// moveScript does all that changes anything. It runs in a session of its own, so
// it ends what it has begun whatever becomes of us. A link keeps the index's time,
// by which git knows which entries to doubt.
const moveScript = `from=$1 to=$2 ref=$3 why=$4 dir=$5
shift 5
lock=$dir/` + indexLock + ` new=$dir/` + newIndex + ` begun=$dir/` + begun + `
ln "$dir/` + ourLock + `" "$lock" || exit 75
trap 'test -e "$begun" || rm -f "$new" "$lock"' EXIT
test "$("$@" rev-parse HEAD --symbolic-full-name HEAD | tr -d '\n')" = "$from$ref" || exit 76
test ! -e "$dir/index" || ln -f "$dir/index" "$new"
export GIT_INDEX_FILE="$new"
if ! "$@" read-tree -m -u --dry-run "$from" "$to" 2>/dev/null; then
	"$@" update-index -q --refresh || true
	"$@" read-tree -m -u --dry-run "$from" "$to"
fi
: >"$begun"
"$@" read-tree -m -u "$from" "$to"
"$@" update-ref --create-reflog -m "$why" "$ref" "$to" "$from"
mv -f "$new" "$dir/index"
rm "$begun"`

// The script's own exit statuses.
const (
	statusLocked    = 75
	statusOvertaken = 76
)

// Run makes the move. If it fails, with an [*Obstacle], [ErrOvertaken] or
// otherwise, everything is as it was. Only one may run at a time.
func (m Move) Run() error {
	w, err := m.worktree()
	if err != nil {
		return err
	}
	if w == nil {
		_, err = m.Repo.Run("update-ref", "--create-reflog", "-m", m.Why, m.ref(), m.To, m.From)
	} else {
		err = m.runIn(w)
	}
	if now := m.Repo.Commit(m.ref()); err != nil && now != m.From && now != m.To {
		return ErrOvertaken
	}
	return err
}

func (m Move) runIn(w *worktree) error {
	// This waits for a script that an earlier process left running.
	lock, err := disk.OpenLocked(w.path(ourLock))
	if err != nil {
		return err
	}
	defer lock.Close()
	if err := m.obstacleIn(w); err != nil {
		return err
	}
	err = m.runScript(w, lock)
	if err == nil {
		return nil
	}
	if settleErr := m.settle(w); settleErr != nil || m.Repo.Commit(m.ref()) == m.To {
		return settleErr
	}
	// The operator may have saved a file just now.
	return cmp.Or(m.anyObstacleIn(w), err)
}

func (m Move) runScript(w *worktree, lock *os.File) error {
	plainGit := w.Command()
	script := exec.Command("/bin/sh", append([]string{"-ec", moveScript, "sh", m.From, m.To, m.ref(), m.Why, w.gitDir}, plainGit.Args...)...)
	script.Dir = plainGit.Dir
	script.Env = plainGit.Env
	script.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	script.Stderr = lock // a pipe would kill the script at its first word after our end
	err := script.Run()
	switch script.ProcessState.ExitCode() {
	case 0:
		return nil
	case statusOvertaken:
		return ErrOvertaken
	case statusLocked:
		if said, _ := disk.Settings.Read(lock.Name()); bytes.Contains(said, []byte("exists")) || disk.Exists(w.path(indexLock)) {
			return w.locked()
		}
	}
	said, _ := disk.Settings.Read(lock.Name())
	return fmt.Errorf("update the operator's files: %w: %s", err, bytes.TrimSpace(said))
}

// Recover clears up after a [Move.Run] that may have been killed. It leaves the
// branch, the index and the files either all moved or all as they were.
func (m Move) Recover() (moved bool, err error) {
	w, err := m.worktree()
	if err != nil {
		return false, err
	}
	if w != nil {
		lock, err := disk.OpenLocked(w.path(ourLock))
		if err != nil {
			return false, err
		}
		defer lock.Close()
		if err := m.settle(w); err != nil {
			return false, err
		}
	}
	m.removeRefLock(filepath.Join(m.Common, m.ref()+".lock"))
	return m.Repo.Contains(m.ref(), m.To), nil
}

// removeRefLock removes the lock that a killed git update-ref left. It is empty or
// names our commit, and a live one would be gone within moments.
func (m Move) removeRefLock(path string) {
	proc.Await(time.Second, func() bool { return !disk.Exists(path) })
	if content, err := disk.Settings.Read(path); err == nil && strings.HasPrefix(m.To+"\n", string(content)) {
		os.Remove(path)
	}
}

// settle finishes or undoes what the script left, and gives up the index.
func (m Move) settle(w *worktree) error {
	ours, _ := os.Lstat(w.path(ourLock))
	held, _ := os.Lstat(w.path(indexLock))
	stillOurs := ours != nil && held != nil && os.SameFile(ours, held)
	if stillOurs && disk.Exists(w.path(begun)) {
		m.removeRefLock(w.path("HEAD.lock"))
		m.removeRefLock(filepath.Join(m.Common, m.ref()+".lock"))
		if m.Repo.Commit(m.ref()) != m.To {
			if err := m.putFilesBack(w); err != nil {
				return err
			}
		} else if err := os.Rename(w.path(newIndex), w.path("index")); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	for _, name := range []string{newIndex, newIndex + ".lock", begun} {
		os.Remove(w.path(name))
	}
	if stillOurs {
		return os.Remove(w.path(indexLock))
	}
	return nil
}

// putFilesBack removes the files that hold all or the start of their new content,
// and restores what is then missing. Any other content is the operator's.
func (m Move) putFilesBack(w *worktree) error {
	changes, err := w.Changes(m.From, m.To)
	if err != nil {
		return err
	}
	var restore strings.Builder
	for _, change := range changes {
		if w.isPartOfNew(change) {
			os.Remove(filepath.Join(w.Dir, change.Path))
		}
		if change.OldMode != git.Absent {
			restore.WriteString(change.Path + "\x00")
		}
	}
	for _, change := range changes {
		for dir := change.Path; change.OldMode == git.Absent && dir != "."; dir = filepath.Dir(dir) {
			if path := filepath.Join(w.Dir, dir); disk.Resolve(path) == path {
				syscall.Rmdir(path) // only if it is empty
			}
		}
	}
	// Without --force it overwrites nothing, and exits 1 for each file that it leaves.
	w.Feed(restore.String(), "checkout-index", "--quiet", "-z", "--stdin")
	return nil
}

func (w worktree) isPartOfNew(change git.Change) bool {
	path := filepath.Join(w.Dir, change.Path)
	if change.Mode == git.Absent || change.Mode == git.Submodule || disk.Resolve(filepath.Dir(path)) != filepath.Dir(path) {
		return false
	}
	if target, err := os.Readlink(path); err == nil {
		wanted, _ := w.Run("cat-file", "blob", change.ID)
		return change.Mode == git.Link && target == wanted
	}
	content, err := disk.Read(path)
	if err != nil {
		return false
	}
	wanted, err := w.Command("cat-file", "--filters", "--path="+change.Path, change.ID).Output()
	return len(content) == 0 || err == nil && bytes.HasPrefix(wanted, content)
}
