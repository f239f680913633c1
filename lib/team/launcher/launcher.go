// Package launcher is what other tools know of the process that hosts an agent:
// its record, whether it runs, how to stop it, and how to reach its terminal.
package launcher

import (
	"cmp"
	"errors"
	"fmt"
	"hash/fnv"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
	"time"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/jsonx"
	"termlings/lib/sys/proc"
	"termlings/lib/team/workspace"
)

// NoSandbox is the backend of an agent that runs on the host.
const NoSandbox = "off"

// A Record describes an agent's latest launch, running or ended.
type Record struct {
	Agent   string `json:"agent"`
	Runtime string `json:"runtime"`
	Preset  string `json:"preset,omitempty"`
	// ACP is the command of the agent that the builtin runtime hosts, if it is not ours.
	ACP string `json:"acp,omitempty"`
	// Route is the agent's in spawn.json at the time, as RUNTIME.PRESET.
	Route string `json:"route,omitempty"`
	// ChosenRuntime or Command is set if it was given in place of the agent's route.
	ChosenRuntime string   `json:"chosenRuntime,omitempty"`
	Command       []string `json:"command,omitempty"`
	// Checkout is own or shared, and ChosenCheckout the one asked for, if any.
	Checkout       string `json:"checkout,omitempty"`
	ChosenCheckout string `json:"chosenCheckout,omitempty"`
	Dir            string `json:"dir"`
	// Worktree is how the first release recorded the choice of own. It is only read.
	Worktree bool `json:"worktree,omitempty"`
	// On is the command that reaches its machine, if that is another, and ChosenOn the
	// one asked for, if any.
	On       string `json:"on,omitempty"`
	ChosenOn string `json:"chosenOn,omitempty"`
	// Sandbox is the backend, or "off", and ChosenSandbox the one asked for, if
	// any. Home holds a sandboxed runtime's own files.
	ChosenSandbox string `json:"chosenSandbox,omitempty"`
	Sandbox       string `json:"sandbox"`
	Home          string `json:"home,omitempty"`
	// Conversation identifies the runtime's own session. HadTurn is whether it
	// holds anything to resume.
	Conversation string `json:"conversation,omitempty"`
	HadTurn      bool   `json:"hadTurn,omitempty"`
	// Earlier are the agent's other conversations, the newest first.
	Earlier []Conversation `json:"earlier,omitempty"`
	// RiskAccepted means that the operator has said yes to a start that could reach the host.
	RiskAccepted bool `json:"riskAccepted,omitempty"`
	// ByAgentAt is when a manager started it, if the operator did not. It outlasts a crash.
	ByAgentAt int64 `json:"byAgentAt,omitempty"`
	// Crashes counts those in a row before this launch.
	Crashes    int          `json:"crashes,omitempty"`
	Socket     string       `json:"socket"`
	RuntimePID int          `json:"runtimePid"`
	StartedAt  int64        `json:"startedAt" jsonx:"truncate"`
	End        *End         `json:"end,omitempty"`
	Unknown    jsonx.Object `json:",unknown"`
}

// An End says how a launch ended.
type End struct {
	At      int64  `json:"at" jsonx:"truncate"`
	Status  int    `json:"status"`
	Stopped bool   `json:"stopped"` // on request
	Screen  string `json:"screen"`
	// Crash says what happened, if nobody meant it to end. RestartAt is then when it is
	// started again, or 0 once that has been given up.
	Crash     string `json:"crash,omitempty"`
	RestartAt int64  `json:"restartAt,omitempty" jsonx:"truncate"`
	// Repair marks an end that the launcher chose, which counts as no crash. With Renew,
	// the next start is to begin a conversation.
	Repair bool `json:"repair,omitempty"`
	Renew  bool `json:"renew,omitempty"`
	// Unlinked marks a crash that is the loss of the link to its machine.
	Unlinked bool `json:"unlinked,omitempty"`
}

// HasCrashed reports whether the launch ended in a crash, and nobody has stopped it since.
func (r Record) HasCrashed() bool { return r.End != nil && r.End.Crash != "" && !r.End.Stopped }

// A Conversation is one that an agent has had.
type Conversation struct {
	Runtime   string `json:"runtime"`
	ID        string `json:"id"`
	StartedAt int64  `json:"startedAt" jsonx:"truncate"`
}

// Enter makes a conversation the current one, and keeps the last one reachable.
func (r *Record) Enter(conversation string) {
	const kept = 20
	if r.Conversation != conversation && r.Conversation != "" && r.HadTurn {
		r.Earlier = slices.Insert(slices.Clone(r.Earlier), 0, Conversation{r.Runtime, r.Conversation, r.StartedAt})
	}
	r.Earlier = slices.DeleteFunc(r.Earlier[:min(len(r.Earlier), kept)], func(c Conversation) bool { return c.ID == conversation })
	r.Conversation = conversation
}

// Folder returns the directory of the records.
func Folder(ws workspace.Dir) string { return ws.Path("store", "launchers") }

