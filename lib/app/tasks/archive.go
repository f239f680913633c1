package tasks

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"time"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/team/workspace"
)

// An Archive sums up the completed tasks that have moved to completed.jsonl, so
// that everyday commands need not read them.
type Archive struct {
	// Bytes is how much of the log counts.
	Bytes int64 `json:"bytes"`
	Count int   `json:"count"`
	// ByAssignee counts them for each [Handle].
	ByAssignee map[string]int `json:"byAssignee"`
}

func (a *Archive) count(t *Task, step int) {
	a.Count += step
	if a.ByAssignee == nil {
		a.ByAssignee = map[string]int{}
	}
	if t.AssignedTo != "" {
		a.ByAssignee[t.AssignedTo] += step
	}
}

// An archiveLine puts a task into the archive, or takes the one with an id out again.
type archiveLine struct {
	Task     *Task  `json:"task,omitempty"`
	Recalled string `json:"recalled,omitempty"`
}

func archivePath(ws workspace.Dir) string { return ws.Path("store", "tasks", "completed.jsonl") }

// toArchive returns the completed tasks that are due to leave the board. They go
// in batches, so that most changes write one file.
func (b *Board) toArchive() (old []*Task) {
	const kept, most = 50, 100
	stays := map[string]bool{}
	for _, t := range b.Tasks {
		if b.byID[t.ID] != t { // the archive holds one task for each id
			stays[t.ID] = true
		}
		for _, id := range t.BlockedBy {
			stays[id] = stays[id] || t.Status != Completed
		}
	}
	for _, t := range b.Tasks {
		if t.Status == Completed && !stays[t.ID] {
			old = append(old, t)
		}
	}
	if len(old) <= most {
		return nil
	}
	slices.SortStableFunc(old, func(a, b *Task) int { return cmp.Compare(a.UpdatedAt, b.UpdatedAt) })
	return old[:len(old)-kept]
}

// updateArchive writes down what has come back to the board, and moves out what is due.
func (b *Board) updateArchive() error {
	var lines []archiveLine
	for _, id := range b.recalled {
		lines = append(lines, archiveLine{Recalled: id})
	}
	for _, t := range b.toArchive() {
		lines = append(lines, archiveLine{Task: t})
		b.Archive.count(t, 1)
		delete(b.byID, t.ID)
	}
	if lines == nil {
		return nil
	}
	b.Tasks = slices.DeleteFunc(b.Tasks, func(t *Task) bool { return b.byID[t.ID] == nil })
	if err := b.prepareArchive(); err != nil {
		return err
	}
	if err := disk.Append(archivePath(b.ws), lines...); err != nil {
		return err
	}
	info, err := os.Stat(archivePath(b.ws))
	if err == nil {
		b.Archive.Bytes = info.Size()
	}
	return err
}

// prepareArchive leaves the log with just what counts.
func (b *Board) prepareArchive() error {
	log := archivePath(b.ws)
	if b.Archive.Bytes > 0 {
		if err := b.checkArchive(); err != nil {
			return err
		}
		return os.Truncate(log, b.Archive.Bytes)
	}
	// A crash may have left it, but so may the loss of tasks.json.
	if disk.Exists(log) {
		if err := disk.Rename(log, fmt.Sprintf("%s.%d", log, time.Now().UnixMilli())); err != nil {
			return err
		}
	}
	return b.ws.RaiseVersion()
}

func (b *Board) checkArchive() error {
	info, err := os.Stat(archivePath(b.ws))
	if err == nil && info.Size() < b.Archive.Bytes {
		err = fmt.Errorf("%s has %d bytes, and tasks.json expects %d", archivePath(b.ws), info.Size(), b.Archive.Bytes)
	}
	return diag.Hint(err, "restore it, or set archive.bytes in tasks.json to its size")
}

// archived returns the tasks in the archive, in order of creation.
func (b *Board) archived() ([]*Task, error) {
	if b.Archive.Bytes == 0 || b.archiveRead {
		return b.inArchive, nil
	}
	if err := b.checkArchive(); err != nil {
		return nil, err
	}
	seen := map[string]bool{}
	var all []*Task
	for line, err := range disk.ReadSpansBackward[archiveLine](archivePath(b.ws), []disk.Span{{End: b.Archive.Bytes}}) {
		if err != nil {
			return nil, err
		}
		if t := line.Task; t != nil && !seen[t.ID] && b.byID[t.ID] == nil {
			all = append(all, t)
			seen[t.ID] = true
		}
		seen[line.Recalled] = true
	}
	slices.Reverse(all)
	b.inArchive = byCreation(all)
	b.archiveRead = true
	return b.inArchive, nil
}

func byCreation(all []*Task) []*Task {
	slices.SortStableFunc(all, func(a, b *Task) int { return cmp.Compare(a.CreatedAt, b.CreatedAt) })
	return all
}

// All returns every task, the archived ones included, in order of creation.
func (b *Board) All() ([]*Task, error) {
	old, err := b.archived()
	if len(old) == 0 {
		return b.Tasks, err
	}
	return byCreation(slices.Concat(old, b.Tasks)), nil
}

// recall brings the wanted tasks back from the archive, so that they can be changed
// or depended on.
func (b *Board) recall(wanted func(*Task) bool) error {
	old, err := b.archived()
	b.inArchive = nil
	for _, t := range old {
		if !wanted(t) {
			b.inArchive = append(b.inArchive, t)
			continue
		}
		b.add(t)
		b.Archive.count(t, -1)
		b.recalled = append(b.recalled, t.ID)
	}
	if len(b.inArchive) < len(old) {
		byCreation(b.Tasks)
	}
	return err
}
