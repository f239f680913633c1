package meta

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"termlings/lib/sys/when"
)

// An Account is an ad account.
type Account struct {
	Name, Currency string
	Status         json.Number `json:"account_status"`
	ZoneName       string      `json:"timezone_name"`
	ZoneOffset     float64     `json:"timezone_offset_hours_utc"`
}

// Zone returns the zone in which the account's days begin.
func (a Account) Zone() *time.Location {
	if zone, err := when.Zone(a.ZoneName); err == nil && a.ZoneName != "" {
		return zone
	}
	return time.FixedZone(fmt.Sprintf("UTC%+g", a.ZoneOffset), int(a.ZoneOffset*3600))
}

// An Object is what campaigns and ads share.
type Object struct {
	ID, Name, Status string
	EffectiveStatus  string `json:"effective_status"`
	Created          Time   `json:"created_time"`
	Updated          Time   `json:"updated_time"`
}

// A Campaign has its budgets in the unit that [Decimals] gives.
type Campaign struct {
	Object
	Objective      string
	DailyBudget    Hundredths `json:"daily_budget"`
	LifetimeBudget Hundredths `json:"lifetime_budget"`
}

// An Ad shows a creative for a campaign.
type Ad struct {
	Object
	Campaign, Creative struct{ ID, Name string }
}

// An Insight is one row of results. Unlike a budget, Spend is in euros, not cents.
type Insight struct {
	CampaignID                        string `json:"campaign_id"`
	CampaignName                      string `json:"campaign_name"`
	Date                              string `json:"date_start"`
	Spend, Impressions, Clicks, Reach Hundredths
}

// Decimals returns how many digits of an amount in that currency are a fraction.
// The list is Meta's own, and differs from ISO 4217.
func Decimals(currency string) int {
	whole := []string{"clp", "cop", "crc", "huf", "idr", "isk", "jpy", "krw", "pyg", "twd", "vnd"}
	if slices.Contains(whole, strings.ToLower(currency)) {
		return 0
	}
	return 2
}

// Hundredths is a number times 100. Meta sends numbers as strings.
type Hundredths int64

// UnmarshalJSON takes a number, in quotes or not.
func (h *Hundredths) UnmarshalJSON(data []byte) error {
	digits := strings.Trim(string(data), `"`)
	if digits == "null" || digits == "" {
		return nil
	}
	n, err := strconv.ParseFloat(digits+"e2", 64) // multiplying afterwards would round twice
	if err != nil || math.Abs(n) > 1<<53 {
		return fmt.Errorf("%.40s is not an amount", data)
	}
	*h = Hundredths(math.Round(n))
	return nil
}

// Whole returns the nearest whole number.
func (h Hundredths) Whole() int64 { return int64(math.Round(float64(h) / 100)) }

// In returns an amount of money in the currency's smallest unit.
func (h Hundredths) In(currency string) int64 {
	if Decimals(currency) == 0 {
		return h.Whole()
	}
	return int64(h)
}

// Time is in milliseconds since 1970.
type Time int64

// UnmarshalText takes an offset with or without a colon.
func (t *Time) UnmarshalText(text []byte) error {
	parsed, err := time.Parse("2006-01-02T15:04:05-0700", string(text))
	if err != nil {
		parsed, err = time.Parse(time.RFC3339, string(text))
	}
	*t = Time(parsed.UnixMilli())
	return err
}
