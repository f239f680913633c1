// Package netlog owns the log of the hosts that sandboxes have asked for.
package netlog

import (
	"os"
	"path/filepath"
	"sync"
	"time"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/xdg"
	"termlings/lib/team/gateway"
	"termlings/lib/team/workspace"
)

// The outcomes of a connection.
const (
	Reached = "reached"
	Refused = "refused"
	Failed  = "failed"
)

// An Entry stands for a connection, and for those like it within the next minute.
type Entry struct {
	TS int64 `json:"ts"`
	// Agent is empty for a sandbox that is no agent's, such as the console's or a check's.
	Agent   string `json:"agent"`
	Dir     string `json:"dir"`
	Host    string `json:"host"`
	Port    int    `json:"port"`
	Outcome string `json:"outcome"`
	// Why says what allowed it, or what went wrong.
	Why string `json:"why"`
}

// keptDays is how long a day's file stays.
const keptDays = 30

// folder is the user's own for sandboxes outside any workspace.
func folder(ws workspace.Dir) string {
	if ws == "" {
		return filepath.Join(xdg.State(), "network")
	}
	return gateway.Folder(ws)
}

// A Writer adds to the log. Any goroutine may use it.
type Writer struct {
	WS workspace.Dir

	mu     sync.Mutex
	minute time.Time
	recent map[Entry]bool
}

// mostInMinute keeps a loop over made-up names from filling the disk.
const mostInMinute = 200

// Add reports whether the entry is the first of its kind this minute.
func (w *Writer) Add(e Entry) (isNew bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	now := time.Now()
	if now.Sub(w.minute) > time.Minute {
		w.minute = now
		w.recent = map[Entry]bool{}
	}
	if w.recent[e] || len(w.recent) >= mostInMinute {
		return false
	}
	w.recent[e] = true
	if w.WS != "" && !disk.Exists(string(w.WS)) { // a project that is gone is not made again
		return true
	}
	e.TS = now.UnixMilli()
	path := filepath.Join(folder(w.WS), now.Format(time.DateOnly)+".jsonl")
	if !disk.Exists(path) {
		os.MkdirAll(folder(w.WS), 0o700)
		w.prune(now)
	}
	sync, err := disk.AppendUnsynced(path, e)
	if err != nil {
		diag.Warnf("%v", err)
		return true
	}
	go sync()
	return true
}

func (w *Writer) prune(now time.Time) {
	days, _ := disk.Files(folder(w.WS), ".jsonl")
	for _, day := range days {
		if day < now.AddDate(0, 0, -keptDays).Format(time.DateOnly) {
			disk.Remove(filepath.Join(folder(w.WS), day+".jsonl"))
		}
	}
}

// Read returns the entries from then on, the oldest first.
func Read(ws workspace.Dir, since time.Time) (entries []Entry, err error) {
	days, err := disk.Files(folder(ws), ".jsonl")
	for _, day := range days {
		if day < since.AddDate(0, 0, -1).Format(time.DateOnly) { // a file's day is that of its writer's time zone
			continue
		}
		for e, err := range disk.ReadLog[Entry](filepath.Join(folder(ws), day+".jsonl")) {
			if err != nil {
				return nil, err
			}
			if e.TS >= since.UnixMilli() {
				entries = append(entries, e)
			}
		}
	}
	return entries, err
}
