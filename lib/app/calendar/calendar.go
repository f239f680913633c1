// Package calendar owns a workspace's events, and tells their agents when each
// occurrence begins.
package calendar

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"termlings/lib/app/records"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/ids"
	"termlings/lib/sys/jsonx"
	"termlings/lib/sys/text"
	"termlings/lib/sys/when"
	"termlings/lib/team/activity"
	"termlings/lib/team/mail"
	"termlings/lib/team/roster"
	"termlings/lib/team/workspace"
)

// Recurrences returns the ways in which an event can repeat.
func Recurrences() []string {
	return []string{"none", when.Hourly, when.Daily, when.Weekly, when.Monthly, when.Yearly}
}

// An Event is one record of calendar.json.
type Event struct {
	ID             string   `json:"id"`
	Title          string   `json:"title"`
	Description    string   `json:"description"`
	AssignedAgents []string `json:"assignedAgents"`
	// StartTime and EndTime are those of the first occurrence.
	StartTime  int64  `json:"startTime" jsonx:"truncate"`
	EndTime    int64  `json:"endTime" jsonx:"truncate"`
	Recurrence string `json:"recurrence"`
	when.Pattern
	// UID is what the calendar that the event was imported from calls it.
	UID string `json:"uid,omitempty"`
	// Timezone is whose wall clock the repeats keep. Empty is the local one.
	Timezone         string       `json:"timezone,omitempty"`
	Enabled          bool         `json:"enabled"`
	CreatedAt        int64        `json:"createdAt" jsonx:"truncate"`
	CreatedBy        string       `json:"createdBy"`
	UpdatedAt        int64        `json:"updatedAt" jsonx:"truncate"`
	NextNotification *int64       `json:"nextNotification" jsonx:"truncate"`
	LastNotification int64        `json:"lastNotification,omitempty" jsonx:"truncate"`
	Unknown          jsonx.Object `json:",unknown"`
}

// Start returns the first occurrence, in the event's zone.
func (e Event) Start() time.Time {
	zone, err := when.Zone(e.Timezone)
	if err != nil {
		diag.Warnf("%s: %v; using the local one", e.ID, err)
		zone = time.Local
	}
	return time.UnixMilli(e.StartTime).In(zone)
}

// Length returns how long each occurrence lasts.
func (e Event) Length() time.Duration { return time.Duration(e.EndTime-e.StartTime) * time.Millisecond }

func (e Event) series() when.Occurrences { return when.Repeat(e.Start(), e.Recurrence).With(e.Pattern) }

// Ongoing reports whether now lies within an occurrence.
func (e Event) Ongoing(now time.Time) bool {
	latest := e.series().Latest(now)
	return !latest.IsZero() && !now.After(latest.Add(e.Length()))
}

// plan sets the next notice: of an occurrence that is under way and has had
// none, or else of the next.
func (e *Event) plan(now time.Time) {
	next := e.series().Latest(now)
	if !e.Ongoing(now) || e.LastNotification >= next.UnixMilli() {
		next = e.series().After(now)
	}
	e.NextNotification = when.Stored(next)
}

// Paths returns what to watch for changes to events.
func Paths(ws workspace.Dir) []string { return []string{path(ws)} }

func path(ws workspace.Dir) string { return ws.Path("store", "calendar", "calendar.json") }

// List returns the events, in order of creation.
func List(ws workspace.Dir) (events []Event, err error) {
	_, err = disk.ReadJSON(path(ws), &events)
	return events, err
}

// Find returns the event that an id or an unambiguous prefix stands for.
func Find(ws workspace.Dir, id string) (Event, error) {
	events, err := List(ws)
	if err != nil {
		return Event{}, err
	}
	i, err := index(events, id)
	if err != nil {
		return Event{}, err
	}
	return events[i], nil
}

func index(events []Event, id string) (int, error) {
	return ids.Match(events, func(e Event) string { return e.ID }, id, "event", "calendar list --all")
}

