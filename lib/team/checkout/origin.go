package checkout

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"termlings/lib/sys/disk"
	"termlings/lib/sys/git"
)

// Serve answers git fetch from an agent's clone, on the process's standard streams. Path
// is that of a submodule, or "".
func (p *Project) Serve(agent, path, protocol string) error {
	repo := p.Repo
	if path != "" {
		repo.Dir = filepath.Join(repo.Dir, path)
		if !filepath.IsLocal(path) || !p.isSubmodule(repo.Dir) {
			return fmt.Errorf("%q is not a submodule that the operator has checked out", path)
		}
	}
	_, common, err := gitDirs(repo)
	if err == nil && disk.Exists(p.place.Borrowed()) {
		err = p.borrowLargeFiles(common)
	}
	if err == nil && agent != "" {
		err = p.sendLargeFiles(agent, path, common)
	}
	if err != nil {
		return err
	}
	var options []string
	for _, refs := range []string{"refs", "!refs/heads", "!refs/tags", "!refs/remotes"} {
		options = append(options, "-c", "uploadpack.hideRefs="+refs)
	}
	cmd := repo.With("GIT_PROTOCOL=" + protocol).Command(append(options, "-c", "uploadpack.allowFilter=true", "upload-pack", ".")...)
	cmd.Stdin = os.Stdin
	cmd.Stdout = os.Stdout
	cmd.Stderr = os.Stderr
	return cmd.Run()
}

// isSubmodule tells a submodule, at any depth, from another repository that only
// lies in the operator's tree.
func (p *Project) isSubmodule(dir string) bool {
	if disk.Resolve(dir) != dir || !disk.Exists(filepath.Join(dir, ".git")) {
		return false
	}
	parent, _ := git.Repo{Dir: dir}.Run("rev-parse", "--show-superproject-working-tree")
	return parent == p.Repo.Dir || strings.HasPrefix(parent, p.Repo.Dir+"/") && p.isSubmodule(parent)
}
