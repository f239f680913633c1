package remote

import (
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/frame"
	"termlings/lib/sys/libexec"
	"termlings/lib/sys/proc"
	"termlings/lib/sys/text"
	"termlings/lib/team/launcher"
	"termlings/lib/team/trust"
	"termlings/lib/team/workspace"
)

// LinkName, in place of the remote tool's own, makes it a link. It gets its listening
// socket as descriptor 3, and the workspace, the command and its directory as arguments.
const LinkName = "termlings-link"

// A Greeting is a link's first frame to each caller.
type Greeting struct {
	Facts Facts `json:"facts"`
	Fault
}

// Facts are what the other machine tells of itself.
type Facts struct {
	Home string `json:"home"`
	Path string `json:"path"`
	// Tools is the directory of termlings' tools, Checkouts that of all places, and
	// Sockets that of all sockets.
	Tools     string `json:"tools"`
	Checkouts string `json:"checkouts"`
	Sockets   string `json:"sockets"`
	// Ahead is how many milliseconds its clock is ahead of ours.
	Ahead int64 `json:"ahead"`
}

func (f Facts) place(name string) workspace.Checkouts {
	return workspace.Checkouts(filepath.Join(f.Checkouts, name))
}

// ErrNoLink is wrapped by the error for a machine that cannot be reached.
var ErrNoLink = errors.New("no link")

// StatusLost is the exit status of a command whose link has dropped, as it is for ssh.
const StatusLost = 255

func linkDir(ws workspace.Dir, on string) string {
	return launcher.RuntimeDir(ws, "link "+hex.EncodeToString([]byte(on)))
}

// EndPath returns the file in which the link that uses dir says why it has dropped.
func EndPath(dir string) string { return filepath.Join(dir, "end") }

// lost is the error for a job that has ended without a result.
func lost(ws workspace.Dir, on string) error {
	why, _ := disk.Settings.Read(EndPath(linkDir(ws, on)))
	return fmt.Errorf("%w through %s: %s", ErrNoLink, Label(on), cmp.Or(text.Line(string(why)), "it has ended"))
}

// held keeps each link up until this process ends, so that its steps share one login.
var held sync.Map

// Hold connects to a machine, unless a link is up, and keeps the link for this process.
func Hold(ws workspace.Dir, on string) (Facts, error) {
	conn, facts, err := dial(ws, on)
	if err != nil {
		return facts, err
	}
	if earlier, was := held.Swap(linkDir(ws, on), conn); was {
		earlier.(*frame.Conn).Close()
	}
	return facts, nil
}

// dial returns a connection for one job. A link leaves with its last caller, so one may
// just be going.
func dial(ws workspace.Dir, on string) (conn *frame.Conn, facts Facts, err error) {
	if err := trust.Require(ws); err != nil {
		return nil, facts, err
	}
	for range 3 {
		if conn, err = dialOrStart(ws, on); err != nil {
			return nil, facts, err
		}
		var greeting Greeting
		if conn.ReceiveJSON(&greeting) != nil {
			conn.Close()
			continue
		}
		if greeting.Error != "" {
			conn.Close()
			return nil, facts, diag.Hint(fmt.Errorf("%w through %s: %s", ErrNoLink, Label(on), greeting.Error), "%s", greeting.Hint)
		}
		return conn, greeting.Facts, nil
	}
	return nil, facts, lost(ws, on)
}

func dialOrStart(ws workspace.Dir, on string) (*frame.Conn, error) {
	dir := linkDir(ws, on)
	socket := filepath.Join(dir, "link")
	if err := launcher.MakeRuntimeDir(dir); err != nil {
		return nil, err
	}
	turn, err := disk.Acquire(socket)
	if err != nil {
		return nil, err
	}
	defer turn.Release()
	if conn, err := frame.Dial(socket); err == nil {
		return conn, nil
	}
	program, err := libexec.Path("remote")
	if err != nil {
		return nil, err
	}
	listener, err := frame.ListenFile(socket)
	if err != nil {
		return nil, err
	}
	defer listener.Close()
	link := &exec.Cmd{Path: program, Args: []string{LinkName, string(ws), on, dir}, Dir: ws.Project(), ExtraFiles: []*os.File{listener}}
	if err := proc.Detach(link); err != nil {
		return nil, err
	}
	return frame.Dial(socket)
}
