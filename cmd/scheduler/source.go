package main

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"sync"
	"time"

	"termlings/lib/app/calendar"
	"termlings/lib/app/reminders"
	"termlings/lib/app/tasks"
	"termlings/lib/team/apps"
	"termlings/lib/team/due"
	"termlings/lib/team/workspace"
)

// A source is the timed work of one app.
type source struct {
	app string
	// paths are those whose changes can move the time that next gives.
	paths []string
	next  func(context.Context) (time.Time, error)
	run   func(context.Context) ([]firing, error)
	// external work is done by another program, and may take long.
	external bool
}

// A firing is one notice that was sent, or one run of an app's command.
type firing struct {
	App     string          `json:"app"`
	FiredAt int64           `json:"firedAt"`
	ID      string          `json:"id,omitempty"`
	Title   string          `json:"title,omitempty"`
	DueAt   int64           `json:"dueAt,omitempty"`
	To      []string        `json:"to,omitempty"`
	Result  json.RawMessage `json:"result,omitempty"`
}

// sources returns the timed work of the apps in manifests, in the order of a pass.
func sources(ws workspace.Dir, manifests []apps.Manifest) []source {
	list := slices.DeleteFunc([]source{
		builtIn(ws, "calendar", calendar.Paths(ws), calendar.NextDue, calendar.RunDue),
		builtIn(ws, "messaging", reminders.Paths(ws), reminders.NextDue, reminders.RunDue),
		builtIn(ws, "task", tasks.Paths(ws), tasks.NextDue, tasks.RunDue),
	}, func(s source) bool {
		return !slices.ContainsFunc(manifests, func(m apps.Manifest) bool { return m.ID == s.app })
	})
	for _, m := range manifests {
		if m.Due != nil {
			list = append(list, external(ws, m))
		}
	}
	return list
}

func builtIn(ws workspace.Dir, app string, paths []string,
	next func(workspace.Dir) (time.Time, error), run func(workspace.Dir, time.Time) ([]due.Message, error),
) source {
	return source{
		app: app, paths: paths,
		next: func(context.Context) (time.Time, error) { return next(ws) },
		run: func(context.Context) (fired []firing, err error) {
			now := time.Now()
			sent, err := run(ws, now)
			for _, due := range sent {
				fired = append(fired, firing{App: app, FiredAt: now.UnixMilli(), ID: due.ID, Title: due.Title, DueAt: due.At, To: due.To})
			}
			return fired, err
		},
	}
}

func isDue(next time.Time) bool { return !next.IsZero() && !next.After(time.Now()) }

// pass runs each source that has something due. A slow or failing one holds up
// no other.
func pass(ctx context.Context, sources []source) ([]firing, error) {
	fired, errs := make([][]firing, len(sources)), make([]error, len(sources))
	var running sync.WaitGroup
	for i, s := range sources {
		work := func() {
			var next time.Time
			if next, errs[i] = s.next(ctx); errs[i] == nil && isDue(next) {
				fired[i], errs[i] = s.run(ctx)
			}
		}
		if s.external {
			running.Go(work)
		} else {
			work()
		}
	}
	running.Wait()
	return slices.Concat(fired...), errors.Join(errs...)
}
