package main

import (
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"time"

	"termlings/lib/app/calendar"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/text"
	"termlings/lib/sys/when"
	"termlings/lib/team/confine"
	"termlings/lib/team/due"
	"termlings/lib/team/gate"
)

type importInput struct {
	File     string   `cli:"file,arg,required" help:"the .ics file; - reads standard input"`
	Agents   []string `cli:"agents,rest,commas" alias:"agent" names:"agent" help:"who is told; by default the calling agent"`
	Timezone string   `cli:"timezone" alias:"tz" value:"ZONE" help:"for times with no zone, or one that is not known"`
	DryRun   bool     `cli:"dryRun" help:"say what would happen, and change nothing"`
}

func importFile(c *gate.Call, in importInput) error {
	data, err := confine.ReadInput(c.WS, c.Caller, in.File)
	if err != nil {
		return err
	}
	events, skipped, err := readEvents(in.File, data, in.Timezone)
	if err != nil {
		return err
	}
	if in.Agents == nil && c.Caller.IsAgent() {
		in.Agents = []string{c.Caller.Slug}
	}
	done, err := calendar.Import(c.WS, c.Caller, events, in.Agents, in.DryRun)
	if err != nil {
		return diag.Hint(err, "%s; nothing was imported", cmp.Or(diag.HintOf(err), "mend that event"))
	}
	summary := fmt.Sprintf("%d created, %d updated, %d unchanged", done.Created, done.Updated, done.Unchanged)
	if in.DryRun {
		summary += " (a dry run: nothing was written)"
	} else if done.Created+done.Updated > 0 {
		due.NoteIfStopped(c.WS)
	}
	for _, reason := range skipped {
		diag.Warnf("%s", reason)
	}
	err = c.Done(struct {
		calendar.Imported
		Skipped []string `json:"skipped"`
	}{done, skipped}, "%s", summary)
	if err == nil && skipped != nil {
		return diag.Hint(fmt.Errorf("left out %s", text.Count(len(skipped), "event")), "the rest is imported; add what is missing with 'termlings calendar create'")
	}
	return err
}

// readEvents returns a file's events, and for each that it cannot keep exactly, why.
func readEvents(source string, data []byte, timezone string) (events []calendar.Event, skipped []string, err error) {
	components, err := readComponents(source, data)
	if err != nil {
		return nil, nil, err
	}
	z := zones{usual: time.Local, known: map[string]*time.Location{}}
	if timezone != "" {
		if z.given, err = when.Zone(timezone); err != nil {
			return nil, nil, err
		}
		z.usual = z.given
	} else if zone, err := z.named(components["VCALENDAR"][0].text("X-WR-TIMEZONE")); err == nil {
		z.usual = zone
	}
	moved := map[string][]int64{} // for each series, the occurrences that are events of their own
	place := map[string]int{}
	for _, c := range components["VEVENT"] {
		e, err := readEvent(c, z)
		if id := c.get("RECURRENCE-ID"); id.name != "" && err == nil {
			var original time.Time
			original, err = z.time(id)
			if id.params["RANGE"] != "" {
				err = errors.New("it changes all later occurrences, which is not supported here")
			}
			if err == nil {
				moved[e.UID] = append(moved[e.UID], original.UnixMilli())
				e.UID += "/" + original.UTC().Format(utcLayout)
			}
		}
		i, repeated := place[e.UID]
		switch {
		case err != nil:
			skipped = append(skipped, diag.At(source, c.line, "%q is left out: %v", text.Cut(c.text("SUMMARY"), 60), err).Error())
		case repeated && !reflect.DeepEqual(events[i], e):
			skipped = append(skipped, diag.At(source, c.line, "%q is left out: an earlier event has its UID", text.Cut(e.Title, 60)).Error())
		case !repeated:
			place[e.UID] = len(events)
			events = append(events, e)
		}
	}
	for i := range events {
		events[i].Except = append(events[i].Except, moved[events[i].UID]...)
	}
	return events, skipped, nil
}

