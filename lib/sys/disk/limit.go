package disk

import (
	"fmt"
	"os"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/text"
)

// A Limit is the most bytes that one kind of file may have. Files that people
// and agents supply are held to less than stored data is, since parsing takes
// many times a file's size. termlings-limits(7) lists the limits.
type Limit int64

const (
	// Settings is for definitions, instructions and configuration.
	Settings Limit = 4 << 20
	// Document is for a file that is given to a command or a model's tool.
	Document Limit = 32 << 20
)

// Fits returns an error if size is too much for the file at path.
func (l Limit) Fits(path string, size int64) error {
	if size <= int64(l) {
		return nil
	}
	return diag.Hint(fmt.Errorf("%s is larger than the limit of %d MiB", path, l>>20), "shorten it or use a part of it; nothing was changed")
}

// Read is [disk.Read] within the limit.
func (l Limit) Read(path string) ([]byte, error) {
	if err := l.check(path); err != nil {
		return nil, err
	}
	return Read(path)
}

// ReadText is [Limit.Read] and then [text.Decode].
func (l Limit) ReadText(path string) (string, error) {
	data, err := l.Read(path)
	if err != nil {
		return "", err
	}
	return text.Decode(path, data)
}

// ReadJSON is [disk.ReadJSON] within the limit.
func (l Limit) ReadJSON(path string, v any) (found bool, err error) {
	if err := l.check(path); err != nil {
		return false, err
	}
	return ReadJSON(path, v)
}

// ReadOpen is [disk.ReadOpen] within the limit.
func (l Limit) ReadOpen(file *os.File) ([]byte, error) {
	info, err := file.Stat()
	if err == nil {
		err = l.Fits(file.Name(), info.Size())
	}
	if err != nil {
		return nil, err
	}
	return ReadOpen(file)
}

// check leaves other faults, and a file that grows meanwhile, to the read itself.
func (l Limit) check(path string) error {
	info, err := os.Stat(path)
	if err != nil {
		return nil
	}
	return l.Fits(path, info.Size())
}
