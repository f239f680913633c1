package stripe

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

func TestMRR(t *testing.T) {
	item := func(quantity, count int, interval, price string, more ...string) string {
		return fmt.Sprintf(`{"quantity": %d, "price": {"id": "p", "currency": "eur", "recurring": {"interval": %q, "interval_count": %d}, %s}%s}`,
			quantity, interval, count, price, strings.Join(more, ""))
	}
	monthly := func(quantity int, price string, more ...string) string {
		return item(quantity, 1, "month", price, more...)
	}
	coupon := func(duration, off string) string {
		return fmt.Sprintf(`, "discounts": [{"coupon": {"duration": %q, %s}}]`, duration, off)
	}
	const ten = `"unit_amount": 1000`
	const tiers = `"tiers": [{"up_to": 5, "unit_amount": 700, "flat_amount": 100}, {"up_to": null, "unit_amount": 500}], "tiers_mode": `
	for name, c := range map[string]struct {
		items, more string
		want        int64
		doubts      int
	}{
		"quantity":        {items: monthly(7, ten), want: 7 * 1000},
		"no seats":        {items: monthly(0, ten)},
		"several items":   {items: monthly(1, ten) + "," + monthly(2, `"unit_amount": 250`), want: 1000 + 2*250},
		"quarterly":       {items: item(1, 3, "month", `"unit_amount": 9000`), want: 9000 / 3},
		"two years":       {items: item(2, 2, "year", `"unit_amount": 24000`), want: 2 * 24000 / 24},
		"fortnightly":     {items: item(1, 2, "week", `"unit_amount": 600`), want: 600 * 26 / 12},
		"daily":           {items: item(1, 1, "day", `"unit_amount": 12`), want: 12 * 365 / 12},
		"rounded once":    {items: strings.Repeat(item(1, 1, "year", ten)+",", 2) + item(1, 1, "year", ten), want: 3 * 1000 / 12},
		"part of a cent":  {items: monthly(1000, `"unit_amount": null, "unit_amount_decimal": "0.25"`), want: 1000 / 4},
		"packs of five":   {items: monthly(11, ten+`, "transform_quantity": {"divide_by": 5, "round": "up"}`), want: 3 * 1000},
		"graduated":       {items: monthly(8, tiers+`"graduated"`), want: 100 + 5*700 + 3*500},
		"volume":          {items: monthly(8, tiers+`"volume"`), want: 8 * 500},
		"volume's edge":   {items: monthly(5, tiers+`"volume"`), want: 100 + 5*700},
		"metered":         {items: strings.Replace(monthly(1, ten), `"interval"`, `"usage_type": "metered", "interval"`, 1)},
		"percent forever": {items: monthly(2, ten), more: coupon("forever", `"percent_off": 12.5`), want: 2000 - 2000/8},
		"for a while":     {items: monthly(1, ten), more: coupon("repeating", `"percent_off": 50`), want: 1000},
		"off each year":   {items: item(1, 1, "year", `"unit_amount": 12000`), more: coupon("forever", `"percent_off": null, "amount_off": 2400`), want: (12000 - 2400) / 12},
		"more than all":   {items: monthly(1, ten), more: coupon("forever", `"amount_off": 5000`)},
		"item, then all":  {items: monthly(1, ten, coupon("forever", `"amount_off": 200`)) + "," + monthly(1, ten), more: coupon("forever", `"percent_off": 50`), want: (1000 - 200 + 1000) / 2},
		"one product":     {items: monthly(1, ten+`, "product": "a"`) + "," + monthly(1, ten), more: coupon("forever", `"percent_off": 10, "applies_to": {"products": ["a"]}`), want: 900 + 1000},
		"tax included":    {items: monthly(1, `"unit_amount": 1250`), more: `, "default_tax_rates": [{"inclusive": true, "percentage": 25}, {"percentage": 9}]`, want: 1250 * 100 / 125},
		"tax by Stripe":   {items: monthly(1, ten+`, "tax_behavior": "inclusive"`), more: `, "automatic_tax": {"enabled": true}`, want: 1000, doubts: 1},
		"off in euros":    {items: monthly(1, ten), more: coupon("forever", `"currency": "jpy", "amount_off": 500, "currency_options": {"eur": {"amount_off": 300}}`), want: 1000 - 300},
		"off in yen":      {items: monthly(1, ten), more: coupon("forever", `"currency": "jpy", "amount_off": 500`), want: 1000, doubts: 1},
		"lost coupon":     {items: monthly(1, ten), more: `, "discounts": ["di_1"]`, want: 1000, doubts: 1},
		"lost tiers":      {items: monthly(1, `"tiers_mode": "volume"`), doubts: 1},
	} {
		var s Subscription
		if err := json.Unmarshal(fmt.Appendf(nil, `{"currency": "eur", "items": {"data": [%s]}%s}`, c.items, c.more), &s); err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if got, doubts := MRR(s); got["p"] != c.want || len(doubts) != c.doubts {
			t.Errorf("%s: got %d and %q, want %d", name, got["p"], doubts, c.want)
		}
	}
}
