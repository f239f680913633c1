// Package advance fast-forwards the operator's branch, and their files with it.
// It never touches their uncommitted work, and it recovers from any crash.
package advance

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"termlings/lib/sys/disk"
	"termlings/lib/sys/git"
	"termlings/lib/sys/gitdir"
)

// A Move takes a branch from one commit to a later one.
type Move struct {
	Repo git.Repo
	// Common is the repository's git directory.
	Common   string
	Branch   string
	From, To string
	// Why goes into the reflog.
	Why string
}

func (m Move) ref() string { return "refs/heads/" + m.Branch }

// An Obstacle is the error for a move that has to wait for the operator.
type Obstacle struct {
	Why string
	// Files are the operator's that are in the way.
	Files []string
	// Passing means that it is likely to be gone in a moment.
	Passing bool
	// Watch is where a change may end the obstacle.
	Watch []string
}

func (o *Obstacle) Error() string { return o.Why }

// A worktree is one of the operator's working trees.
type worktree struct {
	git.Repo
	gitDir string
}

func (w worktree) path(name string) string { return filepath.Join(w.gitDir, name) }

// names reports whether a file of the git directory holds one of the values.
func (w worktree) names(file string, values ...string) bool {
	content, _ := disk.Settings.Read(w.path(file))
	return slices.Contains(values, strings.TrimSpace(string(content)))
}

// worktree returns the one that has the branch, or nil. That includes one whose
// HEAD is detached for a rebase or a bisection of the branch.
func (m Move) worktree() (*worktree, error) {
	output, err := m.Repo.Run("worktree", "list", "--porcelain", "-z")
	if err != nil {
		return nil, err
	}
	var top string
	for _, record := range git.Records(output) {
		if path, isTop := strings.CutPrefix(record, "worktree "); isTop {
			top = path
		}
		if record != "branch "+m.ref() && record != "detached" {
			continue
		}
		repo, found := gitdir.At(top)
		if top == m.Common { // as git lists a submodule
			repo, found = gitdir.At(m.Repo.Dir)
		}
		w := &worktree{git.Repo{Dir: repo.Top}, repo.Dir}
		if found && (record != "detached" || w.names("rebase-merge/head-name", m.ref()) || w.names("rebase-apply/head-name", m.ref()) || w.names("BISECT_START", m.Branch)) {
			return w, nil
		}
	}
	return nil, nil
}

// Obstacle returns an [*Obstacle] if the move would have to wait. It writes nothing.
func (m Move) Obstacle() error {
	w, err := m.worktree()
	if err != nil || w == nil {
		return err
	}
	if disk.Exists(w.path(indexLock)) {
		return w.locked()
	}
	return m.anyObstacleIn(w)
}

// anyObstacleIn also looks for edits that git status overlooks. Those are rare and
// git refuses to overwrite them, so a move looks only once it has failed.
func (m Move) anyObstacleIn(w *worktree) error {
	if err := m.obstacleIn(w); err != nil {
		return err
	}
	changes, err := w.Changes(m.From, m.To)
	if err != nil {
		return err
	}
	files, err := w.overlookedEdits(changes)
	if err != nil {
		return err
	}
	return w.workInTheWay(files)
}

// overlookedEdits returns the changed paths that the operator has edited, and has
// marked as assume-unchanged or skip-worktree.
func (w worktree) overlookedEdits(changes []git.Change) (files []string, err error) {
	output, err := w.Run("ls-files", "-z", "-v", "--stage")
	marked := map[string]string{}
	for _, record := range git.Records(output) {
		head, path, _ := strings.Cut(record, "\t")
		if words := strings.Fields(head); len(words) == 4 && words[0] != "H" { // TAG MODE ID STAGE
			marked[path] = words[2]
		}
	}
	for _, change := range changes {
		staged, isMarked := marked[change.Path]
		if !isMarked {
			continue
		}
		info, err := os.Lstat(filepath.Join(w.Dir, change.Path))
		if err != nil || !info.Mode().IsRegular() {
			continue
		}
		now, err := w.Run("hash-object", "--", change.Path)
		if err != nil {
			return nil, err
		}
		if now != staged {
			files = append(files, change.Path)
		}
	}
	return files, err
}

