package checkout

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/git"
	"termlings/lib/sys/sandbox"
)

// An oldWorktree is a linked worktree in .termlings/worktrees, where the first
// release put an agent that was started with --worktree.
type oldWorktree struct {
	top string
	// gitDir is its directory within the operator's .git, or "" if that was pruned.
	gitDir string
}

// oldWorktree goes by the repository's list, since the agent could write the
// worktree's own .git file. The project may have moved since.
func (c *Checkout) oldWorktree() (old oldWorktree, found bool) {
	p := c.Project
	old.top = p.WS.Path("worktrees", c.Agent)
	if info, err := os.Lstat(old.top); err != nil || !info.IsDir() || !disk.Exists(filepath.Join(old.top, ".git")) {
		return old, false
	}
	ending := strings.TrimPrefix(old.top, p.WS.Project()) + "/.git"
	names, _ := disk.Folders(filepath.Join(p.Common, "worktrees"))
	for _, name := range names {
		dir := filepath.Join(p.Common, "worktrees", name)
		content, _ := disk.Settings.Read(filepath.Join(dir, "gitdir"))
		pointer := strings.TrimSpace(string(content))
		if pointer == old.top+"/.git" || strings.HasSuffix(pointer, ending) && !disk.Exists(pointer) {
			old.gitDir = dir
		}
	}
	return old, true
}

// branch returns the branch that the worktree is on or is rebasing, or "" if there is none.
func (old oldWorktree) branch() string {
	if old.gitDir == "" {
		return ""
	}
	for _, file := range []string{"HEAD", "rebase-merge/head-name", "rebase-apply/head-name"} {
		content, _ := disk.Settings.Read(filepath.Join(old.gitDir, file))
		ref := strings.TrimPrefix(strings.TrimSpace(string(content)), "ref: ")
		if name, isBranch := strings.CutPrefix(ref, "refs/heads/"); isBranch {
			return name
		}
	}
	return ""
}

// migrate moves a worktree's files, index and any operation in progress into a
// new clone. After a crash it can be run again.
func (c *Checkout) migrate(f filling, old oldWorktree) error {
	f.keepFiles = true
	if err := os.MkdirAll(c.Tree, 0o700); err != nil {
		return err
	}
	if err := os.WriteFile(c.migratingPath(), nil, 0o600); err != nil {
		return err
	}
	RemovePlaceholders(old.top)
	RemovePlaceholders(filepath.Join(old.top, c.Project.Prefix))
	if err := c.moveFiles(old); err != nil {
		return fmt.Errorf("move the worktree %s: %w", old.top, err)
	}
	if err := f.fill(); err != nil {
		return err
	}
	if err := c.copyStashes(old); err != nil || old.gitDir == "" {
		return err
	}
	submodules, err := c.copyGitDir(old)
	if err != nil {
		return err
	}
	for _, gitDir := range submodules {
		if err := c.reconnect(old, gitDir); err != nil {
			return err
		}
	}
	ref := "refs/heads/" + old.branch()
	if commit := c.Project.Repo.Commit(ref); commit != "" {
		return c.clone().script(nil, `git -c core.hooksPath=/dev/null update-ref "$1" "$2"`, ref, commit)
	}
	return nil
}

// moveFiles keeps what an earlier try has moved, whatever has taken its place since,
// as after git restore. Across file systems the original stays, and is copied again.
func (c *Checkout) moveFiles(old oldWorktree) error {
	entries, err := os.ReadDir(old.top)
	if err != nil {
		return err
	}
	aside := c.asidePath("worktree")
	for _, entry := range entries {
		if entry.Name() == ".git" {
			continue
		}
		from, to := filepath.Join(old.top, entry.Name()), filepath.Join(c.Tree, entry.Name())
		if _, err := os.Lstat(to); err == nil {
			if err := os.MkdirAll(aside, 0o700); err != nil {
				return err
			}
			if err := os.Rename(from, filepath.Join(aside, entry.Name())); err == nil {
				continue
			} else if !errors.Is(err, syscall.EXDEV) && !errors.Is(err, fs.ErrPermission) { // after those, move has copied
				return err
			}
		}
		if err := move(from, to); err != nil {
			return err
		}
	}
	if err := os.Remove(aside); err != nil && disk.Exists(aside) {
		diag.Warnf("files came back to the worktree of %s after its move had begun; they are kept in %s", c.Agent, aside)
	}
	return nil
}

// migratingPath exists while an unfinished clone holds a worktree's files.
func (c *Checkout) migratingPath() string {
	return c.Project.place.Path("records", c.Agent+".migrating")
}

// rescueMigrated sets aside the files of a failed migration, whose emptied worktree
// has been deleted since.
func (c *Checkout) rescueMigrated() error {
	if !disk.Exists(c.migratingPath()) || !disk.Exists(c.Tree) {
		return nil
	}
	aside := c.asidePath("worktree")
	if err := os.Rename(c.Tree, aside); err != nil {
		return err
	}
	diag.Warnf("the worktree of %s was deleted before its move had ended; its files are in %s", c.Agent, aside)
	return nil
}

