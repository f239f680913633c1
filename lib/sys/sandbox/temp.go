package sandbox

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

const tempPrefix = "termlings-temp-"

// MakeTemp makes a temporary folder for confined code, and removes those that
// killed processes have left. The folder is locked while it is in use.
func MakeTemp() (dir string, remove func(), err error) {
	entries, _ := os.ReadDir(os.TempDir())
	for _, entry := range entries {
		if number, ours := strings.CutPrefix(entry.Name(), tempPrefix); !ours || number == "" || strings.Trim(number, "0123456789") != "" {
			continue
		}
		if left := claimTemp(filepath.Join(os.TempDir(), entry.Name())); left != nil {
			RemoveTemp(left.Name())
			left.Close()
		}
	}
	for range 100 { // another process can sweep the folder away before it is locked
		if dir, err = os.MkdirTemp("", tempPrefix); err != nil {
			return "", nil, err
		}
		if folder := claimTemp(dir); folder != nil {
			return dir, func() { RemoveTemp(dir); folder.Close() }, nil
		}
		os.Remove(dir)
	}
	return "", nil, &fs.PathError{Op: "lock", Path: dir, Err: syscall.ENOLCK}
}

// claimTemp returns nil unless path is a folder of this user's that nobody holds.
func claimTemp(path string) *os.File {
	folder, err := os.OpenFile(path, os.O_RDONLY|syscall.O_DIRECTORY|syscall.O_NOFOLLOW, 0)
	if err != nil {
		return nil
	}
	if syscall.Flock(int(folder.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) == nil {
		held, heldErr := folder.Stat()
		named, namedErr := os.Lstat(path)
		if heldErr == nil && namedErr == nil && os.SameFile(held, named) && int(held.Sys().(*syscall.Stat_t).Uid) == os.Geteuid() {
			return folder
		}
	}
	folder.Close()
	return nil
}

// RemoveTemp removes a folder that confined code has written in, also what it
// left read-only.
func RemoveTemp(dir string) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return
	}
	defer root.Close()
	if os.RemoveAll(dir) == nil {
		return
	}
	fs.WalkDir(root.FS(), ".", func(path string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			root.Chmod(path, 0o700)
		}
		return nil
	})
	os.RemoveAll(dir)
}