// Fields are what an event says. A zero one is left as it is.
type Fields struct {
	Title, Description *string
	// Agents are names, and replace the list.
	Agents []string
	// Start also gives the zone. Without End, the event keeps its length.
	Start, End time.Time
	Recurrence string
	// Weekdays are names for [when.Weekdays], and replace the list.
	Weekdays []string
	Enabled  *bool
}

func (f Fields) apply(ws workspace.Dir, e *Event, now time.Time) (err error) {
	before := *e
	e.Title = *cmp.Or(f.Title, &e.Title)
	e.Description = *cmp.Or(f.Description, &e.Description)
	e.Recurrence = cmp.Or(f.Recurrence, e.Recurrence)
	e.Enabled = *cmp.Or(f.Enabled, &e.Enabled)
	e.UpdatedAt = now.UnixMilli()
	if !f.Start.IsZero() {
		e.StartTime, e.EndTime = f.Start.UnixMilli(), f.Start.Add(e.Length()).UnixMilli()
		e.Timezone = f.Start.Location().String()
		if f.Start.Location() == time.Local {
			e.Timezone = ""
		}
	}
	if !f.End.IsZero() {
		e.EndTime = f.End.UnixMilli()
	}
	if f.Agents != nil {
		if e.AssignedAgents, err = slugs(ws, f.Agents); err != nil {
			return err
		}
	}
	if err := f.applyPattern(e, before); err != nil {
		return err
	}
	if f.Recurrence != "" || f.Weekdays != nil || !f.Start.IsZero() || e.Enabled && !before.Enabled {
		e.plan(now)
	}
	return f.check(*e)
}

// applyPattern drops what of the pattern a new recurrence or start makes void, and
// moves the start to the first of the chosen weekdays.
func (f Fields) applyPattern(e *Event, before Event) (err error) {
	if f.Weekdays != nil && f.Recurrence == "" && e.Recurrence != when.Daily {
		e.Recurrence = when.Weekly
	}
	if e.Recurrence != before.Recurrence {
		e.Pattern = when.Pattern{Until: e.Until}
	} else if e.StartTime != before.StartTime && e.Recurrence != when.Daily && e.Recurrence != when.Weekly {
		e.Pattern = when.Pattern{Every: e.Every, Until: e.Until}
	}
	if f.Weekdays != nil {
		if e.Recurrence != when.Weekly && e.Recurrence != when.Daily {
			return diag.Hint(errors.New("weekdays go with a weekly repeat"), "leave out the recurrence, or the weekdays")
		}
		if e.Weekdays, err = when.Weekdays(f.Weekdays); err != nil {
			return err
		}
	}
	if e.Weekdays != nil && (f.Weekdays != nil || e.StartTime != before.StartTime) {
		first := when.Repeat(e.Start(), when.Daily).With(when.Pattern{Weekdays: e.Weekdays}).After(e.Start().Add(-time.Nanosecond))
		e.EndTime = first.Add(e.Length()).UnixMilli()
		e.StartTime = first.UnixMilli()
	}
	return nil
}

// check passes over faults in what f leaves alone, so that they can be mended one by one.
func (f Fields) check(e Event) error {
	const layout = "2006-01-02 15:04:05 -07:00"
	switch {
	case f.Title != nil && strings.TrimSpace(e.Title) == "":
		return errors.New("an event needs a title")
	case f.Recurrence != "" && !slices.Contains(Recurrences(), e.Recurrence):
		return diag.Unknown("recurrence", e.Recurrence, Recurrences(), "use one of: "+strings.Join(Recurrences(), ", "))
	case e.EndTime < e.StartTime && !(f.Start.IsZero() && f.End.IsZero()):
		return fmt.Errorf("the event would end at %s, before it starts at %s", e.Start().Add(e.Length()).Format(layout), e.Start().Format(layout))
	}
	return cmp.Or(text.Limit("title", e.Title, text.MaxTitle), text.Limit("description", e.Description, text.MaxBody))
}

