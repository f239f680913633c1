package checkout

import (
	"crypto/sha256"
	"encoding/hex"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"syscall"

	"termlings/lib/sys/disk"
)

// largeFiles matches the objects of Git LFS within a git directory.
const largeFiles = "lfs/objects/[0-9a-f][0-9a-f]/[0-9a-f][0-9a-f]/[0-9a-f]*"

// borrowLargeFiles puts them where Git LFS looks: beside borrowed objects.
func (p *Project) borrowLargeFiles(common string) error {
	return linkAll(common, largeFiles, p.place.Borrowed())
}

// UsesLargeFiles reports whether the operator's repository has Git LFS.
func (p *Project) UsesLargeFiles() bool { return disk.Exists(filepath.Join(p.Common, "lfs")) }

// collectLargeFiles copies the agent's new LFS objects to the operator's
// repository. A file whose content is not what its name says is left out.
func (c *Checkout) collectLargeFiles() error {
	if c.Machine.IsElsewhere() {
		return c.collectLargeFilesElsewhere()
	}
	tree, err := os.OpenRoot(c.Tree)
	if err != nil {
		return err
	}
	defer tree.Close()
	names, _ := fs.Glob(unblocking{tree}, ".git/"+largeFiles)
	for _, name := range names {
		inGitDir := name[len(".git/"):]
		if disk.Exists(filepath.Join(c.Project.Common, inGitDir)) {
			continue
		}
		file, err := unblocking{tree}.Open(name)
		if err != nil {
			continue
		}
		if info, statErr := file.Stat(); statErr == nil && info.Mode().IsRegular() {
			err = c.Project.keepLargeFile(inGitDir, file)
		}
		file.Close()
		if err != nil {
			return err
		}
	}
	return nil
}

func (p *Project) keepLargeFile(name string, content io.Reader) error {
	hash := sha256.New()
	return store(filepath.Join(p.Common, name), io.TeeReader(content, hash), func() bool { return hex.EncodeToString(hash.Sum(nil)) == path.Base(name) })
}

// unblocking is a clone's files, among which may be a named pipe.
type unblocking struct{ root *os.Root }

func (u unblocking) Open(name string) (fs.File, error) {
	return u.root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
}
