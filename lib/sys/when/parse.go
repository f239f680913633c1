package when

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/text"
)

// examples is for hints.
const examples = "such as '2027-03-05 09:00', 'tomorrow 9:00', 'fri 5pm Europe/Oslo' or +2h"

// Parse reads a time in any of the forms of termlings-dates(7). What s leaves
// out, the zone included, comes from now. A day alone means its start. The
// result is in the zone that s names, or else in that of now.
func Parse(s string, now time.Time) (time.Time, error) { return parse(s, now, defaults{}) }

// Since is [Parse] for the start of a period that ends now, so "7d" is seven days ago.
func Since(s string, now time.Time) (time.Time, error) {
	if t, err := Parse("-"+s, now); err == nil {
		return t, nil
	}
	return Parse(s, now)
}

// Deadline is [Parse] for which a day alone means its last minute.
func Deadline(s string, now time.Time) (time.Time, error) {
	return parse(s, now, defaults{clock: day - time.Minute})
}

// End is [Parse] for the end of what begins at start: it is in start's zone, and
// a time alone is on start's day.
func End(s string, now, start time.Time) (time.Time, error) {
	return parse(s, now.In(start.Location()), defaults{day: start})
}

// Now returns the present in the zone that [Zone] gives for name.
func Now(name string) (time.Time, error) {
	zone, err := Zone(name)
	if err != nil {
		return time.Time{}, err
	}
	return time.Now().In(zone), nil
}

// defaults stand in for a missing time of day and a missing day.
type defaults struct {
	clock time.Duration
	day   time.Time
}

func parse(s string, now time.Time, d defaults) (time.Time, error) {
	const longest = 200
	var t time.Time
	var err error
	if len(s) > longest {
		err = fmt.Errorf("it is longer than the limit of %d bytes", longest)
	} else {
		t, err = interpret(strings.Fields(strings.NewReplacer(",", " ", "[", " ", "]", " ").Replace(s)), now, d)
	}
	if err == nil && (t.Year() < 1970 || t.Year() > 9999) {
		err = errors.New("the year is not from 1970 to 9999")
	}
	if err != nil {
		return time.Time{}, diag.Hint(fmt.Errorf("cannot take %q as a time: %w", text.Cut(s, 60), err), "%s", cmp.Or(diag.HintOf(err), "give a time "+examples))
	}
	return t.Truncate(time.Millisecond), nil
}

func interpret(words []string, now time.Time, d defaults) (time.Time, error) {
	switch {
	case len(words) == 0:
		return now, errors.New("it is empty")
	case len(words) == 1 && strings.EqualFold(words[0], "now"):
		return now, nil
	case len(words) == 1 && len(words[0]) == 13 && number(words[0]) > 0:
		return time.UnixMilli(int64(number(words[0]))).In(now.Location()), nil
	}
	if t, ok := relative(strings.ToLower(strings.Join(words, " ")), now); ok {
		return t, nil
	}
	var p phrase
	if err := p.read(words); err != nil {
		return now, err
	}
	return p.moment(now, d)
}

// relative reads "+2h", "+1d 30m", "in 2 weeks", "-3d" and "3 days ago". Days
// and longer units keep the time of day.
func relative(s string, now time.Time) (time.Time, bool) {
	sign := 1
	switch {
	case s[0] == '+':
		s = s[1:]
	case s[0] == '-':
		s, sign = s[1:], -1
	case strings.HasPrefix(s, "in "):
		s = s[len("in "):]
	case strings.HasSuffix(s, " ago"):
		s = strings.TrimSuffix(s, " ago")
		sign = -1
	default:
		return now, false
	}
	const most = 100_000
	s = strings.ReplaceAll(s, " ", "")
	for {
		fromUnit := strings.TrimLeft(s, "0123456789")
		rest := strings.TrimLeft(fromUnit, letters)
		n, ok := number(s[:len(s)-len(fromUnit)]), false
		if now, ok = advance(now, sign*n, fromUnit[:len(fromUnit)-len(rest)]); !ok || n < 0 || n > most {
			return now, false
		}
		s = rest
		if s == "" {
			return now, true
		}
	}
}

func advance(t time.Time, n int, unit string) (time.Time, bool) {
	switch wall := wallOf(t); unit {
	case "s", "sec", "secs", "second", "seconds":
		return t.Add(time.Duration(n) * time.Second), true
	case "m", "min", "mins", "minute", "minutes":
		return t.Add(time.Duration(n) * time.Minute), true
	case "h", "hr", "hrs", "hour", "hours":
		return t.Add(time.Duration(n) * time.Hour), true
	case "d", "day", "days":
		return MomentOf(wall.AddDate(0, 0, n), t.Location()), true
	case "w", "week", "weeks":
		return MomentOf(wall.AddDate(0, 0, 7*n), t.Location()), true
	case "mo", "month", "months":
		return MomentOf(AddMonths(wall, n), t.Location()), true
	case "y", "year", "years":
		return MomentOf(AddMonths(wall, 12*n), t.Location()), true
	}
	return t, false
}