// Read returns the record of an agent's latest launch, if it has had one.
func Read(ws workspace.Dir, slug string) (r Record, found bool, err error) {
	path, err := disk.Child(Folder(ws), slug, ".json")
	if err == nil {
		found, err = disk.ReadJSON(path, &r)
	}
	return r, found, err
}

// Write stores r. It is private because it holds a screen.
func Write(ws workspace.Dir, r Record) error {
	path, err := disk.Child(Folder(ws), r.Agent, ".json")
	if err != nil {
		return err
	}
	return disk.WriteJSON(path, r, disk.Secret)
}

// Update changes an agent's record, if it has one.
func Update(ws workspace.Dir, slug string, change func(*Record) error) error {
	path, err := disk.Child(Folder(ws), slug, ".json")
	if err != nil || !disk.Exists(path) {
		return err
	}
	return disk.UpdateJSON(path, disk.Secret, func(r *Record, _ bool) error { return change(r) })
}

// Own makes this process an agent's one launcher, or fails with disk.ErrLocked.
func Own(ws workspace.Dir, slug string) (*disk.Ownership, error) {
	path, err := disk.Child(Folder(ws), slug, ".owner")
	if err != nil {
		return nil, err
	}
	return disk.Own(path)
}

// Running reports whether an agent has a launcher, and its process id.
func Running(ws workspace.Dir, slug string) (pid int, running bool) {
	path, err := disk.Child(Folder(ws), slug, ".owner")
	if err != nil {
		return 0, false
	}
	return disk.Owner(path)
}

// AllRunning returns the slugs that have a launcher, SOUL.md or not.
func AllRunning(ws workspace.Dir) ([]string, error) {
	slugs, err := disk.Files(Folder(ws), ".owner")
	return slices.DeleteFunc(slugs, func(slug string) bool { _, running := Running(ws, slug); return !running }), err
}

// Stop ends an agent's launcher, and with it everything the agent started. It
// signals only the process that the kernel names as the launcher.
func Stop(ws workspace.Dir, slug string) (wasRunning bool, err error) {
	record, _, _ := Read(ws, slug)
	// A crashed agent is passed from one process to the next, and each first looks for this mark.
	for {
		pid, running := Running(ws, slug)
		if !running {
			markStopped(ws, slug)
			if pid, running = Running(ws, slug); !running {
				break
			}
		}
		wasRunning = true
		if err := proc.End(pid, 8*time.Second, func() bool { now, running := Running(ws, slug); return !running || now != pid }); err != nil {
			return true, fmt.Errorf("stop %s: %w", slug, err)
		}
	}
	// After a SIGKILL, the launcher's supervisor is still clearing up.
	if record.End == nil && record.RuntimePID > 0 {
		proc.Await(3*time.Second, func() bool { return syscall.Kill(record.RuntimePID, 0) != nil })
	}
	return wasRunning, nil
}

func markStopped(ws workspace.Dir, slug string) {
	Update(ws, slug, func(r *Record) error { // a record that cannot be read restarts nothing
		if r.End != nil && (r.End.Stopped || r.End.Crash == "") {
			return disk.ErrUnchanged
		}
		r.End = cmp.Or(r.End, &End{At: time.Now().UnixMilli()})
		r.End.Stopped = true
		return nil
	})
}

// RuntimeRoot returns the folder that holds this user's sockets. It is one
// short path for all workspaces, so that a sandbox can hide them all.
func RuntimeRoot() string {
	if dir := os.Getenv("TERMLINGS_RUNTIME_DIR"); filepath.IsAbs(dir) {
		return filepath.Clean(dir)
	}
	return "/tmp/termlings-" + strconv.Itoa(os.Getuid())
}

// RuntimeDir returns the folder, under [RuntimeRoot], for one holder of
// sockets in a workspace.
func RuntimeDir(ws workspace.Dir, name string) string {
	hash := fnv.New64a()
	hash.Write([]byte(ws.Path(name)))
	return filepath.Join(RuntimeRoot(), fmt.Sprintf("%016x", hash.Sum64()))
}

// CallsDir returns the folder of the socket through which a running agent's calls leave.
func CallsDir(ws workspace.Dir, slug string) string {
	return filepath.Join(RuntimeDir(ws, slug), "calls")
}

// MakeRuntimeDir makes a [RuntimeDir] that no other user can enter.
func MakeRuntimeDir(dir string) error {
	root := filepath.Dir(dir)
	if err := os.Mkdir(root, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return diag.Hint(err, "set TERMLINGS_RUNTIME_DIR to a short path of your own")
	}
	info, err := os.Lstat(root)
	if err != nil {
		return err
	}
	if !info.IsDir() || info.Mode().Perm()&0o077 != 0 || int(info.Sys().(*syscall.Stat_t).Uid) != os.Getuid() {
		return diag.Hint(fmt.Errorf("%s is not a folder that only you can enter", root), "remove it, or set TERMLINGS_RUNTIME_DIR to another path")
	}
	return os.MkdirAll(dir, 0o700)
}
