package remote

import (
	"hash/crc32"
	"io"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"

	"termlings/lib/sys/frame"
	"termlings/lib/team/runtimes"
)

// Transcripts keeps the other end's copy of a runtime's transcripts up to date. So the
// launcher reads them as it does those of an agent on its own machine.
type Transcripts struct {
	// Dir is the runtime's directory here, and Name that of the place's.
	Dir, Name string
	// Theirs are those that the other end has.
	Theirs Listing

	mu sync.Mutex
}

// List returns those that are here.
func (t *Transcripts) List() Listing {
	found := t.look()
	for name, entry := range found {
		if file, err := t.open(name); err == nil {
			entry.End = checksumBefore(file, entry.Size)
			found[name] = entry
			file.Close()
		}
	}
	return found
}

func (t *Transcripts) look() Listing {
	found := Listing{}
	if t.Name != "" {
		found.Add(t.Dir, t.Name, runtimes.IsTranscript)
	}
	maps.DeleteFunc(found, func(_ string, entry Entry) bool { return entry.Link != "" })
	return found
}

// open stays within the directory, which the agent can write.
func (t *Transcripts) open(name string) (*os.File, error) {
	root, err := os.OpenRoot(t.Dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	within, _ := below(t.Name, name)
	return root.OpenFile(within, os.O_RDONLY|syscall.O_NONBLOCK, 0)
}

func checksumBefore(file io.ReaderAt, end int64) uint32 {
	start := max(end-4096, 0)
	hash := crc32.NewIEEE()
	io.Copy(hash, io.NewSectionReader(file, start, end-start))
	return hash.Sum32()
}

func isLog(name string) bool { return strings.HasSuffix(name, ".jsonl") }

// Send copies what has changed here. Of a log that has grown it sends only the new part.
func (t *Transcripts) Send(conn *frame.Conn) error {
	return t.send(conn, func(_ string, ours, theirs Entry) bool {
		return ours.Changed != theirs.Changed || ours.Size != theirs.Size
	})
}

// Restore copies those that the other end lacks, or has less of.
func (t *Transcripts) Restore(conn *frame.Conn) error {
	return t.send(conn, func(name string, ours, theirs Entry) bool {
		return theirs == Entry{} || isLog(name) && ours.Size > theirs.Size
	})
}

func (t *Transcripts) send(conn *frame.Conn, isDue func(name string, ours, theirs Entry) bool) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.Theirs == nil {
		t.Theirs = Listing{}
	}
	for name, ours := range t.look() {
		if isDue(name, ours, t.Theirs[name]) {
			if err := t.sendOne(conn, name, ours); err != nil {
				return err
			}
		}
	}
	return nil
}

func (t *Transcripts) sendOne(conn *frame.Conn, name string, ours Entry) error {
	file, err := t.open(name)
	if err != nil {
		return nil // it has just gone
	}
	defer file.Close()
	c := change{Name: name, Entry: ours}
	if theirs := t.Theirs[name]; isLog(name) && theirs.Size <= ours.Size && checksumBefore(file, theirs.Size) == theirs.End {
		c.Offset = theirs.Size
	}
	ours.End = checksumBefore(file, ours.Size)
	t.Theirs[name] = ours
	if c.Offset == ours.Size && c.Offset > 0 {
		return nil
	}
	return c.send(conn, io.NewSectionReader(file, c.Offset, ours.Size-c.Offset))
}

// admit takes only transcripts from the other machine, and dates them by our own clock.
func (t *Transcripts) admit(name string, entry *Entry) string {
	within, isBelow := below(t.Name, name)
	if !isBelow || !filepath.IsLocal(within) || within != filepath.Clean(within) || !runtimes.IsTranscript(within) || entry.Link != "" {
		return ""
	}
	*entry = Entry{}
	return within
}
