package gitdir

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// The layouts come from git itself, since they are what the package assumes.
func TestAgainstGit(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("needs git")
	}
	root, _ := filepath.EvalSymlinks(t.TempDir())
	script := exec.Command("sh", "-ec", `
		git init -q main
		git -C main -c user.name=test -c user.email=test@example.invalid commit -q --allow-empty -m first
		git -C main worktree add -q ../linked
		git clone -q --bare main bare.git
		git -C bare.git worktree add -q ../of-bare
		git init -q --separate-git-dir apart.git apart
		mkdir -p linked/a/b copied junk
		cp linked/.git copied/.git
		echo nonsense >junk/.git`)
	script.Dir = root
	script.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + root}
	if out, err := script.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	at := func(name string) string { return filepath.Join(root, name) }
	for _, c := range []struct{ start, top, dir, common, main string }{
		{"main", "main", "main/.git", "main/.git", ""},
		{"linked/a/b", "linked", "main/.git/worktrees/linked", "main/.git", "main"},
		{"copied", "copied", "main/.git/worktrees/linked", "main/.git", ""},
		{"of-bare", "of-bare", "bare.git/worktrees/of-bare", "bare.git", ""},
		{"apart", "apart", "apart.git", "apart.git", ""},
	} {
		repo, ok := Find(at(c.start))
		if want := (Repo{at(c.top), at(c.dir), at(c.common)}); !ok || repo != want {
			t.Errorf("%s: got %+v, want %+v", c.start, repo, want)
		}
		if main, linked := repo.MainTop(); linked != (c.main != "") || linked && main != at(c.main) {
			t.Errorf("%s: the main tree is %q, %v; want %q", c.start, main, linked, c.main)
		}
	}
	for _, name := range []string{"junk", "linked/a", "missing"} {
		if repo, ok := At(at(name)); ok {
			t.Errorf("%s is taken for %+v", name, repo)
		}
	}
}