// RemovePlaceholders removes the empty, sticky directories that the first release's
// sandbox put in place of missing settings, and left behind if it was killed.
func RemovePlaceholders(dir string) {
	for _, name := range []string{".claude", ".codex", ".mcp.json"} {
		path := filepath.Join(dir, name)
		if info, err := os.Lstat(path); err != nil || !info.IsDir() || info.Mode()&fs.ModeSticky == 0 {
			continue
		}
		placeholder, err := os.Open(path)
		if err != nil {
			continue
		}
		// A sandbox that still runs holds a lock on it.
		if syscall.Flock(int(placeholder.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) == nil {
			syscall.Rmdir(path)
		}
		placeholder.Close()
	}
}

// copyStashes gives the clone what was stashed on the agent's branch, or on the one that
// it has switched to. Worktrees share the operator's stash.
func (c *Checkout) copyStashes(old oldWorktree) error {
	listed, err := c.Project.Repo.Run("stash", "list", "-z", "--format=%H %gs")
	if err != nil {
		return err
	}
	for _, record := range slices.Backward(git.Records(listed)) {
		commit, subject, _ := strings.Cut(record, " ")
		where, _, _ := strings.Cut(subject, ":")
		branch := strings.TrimPrefix(strings.TrimPrefix(where, "WIP on "), "On ")
		if branch != c.Branch && branch != old.branch() {
			continue
		}
		err := c.clone().script(nil, `git stash list --format=%H | grep -qx "$1" || git -c core.hooksPath=/dev/null stash store -m "$2" "$1"`, commit, subject)
		if err != nil {
			return err
		}
	}
	return nil
}

// copyGitDir copies the worktree's part of the operator's .git into the clone's. It
// returns the git directories of the submodules in there, as relative paths.
func (c *Checkout) copyGitDir(old oldWorktree) (submodules []string, err error) {
	tree, err := os.OpenRoot(c.Tree)
	if err != nil {
		return nil, err
	}
	defer tree.Close()
	err = fs.WalkDir(os.DirFS(old.gitDir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() {
			return tree.MkdirAll(filepath.Join(".git", name), 0o777)
		}
		if !entry.Type().IsRegular() || slices.Contains([]string{"gitdir", "commondir", "config.worktree", "locked"}, name) {
			return nil
		}
		if strings.HasPrefix(name, "modules/") && entry.Name() == "config" && disk.Exists(filepath.Join(old.gitDir, filepath.Dir(name), "objects")) {
			submodules = append(submodules, filepath.Dir(name))
		}
		return c.Project.copyFile(tree, filepath.Join(".git", name), filepath.Join(old.gitDir, name))
	})
	return submodules, err
}

// reconnect gives a submodule back the repository that the agent had cloned for it,
// which may hold commits that no other has.
func (c *Checkout) reconnect(old oldWorktree, gitDir string) error {
	named := c.Project.Repo.Config("--file", filepath.Join(old.gitDir, gitDir, "config"), "core.worktree")
	path, isInside := strings.CutPrefix(filepath.Join(old.gitDir, gitDir, named), old.top+"/")
	if !isInside {
		return nil
	}
	gitDir = filepath.Join(".git", gitDir)
	toGitDir, _ := filepath.Rel(path, gitDir)
	toFiles, _ := filepath.Rel(gitDir, path)
	return c.clone().script(nil, `test -d "./$1" || exit 0
		git config --file "$2/config" core.worktree "$3"
		rm -rf "./$1/.git"
		printf 'gitdir: %s\n' "$4" >"./$1/.git"`, path, gitDir, toFiles, toGitDir)
}

// move also works across file systems, where it leaves the original until the
// copy is whole.
func move(from, to string) error {
	if os.Rename(from, to) == nil {
		return nil
	}
	if err := removeAll(to); err != nil {
		return err
	}
	if _, complaint, err := disk.Document.Run(exec.Command("cp", "-pPR", from, to)); err != nil {
		return errors.New(cmp.Or(strings.TrimSpace(string(complaint)), err.Error()))
	}
	return nil
}

// removeWorktree keeps a repository that the agent has put in place of the .git file.
func (c *Checkout) removeWorktree(old oldWorktree) error {
	own := filepath.Join(old.top, ".git")
	if info, err := os.Lstat(own); err == nil && info.IsDir() {
		aside := c.asidePath("git")
		if err := move(own, aside); err != nil {
			return err
		}
		diag.Warnf("the worktree of %s had a repository of its own, which is now in %s", c.Agent, aside)
	}
	if old.gitDir != "" {
		if err := os.RemoveAll(old.gitDir); err != nil {
			return err
		}
	}
	return removeAll(old.top)
}

// removeAll also removes read-only directories, such as those of Go's module cache.
func removeAll(path string) error {
	if info, err := os.Lstat(path); err == nil && info.IsDir() {
		sandbox.RemoveTemp(path)
	}
	return os.RemoveAll(path)
}

// forgetDeleted has git forget the worktree if it was deleted by hand. Until then, its
// branch counts as checked out, and would not follow the agent.
func (old oldWorktree) forgetDeleted(p *Project, m mirror) {
	if m.worktree == old.top && !disk.Exists(old.top) {
		p.Repo.Run("worktree", "remove", old.top) // it refuses one that is locked
	}
}
