package calendar

import (
	"time"

	"termlings/lib/sys/when"
	"termlings/lib/team/due"
	"termlings/lib/team/workspace"
)

// NextDue returns when [RunDue] next has work, or the zero time.
func NextDue(ws workspace.Dir) (time.Time, error) { return due.NextIn[Event](path(ws)) }

// RunDue mails the agents of each event that is due, online or not.
func RunDue(ws workspace.Dir, now time.Time) ([]due.Message, error) {
	return due.FireIn[Event](ws, path(ws), now)
}

// Next returns when the event's agents are next told, or the zero time.
func (e Event) Next() time.Time {
	if !e.Enabled {
		return time.Time{}
	}
	return when.Loaded(e.NextNotification)
}

// Advance implements [due.Timed].
func (e *Event) Advance(_ workspace.Dir, now time.Time) (due.Message, error) {
	due := due.Message{ID: e.ID, At: *e.NextNotification, Title: e.Title, App: "calendar", Text: "[CALENDAR] " + e.Title}
	if e.Description != "" {
		due.Text += ": " + e.Description
	}
	// A late notice must not read as if the event began just now.
	if began := e.series().Latest(now); !began.IsZero() && now.Sub(began) > 5*time.Minute {
		due.Text += "\nIt began at " + began.Format("2006-01-02 15:04 -07:00") + "."
	}
	for _, slug := range e.AssignedAgents {
		due.To = append(due.To, "agent:"+slug)
	}
	e.LastNotification = now.UnixMilli()
	e.UpdatedAt = now.UnixMilli()
	e.NextNotification = when.Stored(e.series().After(now))
	return due, nil
}
