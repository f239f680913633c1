package checkout

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"termlings/lib/sys/disk"
	"termlings/lib/sys/git"
)

// borrow gives the clones a second name for each of a repository's object files,
// and returns the directory of those. They outlast the operator's git gc and a
// move of the project, and a sandbox shows them read-only.
func (p *Project) borrow(common string) (string, error) {
	pool := filepath.Join(p.place.Borrowed(), "objects")
	if err := os.MkdirAll(filepath.Join(pool, "pack"), 0o700); err != nil {
		return "", err
	}
	for _, dir := range git.ObjectDirs(common) {
		// Loose objects come first, so one that git packs meanwhile is not missed.
		for _, pattern := range []string{"[0-9a-f][0-9a-f]/[0-9a-f]*", "pack/*.pack", "pack/*.promisor", "pack/*.idx"} {
			if err := linkAll(dir, pattern, pool); err != nil {
				return "", err
			}
		}
	}
	return pool, p.borrowLargeFiles(common)
}

// linkAll links the files below from that match pattern to the same names below to.
func linkAll(from, pattern, to string) error {
	names, err := fs.Glob(os.DirFS(from), pattern)
	for _, name := range names {
		if err := linkOrCopy(filepath.Join(from, name), filepath.Join(to, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return err
}

func linkOrCopy(from, to string) error {
	err := os.Link(from, to)
	if errors.Is(err, fs.ErrNotExist) && os.MkdirAll(filepath.Dir(to), 0o700) == nil {
		err = os.Link(from, to)
	}
	if err == nil || disk.Exists(to) {
		return nil
	}
	source, err := os.Open(from) // on another file system, or another user's
	if err != nil {
		return err
	}
	defer source.Close()
	return store(to, source, func() bool { return true })
}

// store makes a file appear whole, and only if sound says so once it is written.
func store(path string, content io.Reader, sound func() bool) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	temp, err := os.CreateTemp(filepath.Dir(path), "tmp_")
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	_, err = io.Copy(temp, content)
	err = errors.Join(err, temp.Chmod(0o444), temp.Sync(), temp.Close())
	if err != nil || !sound() {
		return err
	}
	return os.Rename(temp.Name(), path)
}

// gitDirs returns a working tree's own git directory and the one that it shares.
func gitDirs(repo git.Repo) (own, common string, err error) {
	output, err := repo.Run("rev-parse", "--path-format=absolute", "--git-dir", "--git-common-dir")
	own, common, _ = strings.Cut(output, "\n")
	return own, common, err
}
