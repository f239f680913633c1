package mail

import (
	"strings"

	"termlings/lib/disk"
	"termlings/lib/workspace"
)

const pausedSuffix = ".paused"

// PausePath returns the file to watch for [Pause] and [Resume].
func PausePath(ws workspace.Dir, slug string) (string, error) {
	return disk.Child(QueueFolder(ws), slug, pausedSuffix)
}

// Pause keeps other agents' mail in an agent's queue until [Resume], also
// across restarts.
func Pause(ws workspace.Dir, slug string) error {
	path, err := PausePath(ws, slug)
	if err != nil {
		return err
	}
	return disk.Write(path, nil, disk.Durable)
}

// Resume ends a pause, if there is one.
func Resume(ws workspace.Dir, slug string) error {
	path, err := PausePath(ws, slug)
	if err != nil {
		return err
	}
	return disk.Remove(path)
}

// Paused reports whether an agent's mail is paused.
func Paused(ws workspace.Dir, slug string) bool {
	path, err := PausePath(ws, slug)
	return err == nil && disk.Exists(path)
}

// IsAgent reports whether the sender is an agent, and no person or timer.
func (s Sender) IsAgent(ws workspace.Dir) bool {
	return strings.HasPrefix(s.ReplyAddress(ws), "agent:")
}
