package service

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"termlings/lib/app/records"
	"termlings/lib/sys/cli"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/ids"
	"termlings/lib/sys/jsonx"
	"termlings/lib/sys/when"
	"termlings/lib/team/activity"
	"termlings/lib/team/due"
	"termlings/lib/team/gate"
	"termlings/lib/team/workspace"
)

// A job is one scheduled sync. The jobs of all apps share a file.
type job struct {
	ID       string `json:"id"`
	App      string `json:"app"`
	Action   string `json:"action"`
	Provider string `json:"provider,omitempty"`
	Last     string `json:"last,omitempty"`
	when.Rule
	NextRunAt     *int64 `json:"nextRunAt" jsonx:"truncate"`
	LastRunAt     int64  `json:"lastRunAt,omitempty" jsonx:"truncate"`
	LastSuccessAt int64  `json:"lastSuccessAt,omitempty" jsonx:"truncate"`
	LastError     string `json:"lastError,omitempty"`
	// Enabled counts as true when it is missing.
	Enabled   *bool        `json:"enabled,omitempty"`
	CreatedAt int64        `json:"createdAt" jsonx:"truncate"`
	CreatedBy string       `json:"createdBy"`
	UpdatedAt int64        `json:"updatedAt" jsonx:"truncate"`
	Unknown   jsonx.Object `json:",unknown"`
}

func jobsPath(ws workspace.Dir) string { return ws.Path("store", "app-schedules", "schedules.json") }

// next is 0 for a job that will not run.
func (j job) next() int64 {
	if j.NextRunAt == nil || j.Enabled != nil && !*j.Enabled || j.Action != "sync" {
		return 0
	}
	return max(*j.NextRunAt, 1)
}

func (j job) window() string { return cmp.Or(j.Last, "30d") }

func (j *job) plan(next time.Time) {
	enabled := !next.IsZero()
	j.NextRunAt = when.Stored(next)
	j.Enabled = &enabled
	j.UpdatedAt = records.Now()
}

func (j job) log(c *gate.Call, kind, deed string) {
	activity.Log(c.WS, c.Caller, activity.Entry{App: j.App, Kind: "schedule." + kind, Text: fmt.Sprintf("%s a sync of %s, %s", deed, j.App, j.Describe()), Meta: struct {
		ScheduleID string `json:"scheduleId"`
		Action     string `json:"action"`
		Provider   string `json:"provider,omitempty"`
		Recurrence string `json:"recurrence"`
		Last       string `json:"last"`
		Window     string `json:"window"`
		Error      string `json:"error,omitempty"`
	}{j.ID, j.Action, j.Provider, j.Recurrence, j.window(), j.window(), j.LastError}})
}

func (a App) jobs(ws workspace.Dir) (jobs []job, err error) {
	_, err = disk.ReadJSON(jobsPath(ws), &jobs)
	return a.own(jobs), err
}

func (a App) own(jobs []job) []job {
	return slices.DeleteFunc(slices.Clone(jobs), func(j job) bool { return j.App != a.ID })
}

func (a App) listJobs(c *gate.Call, _ cli.None) error {
	jobs, err := a.jobs(c.WS)
	if err != nil {
		return err
	}
	return records.Print(c.Call, jobs, []string{"ID", "WINDOW", "WHEN", "NEXT", "LAST RUN"}, func(j job) []any {
		var last any = records.Clock(j.LastRunAt)
		if j.LastError != "" {
			last = cli.Bad(records.Clock(j.LastRunAt) + " " + j.LastError)
		}
		return []any{cli.Dim(j.ID), j.window(), j.Describe(), records.Clock(j.next()), last}
	})
}

type jobInput struct {
	Recurrence string `cli:"recurrence,arg,required" choices:"once,hourly,daily,weekly" help:"how often"`
	Time       string `cli:"time,arg,required" value:"HH:MM" help:"the time of day; hourly uses the minutes"`
	Timezone   string `cli:"timezone" alias:"tz" value:"ZONE" help:"whose clock to follow; the local one by default"`
	Date       string `cli:"date" value:"YYYY-MM-DD" help:"the day, for once"`
	Weekday    string `cli:"weekday" value:"DAY" help:"sun to sat, for weekly"`
	Provider   string `cli:"provider" help:"the service; there is only one"`
	Action     string `cli:"action" default:"sync" choices:"sync" help:"what to run"`
	Last
}