func (w worktree) locked() *Obstacle {
	return &Obstacle{Why: "git is at work in the operator's tree, or has left " + w.path(indexLock), Passing: true, Watch: []string{w.path(indexLock)}}
}

func (m Move) obstacleIn(w *worktree) error {
	for _, work := range [][2]string{
		{"rebase-merge", "rebase"}, {"rebase-apply", "rebase"}, {"MERGE_HEAD", "merge"}, {"CHERRY_PICK_HEAD", "cherry-pick"},
		{"REVERT_HEAD", "revert"}, {"sequencer", "cherry-pick"}, {"BISECT_START", "bisection"},
	} {
		if disk.Exists(w.path(work[0])) {
			return &Obstacle{Why: "the operator is in the middle of a " + work[1], Watch: []string{w.path(work[0])}}
		}
	}
	changes, err := w.Changes(m.From, m.To)
	if err != nil {
		return err
	}
	inTheWay, err := w.inTheWay(changes)
	if err != nil {
		return err
	}
	return w.workInTheWay(inTheWay)
}

// workInTheWay returns the [*Obstacle] of those files, or nil if there are none.
func (w worktree) workInTheWay(files []string) error {
	if len(files) == 0 {
		return nil
	}
	// One of the files is enough to watch, since all of them must change.
	watch := []string{w.path("index"), w.path("HEAD"), filepath.Join(w.Dir, files[0])}
	return &Obstacle{Why: "the operator's uncommitted work is in the way", Files: files, Watch: watch}
}

// inTheWay includes ignored files, which git itself would overwrite.
func (w worktree) inTheWay(changes []git.Change) (files []string, err error) {
	changed := map[string]bool{}
	deleted := map[string]bool{}
	for _, change := range changes {
		changed[change.Path] = true
		deleted[change.Path] = change.Mode == git.Absent
	}
	uncommitted, unmerged, err := w.uncommitted()
	if err != nil {
		return nil, err
	}
	files = append(unmerged, slices.DeleteFunc(uncommitted, func(path string) bool { return !changed[path] })...)
	for _, change := range changes {
		if change.OldMode == git.Absent || change.OldMode == git.Submodule && change.Mode != git.Submodule && change.Mode != git.Absent {
			files = append(files, w.occupants(change.Path, deleted)...)
		}
	}
	slices.Sort(files)
	return slices.Compact(files), nil
}

// uncommitted also returns the paths with conflicts, as git stash pop leaves them.
func (w worktree) uncommitted() (uncommitted, unmerged []string, err error) {
	uncommitted, err = w.Uncommitted("--untracked-files=no")
	if err != nil || len(uncommitted) == 0 {
		return nil, nil, err
	}
	output, err := w.Run("diff-files", "-z", "--name-only", "--diff-filter=U")
	return uncommitted, git.Records(output), err
}

// occupants returns what is at a new file's path, or at that of a directory above
// it, and is not about to be deleted.
func (w worktree) occupants(path string, deleted map[string]bool) (found []string) {
	parts := strings.Split(path, "/")
	for i := range parts {
		here := strings.Join(parts[:i+1], "/")
		info, err := os.Lstat(filepath.Join(w.Dir, here))
		switch {
		case err != nil || !info.IsDir() && w.goes(here, info, deleted):
			return nil
		case !info.IsDir():
			return []string{here}
		}
	}
	fs.WalkDir(os.DirFS(w.Dir), path, func(file string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() && !deleted[file] {
			found = append(found, file)
			return fs.SkipAll
		}
		return nil
	})
	return found
}

// goes reports whether a file is deleted by the move, also under another letter
// case on a file system that ignores it.
func (w worktree) goes(path string, info fs.FileInfo, deleted map[string]bool) bool {
	if deleted[path] {
		return true
	}
	for other, gone := range deleted {
		if gone && strings.EqualFold(other, path) {
			otherInfo, err := os.Lstat(filepath.Join(w.Dir, other))
			return err == nil && os.SameFile(info, otherInfo)
		}
	}
	return false
}
