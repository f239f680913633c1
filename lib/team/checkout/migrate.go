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

	"termlings/lib/sys/disk"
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

// migrate moves a worktree's files, index and any operation in progress into a
// new clone. After a crash it can be run again.
func (c *Checkout) migrate(f filling, old oldWorktree) error {
	f.keepFiles = true
	if err := os.MkdirAll(c.Tree, 0o700); err != nil {
		return err
	}
	entries, err := os.ReadDir(old.top)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if entry.Name() == ".git" {
			continue
		}
		if err := move(filepath.Join(old.top, entry.Name()), filepath.Join(c.Tree, entry.Name())); err != nil {
			return fmt.Errorf("move the worktree %s: %w", old.top, err)
		}
	}
	if err := f.fill(); err != nil || old.gitDir == "" {
		return err
	}
	tree, err := os.OpenRoot(c.Tree)
	if err != nil {
		return err
	}
	defer tree.Close()
	err = fs.WalkDir(os.DirFS(old.gitDir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || slices.Contains([]string{"gitdir", "commondir", "config.worktree", "locked"}, name) {
			return err
		}
		return c.Project.copyFile(tree, filepath.Join(".git", name), filepath.Join(old.gitDir, name))
	})
	head, _ := disk.Settings.Read(filepath.Join(old.gitDir, "HEAD"))
	ref, onBranch := strings.CutPrefix(strings.TrimSpace(string(head)), "ref: ")
	if commit := c.Project.Repo.Commit(ref); err == nil && onBranch && commit != "" {
		err = c.clone().script(nil, `git -c core.hooksPath=/dev/null update-ref HEAD "$1"`, commit)
	}
	return err
}

// move also works across file systems, where it leaves the original until the
// copy is whole.
func move(from, to string) error {
	if os.Rename(from, to) == nil {
		return nil
	}
	if err := os.RemoveAll(to); err != nil {
		return err
	}
	if _, complaint, err := disk.Document.Run(exec.Command("cp", "-pPR", from, to)); err != nil {
		return errors.New(cmp.Or(strings.TrimSpace(string(complaint)), err.Error()))
	}
	return nil
}

func (old oldWorktree) remove() error {
	if old.gitDir != "" {
		if err := os.RemoveAll(old.gitDir); err != nil {
			return err
		}
	}
	return os.RemoveAll(old.top)
}
