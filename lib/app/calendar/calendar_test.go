package calendar

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"termlings/lib/sys/disk"
	"termlings/lib/sys/when"
	"termlings/lib/team/mail"
	"termlings/lib/team/roster"
	"termlings/lib/team/workspace"
)

// Each pass comes 20 minutes late, which must not move the next.
func TestEventsKeepTheirWallClock(t *testing.T) {
	for _, c := range []struct{ start, recurrence, want string }{
		{"2025-03-08 09:00 America/New_York", when.Daily, "03-08 09:00-0500 03-09 09:00-0400 03-10 09:00-0400"},
		{"2025-10-27 09:00 America/New_York", when.Weekly, "10-27 09:00-0400 11-03 09:00-0500 11-10 09:00-0500"},
		{"2025-04-06 00:45 Australia/Lord_Howe", when.Hourly, "04-06 00:45+1100 04-06 01:45+1100 04-06 01:45+1030"},
		{"2025-01-31 00:15 Asia/Kolkata", when.Monthly, "01-31 00:15+0530 02-28 00:15+0530 03-31 00:15+0530"},
		{"2025-01-31 09:00 UTC", "none", "01-31 09:00+0000"},
	} {
		ws := workspace.Dir(t.TempDir())
		check := func(err error) {
			if err != nil {
				t.Fatal(c.start, err)
			}
		}
		check(roster.Add(ws, roster.Member{Kind: roster.Agent, Slug: "dev", Name: "Dev", DNA: "0a3f201"}))
		start, err := when.Parse(c.start, time.Now())
		check(err)
		e := Event{ID: "e", Title: "Sync", Enabled: true}
		check(Fields{Agents: []string{"dev"}, Start: start, Recurrence: c.recurrence}.apply(ws, &e, start.Add(-time.Hour)))
		check(disk.WriteJSON(path(ws), []Event{e}, disk.Disposable))
		var got []string
		for next, _ := NextDue(ws); !next.IsZero() && len(got) < 3; next, _ = NextDue(ws) {
			for _, late := range []time.Duration{-time.Second, 20 * time.Minute, 21 * time.Minute} {
				_, err := RunDue(ws, next.Add(late))
				check(err)
			}
			got = append(got, next.In(start.Location()).Format("01-02 15:04-0700"))
		}
		items, err := mail.Pending(ws, "dev")
		check(err)
		if strings.Join(got, " ") != c.want || len(items) != len(got) {
			t.Errorf("%s %s: %d notices, at %s", c.start, c.recurrence, len(items), got)
		}
	}
}

func TestPlanNeitherSkipsNorRepeatsAnOccurrence(t *testing.T) {
	const hour = 3_600_000
	for _, c := range []struct {
		now, notified int64
		want          string
	}{{9 * hour, 0, "10"}, {10*hour + 5, 0, "10"}, {10*hour + 5, 10*hour + 1, "34"}, {12 * hour, 0, "34"}, {34*hour + 5, 10 * hour, "34"}} {
		e := Event{StartTime: 10 * hour, EndTime: 11 * hour, Recurrence: when.Daily, Timezone: "UTC", LastNotification: c.notified}
		e.plan(time.UnixMilli(c.now))
		if fmt.Sprint(*e.NextNotification/hour) != c.want {
			t.Errorf("%+v: the next is at %d", c, *e.NextNotification)
		}
	}
}
