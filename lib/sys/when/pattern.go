package when

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"termlings/lib/sys/diag"
)

// A Pattern refines a recurrence, as a calendar's repeats do. The zero one changes
// nothing. Times are in milliseconds.
type Pattern struct {
	// Every is the number of days, weeks, months or years from one repeat to the next.
	Every int `json:"every,omitempty"`
	// Weekdays, sun to sat, are the days on which it falls.
	Weekdays []string `json:"weekdays,omitempty"`
	// WeekStart matters to a weekly repeat with Every. Empty is mon.
	WeekStart string `json:"weekStart,omitempty"`
	// Week says which such weekday of the month, and MonthDay which day; -1 is the
	// last. A month that lacks it is passed over.
	Week     int `json:"week,omitempty"`
	MonthDay int `json:"monthDay,omitempty"`
	// Until is the latest time of a repeat.
	Until int64 `json:"until,omitempty"`
	// Except are occurrences that are left out, and Extra further ones.
	Except []int64 `json:"except,omitempty"`
	Extra  []int64 `json:"extra,omitempty"`
}

// Weekdays reads names such as mon, Friday or mon-fri, and returns them as a
// [Pattern] holds them.
func Weekdays(names []string) (days []string, err error) {
	var chosen [7]bool
	for _, name := range names {
		first, last, _ := strings.Cut(strings.ToLower(name), "-")
		from, isDay := weekdayNamed(first)
		to, isEnd := weekdayNamed(cmp.Or(last, first))
		if !isDay || !isEnd {
			return nil, diag.Hint(fmt.Errorf("%q is not a weekday", name), "write them as in mon,wed,fri or mon-fri")
		}
		chosen[to] = true
		for ; from != to; from = (from + 1) % 7 {
			chosen[from] = true
		}
	}
	for i := range time.Weekday(7) {
		if weekday := (time.Monday + i) % 7; chosen[weekday] {
			days = append(days, shortName(weekday))
		}
	}
	return days, nil
}

func shortName(d time.Weekday) string { return strings.ToLower(d.String()[:3]) }

// Occurrences are a [Series] that a [Pattern] refines.
type Occurrences struct {
	series  Series
	pattern Pattern
}

// With returns the occurrences of s under p. The first moment of s is one only if
// its day fits p.
func (s Series) With(p Pattern) Occurrences { return Occurrences{s, p} }

// picksDays reports whether each day must be tried against the pattern.
func (o Occurrences) picksDays() bool {
	p := o.pattern
	return o.series.period() != 0 && (p.Every > 1 || len(p.Weekdays) > 0 || p.MonthDay != 0)
}

// After returns the earliest occurrence after t, or the zero time.
func (o Occurrences) After(t time.Time) time.Time {
	next := o.seek(t, 1)
	for _, ms := range o.pattern.Extra {
		if extra := time.UnixMilli(ms).In(o.series.first.Location()); extra.After(t) && !slices.Contains(o.pattern.Except, ms) {
			next = Earliest(next, extra)
		}
	}
	return next
}

// Latest returns the last occurrence that is not after t, or the zero time.
func (o Occurrences) Latest(t time.Time) time.Time {
	limit := t
	if until := o.pattern.Until; until != 0 {
		limit = Earliest(t, time.UnixMilli(until))
	}
	latest := o.seek(limit.Add(time.Nanosecond), -1)
	for _, ms := range o.pattern.Extra {
		if extra := time.UnixMilli(ms).In(o.series.first.Location()); !extra.After(t) && extra.After(latest) && !slices.Contains(o.pattern.Except, ms) {
			latest = extra
		}
	}
	return latest
}

// seek returns the nearest repeat after t, or with a direction of -1 before it.
func (o Occurrences) seek(t time.Time, direction int) time.Time {
	const mostTries = 40_000 // over a century of days; some patterns fit none
	candidates := o.series
	if o.picksDays() {
		candidates.recurrence = Daily
	}
	for range mostTries {
		if direction > 0 {
			t = candidates.After(t)
		} else {
			t = candidates.Latest(t.Add(-time.Nanosecond))
		}
		if t.IsZero() || o.pattern.Until != 0 && t.UnixMilli() > o.pattern.Until {
			break
		}
		if (!o.picksDays() || o.fits(wallOf(t).Truncate(day))) && !slices.Contains(o.pattern.Except, t.UnixMilli()) {
			return t
		}
	}
	return time.Time{}
}

func (o Occurrences) fits(date time.Time) bool {
	p, first := o.pattern, o.series.wall.Truncate(day)
	every := max(p.Every, 1)
	days := int((date.Unix() - first.Unix()) / int64(day.Seconds()))
	if len(p.Weekdays) > 0 && !slices.Contains(p.Weekdays, shortName(date.Weekday())) {
		return false
	}
	switch o.series.recurrence {
	case Daily:
		return days%every == 0
	case Weekly:
		start, _ := weekdayNamed(cmp.Or(p.WeekStart, "mon"))
		weeks := (days + int(first.Weekday()-start+7)%7) / 7
		return weeks%every == 0 && (len(p.Weekdays) > 0 || days%7 == 0)
	case Yearly:
		every *= 12
	}
	months := 12*(date.Year()-first.Year()) + int(date.Month()-first.Month())
	return months%every == 0 && p.fitsMonth(date, first.Day())
}

func (p Pattern) fitsMonth(date time.Time, usualDay int) bool {
	length := time.Date(date.Year(), date.Month()+1, 0, 0, 0, 0, 0, time.UTC).Day()
	fromEnd := date.Day() - length - 1
	switch {
	case p.MonthDay != 0:
		return p.MonthDay == date.Day() || p.MonthDay == fromEnd
	case p.Week != 0:
		return p.Week == (date.Day()+6)/7 || p.Week == (fromEnd-6)/7
	}
	return len(p.Weekdays) > 0 || date.Day() == min(usualDay, length)
}

// Describe words a recurrence under p for people.
func (p Pattern) Describe(recurrence string) string {
	words := []string{recurrence}
	if units := map[string]string{Daily: "days", Weekly: "weeks", Monthly: "months", Yearly: "years"}[recurrence]; p.Every > 1 && units != "" {
		words[0] = fmt.Sprint("every ", p.Every, " ", units)
	}
	if len(p.Weekdays) > 0 {
		words = append(words, "on", strings.Join(p.Weekdays, ","))
	}
	if p.Week != 0 {
		words = append(words, fmt.Sprintf("(number %d of the month)", p.Week))
	}
	if p.MonthDay != 0 {
		words = append(words, fmt.Sprint("on day ", p.MonthDay))
	}
	if p.Until != 0 {
		words = append(words, "until", time.UnixMilli(p.Until).Format(time.DateOnly))
	}
	return strings.Join(words, " ")
}
