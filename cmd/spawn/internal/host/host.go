// Package host is the launcher: the process that keeps one agent's program on a
// terminal, reports its status and types its mail.
package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/signal"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"termlings/cmd/spawn/internal/plan"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/frame"
	"termlings/lib/sys/proc"
	"termlings/lib/team/launcher"
	"termlings/lib/team/mail"
	"termlings/lib/team/presence"
	"termlings/lib/team/remote"
	"termlings/lib/team/spawnfile"
	"termlings/lib/team/usage"
)

type host struct {
	plan      plan.Plan
	ownership *disk.Ownership
	log       *boundedLog
	terminal  *terminal
	program   *proc.Process
	status    *status
	runDir    *runDir
	lifelines []lifeline
	// lostTools says why the agent's commands cannot work, if they cannot.
	lostTools string
	// stopping is set once the program has been asked to end, and restarting if it is
	// to be started again.
	stopping   atomic.Bool
	restarting atomic.Pointer[launcher.End]

	mu     sync.Mutex
	record launcher.Record
}

// run hosts the program until it ends. It tells starter how the start went.
func run(p plan.Plan, starter *frame.Conn) error {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP)
	defer stop()
	h := &host{plan: p, record: p.Record}
	var err error
	if h.ownership, err = launcher.Own(p.Workspace, p.Caller.Slug); errors.Is(err, disk.ErrLocked) {
		return starter.SendJSON(frameStarted, Started{AlreadyRunning: true})
	} else if err != nil {
		return err
	}
	if last, _, _ := launcher.Read(p.Workspace, p.Caller.Slug); p.Crash != "" && !last.HasCrashed() {
		h.release() // somebody has stopped it, or run it, while this restart was on its way
		return starter.SendJSON(frameStarted, Started{AlreadyRunning: true})
	}
	if err := h.start(); err != nil {
		h.release()
		return err
	}
	attendant := h.newAttendant()
	context.AfterFunc(ctx, h.stopProgram)
	var owner *viewer
	if p.Inline {
		starter.SendJSON(frameStarted, Started{})
		owner = h.terminal.viewers.add(starter, p.Size)
		go func() {
			if detached := h.terminal.takeInput(owner); !detached {
				stop()
			}
		}()
	}
	ended, end := context.WithCancel(context.Background())
	var tasks sync.WaitGroup
	tasks.Go(h.terminal.pump)
	tasks.Go(func() { attendant.attend(ended) })
	tasks.Go(func() { h.keepLogin(ended) })
	var mirroring sync.WaitGroup
	mirroring.Go(func() { h.mirrorAfterTurns(ended) })
	reported := make(chan bool, 1)
	go func() { reported <- !p.Inline && h.reportStart(ended, starter) }()

	exit := h.program.Wait()
	h.terminal.noteUnread()
	end()
	h.terminal.close(ctx)
	tasks.Wait()
	attendant.finish()
	if h.lostLink() == "" {
		mirroring.Wait() // or its git could still run in the checkout after the stop
		h.mirror()
	}
	// Whoever started it hears of an end that comes at once.
	wasReported := <-reported
	outcome := h.finish(exit, ctx.Err() != nil, wasReported)
	if !wasReported && !p.Inline {
		starter.SendJSON(frameStarted, Started{End: outcome})
	} else if outcome.Crash != "" {
		h.startReviver()
	}
	h.terminal.viewers.end(ctx, exit)
	return nil
}

func (h *host) start() (err error) {
	p := h.plan
	if h.log, err = openLog(p.Workspace, p.Caller.Slug); err != nil {
		return err
	}
	diag.Divert(h.log.note)
	if h.terminal, err = openTerminal(p.Size, p.Runtime().Terminal, h.log); err != nil {
		return err
	}
	if h.runDir, err = openRunDir(p, h.terminal.serve); err != nil {
		return err
	}
	h.refreshLogin()
	if err := h.startProgram(); err != nil {
		return err
	}
	h.record.Socket = controlSocket(p)
	h.record.RuntimePID = h.program.Pid()
	h.record.StartedAt = time.Now().UnixMilli()
	h.status = newStatus(p, h.program.Pid())
	if err = launcher.Write(p.Workspace, h.record); err != nil {
		h.program.Stop()
		h.program.Wait()
		return err
	}
	h.holdLifelines()
	if p.Connection.Metered() {
		usage.ForgetTranscripts(p.Workspace, p.Caller.Slug)
	}
	h.announce(fmt.Sprintf("%s joined via %s", p.Caller.Name, cmp.Or(p.Runtime().Title, p.Record.Runtime)))
	return nil
}

