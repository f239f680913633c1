package main

import (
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

// latest returns the spell since the last change, if s is known to have paid in it.
func (s subscription) latest() (p spell, paid bool) {
	p = spell{max(s.StartedAt, s.TrialEnd), ongoing, s.monthly()}
	if len(s.Earlier) > 0 {
		p.From = max(p.From, s.Earlier[len(s.Earlier)-1].Until)
	}
	if s.Status == "canceled" {
		p.Until = s.EndedAt
		return p, p.From < p.Until
	}
	return p, counts(s.Status)
}

// follow carries over what was stored of s, and adds any change in what it pays.
// A change is dated by the sync that sees it, as Stripe dates only an end.
func (s *subscription) follow(stored subscription, now int64) {
	s.Earlier = stored.Earlier
	if s.Status == "canceled" {
		now = min(now, s.EndedAt)
	}
	was, _ := stored.latest()
	was.From = min(was.From, now)
	was.Until = now
	switch wasStopped, paysOn := stored.Status == "unpaid" || stored.Status == "paused", counts(s.Status) || s.Status == "canceled"; {
	case stored.Monthly == nil: // Termlings 0.3.19 stored no amount that can be trusted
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
