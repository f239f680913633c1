package holder

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"time"

	"termlings/cmd/browser/internal/page"
	"termlings/cmd/browser/internal/store"
	"termlings/lib/app/browser"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/environ"
	"termlings/lib/sys/frame"
	"termlings/lib/sys/jsonx"
	"termlings/lib/sys/libexec"
	"termlings/lib/sys/proc"
	"termlings/lib/team/apps"
	"termlings/lib/team/gate"
	"termlings/lib/team/roster"
	"termlings/lib/team/workspace"
)

const (
	// grace is how much longer than a command's own limit its reply may take.
	grace = 5 * time.Second
	// ending is how long a holder has to close its browser.
	ending = 20 * time.Second

	restartHint = "run 'termlings browser stop', then 'termlings browser start'"
)

// ErrNotRunning is the error of [Ask] when there is no browser.
var ErrNotRunning error = page.Fault{What: "the browser is not running", Hint: "start it with 'termlings browser start'"}

// Ask has the holder carry out a request. An error is a [page.Fault].
func Ask(ws workspace.Dir, r Request) (reply Reply, err error) {
	conn, err := dial(ws, &r)
	if err != nil {
		return reply, err
	}
	defer conn.Close()
	watchdog := time.AfterFunc(r.Timeout+grace, func() { conn.Close() })
	data, err := exchange(conn, r)
	switch inTime := watchdog.Stop(); {
	case err != nil && inTime:
		return reply, page.Fault{What: "the browser has ended", Hint: "start it again with 'termlings browser start'"}
	case err != nil:
		return reply, page.Fault{What: "the browser does not answer", Hint: restartHint, Late: true}
	}
	if err := jsonx.Unmarshal(data, &reply); err != nil {
		return reply, page.Fault{What: "the browser's reply cannot be read", Detail: err.Error(), Hint: restartHint}
	}
	if reply.Fault != nil {
		return reply, *reply.Fault
	}
	return reply, nil
}

// dial waits for a holder that is just starting or ending.
func dial(ws workspace.Dir, r *Request) (conn *frame.Conn, err error) {
	var running bool
	proc.Await(r.Timeout, func() bool {
		running = browser.Running(ws)
		if running {
			conn, err = frame.Dial(socketPath(ws))
		}
		return !running || err == nil
	})
	if !running {
		return nil, ErrNotRunning
	} else if err != nil {
		return nil, page.Fault{What: "the browser cannot be reached", Detail: err.Error(), Hint: restartHint}
	}
	key, _ := disk.Read(browser.KeyPath(ws)) // without it the holder refuses
	r.Key = string(key)
	return conn, nil
}

func exchange(conn *frame.Conn, r Request) (data []byte, err error) {
	err = conn.SendJSON(frameRequest, r)
	for err == nil {
		kind, piece, err := conn.Receive()
		if err != nil || kind == frameEnd {
			return data, err
		}
		data = append(data, piece...)
	}
	return nil, err
}

// A Report is the line with which a holder says whether it has started.
type Report struct {
	Fault *page.Fault `json:"fault,omitempty"`
}

// Start runs a holder in the background, unless one runs, and returns once its
// browser answers.
func Start(ws workspace.Dir, headed bool) (started bool, err error) {
	logPath := store.Path(ws, "holder.log")
	turn, err := disk.Acquire(logPath)
	if err != nil {
		return false, err
	}
	defer turn.Release()
	if _, err := Ask(ws, Request{Op: List, Timeout: ending}); err == nil {
		return false, nil
	}
	// One whose browser has just died is on its way out.
	proc.Await(grace, func() bool { return !browser.Running(ws) })
	if browser.Running(ws) {
		return false, diag.Hint(errors.New("the browser runs, but does not answer"), restartHint)
	}
	tool, err := libexec.Path("browser")
	if err != nil {
		return false, err
	}
	log, err := os.OpenFile(logPath, os.O_WRONLY|os.O_CREATE|os.O_TRUNC|os.O_APPEND, 0o600)
	if err != nil {
		return false, err
	}
	defer log.Close()
	cmd := exec.Command(tool, "hold", "--json", fmt.Sprint("--headed=", headed), fmt.Sprint("--headless=", !headed))
	cmd.Dir = ws.Project()
	cmd.Stderr = log
	cmd.Env = roster.Caller{}.Environ(ws, os.Environ()).Without(func(key string) bool { return key == gate.SocketVariable || environ.Matches(apps.Claims(ws), key) })
	return true, launch(cmd, logPath)
}

func launch(cmd *exec.Cmd, logPath string) error {
	reports, theirs, err := os.Pipe()
	if err != nil {
		return err
	}
	defer reports.Close()
	cmd.Stdout = theirs
	err = proc.Detach(cmd)
	theirs.Close()
	if err != nil {
		return err
	}
	var report Report
	if line, _ := bufio.NewReader(reports).ReadBytes('\n'); jsonx.Unmarshal(line, &report) != nil {
		return diag.Hint(errors.New("the browser did not start"), "see %s", logPath)
	} else if report.Fault != nil {
		return *report.Fault
	}
	return nil
}
