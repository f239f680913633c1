package service

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"termlings/lib/sys/cli"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/environ"
	"termlings/lib/sys/text"
	"termlings/lib/team/activity"
	"termlings/lib/team/gate"
)

// An App keeps a copy of one provider's data.
type App struct {
	ID, Provider string
	// Sync fetches all that it needs, and only then calls [Run.Save].
	Sync func(*Run) error
}

// Actions returns sync, and the actions that schedule it.
func (a App) Actions() []cli.Action {
	return []cli.Action{
		{Name: "sync", Summary: "fetch from the service, and make the window's report", Who: cli.Agent, Run: gate.Do(a.syncNow),
			Examples: []string{"termlings " + a.ID + " sync --last 7d"}},
		{Name: "schedule.list", Aliases: []string{"schedule"}, Summary: "list the scheduled syncs", Who: cli.Agent, Run: gate.Do(a.listJobs)},
		{Name: "schedule.create", Summary: "have the scheduler sync", Who: cli.Agent, Body: true, Run: gate.Do(a.createJob),
			Examples: []string{"termlings " + a.ID + " schedule create daily 06:00"}},
		{Name: "schedule.remove", Aliases: []string{"schedule.delete", "schedule.cancel"}, Summary: "remove a scheduled sync", Who: cli.Agent, Run: gate.Do(a.removeJob)},
		{Name: "next-due", Summary: "say when the next scheduled sync is due", Run: gate.Do(a.nextDue)},
		{Name: "run-due", Summary: "run the scheduled syncs whose time has come", Run: gate.Do(a.runDue)},
	}
}

type syncInput struct {
	Last
	Provider string `cli:"provider" help:"the service; there is only one"`
	Full     bool   `cli:"full" help:"fetch everything again, not only what has changed"`
}

func (a App) check(provider, last string, now time.Time) (window, error) {
	if provider != "" && !strings.EqualFold(provider, a.Provider) {
		return window{}, diag.Unknown("provider", provider, []string{a.Provider}, "the only one is "+a.Provider)
	}
	return parseWindow(last, now.UTC())
}

func (a App) syncNow(c *gate.Call, in syncInput) error {
	run, err := a.sync(c, in)
	if err != nil {
		return err
	}
	return run.print(c.Call)
}

type syncMeta struct {
	Provider  string         `json:"provider"`
	AccountID string         `json:"accountId,omitempty"`
	Window    string         `json:"window"`
	Counts    map[string]int `json:"counts,omitempty"`
	Error     string         `json:"error,omitempty"`
}

// sync takes turns with other syncs, so that an older one cannot commit last.
func (a App) sync(c *gate.Call, in syncInput) (*Run, error) {
	turn, err := disk.Acquire(c.WS.Path("store", a.ID, "sync"))
	if err != nil {
		return nil, err
	}
	defer turn.Release()
	run := &Run{Context: context.Background(), Now: time.Now(), app: a, ws: c.WS, full: in.Full}
	if run.window, err = a.check(in.Provider, in.Last.Last, run.Now); err != nil {
		return nil, err
	}
	if run.Env, err = c.WS.Environ(); err != nil {
		return nil, err
	}
	if err = run.Read(func(s *Store) error { _, err := disk.ReadJSON(s.Path(stateFile), &run.state); return err }); err == nil {
		err = a.Sync(run)
	}
	run.clearProgress()
	a.log(c, run, err)
	return run, err
}

func (a App) log(c *gate.Call, run *Run, err error) {
	meta := syncMeta{Provider: a.Provider, Window: run.window.Label}
	entry := activity.Entry{App: a.ID, Kind: "sync.completed", Result: "success", Text: fmt.Sprintf("synced %s for %s", a.Provider, meta.Window)}
	if err != nil {
		meta.Error = err.Error()
		entry.Kind = "sync.failed"
		entry.Result = "error"
		entry.Text = fmt.Sprintf("could not sync %s: %v", a.Provider, err)
	} else {
		meta.AccountID = run.state.id()
		meta.Counts = run.state.Counts
	}
	entry.Meta = meta
	activity.Log(c.WS, c.Caller, entry)
}

// Need returns the value of a variable that a service cannot do without.
func Need(env environ.Env, name, purpose string) (string, error) {
	value := strings.TrimSpace(env.Get(name))
	if value == "" {
		return "", diag.Hint(fmt.Errorf("%s is not set", name), "ask for it with: termlings request env %s %s", name, text.Quote(purpose))
	}
	return value, nil
}

// BaseURL returns the address in a variable, or else usual, with no final slash.
func BaseURL(env environ.Env, name, usual string) (string, error) {
	address := strings.TrimRight(strings.TrimSpace(env.Get(name)), "/")
	if address == "" {
		return usual, nil
	}
	if u, err := url.Parse(address); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return "", diag.Hint(errors.New(name+" is not a web address"), "it must start with https:// or http://, as %s does", usual)
	}
	return address, nil
}
