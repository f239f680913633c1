package mail

import (
	"strings"

	"termlings/lib/sys/disk"
	"termlings/lib/team/roster"
	"termlings/lib/team/workspace"
)

const pausedSuffix = ".paused"

func pausePath(ws workspace.Dir, slug string) (string, error) {
	return disk.Child(QueueFolder(ws), slug, pausedSuffix)
}

// Pause keeps automatic mail in an agent's queue until [Resume], also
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
	wake(queue)
	return nil
}

// Paused reports whether an agent's mail is paused.
func Paused(ws workspace.Dir, slug string) bool {
	path, err := pausePath(ws, slug)
	return err == nil && disk.Exists(path)
}

// Automatic reports whether no person sent it. Timers and notices count with
// agents' own mail, since agents can set those off too.
func (s Sender) Automatic() bool {
	return !strings.HasPrefix(s.From, "human:") && (s.FromSlug != "" || s.FromDNA != roster.OperatorDNA)
}
