package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"

	"termlings/lib/app/runs"
	"termlings/lib/sys/cli"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/libexec"
	"termlings/lib/sys/proc"
	"termlings/lib/team/due"
	"termlings/lib/team/launcher"
	"termlings/lib/team/roster"
	"termlings/lib/team/workspace"
)

// startTeam starts each agent that is down, and the scheduler.
func (r *runner) startTeam(ctx context.Context) error {
	slugs, err := roster.Slugs(r.ws, roster.Agent)
	if err != nil {
		return err
	}
	if _, running := due.SchedulerRunning(r.ws); !running {
		r.StartedScheduler = true
	}
	if cli.Interactive() {
		return r.spawn(ctx, slugs, "--all", "--guided")
	}
	return r.spawn(ctx, slugs, "--all")
}

// spawn notes the agents first, so that none is left running if this process is killed.
func (r *runner) spawn(ctx context.Context, slugs []string, args ...string) error {
	var down []string
	for _, slug := range slugs {
		if _, running := launcher.Running(r.ws, slug); !running {
			down = append(down, slug)
		}
	}
	r.Started = slices.Compact(slices.Sorted(slices.Values(slices.Concat(r.Started, down))))
	if err := runs.Write(r.ws, r.Run); err != nil {
		return err
	}
	if len(down) > 0 {
		r.say("starting %s", strings.Join(down, ", "))
	}
	if r.in.NoSandbox {
		args = append(args, "--no-sandbox")
	}
	if r.in.AllowHostYolo {
		args = append(args, "--allow-host-yolo")
	}
	cmd, err := tool(ctx, "spawn", append(args, "--quiet")...)
	if err != nil {
		return err
	}
	cmd.Stdout = os.Stderr // for the questions of --guided
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("the team did not start (spawn: %w); the cause is on standard error", err)
	}
	return nil
}

// stopStarted stops what the run has started, and stores the run.
func stopStarted(ws workspace.Dir, run *runs.Run) error {
	errs := stopAll(ws, run.Started)
	// Once the managers are gone, nobody starts any more.
	errs = append(errs, stopAll(ws, startedByManagers(ws, run.StartedAt))...)
	if run.StartedScheduler {
		_, err := due.StopScheduler(ws)
		errs = append(errs, err)
	}
	err := errors.Join(errs...)
	if err == nil {
		run.Started = nil
		run.StartedScheduler = false
	}
	if !disk.Exists(string(ws)) { // a project that was moved is not made again
		return err
	}
	return errors.Join(err, runs.Write(ws, *run))
}

func stopAll(ws workspace.Dir, slugs []string) []error {
	errs := make([]error, len(slugs))
	var stopping sync.WaitGroup
	for i, slug := range slugs {
		stopping.Go(func() { _, errs[i] = launcher.Stop(ws, slug) })
	}
	stopping.Wait()
	return errs
}

func startedByManagers(ws workspace.Dir, since int64) []string {
	running, _ := launcher.AllRunning(ws)
	return slices.DeleteFunc(running, func(slug string) bool {
		record, _, _ := launcher.Read(ws, slug)
		return record.ByAgentAt < since
	})
}

// keeperName is the name of the process that outlives a killed run to stop its agents,
// which would otherwise go on with no budget and no time-out.
const keeperName = "termlings-run-keeper"

// startKeeper returns what must stay open for as long as the run lives.
func startKeeper(ws workspace.Dir) (lifeline io.Closer, err error) {
	path, err := libexec.Path("run")
	if err != nil {
		return nil, err
	}
	theirs, ours, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer theirs.Close()
	return ours, proc.Detach(&exec.Cmd{Path: path, Args: []string{keeperName, string(ws)}, Stdin: theirs})
}

func keep(ws workspace.Dir) {
	io.Copy(io.Discard, os.Stdin)
	killed, found, _ := runs.Read(ws)
	if !found || killed.EndedAt != 0 {
		return
	}
	// The kernel may close a dying process's pipe before it lets go of its lock.
	proc.Await(runs.Grace, func() bool { pid, held := disk.Owner(runs.OwnerPath(ws)); return !held || pid != killed.PID })
	ownership, err := disk.Own(runs.OwnerPath(ws))
	if err != nil { // another run has taken over
		return
	}
	defer ownership.Release()
	if run, _, err := runs.Read(ws); err == nil {
		stopStarted(ws, &run) // nobody is left to tell of a failure
	}
}
