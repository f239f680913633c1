package tools

import (
	"crypto/sha256"
	"fmt"
	"sync"

	"termlings/cmd/acp/internal/advice"
	"termlings/lib/model/sessionlog"
)

// A Ledger knows which files the model has seen, in which state.
type Ledger struct {
	mu    sync.Mutex
	files map[string]sessionlog.Seen
}

func hashOf(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

// Restore takes an entry from the session's log.
func (l *Ledger) Restore(seen sessionlog.Seen) {
	l.update(seen.Path, func(entry *sessionlog.Seen) { *entry = seen })
}

// Forget is for a conversation that has lost what was read in it.
func (l *Ledger) Forget() {
	l.mu.Lock()
	defer l.mu.Unlock()
	clear(l.files)
}

func (l *Ledger) update(path string, change func(*sessionlog.Seen)) *sessionlog.Seen {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.files == nil {
		l.files = map[string]sessionlog.Seen{}
	}
	entry := l.files[path]
	change(&entry)
	entry.Path = path
	l.files[path] = entry
	return &entry
}

// read notes that lines first to last, of total, were shown.
func (l *Ledger) read(path string, data []byte, first, last, total int) *sessionlog.Seen {
	hash := hashOf(data)
	return l.update(path, func(entry *sessionlog.Seen) {
		if entry.Hash != hash {
			*entry = sessionlog.Seen{Hash: hash}
		}
		if first <= entry.Lines+1 {
			entry.Lines = max(entry.Lines, last)
		}
		entry.Whole = entry.Whole || entry.Lines >= total
	})
}

// wrote notes the model's own change, to the whole file or a part.
func (l *Ledger) wrote(path string, data []byte, whole bool) *sessionlog.Seen {
	hash := hashOf(data)
	return l.update(path, func(entry *sessionlog.Seen) { *entry = sessionlog.Seen{Hash: hash, Whole: whole || entry.Whole} })
}

// check fails unless the model has seen the file as it is now; with whole, all of it.
func (l *Ledger) check(at place, data []byte, whole bool) error {
	l.mu.Lock()
	entry, known := l.files[at.physical]
	l.mu.Unlock()
	switch {
	case len(data) == 0:
	case !known:
		return fmt.Errorf("%s exists and you have not read it%s", at.short, advice.ReadFirst)
	case entry.Hash != hashOf(data):
		return errChanged(at)
	case whole && !entry.Whole:
		return fmt.Errorf("you have read only part of %s%s", at.short, advice.ReadRest)
	}
	return nil
}

func errChanged(at place) error {
	return fmt.Errorf("%s has changed since you read it%s", at.short, advice.ReadAgain)
}
