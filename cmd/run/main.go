// Run gives the team a goal, waits until the work is over, and reports on it.
package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"termlings/lib/app/runs"
	"termlings/lib/sys/cli"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/ids"
	"termlings/lib/sys/libexec"
	"termlings/lib/sys/proc"
	"termlings/lib/sys/text"
	"termlings/lib/team/gate"
	"termlings/lib/team/roster"
	"termlings/lib/team/workspace"
)

type input struct {
	Goal          string        `cli:"goal,rest,text" help:"what the team should achieve"`
	To            string        `cli:"to" alias:"agent" value:"SLUG" names:"agent" help:"who gets the goal; by default the agent at the top of the team"`
	Continue      bool          `cli:"continue" help:"go on with the last run"`
	Timeout       time.Duration `cli:"timeout" help:"end after this long"`
	Budget        *float64      `cli:"budget" value:"USD" help:"end once the run has cost this much"`
	Quiet         bool          `cli:"quiet" alias:"q" help:"show no progress"`
	NoSandbox     bool          `cli:"noSandbox" help:"start the agents on the host, unconfined"`
	AllowHostYolo bool          `cli:"allowHostYolo" help:"do not ask before lifting permission prompts where the wall is partial or off"`
}

func main() {
	if os.Args[0] == keeperName {
		keep(workspace.Dir(os.Args[1]))
		return
	}
	gate.Main(cli.Tool{Name: "run", Summary: "give the team a goal, and wait for its report", Related: []string{"brief", "spawn", "task"}, Actions: []cli.Action{{
		Name: "run", Summary: "start the team, give it a goal, and report once the work is over", Run: cli.Do(run),
		Notes:    []string{"The outcome is done, stuck, needs-operator, budget, timeout or failed. Only done exits with 0."},
		Examples: []string{"termlings run 'Make the tests pass' --budget 20 --timeout 8h", "termlings run - --json <goal.md", "termlings run --continue"},
	}}})
}

func (in input) check() error {
	hasGoal := strings.TrimSpace(in.Goal) != ""
	switch {
	case in.Continue && (hasGoal || in.To != ""):
		return diag.Hint(errors.New("--continue takes neither a goal nor --to"), "to add to the goal, use 'termlings message' first")
	case !in.Continue && !hasGoal:
		return diag.Hint(errors.New("no goal was given"), "say what the team should achieve, or give --continue to go on with the last run")
	case in.Budget != nil && (!(*in.Budget > 0) || math.IsInf(*in.Budget, 0)):
		return errors.New("--budget takes an amount of US dollars above 0")
	}
	return text.Limit("goal", in.Goal, text.MaxBody-len(goalFrame))
}

func run(c *cli.Call, in input) error {
	if err := in.check(); err != nil {
		return err
	}
	ws, err := findTeam(in)
	if err != nil {
		return err
	}
	ownership, err := own(ws)
	if err != nil {
		return err
	}
	defer ownership.Release()
	record, err := choose(ws, in)
	if err != nil {
		return err
	}
	r := &runner{ws: ws, in: in, Run: record, prompted: map[string]bool{}}
	if record.Outcome != runs.Done {
		err = r.work()
	}
	report, reportErr := r.Report(ws)
	if err = errors.Join(err, reportErr, report.Print(c), c.Flush()); err != nil || r.Outcome == runs.Done {
		return err
	}
	diag.Notef("'termlings run --continue' goes on from here")
	return cli.Exit(1)
}

// limits returns a context that ends at a signal or the time-out.
func (in input) limits() (context.Context, func()) {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM)
	if in.Timeout <= 0 {
		return ctx, stop
	}
	ctx, cancel := context.WithTimeout(ctx, in.Timeout)
	return ctx, func() { cancel(); stop() }
}

// findTeam sets one up if there is none.
func findTeam(in input) (workspace.Dir, error) {
	ws, err := workspace.Find()
	if in.Continue || err != nil && !errors.Is(err, workspace.ErrNotFound) {
		return ws, err
	}
	if err == nil {
		if slugs, err := roster.Slugs(ws, roster.Agent); err != nil || len(slugs) > 0 {
			return ws, err
		}
	}
	setUp, err := tool(context.Background(), "init", "--goal=") // that of one run is no standing goal
	if err != nil {
		return ws, err
	}
	if setUp.Run() != nil { // it has said why
		return ws, cli.Exit(1)
	}
	if ws, err = workspace.Find(); err != nil {
		return ws, err
	}
	slugs, err := roster.Slugs(ws, roster.Agent)
	diag.Notef("set up a team in %s: %s", ws, strings.Join(slugs, ", "))
	return ws, err
}

// tool returns a command that can ask questions. Its output is dropped, since ours is the report.
func tool(ctx context.Context, name string, args ...string) (*exec.Cmd, error) {
	path, err := libexec.Path(name)
	cmd := exec.CommandContext(ctx, path, args...)
	cmd.Stdin = os.Stdin
	cmd.Stderr = os.Stderr
	return cmd, err
}

// own waits for a keeper, which soon ends, but not for another run.
func own(ws workspace.Dir) (ownership *disk.Ownership, err error) {
	var pid int
	proc.Await(3*runs.Grace, func() bool {
		if ownership, err = disk.Own(runs.OwnerPath(ws)); !errors.Is(err, disk.ErrLocked) {
			return true
		}
		var held bool
		pid, held = disk.Owner(runs.OwnerPath(ws))
		last, _, _ := runs.Read(ws)
		return held && pid == last.PID
	})
	if errors.Is(err, disk.ErrLocked) {
		return nil, diag.Hint(fmt.Errorf("this team is already on a run, as process %d", pid), "'termlings brief --since 1h' shows how far it has got")
	}
	return ownership, err
}

// choose returns the run to work on.
func choose(ws workspace.Dir, in input) (runs.Run, error) {
	last, found, err := runs.Read(ws)
	record := last
	switch {
	case in.Continue && err != nil:
		return record, err
	case in.Continue && !found:
		return record, diag.Hint(errors.New("there is no run to continue"), "begin one with: termlings run 'GOAL'")
	case !in.Continue:
		now := time.Now()
		record = runs.Run{ID: ids.Stamped("msg", now, 8), Goal: in.Goal, StartedAt: now.UnixMilli(), Started: last.Started, StartedScheduler: last.StartedScheduler}
		if record.Lead, err = leadOf(ws, in.To); err != nil {
			return record, err
		}
		if found && last.Outcome != runs.Done {
			diag.Notef("the last run was not done; the team still has its tasks and mail")
		}
	}
	if in.Budget != nil {
		record.BudgetUSD = *in.Budget
	}
	return record, nil
}

func leadOf(ws workspace.Dir, named string) (string, error) {
	if named == "" {
		return runs.Lead(ws)
	}
	agent, err := roster.FindAgent(ws, strings.TrimPrefix(named, "agent:"))
	return agent.Slug, err
}