func (a App) createJob(c *gate.Call, in jobInput) error {
	now := time.Now()
	window, err := a.check(in.Provider, in.Last.Last, now)
	rule, ruleErr := when.Rule{Recurrence: in.Recurrence, Time: in.Time, Timezone: in.Timezone, Date: in.Date, Weekday: in.Weekday}.Clean()
	if err = cmp.Or(err, ruleErr); err != nil {
		return err
	}
	first, err := rule.After(now)
	if err != nil {
		return err
	} else if first.IsZero() {
		return diag.Hint(fmt.Errorf("%s %s is in the past", rule.Date, rule.Time), "give a time that lies ahead, or run 'termlings %s sync' now", a.ID)
	}
	j := job{ID: ids.Stamped("appsch", now, 6), App: a.ID, Action: in.Action, Provider: a.Provider, Last: window.Label, Rule: rule,
		CreatedAt: now.UnixMilli(), CreatedBy: c.Caller.Address()}
	j.plan(first)
	if err := disk.UpdateJSON(jobsPath(c.WS), disk.Durable, func(jobs *[]job, _ bool) error { *jobs = append(*jobs, j); return nil }); err != nil {
		return err
	}
	j.log(c, "created", "scheduled")
	due.NoteIfStopped(c.WS)
	return c.Done(j, "%s syncs %s, %s; first at %s", j.ID, j.Last, j.Describe(), cli.Clock(j.next()))
}

type jobIDInput struct {
	ID string `cli:"id,arg,required" help:"the schedule, or the start of its id"`
}

func (a App) removeJob(c *gate.Call, in jobIDInput) error {
	var removed job
	err := disk.UpdateJSON(jobsPath(c.WS), disk.Durable, func(jobs *[]job, _ bool) error {
		own := a.own(*jobs)
		i, err := ids.Match(own, func(j job) string { return j.ID }, in.ID, "schedule", a.ID+" schedule list")
		if err != nil {
			return err
		}
		removed = own[i]
		*jobs = slices.DeleteFunc(*jobs, func(j job) bool { return j.ID == removed.ID })
		return c.Caller.May("remove what another scheduled", removed.CreatedBy)
	})
	if err != nil {
		return err
	}
	removed.log(c, "removed", "removed")
	return c.Done(removed, "%s is removed", removed.ID)
}

func (a App) nextDue(c *gate.Call, _ cli.None) error {
	jobs, err := a.jobs(c.WS)
	if err != nil {
		return err
	}
	var next due.Next
	for _, j := range jobs {
		if j.next() != 0 {
			next.Consider(j.next())
		}
	}
	return next.Print(c.Call)
}

// runDue syncs first and saves afterwards, since a sync can safely be repeated.
// A job that fails keeps its error, and moves on like any other.
func (a App) runDue(c *gate.Call, _ cli.None) error {
	jobs, err := a.jobs(c.WS)
	var ran []job
	for _, j := range jobs {
		if j.next() == 0 || j.next() > records.Now() {
			continue
		}
		_, failure := a.sync(c, syncInput{Last: Last{j.window()}, Provider: j.Provider})
		err = errors.Join(err, disk.UpdateJSON(jobsPath(c.WS), disk.Durable, func(jobs *[]job, _ bool) error {
			i := slices.IndexFunc(*jobs, func(other job) bool { return other.ID == j.ID })
			if i < 0 {
				return disk.ErrUnchanged
			}
			(*jobs)[i].finish(failure)
			ran = append(ran, (*jobs)[i])
			return nil
		}))
	}
	for _, j := range ran {
		if j.LastError == "" {
			j.log(c, "executed", "ran")
		} else {
			j.log(c, "failed", "failed at")
		}
	}
	return cmp.Or(err, records.Print(c.Call, ran, nil, func(j job) []any { return []any{j.ID, cmp.Or(j.LastError, "synced")} }))
}

func (j *job) finish(failure error) {
	now := time.Now()
	next, err := j.After(now)
	if j.Recurrence == when.Once {
		next = time.Time{}
	}
	j.plan(next)
	j.LastRunAt = now.UnixMilli()
	j.LastError = ""
	if failure == nil {
		j.LastSuccessAt = j.LastRunAt
	}
	if err = errors.Join(failure, err); err != nil {
		j.LastError = err.Error()
	}
}