func (h *host) startProgram() error {
	p, tty := h.plan, h.terminal.slave
	argv, err := p.Argv()
	if err == nil && p.IsElsewhere() {
		h.terminal.onTheWay = remote.UnreadPath(p.CallsDir())
		_, err = remote.Hold(p.Workspace, p.Record.On) // for the last copy of its branch
		err = cmp.Or(err, os.WriteFile(h.terminal.onTheWay, nil, 0o600))
	} else if err == nil && p.Confined() {
		_, err = h.runDir.policy.FindProgram(p.Start.Argv)
	}
	if err == nil { // in a sandbox, it is the confined command that takes the terminal
		spec := proc.Spec{Argv: argv, Env: p.Env, Dir: p.Dir, Stdin: tty, Stdout: tty, Stderr: tty, Terminal: !p.Confined() || p.IsElsewhere()}
		if h.revives() {
			spec.Heir = reviver(p.Caller.Slug)
			spec.HeirEnv = os.Environ()
		}
		h.program, err = proc.Start(spec)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return diag.Hint(err, "install %s, or route the agent to another runtime in %s", p.Start.Argv[0], spawnfile.Path(p.Workspace))
	}
	return err
}

// stopProgram lets a confined program end by itself first, because the end of
// its sandbox kills it.
func (h *host) stopProgram() {
	h.stopping.Store(true)
	if !h.plan.Confined() {
		h.program.Stop()
		return
	}
	h.program.Signal(syscall.SIGHUP)
	h.program.Signal(syscall.SIGTERM)
	time.AfterFunc(2*time.Second, h.program.Stop)
}

func (h *host) updateRecord(change func(*launcher.Record)) {
	h.mu.Lock()
	defer h.mu.Unlock()
	change(&h.record)
	if !disk.Exists(string(h.plan.Workspace)) {
		return
	}
	if err := launcher.Write(h.plan.Workspace, h.record); err != nil {
		diag.Warnf("%v", err)
	}
}

func (h *host) announce(text string) {
	if !disk.Exists(string(h.plan.Workspace)) {
		return
	}
	if err := mail.Announce(h.plan.Workspace, mail.Workspace(), text); err != nil {
		diag.Warnf("%v", err)
	}
}

// reportStart tells starter once the program has shown that it runs. It
// returns false if the program ends first.
func (h *host) reportStart(ended context.Context, starter *frame.Conn) bool {
	patience := 250 * time.Millisecond
	if h.plan.Runtime().Terminal.ReportsState {
		patience = 5 * time.Second
	}
	changes := h.terminal.subscribe()
	defer h.terminal.unsubscribe(changes)
	// The patience is for the program, and not for a busy machine to build its sandbox.
	for deadline := time.Now().Add(30 * time.Second); !h.terminal.hasProgram() && time.Now().Before(deadline); {
		if !changes.wait(ended, 10*time.Millisecond) {
			break
		}
	}
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); {
		seen := h.terminal.observe()
		if seen.reported || seen.atStartupDialog() || !changes.wait(ended, min(time.Until(deadline), dialogSilence)) {
			break
		}
	}
	if ended.Err() != nil {
		return false
	}
	// The status follows the terminal on another goroutine.
	state, why := classify(h.terminal.observe())
	proc.Await(time.Second, func() bool { return h.status.current().State != presence.Unknown || state == presence.Unknown })
	if session := h.status.current(); session.State != presence.Unknown {
		state, why = session.State, session.Why
	}
	starter.SendJSON(frameStarted, Started{State: state, Why: why})
	starter.Close()
	return true
}

func (h *host) finish(exit int, stopped, wasUp bool) *launcher.End {
	seen := h.terminal.observe()
	end := &launcher.End{At: time.Now().UnixMilli(), Status: exit, Stopped: stopped, Screen: h.terminal.text()}
	switch chosen := h.restarting.Load(); {
	case stopped:
	case !wasUp:
		if exit != 0 { // a restart that fails leaves the crash as it was
			end.Crash = h.plan.Crash
		}
	case chosen != nil:
		end.Crash = chosen.Crash
		end.Repair = chosen.Repair
		end.Renew = chosen.Renew
	case h.lostLink() != "":
		end.Crash = h.lostLink()
		end.Unlinked = true
	case !h.stopping.Load():
		end.Crash = h.crashOf(exit, seen)
	}
	if end.Crash != "" {
		end.RestartAt = end.At // until the reviver says when
	}
	h.updateRecord(func(r *launcher.Record) {
		r.End = end
		r.HadTurn = r.HadTurn || seen.turns > 0
	})
	h.announce(h.plan.Caller.Name + " left")
	h.status.withdraw()
	h.release()
	return end
}

// lostLink says why the program has ended, if that was with the link to its machine.
func (h *host) lostLink() string {
	why, _ := disk.Settings.Read(remote.LostPath(h.plan.CallsDir()))
	return string(why)
}

func (h *host) release() {
	h.runDir.close()
	h.ownership.Release()
}
