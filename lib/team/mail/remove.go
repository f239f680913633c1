package mail

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"time"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/team/workspace"
)

// Writing a long queue anew for each batch would take quadratic time. So a file
// beside it marks how much of its start has been taken, until that is half of it.
const takenSuffix = ".taken"

// takenMark fits no queue that has been written anew, as that lacks what was taken.
func takenMark(queue string) (m disk.Mark) {
	disk.ReadJSON(queue+takenSuffix, &m) // without it mail is seen twice, and none is lost
	return m
}

func takenBytes(queue string) int64 {
	if m := takenMark(queue); m.Offset > 0 && disk.MarkAt(queue, m.Offset) == m {
		return m.Offset
	}
	return 0
}

// Remove takes items out of an agent's queue, once the agent has them. Damaged
// lines move to a file beside the queue.
func Remove(ws workspace.Dir, slug string, items []Item) error {
	const shortQueue = 256 << 10
	path, err := QueuePath(ws, slug)
	if err != nil {
		return err
	}
	lock, err := disk.Acquire(path)
	if err != nil {
		return err
	}
	defer lock.Release()
	taken := map[string]bool{}
	for _, item := range items {
		taken[item.ID] = true
	}
	start := takenBytes(path)
	if info, err := os.Stat(path); err == nil && info.Size() > shortQueue {
		if end, leading := endOfLeading(path, start, taken); leading && end < info.Size()/2 {
			err := disk.WriteJSON(path+takenSuffix, disk.MarkAt(path, end), disk.Durable)
			wake(path)
			return err
		}
	}
	if err := rewrite(lock, path, start, taken); err != nil || start == 0 {
		return err
	}
	return dropStaleMark(path)
}

// endOfLeading returns where the taken items end, if they are the lines at start.
func endOfLeading(path string, start int64, taken map[string]bool) (end int64, leading bool) {
	file, err := os.Open(path)
	if err != nil {
		return 0, false
	}
	defer file.Close()
	lines := bufio.NewReader(io.NewSectionReader(file, start, int64(disk.Document)))
	missing := maps.Clone(taken)
	end = start
	for {
		line, readErr := lines.ReadBytes('\n')
		item, blank, err := disk.DecodeLine[Item](line)
		item.identify()
		if readErr != nil || err != nil || !blank && !taken[item.ID] {
			return end, len(missing) == 0
		}
		delete(missing, item.ID)
		end += int64(len(line))
	}
}

func rewrite(lock *disk.Lock, path string, start int64, taken map[string]bool) error {
	data, err := disk.Read(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	kept := data[:0] // never ahead of the line being read
	var damaged []string
	for line := range bytes.Lines(data[min(start, int64(len(data))):]) {
		item, blank, err := disk.DecodeLine[Item](line)
		item.identify()
		if err != nil {
			damaged = append(damaged, string(line))
		} else if !blank && !taken[item.ID] {
			kept = append(kept, line...)
		}
	}
	if len(damaged) > 0 {
		if err := disk.Append(path+".damaged", damaged...); err != nil {
			return err
		}
		diag.Warnf("moved damaged lines to %s.damaged", path)
	}
	return lock.Replace(kept, disk.Durable) // even with nothing: see MakeQueue
}

// dropStaleMark locks afresh, since another may have set a mark after the rewrite.
func dropStaleMark(path string) error {
	lock, err := disk.Acquire(path)
	if err != nil {
		return err
	}
	defer lock.Release()
	if takenBytes(path) > 0 {
		return nil
	}
	return disk.Remove(path + takenSuffix)
}

// wake has those who watch a queue look at it again. With no queue there is no need.
func wake(queue string) { os.Chtimes(queue, time.Now(), time.Now()) }
