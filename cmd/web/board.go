package main

import (
	"bytes"
	"context"
	"encoding/json"
	"sync"
	"time"

	"termlings/lib/sys/watch"
)

// A board holds the newest state of each part of the page, for any number of readers.
type board struct {
	mu      sync.Mutex
	parts   map[string]posted
	version int
	// changed is closed, and replaced, at each new version.
	changed chan struct{}
}

type posted struct {
	line    []byte
	version int
}

// An update is one line of the stream.
type update struct {
	Part  string `json:"part"`
	Value any    `json:"value"`
	// Problem says what could not be read. Value then has the rest.
	Problem string `json:"problem,omitempty"`
}

func newBoard() *board {
	return &board{parts: map[string]posted{}, changed: make(chan struct{})}
}

// post replaces a part, and wakes the readers if it differs.
func (b *board) post(part string, value any, problem error) {
	u := update{Part: part, Value: value}
	if problem != nil {
		u.Problem = problem.Error()
	}
	line, err := json.Marshal(u)
	if err != nil { // such as a sum that has overflowed
		b.post(part, nil, err)
		return
	}
	line = append(line, '\n')
	b.mu.Lock()
	defer b.mu.Unlock()
	if bytes.Equal(b.parts[part].line, line) {
		return
	}
	b.version++
	b.parts[part] = posted{line, b.version}
	close(b.changed)
	b.changed = make(chan struct{})
}

// since returns the parts that are newer than a version, and what tells of the next.
func (b *board) since(seen int) (lines []byte, version int, changed <-chan struct{}) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, part := range b.parts {
		if part.version > seen {
			lines = append(lines, part.line...)
		}
	}
	return lines, b.version, b.changed
}

// A follower keeps a part of the board current until ctx ends.
type follower func(ctx context.Context, b *board) error

// onChange makes a follower that reads when one of the paths changes, or at the time
// that the last read gave, if any.
func onChange[T any](part string, paths []string, read func() (value T, expires time.Time, err error)) follower {
	return func(ctx context.Context, b *board) error {
		watcher, err := watch.New(paths...)
		if err != nil {
			return err
		}
		defer watcher.Close()
		for {
			began := time.Now()
			value, expires, err := read()
			b.post(part, value, err)
			// However busy the team and long its day, reading takes a small share of a core.
			rested := time.After(max(100*time.Millisecond, 20*time.Since(began)))
			var expired <-chan time.Time
			if !expires.IsZero() {
				expired = time.After(time.Until(expires))
			}
			select {
			case <-watcher.Changed():
			case <-expired:
			case <-ctx.Done():
				return nil
			}
			select {
			case <-rested:
			case <-ctx.Done():
				return nil
			}
		}
	}
}