// AddMonths keeps the day of the month, or takes the last of a shorter one.
func AddMonths(wall time.Time, n int) time.Time {
	first := wall.AddDate(0, 0, 1-wall.Day()).AddDate(0, n, 0)
	return first.AddDate(0, 0, min(wall.Day(), first.AddDate(0, 1, -1).Day())-1)
}

// moment fills in what the phrase leaves out, and settles it in its zone.
func (p *phrase) moment(now time.Time, d defaults) (time.Time, error) {
	zone := cmp.Or(p.zone, now.Location())
	if p.offset != nil && p.zone == nil {
		zone = fixed(*p.offset)
	}
	if p.clock == nil {
		p.clock = &d.clock
	} else {
		d.clock = -1
	}
	date, err := p.date(wallOf(now.In(zone)), d, zone)
	if err != nil {
		return now, err
	}
	wall := date.Add(*p.clock)
	if p.offset != nil {
		return p.atOffset(wall, cmp.Or(p.zone, now.Location()))
	}
	switch moments := readings(wall, zone); {
	case len(moments) == 1 || d.clock >= 0:
		return MomentOf(wall, zone), nil
	case len(moments) == 0:
		return now, diag.Hint(fmt.Errorf("the clocks of %s skip %s", zone, wall.Format(minuteLayout)), "give a time before or after the change")
	default:
		const layout = minuteLayout + " -07:00"
		return now, diag.Hint(fmt.Errorf("it is ambiguous, because the clocks of %s show it twice", zone),
			"write '%s' or '%s'", moments[0].Format(layout), moments[1].Format(layout))
	}
}

const minuteLayout = "2006-01-02 15:04"

// atOffset stays in zone if the offset is that zone's own at the time, so that
// what repeats from here follows its daylight saving.
func (p *phrase) atOffset(wall time.Time, zone *time.Location) (time.Time, error) {
	switch t := wall.Add(-time.Duration(*p.offset) * time.Second); {
	case offsetAt(t, zone) == *p.offset:
		return t.In(zone), nil
	case p.zone != nil:
		return t, fmt.Errorf("%s does not have that offset then", zone)
	default:
		return t.In(fixed(*p.offset)), nil
	}
}

// date returns the start of the day that the phrase means. Where it could mean
// many, that is the next.
func (p *phrase) date(wall time.Time, d defaults, zone *time.Location) (date time.Time, err error) {
	today := wall.Truncate(day)
	passed := func(date time.Time) bool { return !date.Add(*p.clock).After(wall) }
	switch {
	case p.daysAhead != nil && (p.month != 0 || p.day != 0 || p.year != 0), p.next && (p.weekday == nil || p.month != 0 || p.daysAhead != nil):
		return today, errors.New("it does not name one day")
	case p.daysAhead != nil:
		date = today.AddDate(0, 0, *p.daysAhead)
	case p.month != 0 && p.day != 0:
		year := cmp.Or(p.year, today.Year())
		if p.year == 0 && (p.month < int(today.Month()) || p.month == int(today.Month()) && p.day < today.Day()) {
			year++
		}
		date = time.Date(year, time.Month(p.month), p.day, 0, 0, 0, 0, time.UTC)
		if date.Day() != p.day || p.month > 12 {
			return today, errors.New("there is no such day")
		}
	case p.month != 0 || p.day != 0 || p.year != 0 || p.weekday == nil && d.clock >= 0:
		return today, errors.New("it names neither a whole day nor a time of day")
	case p.next:
		return nextWeekday(today, *p.weekday)
	case p.weekday != nil:
		date = onOrAfter(today, *p.weekday)
		if passed(date) {
			date = date.AddDate(0, 0, 7)
		}
	case !d.day.IsZero():
		date = wallOf(d.day.In(zone)).Truncate(day)
	case passed(today):
		date = today.Add(day)
	default:
		date = today
	}
	if p.weekday != nil && date.Weekday() != *p.weekday {
		return today, fmt.Errorf("%s is a %s", date.Format(time.DateOnly), date.Weekday())
	}
	return date, nil
}

func onOrAfter(date time.Time, weekday time.Weekday) time.Time {
	return date.AddDate(0, 0, int(weekday+7-date.Weekday())%7)
}

// nextWeekday takes "next friday" only when the coming one is that of next week.
func nextWeekday(today time.Time, weekday time.Weekday) (time.Time, error) {
	coming := onOrAfter(today.Add(day), weekday)
	if ofNextWeek := onOrAfter(onOrAfter(today.Add(day), time.Monday), weekday); !coming.Equal(ofNextWeek) {
		return today, diag.Hint(errors.New("it is ambiguous"), "write %s or %s", coming.Format(time.DateOnly), ofNextWeek.Format(time.DateOnly))
	}
	return coming, nil
}
