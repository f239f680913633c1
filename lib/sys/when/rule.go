package when

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"termlings/lib/sys/diag"
)

// Once is the recurrence of a [Rule] that does not repeat.
const Once = "once"

// A Rule is the part of a stored schedule that says when it runs.
type Rule struct {
	Recurrence string `json:"recurrence"` // once, hourly, daily, weekly or monthly
	Time       string `json:"time"`       // HH:MM; hourly uses the minutes
	Timezone   string `json:"timezone"`
	Date       string `json:"date,omitempty"`    // YYYY-MM-DD, for once
	Weekday    string `json:"weekday,omitempty"` // sun to sat, for weekly
	Day        int    `json:"day,omitempty"`     // of the month, for monthly; a shorter one has its last
}

// RuleAt returns the rule that runs at the minute of t, once or repeatedly.
func RuleAt(t time.Time, recurrence string) (Rule, error) {
	if recurrence == Once && !isPlace(t.Location()) {
		t = t.UTC()
	}
	return Rule{recurrence, t.Format("15:04"), t.Location().String(), t.Format(time.DateOnly), t.Weekday().String(), t.Day()}.Clean()
}

// Clean checks a rule as somebody typed it, and returns it as it is stored. An
// empty zone is the local one.
func (r Rule) Clean() (Rule, error) {
	s, err := r.series()
	if err != nil {
		return r, err
	}
	if !isPlace(s.first.Location()) {
		return r, diag.Hint(errors.New("a schedule needs the name of a time zone"), "give one, such as Europe/Oslo or UTC")
	}
	clean := Rule{Recurrence: s.recurrence, Time: s.wall.Format("15:04"), Timezone: s.first.Location().String()}
	switch s.recurrence {
	case Once:
		clean.Date = s.wall.Format(time.DateOnly)
	case Weekly:
		clean.Weekday = strings.ToLower(s.wall.Format("Mon"))
	case Monthly:
		clean.Day = s.wall.Day()
	}
	return clean, nil
}

// After returns the rule's first run after t, or the zero time if it has none.
func (r Rule) After(t time.Time) (time.Time, error) {
	s, err := r.series()
	if err != nil {
		return time.Time{}, err
	}
	return s.After(t), nil
}

func (r Rule) series() (s Series, err error) {
	zone, err := Zone(r.Timezone)
	if err != nil {
		return s, err
	}
	clock, ok := timeOfDay(strings.ToLower(strings.ReplaceAll(r.Time, " ", "")))
	if !ok {
		return s, diag.Hint(fmt.Errorf("%q is not a time of day", r.Time), "write it as HH:MM, such as 09:00")
	}
	date := time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC) // any day long past
	s.recurrence = strings.ToLower(r.Recurrence)
	switch s.recurrence {
	case Hourly, Daily:
	case Weekly:
		weekday, ok := weekdayNamed(strings.ToLower(r.Weekday))
		if !ok {
			return s, fmt.Errorf("a weekly schedule needs a weekday from mon to sun, not %q", r.Weekday)
		}
		date = onOrAfter(date, weekday)
	case Monthly:
		if r.Day < 1 || r.Day > 31 {
			return s, fmt.Errorf("a monthly schedule needs a day from 1 to 31, not %d", r.Day)
		}
		date = date.AddDate(0, 0, r.Day-1)
	case Once:
		if date, err = Parse(r.Date, time.Now().In(zone)); err != nil {
			return s, fmt.Errorf("a single run needs a date: %w", err)
		}
		date = wallOf(date).Truncate(day)
	default:
		return s, diag.Unknown("recurrence", r.Recurrence, []string{Once, Hourly, Daily, Weekly, Monthly}, "use once, hourly, daily, weekly or monthly")
	}
	s.wall = date.Add(clock.Truncate(time.Minute))
	s.first = MomentOf(s.wall, zone)
	return s, nil
}

// Describe words the rule for people.
func (r Rule) Describe() string {
	if r.Recurrence == Hourly {
		_, minutes, _ := strings.Cut(r.Time, ":")
		return "hourly at :" + minutes + " " + r.Timezone
	}
	if r.Recurrence == Monthly {
		return fmt.Sprintf("monthly on day %d at %s %s", r.Day, r.Time, r.Timezone)
	}
	return strings.Join(strings.Fields(r.Recurrence+" "+cmp.Or(r.Date, r.Weekday)+" "+r.Time+" "+r.Timezone), " ")
}
