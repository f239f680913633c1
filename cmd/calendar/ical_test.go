package main

import (
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"termlings/lib/app/calendar"
)

func TestICalendar(t *testing.T) {
	start := time.Date(2027, 1, 30, 14, 0, 0, 0, time.UTC).UnixMilli()
	file := iCalendarOf([]calendar.Event{{ID: "e1", Title: "a;b,c\\\r\nEND:VEVENT\x1b", Description: strings.Repeat("設計", 50), AssignedAgents: []string{"dev"},
		StartTime: start, EndTime: start + 60_000, Recurrence: "monthly", Timezone: "America/New_York"}}, time.UnixMilli(start))
	for line := range strings.SplitSeq(file, "\r\n") {
		if len(line) > 75 || !utf8.ValidString(line) || strings.ContainsAny(line, "\r\n\x1b") {
			t.Errorf("bad line %q", line)
		}
	}
	unfolded := strings.ReplaceAll(strings.ReplaceAll(file, "\r\n ", ""), "\r\n", "\n")
	for _, want := range []string{
		"BEGIN:DAYLIGHT\nDTSTART:20270314T020000\nTZOFFSETFROM:-0500\nTZOFFSETTO:-0400\n",
		"BEGIN:STANDARD\nDTSTART:20271107T020000\nTZOFFSETFROM:-0400\nTZOFFSETTO:-0500\n",
		"DTSTART;TZID=America/New_York:20270130T090000\nDTEND:20270130T140100Z\nRRULE:FREQ=MONTHLY;BYMONTHDAY=30\nRDATE:20270228T140000Z\nRDATE:20280229T140000Z\n",
		`SUMMARY:a\;b\,c\\\nEND:VEVENT`, "DESCRIPTION:" + strings.Repeat("設計", 50) + `\n\nAgents: dev`, "STATUS:CANCELLED",
	} {
		if !strings.Contains(unfolded, want) {
			t.Errorf("the file lacks %q", want)
		}
	}
}
