package landings

import (
	"os"
	"os/exec"
	"slices"

	"termlings/lib/sys/disk"
	"termlings/lib/sys/libexec"
	"termlings/lib/sys/proc"
	"termlings/lib/team/gate"
	"termlings/lib/team/workspace"
)

// WorkerPath returns the file that the one process which works through the queue
// holds with [disk.Own]. That process ends when nothing is left to do.
func WorkerPath(ws workspace.Dir) string { return ws.Path("store", "landings", "worker.owner") }

// Start has the queue worked through, in the background and as the operator.
func Start(ws workspace.Dir) error {
	// The worker looks at the queue once more after it lets go of the file.
	if _, working := disk.Owner(WorkerPath(ws)); working {
		return nil
	}
	tool, err := libexec.Path("land")
	if err != nil {
		return err
	}
	worker := exec.Command(tool, "work")
	worker.Dir = ws.Project()
	worker.Env = gate.AsOperator(ws, os.Environ())
	return proc.Detach(worker)
}

// Revive is [Start] if a landing is left with no worker, as after a crash.
func Revive(ws workspace.Dir) error {
	open, err := Open(ws)
	if err != nil || !slices.ContainsFunc(open, func(l Landing) bool { return l.State != InReview && Ahead(open, l) == nil }) {
		return err
	}
	return Start(ws)
}

// Ahead returns the landing that l builds on, if that is still open. An agent's
// landings keep their order.
func Ahead(open []Landing, l Landing) *Landing {
	if l.State != Queued || l.DryRun || l.Undoes != "" {
		return nil
	}
	for _, earlier := range open {
		if earlier.ID < l.ID && earlier.Agent == l.Agent && !earlier.DryRun && earlier.Undoes == "" {
			return &earlier
		}
	}
	return nil
}
