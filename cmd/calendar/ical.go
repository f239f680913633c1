package main

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"termlings/lib/app/calendar"
	"termlings/lib/sys/text"
	"termlings/lib/sys/when"
)

const (
	dateLayout  = "20060102"
	localLayout = dateLayout + "T150405"
	utcLayout   = localLayout + "Z"
	agentsLabel = "Agents: " // ends a description
	// yearsAhead is how far ahead what no rule says is spelled out.
	yearsAhead = 30
)

// An iCalendar is a file in the format of RFC 5545.
type iCalendar struct{ strings.Builder }

func iCalendarOf(events []calendar.Event, now time.Time) string {
	var c iCalendar
	c.lines("BEGIN:VCALENDAR", "VERSION:2.0", "PRODID:-//termlings//calendar//EN")
	starts := make([]time.Time, len(events))
	for i, e := range events {
		starts[i] = e.Start()
		if writeRule(e) == "" {
			starts[i] = starts[i].UTC()
		}
	}
	written := map[string]bool{"UTC": true}
	for _, start := range slices.SortedFunc(slices.Values(starts), time.Time.Compare) {
		if name := start.Location().String(); !written[name] {
			written[name] = true
			c.zone(start.AddDate(0, 0, -1), max(start.Year(), now.Year())+yearsAhead)
		}
	}
	for i, e := range events {
		c.event(e, starts[i], max(starts[i].Year(), now.Year())+yearsAhead)
	}
	c.lines("END:VCALENDAR")
	return c.String()
}

func (c *iCalendar) event(e calendar.Event, start time.Time, lastYear int) {
	c.lines("BEGIN:VEVENT", "UID:"+escape(e.ID), "DTSTAMP:"+time.UnixMilli(e.UpdatedAt).UTC().Format(utcLayout))
	if zone := start.Location().String(); zone == "UTC" {
		c.lines("DTSTART:" + start.Format(utcLayout))
	} else {
		c.lines("DTSTART;TZID=" + zone + ":" + start.Format(localLayout))
	}
	if e.Length() >= time.Second {
		c.lines("DTEND:" + start.Add(e.Length()).UTC().Format(utcLayout))
	}
	if rule := writeRule(e); rule != "" {
		c.lines("RRULE:" + rule)
	}
	if e.Recurrence == when.Monthly && e.MonthDay == 0 && e.Weekdays == nil && (start.Day() == 29 || start.Day() == 30) {
		c.februaries(start, e.Pattern, lastYear)
	}
	for _, ms := range e.Extra {
		c.lines("RDATE:" + time.UnixMilli(ms).UTC().Format(utcLayout))
	}
	for _, ms := range e.Except {
		c.lines("EXDATE:" + time.UnixMilli(ms).UTC().Format(utcLayout))
	}
	c.lines("SUMMARY:"+escape(e.Title), "DESCRIPTION:"+escape(strings.TrimSpace(e.Description+"\n\n"+agentsLabel+strings.Join(e.AssignedAgents, ", "))))
	if !e.Enabled {
		c.lines("STATUS:CANCELLED")
	}
	c.lines("END:VEVENT")
}

// februaries lists the occurrences that the rule skips for lack of the day.
// BYSETPOS could say that in the rule, but not every reader applies it.
func (c *iCalendar) februaries(start time.Time, p when.Pattern, lastYear int) {
	series := when.Repeat(start, when.Monthly).With(p)
	for at := start; !at.IsZero() && at.Year() <= min(lastYear, 9999); at = series.After(at) {
		if at.Day() != start.Day() {
			c.lines("RDATE:" + at.UTC().Format(utcLayout))
		}
	}
}

// zone describes the zone of from, from then until lastYear.
func (c *iCalendar) zone(from time.Time, lastYear int) {
	c.lines("BEGIN:VTIMEZONE", "TZID:"+from.Location().String())
	from = from.Truncate(time.Second)
	c.observance(from, from)
	for ; from.Year() <= min(lastYear, 9998); from = from.Add(24 * time.Hour) {
		before, after := from, from.Add(24*time.Hour)
		if offsetOf(before) == offsetOf(after) {
			continue
		}
		for after.Sub(before) > time.Second {
			if middle := before.Add(after.Sub(before) / 2).Truncate(time.Second); offsetOf(middle) == offsetOf(before) {
				before = middle
			} else {
				after = middle
			}
		}
		c.observance(before, after)
	}
	c.lines("END:VTIMEZONE")
}

func offsetOf(t time.Time) int {
	_, seconds := t.Zone()
	return seconds
}

// observance is the period that begins at onset, by the clock as it was before.
func (c *iCalendar) observance(before, onset time.Time) {
	kind := "STANDARD"
	if onset.IsDST() {
		kind = "DAYLIGHT"
	}
	c.lines("BEGIN:"+kind, "DTSTART:"+onset.In(time.FixedZone("", offsetOf(before))).Format(localLayout),
		"TZOFFSETFROM:"+before.Format("-0700"), "TZOFFSETTO:"+onset.Format("-0700"), "END:"+kind)
}

func escape(s string) string {
	return strings.NewReplacer(`\`, `\\`, ";", `\;`, ",", `\,`, "\n", `\n`).Replace(text.Safe(s))
}

// lines folds each line at 75 bytes, between characters.
func (c *iCalendar) lines(lines ...string) {
	const width = 75
	for _, line := range lines {
		for len(line) > width {
			cut := width
			for !utf8.RuneStart(line[cut]) {
				cut--
			}
			fmt.Fprintf(c, "%s\r\n", line[:cut])
			line = " " + line[cut:]
		}
		fmt.Fprintf(c, "%s\r\n", line)
	}
}
