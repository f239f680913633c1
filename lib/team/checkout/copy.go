package checkout

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"termlings/lib/sys/disk"
	"termlings/lib/sys/git"
	"termlings/lib/team/workspace"
)

// IncludeFile lists, as .gitignore does, the ignored files that a clone needs.
const IncludeFile = ".worktreeinclude"

// copyIgnored brings the ignored files that the patterns or [IncludeFile] name,
// and those among the hooks, where husky generates some.
func (p *Project) copyIgnored(tree string, patterns []string, hooks string) error {
	var options []string
	for _, dir := range slices.Compact([]string{"", p.Prefix}) {
		listed, err := disk.Settings.ReadText(filepath.Join(p.Repo.Dir, dir, IncludeFile))
		if err != nil && !errors.Is(err, os.ErrNotExist) {
			return err
		}
		options = append(options, excludeOptions(dir, strings.Split(listed, "\n"))...)
	}
	options = append(options, excludeOptions(p.Prefix, patterns)...)
	if filepath.IsLocal(hooks) {
		options = append(options, "--exclude=/"+filepath.Clean(hooks))
	}
	if len(options) == 0 {
		return nil
	}
	matching, err := p.Repo.Run(append([]string{"ls-files", "-z", "--others", "--ignored"}, options...)...)
	if err != nil {
		return err
	}
	ignored, err := p.Repo.Feed(matching, "check-ignore", "-z", "--stdin")
	if err != nil && !git.SaidNo(err) {
		return err
	}
	root, err := os.OpenRoot(tree)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, name := range git.Records(ignored) {
		// The pattern .env would also match the workspace's keys.
		if slices.Contains(strings.Split(name, "/"), workspace.Name) {
			continue
		}
		if err := p.copyFile(root, name, filepath.Join(p.Repo.Dir, name)); err != nil {
			return fmt.Errorf("copy %s: %w", name, err)
		}
	}
	return nil
}

// excludeOptions restates for the top of the repository the patterns of dir.
func excludeOptions(dir string, patterns []string) (options []string) {
	dir = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`).Replace(dir)
	for _, pattern := range patterns {
		pattern = strings.TrimSpace(pattern)
		if pattern == "" || pattern[0] == '#' {
			continue
		}
		body, negated := strings.CutPrefix(pattern, "!")
		body = strings.Replace("\x00"+body, "\x00./", "\x00/", 1)[1:]
		if anchored := strings.Contains(strings.TrimSuffix(body, "/"), "/"); dir != "" && anchored {
			body = "/" + dir + "/" + strings.TrimPrefix(body, "/")
		} else if dir != "" {
			body = "/" + dir + "/**/" + body
		}
		if negated {
			body = "!" + body
		}
		options = append(options, "--exclude="+body)
	}
	return options
}

// copyFile copies a file of the operator's into a clone. A symbolic link keeps
// its meaning: one into the operator's tree leads into the clone.
func (p *Project) copyFile(tree *os.Root, name, from string) error {
	info, err := os.Lstat(from)
	if err != nil {
		return err
	}
	isLink := info.Mode()&os.ModeSymlink != 0
	if !isLink && !info.Mode().IsRegular() {
		return nil
	}
	if err := errors.Join(tree.MkdirAll(filepath.Dir(name), 0o777), tree.RemoveAll(name)); err != nil {
		return err
	}
	if isLink {
		target := disk.Resolve(from)
		if below, isBelow := strings.CutPrefix(target, p.Repo.Dir+"/"); isBelow {
			target = filepath.Join(tree.Name(), below)
		}
		return tree.Symlink(target, name)
	}
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	copied, err := tree.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(copied, source)
	return errors.Join(err, copied.Close())
}
