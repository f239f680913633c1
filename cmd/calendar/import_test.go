package main

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"termlings/lib/app/calendar"
	"termlings/lib/sys/when"
)

func calendarWith(lines ...string) []byte {
	return []byte("BEGIN:VCALENDAR\r\nBEGIN:VEVENT\r\nUID:u\r\n" + strings.Join(lines, "\r\n") + "\r\nEND:VEVENT\r\nEND:VCALENDAR\r\n")
}

// firstOf returns up to n occurrences, and checks that looking back finds each too.
func firstOf(t *testing.T, e calendar.Event, n int, layout string) string {
	repeats := when.Repeat(e.Start(), e.Recurrence).With(e.Pattern)
	var all []string
	for at := repeats.After(e.Start().Add(-time.Second)); !at.IsZero() && len(all) < n; at = repeats.After(at) {
		if latest := repeats.Latest(at.Add(time.Minute)); !latest.Equal(at) {
			t.Errorf("just after %s the latest is %s", at, latest)
		}
		all = append(all, at.Format(layout))
	}
	return strings.Join(all, " ")
}

func TestRules(t *testing.T) {
	for rule, want := range map[string]string{ // from Tuesday, 31 August 2027
		"FREQ=WEEKLY;BYDAY=TU,TH;COUNT=3":               "270831 270902 270907",
		"FREQ=WEEKLY;INTERVAL=2;BYDAY=TU,SU":            "270831 270905 270914 270919",
		"FREQ=WEEKLY;INTERVAL=2;BYDAY=TU,SU;WKST=SU":    "270831 270912 270914 270926",
		"FREQ=DAILY;INTERVAL=10;UNTIL=20270920":         "270831 270910 270920",
		"FREQ=DAILY;COUNT=3\r\nEXDATE:20270901T070000Z": "270831 270902",
		"FREQ=MONTHLY":                                     "270831 271031 271231 280131",
		"FREQ=MONTHLY;BYMONTHDAY=-1":                       "270831 270930 271031 271130",
		"FREQ=MONTHLY;BYDAY=-1TU":                          "270831 270928 271026 271130",
		"FREQ=MONTHLY;BYDAY=MO;BYSETPOS=2":                 "270831 270913 271011 271108",
		"FREQ=YEARLY;COUNT=2\r\nRDATE;VALUE=DATE:20271224": "270831 271224 280831",
		"FREQ=MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-1":    "",
		"FREQ=YEARLY;BYWEEKNO=20":                          "",
		"FREQ=MINUTELY":                                    "",
	} {
		events, skipped, err := readEvents("f", calendarWith(`DTSTART;TZID="W. Europe Standard Time":20270831T090000`, "RRULE:"+rule), "")
		if err != nil || len(events)+len(skipped) != 1 || (want == "") != (skipped != nil) {
			t.Errorf("%s: %v, %v", rule, skipped, err)
		} else if want != "" && firstOf(t, events[0], 4, "060102") != want {
			t.Errorf("%s: got %s", rule, firstOf(t, events[0], 4, "060102"))
		}
	}
}

func TestAnExportImportsWithTheSameOccurrences(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 4))
	for range 60 {
		start := time.Date(2028, time.Month(1+random.IntN(3)), 27+random.IntN(5), 14, 0, 0, 0, time.UTC)
		e := calendar.Event{ID: "event_1", Title: "a;b", AssignedAgents: []string{"dev"}, StartTime: start.UnixMilli(), EndTime: start.UnixMilli(),
			Timezone: "America/New_York", Recurrence: calendar.Recurrences()[random.IntN(6)]}
		if e.Recurrence != when.Hourly {
			e.Every = random.IntN(3)
		}
		if e.Recurrence == when.Weekly {
			e.Weekdays, _ = when.Weekdays([]string{start.Weekday().String(), "fri"})
		}
		back, skipped, err := readEvents("f", []byte(iCalendarOf([]calendar.Event{e}, start)), "")
		if err != nil || skipped != nil || back[0].Title != e.Title || back[0].Description != "" || !slices.Equal(back[0].AssignedAgents, e.AssignedAgents) {
			t.Fatalf("%+v came back as %+v, %v, %v", e, back, skipped, err)
		}
		back[0].Timezone = cmp.Or(strings.TrimPrefix(back[0].Timezone, "UTC"), e.Timezone) // a single event is written in UTC
		if got, want := firstOf(t, back[0], 14, time.RFC3339), firstOf(t, e, 14, time.RFC3339); got != want {
			t.Errorf("%s:\n got %s\nwant %s", writeRule(e), got, want)
		}
	}
}

// What is taken from a file can be written, and read again.
func FuzzImport(f *testing.F) {
	f.Add(calendarWith("SUMMARY:Gr\xc3\r\n \xbc\xc3\x9fe", "DTSTART;VALUE=DATE:20270305", "DURATION:P1DT2H", "RRULE:FREQ=MONTHLY;BYDAY=1FR;COUNT=3"))
	f.Fuzz(func(t *testing.T, data []byte) {
		events, _, _ := readEvents("f", data, "")
		for _, e := range events {
			var again calendar.Event
			if rule := writeRule(e); e.EndTime < e.StartTime || e.UID == "" || rule != "" && e.Until >= 0 && e.Start().Year() < 9800 && readRule(&again, rule, e.Start()) != nil {
				t.Errorf("%q gives %+v, with the rule %s", data, e, rule)
			}
		}
	})
}