var agentsLine = regexp.MustCompile(`(?:^|\n\n)` + agentsLabel + `([\w-]+(?:, [\w-]+)*)$`)

func readEvent(c component, z zones) (e calendar.Event, err error) {
	if c.get("DTSTART").name == "" {
		return e, errors.New("it has no DTSTART")
	}
	start, err := z.time(c.get("DTSTART"))
	if err != nil {
		return e, err
	}
	e = calendar.Event{UID: c.text("UID"), Title: cmp.Or(text.Line(c.text("SUMMARY")), "(no title)"), Description: c.text("DESCRIPTION"),
		StartTime: start.UnixMilli(), Recurrence: "none", Enabled: !strings.EqualFold(c.text("STATUS"), "CANCELLED")}
	if start.Location() != time.Local {
		e.Timezone = start.Location().String()
	}
	if e.UID == "" {
		e.UID = fmt.Sprintf("%d-%08x", e.StartTime, crc32.ChecksumIEEE([]byte(e.Title)))
	}
	if m := agentsLine.FindStringSubmatch(e.Description); m != nil && strings.HasPrefix(e.UID, "event_") { // as export wrote it
		e.Description = strings.TrimSuffix(e.Description, m[0])
		e.AssignedAgents = strings.Split(m[1], ", ")
	}
	if where := c.text("LOCATION"); where != "" {
		e.Description = strings.TrimSpace(e.Description + "\nWhere: " + where)
	}
	end, err := readEnd(c, z, start)
	e.EndTime = end.UnixMilli()
	if err == nil && end.Before(start) {
		err = errors.New("it ends before it starts")
	}
	return e, cmp.Or(err, readRepeats(&e, c, z, start))
}

var duration = regexp.MustCompile(`^\+?P(?:(\d{1,4})W)?(?:(\d{1,5})D)?(?:T(?:(\d{1,6})H)?(?:(\d{1,7})M)?(?:(\d{1,8})S)?)?$`)

func readEnd(c component, z zones, start time.Time) (time.Time, error) {
	switch length := strings.ToUpper(c.text("DURATION")); {
	case c.get("DTEND").name != "":
		return z.time(c.get("DTEND"))
	case duration.MatchString(length):
		var n [6]int // weeks to seconds, from 1
		for i, digits := range duration.FindStringSubmatch(length) {
			n[i], _ = strconv.Atoi(digits)
		}
		return start.AddDate(0, 0, 7*n[1]+n[2]).Add(time.Duration(3600*n[3]+60*n[4]+n[5]) * time.Second), nil
	case length != "":
		return start, fmt.Errorf("%.40q is no duration such as PT1H30M", length)
	case len(c.text("DTSTART")) == len(dateLayout):
		return start.AddDate(0, 0, 1), nil
	}
	return start, nil
}

func readRepeats(e *calendar.Event, c component, z zones, start time.Time) (err error) {
	rules := c.all("RRULE")
	if len(rules) > 1 || c.get("EXRULE").name != "" {
		return errors.New("it has several rules, which is not supported here")
	}
	if len(rules) == 1 {
		if err := readRule(e, rules[0].value, start); err != nil {
			return err
		}
	}
	// The start is an occurrence even if the rule does not give it.
	if !when.Repeat(start, e.Recurrence).With(e.Pattern).Latest(start).Equal(start) {
		e.Extra = []int64{e.StartTime}
	}
	z.usual = start.Location()
	for name, into := range map[string]*[]int64{"EXDATE": &e.Except, "RDATE": &e.Extra} {
		for _, p := range c.all(name) {
			times, err := z.times(p)
			if err != nil {
				return err
			}
			for _, t := range times {
				if !strings.Contains(strings.ToUpper(p.value), "T") { // a day alone means that day's occurrence
					t = when.MomentOf(time.Date(t.Year(), t.Month(), t.Day(), start.Hour(), start.Minute(), start.Second(), 0, time.UTC), start.Location())
				}
				*into = append(*into, t.UnixMilli())
			}
		}
	}
	return nil
}