func slugs(ws workspace.Dir, names []string) (slugs []string, err error) {
	for _, name := range names {
		agent, err := roster.FindAgent(ws, name)
		if err != nil {
			return nil, err
		}
		if err := mail.CheckReader(ws, agent.Address(), "calendar"); err != nil {
			return nil, diag.Hint(err, "give it that app, or send it a message with 'termlings schedule create'")
		}
		if !slices.Contains(slugs, agent.Slug) {
			slugs = append(slugs, agent.Slug)
		}
	}
	if slugs == nil {
		return nil, errors.New("an event needs at least one agent")
	}
	return slugs, nil
}

// Create adds an event. It needs a title, agents and a start.
func Create(ws workspace.Dir, actor roster.Caller, f Fields) (Event, error) {
	if f.Title == nil || f.Agents == nil || f.Start.IsZero() {
		return Event{}, errors.New("an event needs at least one agent, a title and a start")
	}
	now := time.Now()
	e := newEvent(actor, now)
	if err := f.apply(ws, &e, now); err != nil {
		return Event{}, err
	}
	return e, logged(ws, actor, "created", e, disk.UpdateJSON(path(ws), disk.Durable, func(events *[]Event, _ bool) error {
		*events = append(*events, e)
		return nil
	}))
}

func newEvent(actor roster.Caller, now time.Time) Event {
	e := Event{ID: ids.Stamped("event", now, 6), Recurrence: "none", Enabled: true, CreatedAt: now.UnixMilli(), CreatedBy: "OWNER"}
	if actor.IsAgent() {
		e.CreatedBy = actor.Address()
	}
	return e
}

// mayChange admits the event's creator and agents, and their managers.
func (e Event) mayChange(actor roster.Caller) error {
	owners := []string{e.CreatedBy}
	if !strings.HasPrefix(e.CreatedBy, "agent:") {
		owners[0] = roster.OperatorAddress
	}
	for _, slug := range e.AssignedAgents {
		owners = append(owners, "agent:"+slug)
	}
	return actor.May("change an event that is another's", owners...)
}

// Edit changes an event. A new start or recurrence, or enabling it, plans the
// next notice afresh.
func Edit(ws workspace.Dir, actor roster.Caller, id string, f Fields) (e Event, err error) {
	err = disk.UpdateJSON(path(ws), disk.Durable, func(events *[]Event, _ bool) error {
		i, err := index(*events, id)
		if err != nil {
			return err
		}
		was := (*events)[i]
		e = was
		if err := cmp.Or(was.mayChange(actor), f.apply(ws, &e, time.Now())); err != nil {
			return err
		}
		(*events)[i] = e
		return records.Keep(ws, actor, "calendar", was)
	})
	return e, logged(ws, actor, "edited", e, err)
}

// Delete removes an event, and with the last one the file.
func Delete(ws workspace.Dir, actor roster.Caller, id string) (Event, error) {
	lock, err := disk.Acquire(path(ws))
	if err != nil {
		return Event{}, err
	}
	defer lock.Release()
	events, err := List(ws)
	if err != nil {
		return Event{}, err
	}
	i, err := index(events, id)
	if err != nil {
		return Event{}, err
	}
	e := events[i]
	if err := e.mayChange(actor); err != nil {
		return e, err
	}
	if err := records.Keep(ws, actor, "calendar", e); err != nil {
		return e, err
	}
	if len(events) == 1 {
		return e, logged(ws, actor, "deleted", e, lock.Remove())
	}
	data, err := jsonx.Indent(slices.Delete(events, i, i+1))
	if err == nil {
		err = lock.Replace(data, disk.Durable)
	}
	return e, logged(ws, actor, "deleted", e, err)
}

// logged adds the deed to the feed unless it failed with err, which it returns.
func logged(ws workspace.Dir, actor roster.Caller, deed string, e Event, err error) error {
	if err == nil {
		activity.Log(ws, actor, activity.Entry{App: "calendar", Kind: deed, Text: fmt.Sprintf("%s event %s: %s", deed, e.ID, e.Title), Meta: struct {
			EventID string `json:"eventId"`
		}{e.ID}})
	}
	return err
}
