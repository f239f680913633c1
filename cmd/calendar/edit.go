package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"termlings/lib/app/calendar"
	"termlings/lib/sys/cli"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/when"
	"termlings/lib/team/due"
	"termlings/lib/team/gate"
)

// details are the inputs of both create and edit.
type details struct {
	Title       *string        `cli:"title" help:"what it is"`
	Description *string        `cli:"description,text" help:"what the agents are to do"`
	Start       string         `cli:"start" alias:"at" value:"TIME" help:"the first occurrence, such as '2027-03-05 09:00', 'mon 9:00' or +2h"`
	End         string         `cli:"end" value:"TIME" help:"its end; a time alone is on the same day"`
	For         *time.Duration `cli:"for" help:"its length, in place of an end"`
	Recurrence  string         `cli:"recurrence" alias:"repeat" choices:"none,hourly,daily,weekly,monthly,yearly" help:"how it repeats"`
	Weekdays    *[]string      `cli:"weekdays,commas" alias:"on,days" value:"DAYS" help:"repeat each week on these, such as mon,thu or mon-fri"`
	Timezone    string         `cli:"timezone" alias:"tz" value:"ZONE" help:"whose clock it keeps"`
}

// fields reads the times. For an edit, old is the start as it is stored.
func (d details) fields(agents []string, old time.Time) (f calendar.Fields, err error) {
	f = calendar.Fields{Title: d.Title, Description: d.Description, Agents: agents, Recurrence: d.Recurrence}
	if d.Weekdays != nil {
		f.Weekdays = append([]string{}, *d.Weekdays...)
	}
	now, err := when.Now(d.Timezone)
	switch {
	case err != nil:
	case d.End != "" && d.For != nil:
		err = errors.New("give an end or --for, not both")
	case d.Start != "":
		if d.Timezone == "" && !old.IsZero() {
			now = now.In(old.Location())
		}
		if f.Start, err = when.Parse(d.Start, now); d.Timezone != "" && err == nil {
			f.Start = f.Start.In(now.Location())
		}
	case d.Timezone != "" && !old.IsZero():
		f.Start, err = when.Parse(old.Format(time.DateTime), now)
	}
	start := cmp.Or(f.Start, old)
	if err == nil && d.End != "" {
		f.End, err = when.End(d.End, now, start)
	} else if d.For != nil {
		f.End = start.Add(*d.For)
	}
	return f, err
}

type createInput struct {
	Words  []string `cli:"words,rest" value:"AGENT... TITLE START END [RECURRENCE]" help:"whichever of these no flag gives, in this order"`
	Agents []string `cli:"agents,commas" alias:"agent" names:"agent" help:"who is told"`
	details
}

// takeWords reads from the right, since the number of agents is open.
func (in *createInput) takeWords() error {
	words := in.Words
	take := func() (word string) {
		if n := len(words); n > 0 {
			word, words = words[n-1], words[:n-1]
		}
		return word
	}
	if n := len(words); n > 0 && in.Recurrence == "" && slices.Contains(calendar.Recurrences(), strings.ToLower(words[n-1])) {
		in.Recurrence = strings.ToLower(take())
	} else if n > 4 && !isTime(words[n-1]) && isTime(words[n-2]) && isTime(words[n-3]) {
		return diag.Unknown("recurrence", words[n-1], calendar.Recurrences(), "use one of: "+strings.Join(calendar.Recurrences(), ", "))
	}
	if in.End == "" && in.For == nil && in.Start == "" {
		in.End = take()
	}
	if in.Start == "" {
		in.Start = take()
	}
	if in.Title == nil {
		title := take()
		in.Title = &title
	}
	for _, word := range words {
		in.Agents = append(in.Agents, strings.FieldsFunc(word, func(r rune) bool { return r == ',' })...)
	}
	if len(in.Agents) == 0 || in.Start == "" {
		return diag.Hint(errors.New("an event needs an agent, a title, a start and an end"), "for example: termlings calendar create SLUG 'Title' 'tomorrow 9:00' 9:30")
	}
	return nil
}

func isTime(word string) bool {
	_, err := when.Parse(word, time.Now())
	return err == nil
}

func create(c *gate.Call, in createInput) error {
	if err := in.takeWords(); err != nil {
		return err
	}
	f, err := in.fields(in.Agents, time.Time{})
	if err != nil {
		return err
	}
	e, err := calendar.Create(c.WS, c.Caller, f)
	return planned(c, e, err)
}

type editInput struct {
	idInput
	Agents []string `cli:"agents,rest,commas" alias:"agent" names:"agent" help:"who is told, in place of the present list"`
	details
}

func edit(c *gate.Call, in editInput) error {
	if in.Agents == nil && in.details == (details{}) {
		return diag.Hint(errors.New("nothing to change"), "give --title, --description, --start, --end, --for, --recurrence, --weekdays, --timezone or --agents")
	}
	e, err := calendar.Find(c.WS, in.ID)
	if err != nil {
		return err
	}
	f, err := in.fields(in.Agents, e.Start())
	if err == nil {
		e, err = calendar.Edit(c.WS, c.Caller, e.ID, f)
	}
	return planned(c, e, err)
}

func setEnabled(enabled bool) func(*gate.Call, idInput) error {
	return func(c *gate.Call, in idInput) error {
		e, err := calendar.Edit(c.WS, c.Caller, in.ID, calendar.Fields{Enabled: &enabled})
		return planned(c, e, err)
	}
}

// planned reports the outcome of a change.
func planned(c *gate.Call, e calendar.Event, err error) error {
	outcome := "is disabled"
	switch {
	case err != nil:
		return err
	case !e.Next().IsZero():
		due.NoteIfStopped(c.WS)
		outcome = fmt.Sprintf("notifies %s at %s", strings.Join(e.AssignedAgents, ", "), cli.Clock(*e.NextNotification))
	case e.Enabled:
		outcome = "lies in the past, and notifies nobody"
	}
	return c.Done(e, "%s %s", e.ID, outcome)
}
