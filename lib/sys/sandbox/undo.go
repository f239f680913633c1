package sandbox

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"termlings/lib/sys/disk"
)

// undo puts a file back as it was, and keeps what was there in its place. It
// returns what should be there now.
func (g *guard) undo(path string, was, is file) file {
	g.announce(path, is, was)
	outcome := "it is put back as it was"
	if !was.Exists || was.Partial {
		was = file{}
		outcome = "it is removed"
	}
	if a := g.absences[path]; !is.isBlank() && (a != nil && a.by.stays || was.Exists && g.isManaged(path)) {
		outcome += " (if a merge or a pull wrote it, look at git status, and finish outside the sandbox)"
	}
	standIn := was
	if held := g.withheld[path]; held != nil {
		delete(g.withheld, path)
		outcome += held.aside.clause()
		standIn = held.standIn
		is = file{}
	}
	if now := g.onDisk(path); !now.isBlank() && !now.equal(standIn) { // the user may have saved it since
		is = now
	}
	if is.Exists {
		outcome += g.setAside(path, is).clause()
	}
	if d := g.doubts[path]; d != nil && !d.seen.equal(is) && !d.seen.equal(was) {
		if kept, err := g.keepCopy(g.newAsideDir(), path, d.seen); err == nil {
			outcome += "; what was there before it is kept in " + kept
		}
	}
	if err := g.put(path, was); err != nil {
		outcome = fmt.Sprintf("it could NOT be undone (%v), so look at it before you run anything here", err)
	}
	g.tell(fmt.Sprintf("%s runs outside the sandbox, and changed while the sandbox was writing; %s", path, outcome))
	return was
}

// inTop acts on a path by its name in the directory above, which no link can lead out of.
func (g *guard) inTop(path string, act func(root *os.Root, name string) error) error {
	root, err := os.OpenRoot(g.top(path))
	if err != nil {
		return err
	}
	defer root.Close()
	nameOf := func(below string) string { return strings.TrimPrefix(below, strings.TrimSuffix(root.Name(), "/")+"/") }
	for _, dir := range between(root.Name(), path) { // confined code may have locked the way
		if info, err := os.Lstat(dir); err == nil && info.IsDir() && info.Mode().Perm()&0o700 != 0o700 {
			root.Chmod(nameOf(dir), info.Mode().Perm()|0o700)
		}
	}
	return act(root, nameOf(path))
}

// put replaces whatever is at path. A file that cannot be made again is left out.
func (g *guard) put(path string, f file) error {
	return g.inTop(path, func(root *os.Root, name string) error {
		if f.Exists && !f.Partial {
			return f.writeTo(root, name)
		}
		if info, err := root.Lstat(name); err == nil && info.IsDir() { // its files are judged one by one
			return nil
		}
		return root.RemoveAll(name)
	})
}

// unshare makes a file anew if it could be written unseen: by a second name, or after this
// guard's end by another sandbox that has it open.
func (g *guard) unshare(path string, f file) {
	if !f.Partial && (f.names() > 1 || g.ended.Load() && mayBeHeldByAnySandbox(path)) {
		g.put(path, f)
	}
}

// An aside is the copy of a change, or the reason that there is none.
type aside struct {
	path string
	err  error
}

// clause returns the end of a sentence about the change.
func (a aside) clause() string {
	if a.err != nil {
		return fmt.Sprintf(", and the change could not be kept (%v)", a.err)
	}
	return ", and the change is kept in " + a.path
}

// setAside keeps a copy, since the change may have been the user's after all.
func (g *guard) setAside(path string, f file) (kept aside) {
	kept.err = g.inTop(path, func(root *os.Root, name string) (err error) {
		if kept.path, err = g.keepCopy(g.newAsideDir(), path, f); err == nil {
			return nil
		}
		// A full disk, or another file system.
		suffix := "." + filepath.Base(filepath.Dir(kept.path)) + neverRun
		kept.path = path + suffix
		return root.Rename(name, name+suffix)
	})
	return kept
}

// dropCopy also removes its directory, if that is then empty.
func dropCopy(kept string) {
	os.Remove(kept)
	os.Remove(filepath.Dir(kept))
}

func (g *guard) newAsideDir() string {
	return filepath.Join(g.policy.defaults.SetAside, time.Now().Format("20060102-150405.000000"))
}

// keepCopy moves a file that is too large to copy.
func (g *guard) keepCopy(dir, path string, f file) (kept string, err error) {
	name, _ := filepath.Rel(g.top(path), path)
	stem := filepath.Join(dir, strings.ReplaceAll(name, "/", "_"))
	for disk.Exists(stem + ".txt") {
		stem += "~"
	}
	kept = stem + ".txt"
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return kept, err
	}
	if f.Partial {
		return kept, os.Rename(path, kept)
	}
	return kept, os.WriteFile(kept, f.Content, 0o600)
}

// announcement returns the file that tells other guards of a tree that one content
// of a path was planted. One whose own sandbox was idle has taken it for the user's.
func (g *guard) announcement(path string, planted file) string {
	return g.mark(".undone", path, planted.Exists, planted.Mode, string(planted.Content))
}

func (g *guard) announce(path string, planted, good file) {
	if good.Partial {
		good = file{}
	}
	if os.MkdirAll(g.policy.defaults.SetAside, 0o700) == nil {
		disk.WriteJSON(g.announcement(path, planted), good, disk.Secret)
	}
}

// corrected returns what another guard has since put in the place of a file, or may yet.
func (g *guard) corrected(path string, was file) file {
	if d := g.doubts[path]; d != nil && d.seen.equal(was) {
		return d.good
	}
	var good file
	name := g.announcement(path, was)
	if info, err := os.Stat(name); err != nil || info.ModTime().Before(g.since.Add(-settleTime)) {
		return was
	}
	if _, err := disk.ReadJSON(name, &good); err != nil {
		return was
	}
	return good
}

// mark returns the name of a file that stands for facts, and lasts between runs.
func (g *guard) mark(kind string, facts ...any) string {
	return filepath.Join(g.policy.defaults.SetAside, kind, digest(facts...))
}

func digest(facts ...any) string {
	sum := sha256.New()
	for _, fact := range facts {
		fmt.Fprintf(sum, "%#v\x00", fact)
	}
	return hex.EncodeToString(sum.Sum(nil))
}

func setMark(name string) {
	if os.MkdirAll(filepath.Dir(name), 0o700) == nil {
		os.WriteFile(name, nil, 0o600)
	}
}
