package mail

import (
	"slices"
	"time"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/jsonx"
	"termlings/lib/team/workspace"
)

// An Index is index.json: every thread, in order of first use. Termlings 0.3.19
// finds threads only through it.
type Index struct {
	Channels  []Tally      `json:"channels"`
	DMs       []Tally      `json:"dms"`
	UpdatedAt int64        `json:"updatedAt"`
	Unknown   jsonx.Object `json:",unknown"`
}

// A Tally counts the messages of a channel (Name) or to a recipient (Target).
type Tally struct {
	Name    string       `json:"name,omitempty"`
	Target  string       `json:"target,omitempty"`
	Count   int          `json:"count"`
	LastTS  int64        `json:"lastTs"`
	Unknown jsonx.Object `json:",unknown"`
}

func indexPath(ws workspace.Dir) string { return ws.Path("store", "messages", "index.json") }

// ReadIndex returns the index, counting history afresh if the file is missing.
func ReadIndex(ws workspace.Dir) (Index, error) {
	var index Index
	found, err := disk.ReadJSON(indexPath(ws), &index)
	if !found && err == nil {
		err = index.rebuild(ws)
	}
	return index, diag.Hint(err, "deleting %s is safe: it is made again from history", indexPath(ws))
}

// record appends m to its thread at path and counts it.
func record(ws workspace.Dir, path string, m Message) error {
	// Made before the append, or parallel first sends would count each other twice.
	if !disk.Exists(indexPath(ws)) {
		updateIndex(ws, func(*Index) {})
	}
	if err := disk.Append(path, m); err != nil {
		return err
	}
	updateIndex(ws, func(index *Index) { index.count(m.thread(), m.TS) })
	return nil
}

// updateIndex only warns: no message depends on the index.
func updateIndex(ws workspace.Dir, change func(*Index)) {
	err := disk.UpdateJSON(indexPath(ws), disk.Durable, func(index *Index, found bool) (err error) {
		index.UpdatedAt = time.Now().UnixMilli()
		if !found {
			return index.rebuild(ws)
		}
		change(index)
		return nil
	})
	if err != nil {
		diag.Warnf("the index of threads is out of date (deleting it is safe): %v", err)
	}
}

func (index *Index) count(t thread, ts int64) {
	list, fresh := &index.DMs, Tally{Target: t.name}
	if t.folder == channels {
		list, fresh = &index.Channels, Tally{Name: t.name}
	}
	i := slices.IndexFunc(*list, func(known Tally) bool { return known.Name == fresh.Name && known.Target == fresh.Target })
	if i < 0 {
		i = len(*list)
		*list = append(*list, fresh)
	}
	(*list)[i].Count++
	(*list)[i].LastTS = max((*list)[i].LastTS, ts)
}

func (index *Index) rebuild(ws workspace.Dir) error {
	threads, err := listThreads(ws, channels, dms)
	for _, t := range threads {
		path, _ := t.path(ws)
		for m, err := range disk.ReadLog[Message](path) {
			if err != nil {
				return err
			}
			index.count(t, m.TS)
		}
	}
	return err
}
