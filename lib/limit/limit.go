// Package limit reads the files that people and agents supply, which are held to
// less than stored data is, since parsing takes many times a file's size.
// termlings-limits(7) lists the limits.
package limit

import (
	"fmt"
	"os"

	"termlings/lib/diag"
	"termlings/lib/disk"
)

// A Size is the most bytes that one kind of file may have.
type Size int64

const (
	// Settings is for definitions, instructions and configuration.
	Settings Size = 4 << 20
	// Document is for a file that is given to a command or a model's tool.
	Document Size = 32 << 20
)

// Fits returns an error if size is too much for the file at path.
func (s Size) Fits(path string, size int64) error {
	if size <= int64(s) {
		return nil
	}
	return diag.Hint(fmt.Errorf("%s is larger than the limit of %d MiB", path, s>>20), "shorten it or use a part of it; nothing was changed")
}

// Read is [disk.Read] within the limit.
func (s Size) Read(path string) ([]byte, error) {
	if err := s.check(path); err != nil {
		return nil, err
	}
	return disk.Read(path)
}

// ReadJSON is [disk.ReadJSON] within the limit.
func (s Size) ReadJSON(path string, v any) (found bool, err error) {
	if err := s.check(path); err != nil {
		return false, err
	}
	return disk.ReadJSON(path, v)
}

// ReadOpen is [disk.ReadOpen] within the limit.
func (s Size) ReadOpen(file *os.File) ([]byte, error) {
	info, err := file.Stat()
	if err == nil {
		err = s.Fits(file.Name(), info.Size())
	}
	if err != nil {
		return nil, err
	}
	return disk.ReadOpen(file)
}

// check leaves other faults, and a file that grows meanwhile, to package disk.
func (s Size) check(path string) error {
	info, err := os.Stat(path)
	if err != nil {
		return nil
	}
	return s.Fits(path, info.Size())
}
