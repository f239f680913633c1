// Package reminders owns the messages that are sent later, once or repeatedly.
package reminders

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
	"termlings/lib/team/due"
	"termlings/lib/team/roster"
	"termlings/lib/team/workspace"
)

// Everyone is the target that stands for each agent there is when it fires.
const Everyone = "everyone"

// A Schedule is one record of schedules.json.
type Schedule struct {
	ID         string `json:"id"`
	Target     string `json:"target"`
	TargetName string `json:"targetName,omitempty"`
	TargetDNA  string `json:"targetDna,omitempty"`
	Text       string `json:"text"`
	when.Rule
	NextRunAt *int64 `json:"nextRunAt" jsonx:"truncate"`
	LastRunAt int64  `json:"lastRunAt,omitempty" jsonx:"truncate"`
	// Enabled counts as true when it is missing.
	Enabled   *bool        `json:"enabled,omitempty"`
	CreatedAt int64        `json:"createdAt" jsonx:"truncate"`
	CreatedBy string       `json:"createdBy"`
	UpdatedAt int64        `json:"updatedAt" jsonx:"truncate"`
	Unknown   jsonx.Object `json:",unknown"`
}

func path(ws workspace.Dir) string { return ws.Path("store", "message-schedules", "schedules.json") }

// List returns the schedules, spent ones included, in order of creation.
func List(ws workspace.Dir) (list []Schedule, err error) {
	_, err = disk.ReadJSON(path(ws), &list)
	return list, err
}

// A Draft is a schedule to create.
type Draft struct {
	// Target names an agent, a human or [Everyone].
	Target, Text string
	Rule         when.Rule
	// First is the first run. If it is zero, that is the rule's next.
	First time.Time
}

// Create adds a schedule, whose first run must lie ahead.
func Create(ws workspace.Dir, actor roster.Caller, d Draft) (Schedule, error) {
	now, enabled := time.Now(), true
	s := Schedule{ID: ids.Stamped("schedule", now, 6), Text: d.Text, Enabled: &enabled,
		CreatedAt: now.UnixMilli(), CreatedBy: actor.Address(), UpdatedAt: now.UnixMilli()}
	if strings.TrimSpace(d.Text) == "" {
		return s, errors.New("the message is empty")
	}
	if err := cmp.Or(text.Limit("message", d.Text, text.MaxBody), s.address(ws, d.Target), s.plan(d, now)); err != nil {
		return s, err
	}
	err := disk.UpdateJSON(path(ws), disk.Durable, func(list *[]Schedule, _ bool) error {
		*list = append(*list, s)
		return nil
	})
	if err == nil {
		s.log(ws, actor, "created", "scheduled")
	}
	return s, err
}

func (s *Schedule) address(ws workspace.Dir, target string) (err error) {
	var m roster.Member
	target = strings.TrimPrefix(target, "@")
	switch slug, isHuman := strings.CutPrefix(target, "human:"); {
	case strings.EqualFold(target, Everyone):
		s.Target = Everyone
		return nil
	case roster.IsOperator(target):
		m = roster.Operator(ws)
	case isHuman:
		m, err = roster.Read(ws, roster.Human, slug)
	default:
		m, err = roster.FindAgent(ws, target)
	}
	s.Target = m.Address()
	s.TargetName = m.Name
	s.TargetDNA = m.DNA
	return err
}

func (s *Schedule) plan(d Draft, now time.Time) (err error) {
	if s.Rule, err = d.Rule.Clean(); err != nil {
		return err
	}
	first := d.First
	if !first.After(now) {
		first, err = s.After(now)
	}
	s.NextRunAt = when.Stored(first)
	if err == nil && first.IsZero() {
		return diag.Hint(fmt.Errorf("%s %s %s is in the past", s.Date, s.Time, s.Timezone), "give a time that lies ahead, or send it now with 'termlings message'")
	}
	return err
}

// Cancel removes a schedule. Of agents, only its creator and their managers may.
func Cancel(ws workspace.Dir, actor roster.Caller, id string) (s Schedule, err error) {
	err = disk.UpdateJSON(path(ws), disk.Durable, func(list *[]Schedule, _ bool) error {
		i, err := ids.Match(*list, func(s Schedule) string { return s.ID }, id, "schedule", "schedule list")
		if err != nil {
			return err
		}
		s = (*list)[i]
		*list = slices.Delete(*list, i, i+1)
		if err := actor.May("cancel what another scheduled", s.CreatedBy); err != nil {
			return err
		}
		return records.Keep(ws, actor, "message-schedules", s)
	})
	if err == nil {
		s.log(ws, actor, "cancelled", "cancelled")
	}
	return s, err
}

func (s Schedule) log(ws workspace.Dir, actor roster.Caller, kind, deed string) {
	activity.Log(ws, actor, activity.Entry{App: "messaging", Kind: "scheduled-message-" + kind,
		Text: fmt.Sprintf("%s a message to %s, %s", deed, s.Target, s.Describe()), Meta: struct {
			ScheduleID string `json:"scheduleId"`
			Recurrence string `json:"recurrence"`
			Target     string `json:"target"`
		}{s.ID, s.Recurrence, s.Target}})
}

// NextDue returns when [RunDue] next has work, or the zero time.
func NextDue(ws workspace.Dir) (time.Time, error) { return due.NextIn[Schedule](path(ws)) }

// RunDue sends each message that is due.
func RunDue(ws workspace.Dir, now time.Time) ([]due.Message, error) {
	return due.FireIn[Schedule](ws, path(ws), now)
}

// Next returns when the message is next sent, or the zero time.
func (s Schedule) Next() time.Time {
	if s.Enabled != nil && !*s.Enabled {
		return time.Time{}
	}
	return when.Loaded(s.NextRunAt)
}

// Advance implements [due.Timed].
func (s *Schedule) Advance(ws workspace.Dir, now time.Time) (message due.Message, err error) {
	message = due.Message{ID: s.ID, At: *s.NextRunAt, Title: text.Cut(text.Line(s.Text), 60), Text: s.Text, To: []string{s.Target}}
	if strings.HasPrefix(s.CreatedBy, "agent:") {
		message.Author = s.CreatedBy
	}
	if s.Target == Everyone {
		if message.To, err = roster.Slugs(ws, roster.Agent); err != nil {
			return message, err
		}
		for i, slug := range message.To {
			message.To[i] = "agent:" + slug
		}
	}
	var next time.Time
	if s.Recurrence != when.Once {
		if next, err = s.After(now); err != nil {
			return message, fmt.Errorf("%s: %s: %w", path(ws), s.ID, err)
		}
	}
	enabled := !next.IsZero()
	s.NextRunAt = when.Stored(next)
	s.Enabled = &enabled
	s.LastRunAt = now.UnixMilli()
	s.UpdatedAt = now.UnixMilli()
	return message, nil
}
