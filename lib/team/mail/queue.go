package mail

import (
	"errors"
	"fmt"
	"hash/fnv"
	"iter"
	"os"
	"path/filepath"
	"time"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/jsonx"
	"termlings/lib/team/workspace"
)

// An Item is a message in an agent's queue.
type Item struct {
	ID string `json:"id"`
	Sender
	Text    string       `json:"text"`
	TS      int64        `json:"ts" jsonx:"truncate"`
	Channel string       `json:"channel,omitempty"`
	Urgency Urgency      `json:"urgency,omitempty"`
	Unknown jsonx.Object `json:",unknown"`
}

// IDs returns those of items.
func IDs(items []Item) (ids []string) {
	for _, item := range items {
		ids = append(ids, item.ID)
	}
	return ids
}

// identify gives an item of Termlings 0.3.19, which has no id, one that is the
// same each time it is read.
func (item *Item) identify() {
	if item.ID == "" {
		hash := fnv.New32a()
		hash.Write([]byte(item.From + "\x00" + item.Text))
		item.ID = fmt.Sprintf("msg_%d_%08x", item.TS, hash.Sum32())
	}
}

const queueSuffix = ".queue.jsonl"

const damagedSuffix = queueSuffix + ".damaged"

// QueueFolder returns what to watch for everyone's mail.
func QueueFolder(ws workspace.Dir) string { return ws.Path("store", "message-queue") }

// SetAside returns the files that hold damaged lines taken out of queues.
func SetAside(ws workspace.Dir) (paths []string) {
	slugs, _ := disk.Files(QueueFolder(ws), damagedSuffix)
	for _, slug := range slugs {
		paths = append(paths, filepath.Join(QueueFolder(ws), slug+damagedSuffix))
	}
	return paths
}

// QueuePath returns the file to watch for an agent's mail.
func QueuePath(ws workspace.Dir, slug string) (string, error) {
	return disk.Child(QueueFolder(ws), slug, queueSuffix)
}

// MakeQueue makes an agent's queue if it is missing. A watch on a missing file
// must watch its folder, and so wakes for everyone's mail.
func MakeQueue(ws workspace.Dir, slug string) error { return enqueue(ws, slug) }

func enqueue(ws workspace.Dir, slug string, items ...Item) error {
	path, err := QueuePath(ws, slug)
	if err != nil {
		return err
	}
	return disk.Append(path, items...)
}

// queueRoom is the size from which a queue takes no more automatic mail. People's
// mail has as much again, so that it still passes a pause.
const queueRoom = 32 << 20

func checkRoom(ws workspace.Dir, slug string, from Sender) error {
	path, err := QueuePath(ws, slug)
	room := int64(queueRoom)
	if !from.Automatic() {
		room *= 2
	}
	if info, statErr := os.Stat(path); statErr != nil || info.Size() < room || info.Size()-takenBytes(path) < room {
		return err
	}
	return diag.Hint(fmt.Errorf("the mail that waits for %s has reached the limit of %d MiB", slug, room>>20),
		"send this again once it has taken some; 'termlings inbox %s' says why it has not", slug)
}

// post is enqueue for new mail, which must find room.
func post(ws workspace.Dir, slug string, item Item) error {
	path, err := QueuePath(ws, slug)
	if err != nil {
		return err
	}
	lock, err := disk.Acquire(path)
	if err != nil {
		return err
	}
	defer lock.Release()
	if err := checkRoom(ws, slug, item.Sender); err != nil {
		return err
	}
	if err := disk.AppendLocked(lock, item); err != nil || item.Urgency == Usual {
		return err
	}
	return markUrgent(path)
}

// Pending returns the mail that waits for an agent, oldest first. That leaves out the
// mail of the turn that it is in, which stays in the queue until the turn has ended well.
func Pending(ws workspace.Dir, slug string) ([]Item, error) {
	return collect(queued(ws, slug, inHand(ws, slug, true)))
}

// Untyped is [Pending] without what has been typed into the agent's terminal.
func Untyped(ws workspace.Dir, slug string) ([]Item, error) {
	return collect(queued(ws, slug, inHand(ws, slug, false)))
}

func collect(all iter.Seq2[Item, error]) (items []Item, err error) {
	for item, err := range all {
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	return items, nil
}

// Next returns the oldest mail that no pause holds back: as many items as it takes
// to pass size bytes, and none with an id in except. Held is whether it passed over any.
func Next(ws workspace.Dir, slug string, size int, except []string) (items []Item, held bool, err error) {
	const overhead = 64 // of the shortest envelope
	paused := Paused(ws, slug)
	for item, err := range queued(ws, slug, except) {
		if err != nil {
			return nil, false, err
		}
		if paused && item.Automatic() {
			held = true
			continue
		}
		items = append(items, item)
		size -= len(item.Text) + overhead
		if size < 0 {
			break
		}
	}
	return items, held, nil
}

func queued(ws workspace.Dir, slug string, except []string) iter.Seq2[Item, error] {
	return func(yield func(Item, error) bool) {
		path, err := QueuePath(ws, slug)
		if err != nil {
			yield(Item{}, err)
			return
		}
		seen := map[string]bool{} // a send that is repeated after a crash queues its id twice
		for _, id := range except {
			seen[id] = true
		}
		for item, err := range disk.ReadLogAfter[Item](path, takenMark(path)) {
			item.identify()
			if (err != nil || !seen[item.ID]) && !yield(item, err) {
				return
			}
			seen[item.ID] = true
		}
	}
}

// Reserve keeps the launcher and "inbox --take" from handing over the same
// mail at once. After patience it goes ahead regardless, since mail seen twice
// under one id is better than mail that is stuck.
func Reserve(ws workspace.Dir, slug string, patience time.Duration) (release func()) {
	path, err := disk.Child(QueueFolder(ws), slug, ".handover")
	for deadline := time.Now().Add(patience); err == nil && time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		if lock, err := disk.TryLock(path); err == nil {
			return lock.Release
		} else if !errors.Is(err, disk.ErrLocked) {
			break
		}
	}
	return func() {}
}

// Holds reports whether a message is among those that are [Pending].
func Holds(ws workspace.Dir, slug, id string) (bool, error) {
	for item, err := range queued(ws, slug, inHand(ws, slug, true)) {
		if err != nil || item.ID == id {
			return err == nil, err
		}
	}
	return false, nil
}
