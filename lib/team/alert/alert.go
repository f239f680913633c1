// Package alert gets the operator's attention: in an open console, or else through
// the command in settings.notify.
package alert

import (
	"cmp"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/jsonx"
	"termlings/lib/sys/proc"
	"termlings/lib/sys/text"
	"termlings/lib/team/roster"
	"termlings/lib/team/trust"
	"termlings/lib/team/workspace"
)

// A Kind says what has happened.
type Kind string

const (
	Request       Kind = "request"
	Blocked       Kind = "blocked"
	Failed        Kind = "failed"
	Limited       Kind = "limited"
	Budget        Kind = "budget"
	LandingFailed Kind = "landing-failed"
	RunEnded      Kind = "run-ended"
)

// An Event is one line of the log, and the input of the command.
type Event struct {
	TS      int64  `json:"ts"`
	Kind    Kind   `json:"kind"`
	Project string `json:"project"`
	Agent   string `json:"agent,omitempty"`
	// Text is one line.
	Text string `json:"text"`
	// Repeats counts those like it that were folded since the last.
	Repeats int `json:"repeats,omitempty"`
}

// foldTime is how long after an event its repeats are kept back.
const foldTime = 10 * time.Minute

// key is the same for repeats. An agent's failed landings are one trouble, which it mends by itself.
func (e Event) key() string {
	key := string(e.Kind) + " " + e.Agent
	if e.Kind == LandingFailed {
		return key
	}
	return key + " " + e.Text
}

// A fold is the last event of one key that went out, and how many have not since.
type fold struct {
	At      int64 `json:"at"`
	Repeats int   `json:"repeats"`
}

func folder(ws workspace.Dir) string { return ws.Path("store", "alerts") }

// LogPath returns the file of events, which consoles follow.
func LogPath(ws workspace.Dir) string { return filepath.Join(folder(ws), "events.jsonl") }

// ErrorsPath returns the file with what the command last wrote to standard error.
func ErrorsPath(ws workspace.Dir) string { return filepath.Join(folder(ws), "notify.log") }

func listenersPath(ws workspace.Dir) string { return filepath.Join(folder(ws), "consoles") }

// Raise tells the operator of an event, unless it is a repeat. It waits for nobody. What
// it is about is already stored, so a failure is only a warning.
func Raise(ws workspace.Dir, e Event) {
	if err := raise(ws, e); err != nil {
		diag.Warnf("the operator was not notified: %v", err)
	}
}

func raise(ws workspace.Dir, e Event) error {
	const mostLog = 1 << 20
	config, _ := ws.Config() // an open console hears of it even so
	e.TS = time.Now().UnixMilli()
	e.Project = cmp.Or(config.ProjectName, filepath.Base(ws.Project()))
	e.Text = text.Cut(text.Line(e.Text), 500)
	folded := false
	err := disk.UpdateJSON(filepath.Join(folder(ws), "folds.json"), disk.Disposable, func(folds *map[string]fold, _ bool) error {
		last := (*folds)[e.key()]
		folded = e.Kind != RunEnded && e.TS-last.At < foldTime.Milliseconds()
		next := fold{At: e.TS}
		if folded {
			next = fold{At: last.At, Repeats: last.Repeats + 1}
		}
		e.Repeats = last.Repeats
		maps.DeleteFunc(*folds, func(_ string, f fold) bool { return e.TS-f.At > 24*time.Hour.Milliseconds() })
		if *folds == nil {
			*folds = map[string]fold{}
		}
		(*folds)[e.key()] = next
		return nil
	})
	if folded && err == nil {
		return nil
	}
	if isListening(ws) {
		return disk.Append(LogPath(ws), e)
	}
	if info, err := os.Stat(LogPath(ws)); err == nil && info.Size() > mostLog {
		os.Remove(LogPath(ws))
	}
	return notify(ws, config.Settings.Notify, e)
}

func notify(ws workspace.Dir, command string, e Event) error {
	if command == "" {
		return nil
	}
	if err := trust.Require(ws); err != nil {
		return err
	}
	line, err := jsonx.Marshal(e)
	if err != nil {
		return err
	}
	// The line fits in the pipe, so this process may end before the command reads it.
	input, writer, err := os.Pipe()
	if err != nil {
		return err
	}
	defer input.Close()
	writer.Write(append(line, '\n'))
	writer.Close()
	errors, err := os.Create(ErrorsPath(ws))
	if err != nil {
		return err
	}
	defer errors.Close()
	cmd := exec.Command("/bin/sh", "-c", command)
	cmd.Dir = "/" // agents write the project's files, in place or by landing
	cmd.Env = roster.Caller{}.Environ(ws, os.Environ())
	cmd.Stdin = input
	cmd.Stderr = errors
	return proc.Detach(cmd)
}

// Listen marks a console as open, until this process ends or stop is called.
func Listen(ws workspace.Dir) (stop func()) {
	disk.MakeFolder(folder(ws))
	mark, _ := os.OpenFile(listenersPath(ws), os.O_RDONLY|os.O_CREATE, 0o600) // without it, the command is run as well
	syscall.Flock(int(mark.Fd()), syscall.LOCK_SH)
	return func() { mark.Close() }
}

func isListening(ws workspace.Dir) bool {
	// One asker at a time, or each would take the other for a console.
	turn, err := disk.Acquire(listenersPath(ws) + ".turn")
	if err != nil {
		return false
	}
	defer turn.Release()
	mark, err := os.Open(listenersPath(ws))
	if err != nil {
		return false
	}
	defer mark.Close()
	return syscall.Flock(int(mark.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) == syscall.EWOULDBLOCK
}
