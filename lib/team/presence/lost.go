package presence

import (
	"path/filepath"
	"syscall"
	"time"

	"termlings/lib/sys/disk"
	"termlings/lib/team/launcher"
	"termlings/lib/team/workspace"
)

// whyLost is for a launch that has left no word of its end.
func whyLost(ws workspace.Dir, record launcher.Record) string {
	// The name of a launcher's directory is a hash of the workspace's path.
	if record.Socket != "" && filepath.Base(filepath.Dir(record.Socket)) != filepath.Base(launcher.RuntimeDir(ws, record.Agent)) {
		return "it ended when its project was moved"
	}
	return "its launcher was killed"
}

// WithdrawLaunches removes the sessions that an agent's killed launcher has left.
func WithdrawLaunches(ws workspace.Dir, slug string) {
	sessions, _ := Sessions(ws)
	for _, s := range sessions {
		if s.Slug == slug {
			Withdraw(ws, s.ID)
		}
	}
}

// A Rescuer restarts the agents that die with all who would have restarted them. It leaves
// alone those that were dead before it was made, as after a reboot.
type Rescuer struct {
	ws    workspace.Dir
	since time.Time
	// looksDown counts, for each agent that it looks after, the looks since it last ran.
	looksDown map[string]int
}

// NewRescuer returns one that has had its first look.
func NewRescuer(ws workspace.Dir) *Rescuer {
	r := &Rescuer{ws: ws, since: time.Now(), looksDown: map[string]int{}}
	r.Look()
	return r
}

// Look is for each heartbeat. It reports whether there is any agent to look after.
func (r *Rescuer) Look() bool {
	slugs, _ := disk.Files(launcher.Folder(r.ws), ".json")
	for _, slug := range slugs {
		if _, running := launcher.Running(r.ws, slug); running {
			r.looksDown[slug] = 0
			continue
		}
		record, _, err := launcher.Read(r.ws, slug)
		isMeantToRun := record.End == nil || record.End.RestartAt != 0 && !record.End.Stopped
		_, wasSeen := r.looksDown[slug]
		if err != nil || !isMeantToRun || launcher.IsInline(r.ws, slug) || !wasSeen && record.StartedAt < r.since.UnixMilli() {
			delete(r.looksDown, slug)
			continue
		}
		r.looksDown[slug]++
		if isAbandoned(record, r.looksDown[slug]) {
			launcher.Revive(r.ws, slug) // which the next look tries again
		}
	}
	return len(r.looksDown) > 0
}

// isAbandoned gives a supervisor the time to clear up, and a reviver the time to hand over.
func isAbandoned(record launcher.Record, looksDown int) bool {
	if record.End != nil {
		return time.Since(time.UnixMilli(record.End.RestartAt)) > launcher.HandOverTime
	}
	return looksDown > 1 || syscall.Kill(record.RuntimePID, 0) != nil
}
