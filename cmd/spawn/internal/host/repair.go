package host

import (
	"errors"
	"fmt"
	"os"

	"termlings/lib/app/landings"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/libexec"
	"termlings/lib/team/launcher"
)

// ReviverName is that under which spawn starts a crashed agent again.
const ReviverName = launcher.ReviverName

func reviver(slug string) []string { return launcher.Reviver(slug) }

// revives reports whether an agent is started again after a crash. One that runs in
// somebody's terminal is theirs to start.
func (h *host) revives() bool { return !h.plan.Inline }

// restart ends the program, for the reviver to start it again.
func (h *host) restart(end launcher.End) {
	if h.revives() && h.restarting.CompareAndSwap(nil, &end) {
		diag.Warnf("restarting, since %s", end.Crash)
		h.stopProgram()
	}
}

// crashOf says why an end that nobody asked for is a crash, or "". A script that
// fails by itself would only fail again, but a restart that fails must be counted.
func (h *host) crashOf(status int, seen observation) string {
	const signalled = 128
	switch {
	case status > signalled:
		return fmt.Sprintf("its program was killed by signal %d", status-signalled)
	case status != 0 && (seen.reportsState || seen.reported || h.plan.Crash != ""):
		return fmt.Sprintf("its program crashed with status %d", status)
	}
	return ""
}

func (h *host) startReviver() { warned(launcher.Revive(h.plan.Workspace, h.plan.Caller.Slug)) }

// A lifeline is a directory that a sandbox holds by a mount or a grant. One that is
// made again in its place does not reach the sandbox.
type lifeline struct {
	// held keeps the directory's inode from being used again.
	held *os.File
	lost string
}

func (h *host) holdLifelines() {
	for _, l := range [][2]string{
		{h.plan.CallsDir(), "it lost its tools when " + launcher.RuntimeRoot() + " was cleaned"},
		{libexec.Dir(), "it lost its tools when termlings was upgraded"},
	} {
		if held, err := os.Open(l[0]); err == nil && h.plan.Confined() {
			h.lifelines = append(h.lifelines, lifeline{held, l[1]})
		}
	}
}

// lostLifeline returns what has happened to the agent's tools, or "".
func (h *host) lostLifeline() string {
	for _, l := range h.lifelines {
		was, _ := l.held.Stat()
		if now, err := os.Stat(l.held.Name()); err != nil || !os.SameFile(was, now) {
			return l.lost
		}
	}
	return ""
}

// heartbeat puts back whatever has been deleted from under the launcher. It is false
// once there is no workspace to report to.
func (h *host) heartbeat() bool {
	ws := h.plan.Workspace
	if !disk.Exists(string(ws)) {
		h.stopProgram() // nobody could stop it any more
		return false
	}
	if err := h.ownership.Renew(); errors.Is(err, disk.ErrLocked) {
		h.stopProgram() // another launcher has the agent now
		return false
	}
	h.lostTools = h.lostLifeline()
	if h.lostTools != "" && disk.Exists(reviver("")[0]) { // an upgrade may be half done
		h.restart(launcher.End{Crash: h.lostTools, Repair: true})
	}
	warned(h.runDir.makeMissing())
	warned(landings.Revive(ws))
	if _, found, _ := launcher.Read(ws, h.plan.Caller.Slug); !found {
		h.updateRecord(func(*launcher.Record) {})
	}
	return true
}
