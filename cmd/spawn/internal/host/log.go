package host

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"termlings/lib/sys/disk"
	"termlings/lib/team/workspace"
)

const logLimit = 4 << 20

// A boundedLog keeps a terminal's raw output: the latest in its file, and what
// came before in a second one.
type boundedLog struct {
	mu   sync.Mutex
	path string
	file *os.File
	size int
}

func openLog(ws workspace.Dir, slug string) (*boundedLog, error) {
	path, err := disk.Child(ws.Path("store", "managed-runtime-logs"), "agent-"+slug, ".log")
	if err == nil {
		err = disk.MakeFolder(filepath.Dir(path))
	}
	if err != nil {
		return nil, err
	}
	l := &boundedLog{path: path}
	return l, l.rotate()
}

func (l *boundedLog) rotate() (err error) {
	l.file.Close()
	os.Remove(l.path + ".1") // renaming over a file would make ext4 flush this one
	os.Rename(l.path, l.path+".1")
	l.size = 0
	l.file, err = os.OpenFile(l.path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	return err
}

// Write ignores errors: a full disk must not stop the agent.
func (l *boundedLog) Write(output []byte) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.size+len(output) > logLimit {
		l.rotate()
	}
	l.file.Write(output)
	l.size += len(output)
}

// note adds a line of the launcher's own.
func (l *boundedLog) note(line string) {
	l.Write(fmt.Appendf(nil, "\r\n[termlings %s: %s]\r\n", time.Now().Format(time.DateTime), line))
}
