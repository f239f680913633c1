package main

import (
	"os"
	"sync"

	"golang.org/x/sys/unix"

	"termlings/lib/team/due"
	"termlings/lib/team/workspace"
)

const logLimit = 4 << 20

// A boundedLog keeps the output of a daemon in the background as a launcher keeps
// a terminal's: the latest in its file, and what came before in a second one.
type boundedLog struct {
	mu      sync.Mutex
	path    string
	streams []*os.File
}

// logOf takes charge of those streams that "scheduler start" has pointed at the
// log. Output that goes anywhere else is the user's to keep.
func logOf(ws workspace.Dir, streams ...*os.File) *boundedLog {
	l := &boundedLog{path: due.SchedulerLogPath(ws)}
	named, _ := os.Stat(l.path)
	for _, stream := range streams {
		if held, err := stream.Stat(); err == nil && os.SameFile(held, named) {
			l.streams = append(l.streams, stream)
		}
	}
	return l
}

// makeRoom begins a new file if this one is full. A failure must not stop the
// work, so it only leaves that to the next call.
func (l *boundedLog) makeRoom() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.streams) == 0 {
		return
	}
	if held, err := l.streams[0].Stat(); err != nil || held.Size() < logLimit {
		return
	}
	os.Rename(l.path, l.path+".1")
	fresh, err := os.OpenFile(l.path, os.O_WRONLY|os.O_CREATE|os.O_EXCL|os.O_APPEND, 0o666)
	if err != nil {
		return
	}
	defer fresh.Close()
	for _, stream := range l.streams {
		unix.Dup2(int(fresh.Fd()), int(stream.Fd()))
	}
}
