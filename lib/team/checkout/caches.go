package checkout

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"termlings/lib/sys/disk"
)

func (p *Project) checkHome() string { return p.place.Path("landing", "home") }

// beginCheck takes from the caches whatever the last check wrote, unless its commit
// has landed. A check runs an agent's code, and only landed code is trusted.
func (p *Project) beginCheck(commit, tree string) error {
	record := p.place.Path("landing", "last-check")
	last, err := disk.Settings.Read(record)
	if err == nil {
		target, _ := p.Target()
		if !p.Repo.Contains(target.Commit, string(last)) {
			since := changedAt(record)
			err = errors.Join(removeChanged(p.checkHome(), since), removeChanged(tree, since))
		}
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if !disk.Exists(p.checkHome()) {
		p.lendDownloads(p.checkHome())
	}
	return disk.Write(record, []byte(commit), disk.Durable)
}

// changedAt returns the time of a file's last change of any kind, which no program can set.
func changedAt(path string) time.Time {
	var info unix.Stat_t
	unix.Lstat(path, &info)
	return time.Unix(info.Ctim.Unix())
}

// removeChanged removes the files below dir that have changed since a time, and the
// changed directories that this leaves empty.
func removeChanged(dir string, since time.Time) error {
	info, err := os.Lstat(dir)
	if err != nil {
		return nil
	}
	if info.Mode().Perm()&0o500 != 0o500 {
		os.Chmod(dir, 0o700)
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		changed := !changedAt(path).Before(since)
		if entry.IsDir() {
			if err := removeChanged(path, since); err != nil {
				return err
			}
		}
		if !changed {
			continue
		}
		if info.Mode().Perm()&0o200 == 0 { // as Go leaves its modules
			os.Chmod(dir, 0o700)
		}
		if err := os.Remove(path); err != nil && !entry.IsDir() {
			return err
		}
	}
	return nil
}

// downloadCaches are where package managers keep, below the home directory, what
// they have fetched.
const downloadCaches = "go/pkg/mod/cache/download .npm/_cacache .cache/pnpm .local/share/pnpm/store .yarn/berry/cache .cache/yarn " +
	".cargo/registry/cache .cargo/registry/index .cache/pip .m2/repository"

func (p *Project) downloads() string { return p.place.Path("downloads") }

// keepDownloads saves for later checkouts what a set-up has fetched. It must have
// run on the operator's own commit, in a home directory that no agent has touched.
func (p *Project) keepDownloads(home string) error {
	fresh := p.downloads() + ".new"
	if err := errors.Join(os.RemoveAll(fresh), copyDownloads(home, fresh)); err != nil {
		return err
	}
	return os.Rename(fresh, p.downloads())
}

// lendDownloads gives a new home directory its own copy. Without one it fetches again.
func (p *Project) lendDownloads(home string) {
	if disk.Exists(p.downloads()) && copyDownloads(p.downloads(), home) != nil {
		os.RemoveAll(home)
	}
}

func copyDownloads(from, to string) error {
	if err := os.MkdirAll(to, 0o700); err != nil {
		return err
	}
	source, err := os.OpenRoot(from)
	if err != nil {
		return err
	}
	defer source.Close()
	for name := range strings.FieldsSeq(downloadCaches) {
		if info, err := source.Lstat(name); err != nil || !info.IsDir() {
			continue
		}
		cache, err := fs.Sub(source.FS(), name)
		if err == nil {
			err = os.CopyFS(filepath.Join(to, name), cache)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
