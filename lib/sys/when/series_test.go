package when

import (
	"math/rand/v2"
	"strings"
	"testing"
	"time"
)

var places = []string{"America/New_York", "Asia/Kolkata", "Australia/Lord_Howe", "Europe/Oslo", "America/Santiago", "Pacific/Chatham", "UTC"}

// In 2027 New York changes at 2:00 on 14 March and 7 November. Lord Howe goes
// from 2:00 to 1:30 on 4 April, and from 2:00 to 2:30 on 3 October.
func TestRulesAcrossClockChanges(t *testing.T) {
	const newYork, kolkata, lordHowe = "America/New_York", "Asia/Kolkata", "Australia/Lord_Howe"
	for _, c := range []struct{ zone, recurrence, clock, from, want string }{
		{newYork, Hourly, "00:15", "2027-03-14 00:30", "03-14 01:15-0500, 03-14 03:15-0400, 03-14 04:15-0400"},
		{newYork, Hourly, "00:15", "2027-11-07 00:30", "11-07 01:15-0400, 11-07 01:15-0500, 11-07 02:15-0500"},
		{newYork, Daily, "02:30", "2027-03-13 00:00", "03-13 02:30-0500, 03-14 03:30-0400, 03-15 02:30-0400"},
		{newYork, Daily, "01:30", "2027-11-06 00:00", "11-06 01:30-0400, 11-07 01:30-0400, 11-08 01:30-0500"},
		{newYork, Weekly, "09:00", "2027-03-01 00:00", "03-07 09:00-0500, 03-14 09:00-0400, 03-21 09:00-0400"},
		{newYork, Weekly, "09:00", "2027-10-30 00:00", "10-31 09:00-0400, 11-07 09:00-0500, 11-14 09:00-0500"},
		{kolkata, Hourly, "09:15", "2027-03-14 00:30", "03-14 01:15+0530, 03-14 02:15+0530, 03-14 03:15+0530"},
		{kolkata, Hourly, "09:15", "2027-11-07 00:30", "11-07 01:15+0530, 11-07 02:15+0530, 11-07 03:15+0530"},
		{kolkata, Daily, "02:30", "2027-03-13 00:00", "03-13 02:30+0530, 03-14 02:30+0530, 03-15 02:30+0530"},
		{kolkata, Weekly, "00:10", "2027-10-30 00:00", "10-31 00:10+0530, 11-07 00:10+0530, 11-14 00:10+0530"},
		{lordHowe, Hourly, "00:45", "2027-04-04 01:00", "04-04 01:45+1100, 04-04 01:45+1030, 04-04 02:45+1030"},
		{lordHowe, Hourly, "00:15", "2027-10-03 01:00", "10-03 01:15+1030, 10-03 03:15+1100, 10-03 04:15+1100"},
		{lordHowe, Daily, "01:45", "2027-04-03 00:00", "04-03 01:45+1100, 04-04 01:45+1100, 04-05 01:45+1030"},
		{lordHowe, Daily, "02:15", "2027-10-02 00:00", "10-02 02:15+1030, 10-03 02:45+1100, 10-04 02:15+1100"},
		{lordHowe, Weekly, "09:00", "2027-03-27 00:00", "03-28 09:00+1100, 04-04 09:00+1030, 04-11 09:00+1030"},
		{lordHowe, Weekly, "09:00", "2027-09-25 00:00", "09-26 09:00+1030, 10-03 09:00+1100, 10-10 09:00+1100"},
	} {
		at, err := Parse(c.from+" "+c.zone, time.Now())
		var got []string
		for ; err == nil && len(got) < 3; got = append(got, at.Format("01-02 15:04-0700")) {
			at, err = Rule{Recurrence: c.recurrence, Time: c.clock, Timezone: c.zone, Weekday: "sun"}.After(at)
		}
		if err != nil || strings.Join(got, ", ") != c.want {
			t.Errorf("%+v: got %q (%v)", c, got, err)
		}
	}
}

func TestMonthsAreMonths(t *testing.T) {
	at := time.Date(2027, 12, 31, 9, 0, 0, 0, zone(t, "America/New_York"))
	s := Repeat(at, Monthly)
	for _, want := range []string{"2028-01-31 09:00", "2028-02-29 09:00", "2028-03-31 09:00", "2028-04-30 09:00"} {
		at = s.After(at)
		if at.Format(minuteLayout) != want {
			t.Errorf("got %v, not %s", at, want)
		}
	}
}

