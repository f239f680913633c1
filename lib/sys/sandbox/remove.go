package sandbox

import (
	"io/fs"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// RemoveFile deletes a file that the policy lets a command write.
func (p *Policy) RemoveFile(path string) error {
	target, err := p.permit(path, Writable)
	if err != nil {
		return err
	}
	folder, err := p.openFolder(filepath.Dir(target), false)
	if err == nil {
		defer unix.Close(folder)
		err = unix.Unlinkat(folder, filepath.Base(target), 0)
	}
	if err != nil {
		return &fs.PathError{Op: "remove", Path: path, Err: err}
	}
	return nil
}
