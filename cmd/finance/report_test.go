package main

import (
	"encoding/json"
	"slices"
	"testing"
	"time"

	"termlings/cmd/finance/internal/stripe"
	"termlings/lib/app/service"
)

// Each case is one subscription as syncs on days of March see it. It began in
// January, and the window is March 11 to 20.
func TestMRRFollowsChanges(t *testing.T) {
	march := func(day int) int64 { return time.Date(2026, 3, day, 12, 0, 0, 0, time.UTC).UnixMilli() }
	type seen struct {
		day     int
		status  string
		monthly int64
		event   int // the day of its end, of its notice, or of its trial's
	}
	header := service.Header{Days: service.Days{From: "2026-03-11", To: "2026-03-20", PreviousFrom: "2026-03-01", PreviousTo: "2026-03-10"}}
	for name, c := range map[string]struct {
		syncs                []seen
		before, now, churned int64
	}{
		"steady":             {[]seen{{5, "active", 1000, 0}, {20, "past_due", 1000, 0}}, 1000, 1000, 0},
		"upgraded":           {[]seen{{5, "active", 1000, 0}, {15, "active", 3000, 0}, {20, "active", 3000, 0}}, 1000, 3000, 0},
		"upgraded earlier":   {[]seen{{2, "active", 1000, 0}, {5, "active", 3000, 0}, {20, "active", 2000, 0}}, 3000, 2000, 0},
		"stopped paying":     {[]seen{{5, "active", 1000, 0}, {15, "unpaid", 1000, 0}, {20, "unpaid", 1000, 0}}, 1000, 0, 1},
		"unpaid, then ended": {[]seen{{2, "active", 1000, 0}, {5, "unpaid", 1000, 0}, {20, "canceled", 1000, 15}}, 0, 0, 0},
		"paid up":            {[]seen{{5, "unpaid", 1000, 0}, {15, "active", 1000, 0}}, 0, 1000, 0},
		"paused and resumed": {[]seen{{5, "active", 1000, 0}, {12, "paused", 1000, 0}, {15, "active", 1000, 0}}, 1000, 1000, 0},
		"coupon gone at end": {[]seen{{5, "active", 500, 0}, {20, "canceled", 1000, 15}}, 500, 0, 1},
		"trial converted":    {[]seen{{5, "trialing", 1000, 14}, {20, "active", 1000, 14}}, 0, 1000, 0},
		"set to cancel":      {[]seen{{5, "active", 1000, 0}, {20, "cancelling", 1000, 15}}, 1000, 0, 1},
		"notice ran out":     {[]seen{{6, "cancelling", 1000, 5}, {20, "ran out", 1000, 5}}, 0, 0, 0},
		"notice withdrawn":   {[]seen{{6, "cancelling", 1000, 5}, {15, "active", 1000, 0}, {20, "active", 1000, 0}}, 0, 1000, 0},
		"given a free week":  {[]seen{{5, "active", 1000, 0}, {20, "active", 1000, 19}}, 1000, 1000, 0},
	} {
		var s subscription
		for _, at := range c.syncs {
			stored := s
			s = subscription{StartedAt: march(-40), Monthly: map[string]int64{"p": at.monthly}}
			s.Status, s.Currency = at.status, "eur"
			if status := map[string]string{"cancelling": "active", "ran out": "canceled"}[at.status]; status != "" {
				asked := march(at.event)
				s.Status = status
				s.CancelAtPeriodEnd = true
				s.CanceledAt = &asked
				s.EndedAt = march(18)
			} else if at.status == "canceled" {
				s.EndedAt = march(at.event)
			} else if at.event != 0 {
				s.TrialEnd = march(at.event)
			}
			s.follow(stored, march(at.day))
		}
		f := books{subscriptions: []subscription{s}}.figures(header, "eur")
		got, want := []int64{f.Previous.MRR, f.Current.MRR, f.DailyMRR[9], f.Current.Churned}, []int64{c.before, c.now, c.now, c.churned}
		if !slices.Equal(got, want) {
			t.Errorf("%s: MRR before, now and on the last day, and churn are %v, want %v", name, got, want)
		}
	}
}

func TestAmountsBesideMRR(t *testing.T) {
	var b books
	for _, more := range []string{
		`"cancel_at_period_end": true, "canceled_at": 1770000000`,
		`"cancel_at": 1780000000, "canceled_at": 1770000000`,
		`"cancel_at": 1990000000, "canceled_at": 1770000000`, // the end of a contract, periods away
		`"pause_collection": {"behavior": "void"}`,
		`"discounts": [{"coupon": {"id": "c", "duration": "repeating", "percent_off": 25}}]`,
	} {
		var s stripe.Subscription
		err := json.Unmarshal([]byte(`{"status": "active", "currency": "eur", "created": 1760000000, "current_period_end": 1780000000, `+more+`,
			"items": {"data": [{"price": {"id": "p", "currency": "eur", "unit_amount": 1000, "recurring": {"interval": "month"}}}]}}`), &s)
		if err != nil {
			t.Fatal(err)
		}
		monthly, _ := stripe.MRR(s)
		b.subscriptions = append(b.subscriptions, newSubscription(s, monthly))
	}
	f := b.figures(service.Header{Days: service.Days{From: "2026-03-11", To: "2026-03-20", PreviousFrom: "2026-03-01", PreviousTo: "2026-03-10"}}, "eur")
	if f.Current.MRR != 3000 || f.Beside != (beside{Cancelling: 2000, Discounts: 250, Paused: 1000}) {
		t.Errorf("MRR is %d, with %+v", f.Current.MRR, f.Beside)
	}
}