func TestSeriesProperties(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	gaps := map[string][2]time.Duration{Hourly: {30 * time.Minute, 90 * time.Minute}, Daily: {23 * time.Hour, 25 * time.Hour},
		Weekly: {7*day - time.Hour, 7*day + time.Hour}, Monthly: {28*day - time.Hour, 31*day + time.Hour}}
	for i := range 400 {
		recurrence := []string{Hourly, Daily, Weekly, Monthly}[i%4]
		first := time.UnixMilli(17e11 + random.Int64N(4e11)).In(zone(t, places[random.IntN(len(places))]))
		s, at := Repeat(first, recurrence), first
		if !s.After(first.Add(-time.Millisecond)).Equal(first) || !s.Latest(first.Add(-time.Millisecond)).IsZero() {
			t.Fatalf("%s from %v does not start there", recurrence, first)
		}
		for range 400 {
			next := s.After(at)
			gap := next.Sub(at)
			if gap < gaps[recurrence][0] || gap > gaps[recurrence][1] {
				t.Fatalf("%s from %v goes from %v to %v", recurrence, first, at, next)
			}
			// However late it is asked, the answer is the same: nothing drifts.
			if late := at.Add(time.Duration(random.Int64N(int64(gap)))); !s.After(late).Equal(next) || !s.Latest(late).Equal(at) {
				t.Fatalf("%s from %v: around %v are %v and %v", recurrence, first, late, s.Latest(late), s.After(late))
			}
			layout := map[string]string{Hourly: "04:05.000", Daily: "15:04:05.000", Weekly: "Mon 15:04:05.000", Monthly: "15:04:05.000"}[recurrence]
			justAfterGap := recurrence != Hourly && offsetAt(next, first.Location()) > offsetAt(next.Add(-time.Hour), first.Location())
			if next.Format(layout) != first.Format(layout) && !justAfterGap {
				t.Fatalf("%s from %v reaches %v", recurrence, first, next)
			}
			at = next
		}
	}
}

func TestCleanRules(t *testing.T) {
	got, err := Rule{Recurrence: "Weekly", Time: "9 am", Timezone: "Europe/Oslo", Date: "2027-01-01", Weekday: "Monday"}.Clean()
	if want := (Rule{Recurrence: Weekly, Time: "09:00", Timezone: "Europe/Oslo", Weekday: "mon"}); err != nil || got != want {
		t.Errorf("got %+v (%v)", got, err)
	}
	once, err := RuleAt(time.Date(2027, 3, 5, 1, 0, 0, 0, fixed(7200)), Once)
	if err != nil || once.Describe() != "once 2027-03-04 23:00 UTC" {
		t.Errorf("got %+v (%v)", once, err)
	}
	if next, err := once.After(time.Date(2027, 3, 5, 0, 0, 0, 0, time.UTC)); err != nil || !next.IsZero() {
		t.Errorf("a past rule runs at %v (%v)", next, err)
	}
	for _, bad := range []Rule{{Weekly, "09:00", "UTC", "", "", 0}, {Once, "09:00", "UTC", "", "", 0}, {Daily, "24:30", "UTC", "", "", 0},
		{Daily, "09:00", "+02:00", "", "", 0}, {Daily, "09:00", "Nowhere/Land", "", "", 0}, {Monthly, "09:00", "UTC", "", "", 32}, {"yearly", "09:00", "UTC", "", "", 0}} {
		if _, err := bad.Clean(); err == nil {
			t.Errorf("%+v is accepted", bad)
		}
	}
}

func TestAMonthlyRuleKeepsItsDay(t *testing.T) {
	at := time.Date(2027, 1, 31, 9, 0, 0, 0, time.UTC)
	rule, err := RuleAt(at, Monthly)
	for _, want := range []string{"02-28 09:00", "03-31 09:00", "04-30 09:00"} {
		at, _ = rule.After(at)
		if err != nil || at.Format("01-02 15:04") != want {
			t.Errorf("got %s, want %s: %v", at, want, err)
		}
	}
}
