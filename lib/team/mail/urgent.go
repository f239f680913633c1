package mail

import (
	"cmp"
	"os"

	"termlings/lib/sys/disk"
	"termlings/lib/team/workspace"
)

// An Urgency says how soon mail reaches an agent that is in a turn.
type Urgency string

const (
	// Usual mail waits for the turn's end.
	Usual Urgency = ""
	// Now reaches the agent at its next step, and Interrupt ends the turn first.
	Now       Urgency = "now"
	Interrupt Urgency = "interrupt"
)

// A file beside the queue says that it may hold urgent mail, which spares a reading
// of the whole queue before each batch.
const urgentSuffix = ".urgent"

func markUrgent(queue string) error {
	defer wake(queue)
	return disk.Write(queue+urgentSuffix, nil, disk.Disposable)
}

// Urgent returns the urgent mail in an agent's queue that no pause holds back.
func Urgent(ws workspace.Dir, slug string) (items []Item, err error) {
	queue, err := QueuePath(ws, slug)
	// The mark goes first, so that one which a sender sets meanwhile stays.
	if err != nil || os.Remove(queue+urgentSuffix) != nil {
		return nil, err
	}
	found := false
	paused := Paused(ws, slug)
	for item, readErr := range queued(ws, slug, nil) {
		err = readErr
		found = found || item.Urgency != Usual
		if item.Urgency != Usual && !(paused && item.Automatic()) {
			items = append(items, item)
		}
	}
	if found || err != nil {
		err = cmp.Or(err, disk.Write(queue+urgentSuffix, nil, disk.Disposable))
	}
	return items, err
}
