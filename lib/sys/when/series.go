package when

import "time"

// The ways in which something repeats. Any other word means that it does not.
const (
	Hourly  = "hourly"
	Daily   = "daily"
	Weekly  = "weekly"
	Monthly = "monthly"
	Yearly  = "yearly"
)

// A Series is a first moment and its repeats. Each is counted from the first, on
// the wall clock of its zone, so none drifts. A day that lacks the time has it
// just after the gap, a day that shows it twice has the first, and a month too
// short for the date has its last day. An hourly series is at every moment when
// the clock shows its minute.
type Series struct {
	first      time.Time
	wall       time.Time // differs from first's own if that lies in a gap
	recurrence string
}

// Repeat returns the series that starts at first, in first's zone.
func Repeat(first time.Time, recurrence string) Series {
	return Series{first, wallOf(first), recurrence}
}

// After returns the earliest moment of s after t, or the zero time.
func (s Series) After(t time.Time) time.Time {
	switch {
	case s.first.After(t):
		return s.first
	case s.recurrence == Hourly:
		return s.seekMinute(s.minuteAtOrBefore(t).Add(time.Minute), time.Minute)
	case s.period() == 0:
		return time.Time{}
	}
	return s.nth(s.lastIndex(t) + 1)
}

// Latest returns the last moment of s that is not after t, or the zero time.
func (s Series) Latest(t time.Time) time.Time {
	switch {
	case s.first.After(t):
		return time.Time{}
	case s.recurrence == Hourly:
		return s.seekMinute(s.minuteAtOrBefore(t), -time.Minute)
	case s.period() == 0:
		return s.first
	}
	return s.nth(s.lastIndex(t))
}

// period is the mean length of one repeat, or 0.
func (s Series) period() time.Duration {
	switch s.recurrence {
	case Daily:
		return day
	case Weekly:
		return 7 * day
	case Monthly:
		return 2_629_746 * time.Second
	case Yearly:
		return 12 * 2_629_746 * time.Second
	}
	return 0
}

func (s Series) nth(n int) time.Time {
	switch {
	case n == 0:
		return s.first
	case s.recurrence == Monthly:
		return MomentOf(AddMonths(s.wall, n), s.first.Location())
	case s.recurrence == Yearly:
		return MomentOf(AddMonths(s.wall, 12*n), s.first.Location())
	}
	return MomentOf(s.wall.AddDate(0, 0, n*int(s.period()/day)), s.first.Location())
}

func (s Series) lastIndex(t time.Time) int {
	n := int((t.Unix()-s.first.Unix())/int64(s.period().Seconds())) + 2
	for s.nth(n).After(t) {
		n--
	}
	return n
}

func (s Series) minuteAtOrBefore(t time.Time) time.Time {
	seconds := s.first.Sub(s.first.Truncate(time.Minute))
	return t.Add(-seconds).Truncate(time.Minute).Add(seconds).In(s.first.Location())
}

func (s Series) seekMinute(t time.Time, step time.Duration) time.Time {
	for t.Minute() != s.wall.Minute() {
		t = t.Add(step)
	}
	return t
}

// Earliest returns the earlier of two times, of which a zero one means never.
func Earliest(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}

// Stored returns t as records hold a time that may never come: milliseconds, or
// null for the zero time.
func Stored(t time.Time) *int64 {
	if t.IsZero() {
		return nil
	}
	ms := t.UnixMilli()
	return &ms
}

// Loaded is the inverse of [Stored].
func Loaded(ms *int64) time.Time {
	if ms == nil {
		return time.Time{}
	}
	return time.UnixMilli(*ms)
}
