package watch

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// A role says which events matter at a spot.
type role int

const (
	ancestor role = iota // that it moves; it cannot be deleted while it has entries
	parent               // also that one named entry comes or goes
	target               // any change to it or to its entries
)

// A spot is an existing file or folder that the kernel is asked to watch.
type spot struct {
	path  string
	role  role
	entry string
}

// settle arms the spots for paths, and starts over if the tree changed meanwhile.
// A spot that has vanished counts as a change even if it is back a moment later.
func settle(paths []string, arm func([]spot) error) error {
	const attempts = 100
	planAll := func() (spots []spot) {
		for _, path := range paths {
			spots = append(spots, plan(path)...)
		}
		return spots
	}
	for range attempts {
		spots := planAll()
		switch err := arm(spots); {
		case err == syscall.ENOENT || err == syscall.ENOTDIR:
		case err != nil:
			return err
		case slices.Equal(spots, planAll()):
			return nil
		}
	}
	return errors.New("their folders keep changing")
}

// plan follows path from the root as far as it exists. Only the last two
// folders and those holding a link get the role of parent, so that traffic in
// /tmp or the home folder wakes nobody. It takes two because a deleted folder
// says nothing itself while some process still has it open. A file does, so
// one that exists needs no parent, and its neighbours wake nobody either.
func plan(path string) (spots []spot) {
	const maxLinks = 40
	at := "/"
	rest := components(path)
	links := 0
	for len(rest) > 0 {
		name := rest[0]
		rest = rest[1:]
		if name == "." || name == ".." {
			at = filepath.Join(at, name)
			continue
		}
		next := filepath.Join(at, name)
		spots = append(spots, spot{at, ancestor, name})
		if link, err := os.Readlink(next); err == nil && links < maxLinks {
			spots[len(spots)-1].role = parent
			links++
			if filepath.IsAbs(link) {
				at = "/"
			}
			rest = append(components(link), rest...)
			continue
		}
		if info, err := os.Stat(next); err != nil || len(rest) > 0 && !info.IsDir() {
			return promote(spots)
		} else if len(rest) == 0 && info.Mode().IsRegular() {
			return append(spots, spot{path: next, role: target})
		}
		at = next
	}
	return append(promote(spots), spot{path: at, role: target})
}

func promote(spots []spot) []spot {
	for i := max(len(spots)-2, 0); i < len(spots); i++ {
		spots[i].role = parent
	}
	return spots
}

func components(path string) []string {
	return strings.FieldsFunc(path, func(r rune) bool { return r == '/' })
}

// canSkip reports whether s, which the kernel refused, is only a far folder
// that we may pass through but not read.
func (s spot) canSkip(err error) bool {
	return s.role == ancestor && errors.Is(err, os.ErrPermission)
}
