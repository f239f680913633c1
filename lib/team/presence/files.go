// Package presence owns the session and typing files, and says from them who
// is online and what they are doing. The files are disposable: a launcher makes
// its own again, and any reader removes stale ones.
package presence

import (
	"io"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"termlings/lib/sys/disk"
	"termlings/lib/sys/jsonx"
	"termlings/lib/team/workspace"
)

// Heartbeat is how often a launcher must write its session.
const Heartbeat = 5 * time.Second

const (
	sessionLife  = 35 * time.Second
	typingLife   = 12 * time.Second
	afterMessage = 2 * time.Second // typing is hidden for this long
)

// A State is what an agent is doing.
type State string

const (
	Working State = "working"
	Idle    State = "idle"
	Blocked State = "blocked" // on a person
	Failed  State = "failed"  // its last turn did, or its program has crashed
	Limited State = "limited" // by a budget, or by its provider
	Unknown State = "unknown"
	Offline State = "offline"
)

// A Session is the file that says an agent is online.
type Session struct {
	ID          string `json:"sessionId"`
	Name        string `json:"name"`
	DNA         string `json:"dna"`
	JoinedAt    int64  `json:"joinedAt" jsonx:"truncate"`
	LastSeenAt  int64  `json:"lastSeenAt" jsonx:"truncate"`
	Runtime     string `json:"runtime,omitempty"`
	LauncherPID int    `json:"launcherPid,omitempty"`
	RuntimePID  int    `json:"runtimePid,omitempty"`

	// Termlings 0.3.19 writes none of the rest.
	Slug  string `json:"slug,omitempty"`
	State State  `json:"state,omitempty"`
	Why   string `json:"why,omitempty"`
	Since int64  `json:"since,omitempty" jsonx:"truncate"`
	// Rule has decided the state, and Report is the program's latest, such as "blocked (permission)".
	Rule   Rule   `json:"rule,omitempty"`
	Report string `json:"report,omitempty"`
	// Until is when a failed or limited agent is tried again, if it will be.
	Until int64 `json:"until,omitempty" jsonx:"truncate"`
	// Refused means that the provider keeps refusing the key or account, which only the operator can mend.
	Refused bool `json:"refused,omitempty"`
	// Held says why mail is not being handed over.
	Held string `json:"held,omitempty"`
}

func sessionFolder(ws workspace.Dir) string { return ws.Path("store", "sessions") }
func typingFolder(ws workspace.Dir) string  { return ws.Path("store", "presence") }

// Publish writes s as seen just now.
func Publish(ws workspace.Dir, s Session) error {
	path, err := disk.Child(sessionFolder(ws), s.ID, ".json")
	if err != nil {
		return err
	}
	s.LastSeenAt = time.Now().UnixMilli()
	return disk.WriteJSON(path, s, disk.Disposable)
}

// Withdraw removes a session's files.
func Withdraw(ws workspace.Dir, session string) {
	if path, err := disk.Child(sessionFolder(ws), session, ".json"); err == nil {
		os.Remove(path)
	}
	if path, err := typingPath(ws, session); err == nil {
		os.Remove(path)
	}
}

type typingFlag struct {
	Typing    bool   `json:"typing"`
	Source    string `json:"source"`
	UpdatedAt int64  `json:"updatedAt" jsonx:"truncate"`
}

func typingPath(ws workspace.Dir, session string) (string, error) {
	return disk.Child(typingFolder(ws), session, ".typing.json")
}

// SetTyping writes a session's flag. It does so in place, for tail -f, and
// under a lock that keeps our own readers from seeing it empty.
func SetTyping(ws workspace.Dir, session string, typing bool) error {
	path, err := typingPath(ws, session)
	if err != nil {
		return err
	}
	if err := disk.MakeFolder(filepath.Dir(path)); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	defer file.Close()
	line, _ := jsonx.Marshal(typingFlag{typing, "terminal", time.Now().UnixMilli()})
	syscall.Flock(int(file.Fd()), syscall.LOCK_EX)
	if err = file.Truncate(0); err == nil {
		_, err = file.Write(append(line, '\n'))
	}
	return err
}

// Typing returns a session's flag as it is stored, and whether there is one.
func Typing(ws workspace.Dir, session string) (typing, found bool) {
	flag := readTyping(ws, session)
	return flag.Typing, flag.UpdatedAt != 0
}

func readTyping(ws workspace.Dir, session string) (flag typingFlag) {
	path, err := typingPath(ws, session)
	if err != nil {
		return flag
	}
	file, err := os.Open(path)
	if err != nil {
		return flag
	}
	defer file.Close()
	syscall.Flock(int(file.Fd()), syscall.LOCK_SH)
	data, _ := io.ReadAll(io.LimitReader(file, 4096))
	if jsonx.Unmarshal(data, &flag) != nil {
		return typingFlag{}
	}
	return flag
}
