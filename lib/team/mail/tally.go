package mail

import (
	"maps"
	"os"

	"termlings/lib/sys/disk"
	"termlings/lib/team/workspace"
)

// A Tally counts the messages of a channel (Name) or to a recipient (Target).
type Tally struct {
	Name   string `json:"name,omitempty"`
	Target string `json:"target,omitempty"`
	Count  int    `json:"count"`
	LastTS int64  `json:"lastTs" jsonx:"truncate"`
}

// A partialCount covers the first Offset bytes of a thread's file.
type partialCount struct {
	Offset int64 `json:"offset"`
	Count  int   `json:"count"`
	LastTS int64 `json:"lastTs" jsonx:"truncate"`
}

// Tallies counts the messages of every thread. It keeps a cache, so it reads
// only what was added since the last call, and senders have nothing to update.
func Tallies(ws workspace.Dir) (ofChannels, ofRecipients []Tally, err error) {
	threads, err := listThreads(ws, channels, dms)
	if err != nil {
		return nil, nil, err
	}
	cachePath := ws.Path("store", "messages", "counts.json")
	var cached map[string]partialCount
	if _, err := disk.ReadJSON(cachePath, &cached); err != nil {
		cached = nil // count again from the start
	}
	counts := map[string]partialCount{}
	for _, t := range threads {
		key := t.folder + "/" + t.name
		counted, err := t.countFrom(ws, cached[key])
		if err != nil {
			return nil, nil, err
		}
		counts[key] = counted
		switch {
		case counted.Count == 0:
		case t.folder == channels:
			ofChannels = append(ofChannels, Tally{Name: t.name, Count: counted.Count, LastTS: counted.LastTS})
		default:
			ofRecipients = append(ofRecipients, Tally{Target: t.name, Count: counted.Count, LastTS: counted.LastTS})
		}
	}
	if !maps.Equal(counts, cached) {
		disk.WriteJSON(cachePath, counts, disk.Disposable) // a failure only slows the next call
	}
	return ofChannels, ofRecipients, nil
}

// countFrom adds to counted the messages that t has gained since.
func (t thread) countFrom(ws workspace.Dir, counted partialCount) (partialCount, error) {
	path, err := t.path(ws)
	if err != nil {
		return counted, err
	}
	info, err := os.Stat(path)
	if err != nil || info.Size() == counted.Offset {
		return counted, err
	}
	if info.Size() < counted.Offset {
		counted = partialCount{} // somebody has trimmed the history
	}
	log := disk.Follower[Message]{Path: path, Offset: counted.Offset}
	for m, err := range log.Read() {
		if err != nil {
			return counted, err
		}
		counted.Count++
		counted.LastTS = max(counted.LastTS, m.TS)
	}
	counted.Offset = log.Offset
	return counted, nil
}
