package calendar

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"time"

	"termlings/lib/app/records"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/text"
	"termlings/lib/team/activity"
	"termlings/lib/team/roster"
	"termlings/lib/team/workspace"
)

// Imported counts what [Import] did.
type Imported struct {
	Created   int `json:"created"`
	Updated   int `json:"updated"`
	Unchanged int `json:"unchanged"`
}

// Import stores events of another calendar, all or none. One replaces the event
// that has its UID, as its own or as its id. Agents, if given, replace the events' own.
func Import(ws workspace.Dir, actor roster.Caller, incoming []Event, agents []string, dryRun bool) (done Imported, err error) {
	now := time.Now()
	if agents != nil {
		if agents, err = slugs(ws, agents); err != nil {
			return done, err
		}
	}
	err = disk.UpdateJSON(path(ws), disk.Durable, func(events *[]Event, _ bool) error {
		place := map[string]int{}
		for i, e := range *events {
			place[e.ID] = i
			place[e.UID] = i
		}
		var replaced []Event
		for _, in := range incoming {
			i, known := place[in.UID]
			if !known {
				i = len(*events)
				place[in.UID] = i
				*events = append(*events, newEvent(actor, now))
			}
			was := (*events)[i]
			e, err := was.taking(ws, in, agents)
			switch {
			case err != nil:
				return fmt.Errorf("%q: %w", text.Cut(in.Title, 60), err)
			case !known:
				done.Created++
			case reflect.DeepEqual(e, was):
				done.Unchanged++
				continue
			default:
				done.Updated++
				replaced = append(replaced, was)
			}
			if err := was.mayChange(actor); err != nil {
				return err
			}
			e.UpdatedAt = now.UnixMilli()
			e.plan(now)
			(*events)[i] = e
		}
		if dryRun || done.Created+done.Updated == 0 {
			return disk.ErrUnchanged
		}
		return records.Keep(ws, actor, "calendar", replaced...)
	})
	if err == nil && !dryRun && done.Created+done.Updated > 0 {
		activity.Log(ws, actor, activity.Entry{App: "calendar", Kind: "imported", Text: "imported " + text.Count(done.Created+done.Updated, "event")})
	}
	return done, err
}

// taking returns e with all that in says.
func (e Event) taking(ws workspace.Dir, in Event, agents []string) (_ Event, err error) {
	if in.UID != e.ID {
		e.UID = in.UID
	}
	e.Title = in.Title
	e.Description = in.Description
	e.StartTime = in.StartTime
	e.EndTime = in.EndTime
	e.Timezone = in.Timezone
	e.Recurrence = in.Recurrence
	e.Pattern = in.Pattern
	e.Enabled = in.Enabled
	switch {
	case agents != nil:
		e.AssignedAgents = agents
	case in.AssignedAgents != nil:
		e.AssignedAgents, err = slugs(ws, in.AssignedAgents)
	case e.AssignedAgents == nil:
		err = diag.Hint(errors.New("an event needs at least one agent"), "say who is told with --agents")
	}
	return e, cmp.Or(err, Fields{}.check(e))
}
