package service

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/when"
)

// A window is the days that a report covers, and as many before them. Its dates
// are inclusive.
type window struct {
	Label string `json:"label"`
	Days
}

// Days are the dates of a window, which a report holds beside its label.
type Days struct {
	From         string `json:"from"`
	To           string `json:"to"`
	PreviousFrom string `json:"previousFrom"`
	PreviousTo   string `json:"previousTo"`
}

// Last is the input that names a window.
type Last struct {
	Last string `cli:"last" default:"30d" value:"WINDOW" help:"days or months up to today, such as 7d or 3m"`
}

// parseWindow returns the window of a label such as 30d or 3m that ends on the
// date of now, in now's zone.
func parseWindow(label string, now time.Time) (window, error) {
	const mostDays, mostMonths = 3660, 120
	typed := strings.ToLower(strings.TrimSpace(label))
	digits := strings.TrimRight(typed, "dm")
	n, err := strconv.ParseUint(digits, 10, 16)
	unit := typed[len(digits):]
	if err != nil || n < 1 || !(unit == "d" && n <= mostDays || unit == "m" && n <= mostMonths) {
		return window{}, diag.Hint(fmt.Errorf("%q is not a window", label), "give days or months, such as 7d or 3m, up to ten years")
	}
	before := func(day time.Time) time.Time {
		if unit == "m" {
			return when.AddMonths(day, -int(n))
		}
		return day.AddDate(0, 0, -int(n))
	}
	to := time.Date(now.Year(), now.Month(), now.Day(), 0, 0, 0, 0, time.UTC)
	date := func(day time.Time, later int) string { return day.AddDate(0, 0, later).Format(time.DateOnly) }
	return window{fmt.Sprint(n, unit), Days{date(before(to), 1), date(to, 0), date(before(before(to)), 1), date(before(to), 0)}}, nil
}

// Previous returns the earlier days as the current ones.
func (d Days) Previous() Days { return Days{From: d.PreviousFrom, To: d.PreviousTo} }

// Has reports whether a date lies in the current days.
func (d Days) Has(date string) bool { return d.From <= date && date <= d.To }

// Each returns the current days in order.
func (d Days) Each() (dates []string) {
	day, err := time.Parse(time.DateOnly, d.From)
	for ; err == nil && d.Has(day.Format(time.DateOnly)); day = day.AddDate(0, 0, 1) {
		dates = append(dates, day.Format(time.DateOnly))
	}
	return dates
}

// Date returns the date in UTC of a stored time.
func Date(ms int64) string { return time.UnixMilli(ms).UTC().Format(time.DateOnly) }
