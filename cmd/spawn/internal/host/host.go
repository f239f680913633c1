// Package host is the launcher: the process that keeps one agent's program on a
// terminal, reports its status and types its mail.
package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os/signal"
	"sync"
	"syscall"
	"time"

	"termlings/cmd/spawn/internal/plan"
	"termlings/lib/app/landings"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/frame"
	"termlings/lib/sys/proc"
	"termlings/lib/team/launcher"
	"termlings/lib/team/mail"
	"termlings/lib/team/spawnfile"
)

type host struct {
	plan      plan.Plan
	ownership *disk.Ownership
	log       *boundedLog
	terminal  *terminal
	program   *proc.Process
	status    *status
	runDir    *runDir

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
	if err := h.start(); err != nil {
		h.release()
		return err
	}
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
	tasks.Go(func() { h.status.keep(ended, h.heartbeat) })
	tasks.Go(func() { h.deliver(ended) })
	tasks.Go(func() { h.keepLogin(ended) })
	go h.mirrorAfterTurns(ended)
	reported := make(chan bool, 1)
	go func() { reported <- !p.Inline && h.reportStart(ended, starter) }()

	exit := h.program.Wait()
	h.terminal.noteUnread()
	end()
	h.terminal.close(ctx)
	tasks.Wait()
	h.mirror()
	outcome := h.finish(exit, ctx.Err() != nil)
	if !<-reported && !p.Inline {
		starter.SendJSON(frameStarted, Started{End: outcome})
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
	h.refreshLogin(context.Background())
	if err := h.startProgram(); err != nil {
		return err
	}
	h.record.Socket = controlSocket(p)
	h.record.RuntimePID = h.program.Pid()
	h.record.StartedAt = time.Now().UnixMilli()
	h.status = newStatus(p, h.terminal, h.program.Pid())
	if err = launcher.Write(p.Workspace, h.record); err != nil {
		h.program.Stop()
		h.program.Wait()
		return err
	}
	h.status.refresh()
	h.announce(fmt.Sprintf("%s joined via %s", p.Caller.Name, cmp.Or(p.Runtime().Title, p.Record.Runtime)))
	return nil
}

func (h *host) startProgram() error {
	p, tty := h.plan, h.terminal.slave
	argv, err := p.Argv()
	if err == nil && p.Confined() {
		_, err = h.runDir.policy.FindProgram(p.Start.Argv)
	}
	if err == nil { // in a sandbox, it is the confined command that takes the terminal
		h.program, err = proc.Start(proc.Spec{Argv: argv, Env: p.Env, Dir: p.Dir, Stdin: tty, Stdout: tty, Stderr: tty, Terminal: !p.Confined()})
	}
	if errors.Is(err, fs.ErrNotExist) {
		return diag.Hint(err, "install %s, or route the agent to another runtime in %s", p.Start.Argv[0], spawnfile.Path(p.Workspace))
	}
	return err
}

// stopProgram lets a confined program end by itself first, because the end of
// its sandbox kills it.
func (h *host) stopProgram() {
	if !h.plan.Confined() {
		h.program.Stop()
		return
	}
	h.program.Signal(syscall.SIGHUP)
	h.program.Signal(syscall.SIGTERM)
	time.AfterFunc(2*time.Second, h.program.Stop)
}

// heartbeat puts back whatever has been deleted from under the launcher.
func (h *host) heartbeat() {
	if !disk.Exists(string(h.plan.Workspace)) {
		h.program.Stop() // nobody could stop it any more
		return
	}
	if err := h.ownership.Renew(); errors.Is(err, disk.ErrLocked) {
		h.program.Stop() // another launcher has the agent now
		return
	}
	if err := h.runDir.makeMissing(); err != nil {
		diag.Warnf("%v", err)
	}
	if err := landings.Revive(h.plan.Workspace); err != nil {
		diag.Warnf("%v", err)
	}
	if _, found, _ := launcher.Read(h.plan.Workspace, h.plan.Caller.Slug); !found {
		h.updateRecord(func(*launcher.Record) {})
	}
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
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); {
		seen := h.terminal.observe()
		if seen.reported || seen.atStartupDialog() || !changes.wait(ended, min(time.Until(deadline), dialogSilence)) {
			break
		}
	}
	if ended.Err() != nil {
		return false
	}
	session := h.status.refresh()
	starter.SendJSON(frameStarted, Started{State: session.State, Why: session.Why})
	starter.Close()
	return true
}

func (h *host) finish(exit int, stopped bool) *launcher.End {
	end := &launcher.End{At: time.Now().UnixMilli(), Status: exit, Stopped: stopped, Screen: h.terminal.text()}
	hadTurn := h.terminal.observe().turns > 0
	h.updateRecord(func(r *launcher.Record) { r.End, r.HadTurn = end, r.HadTurn || hadTurn })
	h.announce(h.plan.Caller.Name + " left")
	h.status.withdraw()
	h.release()
	return end
}

func (h *host) release() {
	h.runDir.close()
	h.ownership.Release()
}
