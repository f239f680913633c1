package mail

import (
	"os"
	"strings"
	"time"

	"termlings/lib/disk"
	"termlings/lib/workspace"
)

const pausedSuffix = ".paused"

func pausePath(ws workspace.Dir, slug string) (string, error) {
	return disk.Child(QueueFolder(ws), slug, pausedSuffix)
}

// Pause keeps other agents' mail in an agent's queue until [Resume], also
// across restarts.
func Pause(ws workspace.Dir, slug string) error {
	path, err := pausePath(ws, slug)
	if err != nil {
		return err
	}
	return disk.Write(path, nil, disk.Durable)
}

// Resume ends a pause, if there is one.
func Resume(ws workspace.Dir, slug string) error {
	path, err := pausePath(ws, slug)
	if err != nil {
		return err
	}
	if err := disk.Remove(path); err != nil {
		return err
	}
	queue, _ := QueuePath(ws, slug)
	os.Chtimes(queue, time.Now(), time.Now()) // wakes the launcher; with no queue there is no need
	return nil
}

// Paused reports whether an agent's mail is paused.
func Paused(ws workspace.Dir, slug string) bool {
	path, err := pausePath(ws, slug)
	return err == nil && disk.Exists(path)
}

// IsAgent reports whether the sender is an agent, and no person or timer.
func (s Sender) IsAgent(ws workspace.Dir) bool {
	return strings.HasPrefix(s.ReplyAddress(ws), "agent:")
}
