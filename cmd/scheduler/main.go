// Scheduler fires what is due: events, scheduled messages, task reminders and
// the timed work of other apps.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"termlings/lib/sys/cli"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/text"
	"termlings/lib/sys/when"
	"termlings/lib/team/apps"
	"termlings/lib/team/due"
	"termlings/lib/team/gate"
)

type runInput struct {
	Daemon bool `cli:"daemon" help:"stay in the foreground, and fire each thing when it is due"`
}

func main() {
	gate.Main(cli.Tool{Name: "scheduler", Summary: "fire what is due", Related: []string{"calendar", "schedule", "task"}, Default: "run", Actions: []cli.Action{
		{Name: "run", Summary: "make one pass, or keep going with --daemon", Run: gate.Do(run), Examples: []string{"termlings scheduler", "termlings scheduler --daemon"}},
		{Name: "start", Summary: "start the daemon in the background, unless one runs", Run: gate.Do(start)},
		{Name: "stop", Summary: "end the daemon", Run: gate.Do(stop)},
		{Name: "status", Summary: "say whether the daemon runs, and what is due when", Run: gate.Do(status)},
	}})
}

func run(c *gate.Call, in runInput) error {
	if in.Daemon {
		return daemon(c)
	}
	fired, err := pass(context.Background(), enabledSources(c))
	return errors.Join(err, c.Unreadable(), c.Print(fired, func() {
		if len(fired) == 0 && err == nil {
			diag.Notef("nothing is due")
		}
		for _, f := range fired {
			show(c, f)
		}
	}))
}

func enabledSources(c *gate.Call) []source { return sources(c.WS, c.Apps.Manifests()) }

func show(c *gate.Call, f firing) {
	if f.ID == "" {
		c.Printf("%s  %s  ran its due work\n", cli.Dim(cli.Clock(f.FiredAt)), f.App)
		return
	}
	c.Printf("%s  %s  %s  %s → %s\n", cli.Dim(cli.Clock(f.FiredAt)), f.App, f.ID, text.Line(f.Title), cmp.Or(strings.Join(f.To, ", "), "nobody"))
}

func daemon(c *gate.Call) error {
	var printing sync.Mutex
	return serve(c.WS, sources(c.WS, apps.All()), func(f firing) {
		printing.Lock()
		defer printing.Unlock()
		c.Stream(f, func() { show(c, f) }) // a full log must not stop the work
	})
}

type state struct {
	Running bool `json:"running"`
	PID     int  `json:"pid,omitempty"`
}

func stateOf(c *gate.Call) state {
	pid, running := due.SchedulerRunning(c.WS)
	return state{running, pid}
}

func start(c *gate.Call, _ cli.None) error {
	started, err := due.StartScheduler(c.WS)
	if err != nil {
		return err
	}
	s := stateOf(c)
	if !started {
		return c.Done(s, "the scheduler is already running, as process %d", s.PID)
	}
	return c.Done(s, "started the scheduler, as process %d", s.PID)
}

func stop(c *gate.Call, _ cli.None) error {
	wasRunning, err := due.StopScheduler(c.WS)
	if err != nil {
		return err
	}
	if !wasRunning {
		return c.Done(state{}, "the scheduler was not running")
	}
	return c.Done(state{}, "stopped the scheduler")
}

type appStatus struct {
	App string `json:"app"`
	due.Next
	Error string `json:"error,omitempty"`
}

func status(c *gate.Call, _ cli.None) error {
	sources := enabledSources(c)
	r := struct {
		state
		Apps []appStatus `json:"apps"`
	}{stateOf(c), make([]appStatus, len(sources))}
	rows := make([][]any, len(sources))
	var asking sync.WaitGroup
	for i, s := range sources {
		asking.Go(func() {
			next, err := s.next(context.Background())
			r.Apps[i] = appStatus{App: s.app, Next: due.Next{At: when.Stored(next)}}
			rows[i] = []any{s.app, describe(next)}
			if err != nil {
				r.Apps[i].Error = err.Error()
				rows[i][1] = cli.Bad(err.Error())
			}
		})
	}
	asking.Wait()
	return errors.Join(c.Unreadable(), c.Print(r, func() {
		if r.Running {
			c.Printf("The scheduler is running, as process %d.\n", r.PID)
		} else {
			c.Printf("No scheduler daemon is running.\n")
		}
		c.Table([]string{"APP", "NEXT DUE"}, rows)
	}))
}

func describe(next time.Time) string {
	switch {
	case next.IsZero():
		return "-"
	case isDue(next):
		return "now"
	}
	return fmt.Sprintf("%s (in %s)", cli.Clock(next.UnixMilli()), cli.Span(time.Until(next)))
}
