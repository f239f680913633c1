package workspace

import (
	"bytes"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/git"
	"termlings/lib/sys/gitdir"
	"termlings/lib/sys/proc"
	"termlings/lib/sys/text"
)

// The parts of a workspace that belong to one user on one machine.
const (
	Store   = "store"
	Browser = "browser"
	Dotenv  = ".env"
)

// KeepPrivate closes the workspace to other users. One mode on its directory covers
// all that is made in it later, whatever the umask. Only its owner can do this.
func (d Dir) KeepPrivate() {
	info, err := os.Stat(string(d))
	if err == nil && info.Mode()&0o077 != 0 {
		os.Chmod(string(d), info.Mode()&^0o077)
	}
}

// Tracked returns the private parts that git tracks. Anyone who can push may have
// written those, so they are never obeyed.
func (d Dir) Tracked() []string {
	physical := disk.Resolve(string(d))
	repo, found := gitdir.Find(physical)
	if !found {
		return nil
	}
	awaitIndex(repo)
	index, err := os.Stat(filepath.Join(repo.Dir, "index"))
	if err != nil {
		return trackedIn(repo, physical)
	}
	if last := lastListing.Load(); last != nil && last.dir == physical && last.isOf(index) {
		return slices.Clone(last.tracked)
	}
	tracked := trackedIn(repo, physical)
	lastListing.Store(&listing{physical, index, tracked})
	return slices.Clone(tracked)
}

// A listing is what git said of a workspace while its index was one file. A start
// asks several times, and a launcher for each delivery.
type listing struct {
	dir     string
	index   os.FileInfo
	tracked []string
}

var lastListing atomic.Pointer[listing]

func (l listing) isOf(index os.FileInfo) bool {
	return os.SameFile(l.index, index) && l.index.Size() == index.Size() && l.index.ModTime().Equal(index.ModTime())
}

func trackedIn(repo gitdir.Repo, physical string) (tracked []string) {
	prefix, _ := filepath.Rel(repo.Top, physical)
	parts := []string{Store, Browser, Dotenv}
	args := []string{"ls-files", "-z", "--"}
	for _, part := range parts {
		args = append(args, ":(icase,literal)"+path.Join(prefix, part))
	}
	// From the top, since the workspace's own files could pose as a bare repository.
	listed, err := git.Repo{Dir: repo.Top}.Run(args...)
	var index []byte
	if err != nil { // git is missing, or refuses another user's repository
		index, _ = disk.Read(filepath.Join(repo.Dir, "index"))
	}
	for _, part := range parts {
		name := strings.ToLower(path.Join(prefix, part))
		isWithin := func(file string) bool {
			isPlaceholder := slices.Contains([]string{".gitkeep", ".gitignore"}, path.Base(file))
			return strings.HasPrefix(strings.ToLower(file)+"/", name+"/") && !isPlaceholder
		}
		if slices.ContainsFunc(git.Records(listed), isWithin) || bytes.Contains(bytes.ToLower(index), []byte(name)) {
			tracked = append(tracked, part)
		}
	}
	return tracked
}

// awaitIndex waits out a pull, which writes files before it lists them in the index.
func awaitIndex(repo gitdir.Repo) {
	const patience = 5 * time.Second
	proc.Await(patience, func() bool {
		lock, err := os.Lstat(filepath.Join(repo.Dir, "index.lock"))
		return err != nil || time.Since(lock.ModTime()) > patience
	})
}

// CheckUntracked returns [Dir.TrackedError] if git tracks the private part.
func (d Dir) CheckUntracked(part string) error {
	if slices.Contains(d.Tracked(), part) {
		return d.TrackedError(part)
	}
	return nil
}

// TrackedError says that a part is among [Dir.Tracked], and what to do.
func (d Dir) TrackedError(part string) error {
	return diag.Hint(fmt.Errorf("git tracks %s/%s, so nothing in it is obeyed", Name, part),
		"delete what you did not put there, then run: git rm -r --cached %s", text.Quote(d.Path(part)))
}
