package main

import (
	"cmp"
	"math"
	"slices"

	"termlings/lib/app/service"
)

// A spell is a time in which a subscription brought in one amount a month. It is
// empty, with From equal to Until, if it only marks the end of a time of not paying.
type spell struct {
	From    int64 `json:"from" jsonx:"truncate"`
	Until   int64 `json:"until" jsonx:"truncate"`
	Monthly int64 `json:"monthly" jsonx:"truncate"`
}

const ongoing = math.MaxInt64

func (s subscription) monthly() (total int64) {
	for _, amount := range s.Monthly {
		total += amount
	}
	return total
}

func counts(status string) bool { return status == "active" || status == "past_due" }

// noticeAt returns when s was set to cancel within its current period, or 0.
// Stripe takes it out of MRR then, and not when the period ends.
func (s subscription) noticeAt() int64 {
	asked := *cmp.Or(s.CanceledAt, &s.PeriodStart)
	switch {
	case s.CancelAtPeriodEnd:
		return asked
	case s.CancelAt != nil && *s.CancelAt <= s.PeriodEnd:
		return max(asked, s.PeriodStart)
	}
	return 0
}

// stoppedAt returns when s left MRR by being cancelled, or 0.
func (s subscription) stoppedAt() int64 {
	if s.Status == "canceled" {
		return min(s.EndedAt, cmp.Or(s.noticeAt(), s.EndedAt))
	}
	if counts(s.Status) {
		return s.noticeAt()
	}
	return 0
}

// latest returns the spell since the last change, if s is known to have paid in it.
func (s subscription) latest() (p spell, paid bool) {
	p = spell{max(s.StartedAt, s.TrialEnd), ongoing, s.monthly()}
	if len(s.Earlier) > 0 {
		p.From = max(p.From, s.Earlier[len(s.Earlier)-1].Until)
	}
	if s.Status == "canceled" || s.stoppedAt() != 0 {
		p.Until = s.stoppedAt()
		return p, p.From < p.Until
	}
	return p, counts(s.Status)
}

// follow carries over what was stored of s, and adds any change in what it pays.
// A change is dated by the sync that sees it, as Stripe dates only an end.
func (s *subscription) follow(stored subscription, now int64) {
	s.Earlier = stored.Earlier
	if s.stoppedAt() != 0 {
		now = min(now, s.stoppedAt())
	}
	was, _ := stored.latest()
	was.Until = min(was.Until, now)
	was.From = min(was.From, was.Until)
	switch wasStopped, paysOn := stored.Status == "unpaid" || stored.Status == "paused", counts(s.Status) || s.Status == "canceled"; {
	case stored.Monthly == nil: // Termlings 0.3.19 stored no amount that can be trusted
	case counts(stored.Status) && stored.stoppedAt() != 0 && s.stoppedAt() == 0: // the cancellation was withdrawn
		s.Earlier = append(s.Earlier, was, spell{From: now, Until: now})
	case counts(stored.Status) && (!paysOn || was.Monthly != s.monthly() || s.TrialEnd > max(was.From, stored.TrialEnd)):
		s.Earlier = append(s.Earlier, was)
	case wasStopped && paysOn:
		s.Earlier = append(s.Earlier, spell{From: now, Until: now})
	}
}

// A span is a spell in dates: the first on whose evening it counted, and the first
// on which it no longer did.
type span struct {
	from, until string
	monthly     int64
}

func (p span) has(date string) bool { return p.from <= date && date < p.until }

// spans returns when s paid, in order. No date is after today, since Stripe's
// clock may be ahead of ours.
func (s subscription) spans(today string) (spans []span) {
	spells := slices.DeleteFunc(slices.Clone(s.Earlier), func(p spell) bool { return p.From >= p.Until })
	if latest, paid := s.latest(); paid {
		spells = append(spells, latest)
	}
	for _, p := range spells {
		until := "never" // which sorts after every date
		if p.Until != ongoing {
			until = min(service.Date(p.Until), today)
		}
		spans = append(spans, span{min(service.Date(p.From), today), until, p.Monthly})
	}
	return spans
}
