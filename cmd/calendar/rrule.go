package main

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"termlings/lib/app/calendar"
	"termlings/lib/sys/when"
)

var (
	dayCodes = map[string]string{"MO": "mon", "TU": "tue", "WE": "wed", "TH": "thu", "FR": "fri", "SA": "sat", "SU": "sun"}
	dayEntry = regexp.MustCompile(`^([+-]?[1-5])?(MO|TU|WE|TH|FR|SA|SU)$`)
)

// readRule gives e the repeats of an RRULE, or says which part it cannot keep.
func readRule(e *calendar.Event, rule string, start time.Time) (err error) {
	parts := map[string]string{}
	for part := range strings.SplitSeq(strings.ToUpper(strings.TrimSpace(rule)), ";") {
		key, value, _ := strings.Cut(part, "=")
		parts[key] = value
	}
	e.Recurrence = strings.ToLower(parts["FREQ"])
	unsupported := func(key string) error {
		return fmt.Errorf("its repeat has %.20s=%.40s, which is not supported here", key, parts[key])
	}
	if e.Recurrence == "none" || !slices.Contains(calendar.Recurrences(), e.Recurrence) {
		return unsupported("FREQ")
	}
	for _, key := range slices.Sorted(maps.Keys(parts)) {
		if !readRulePart(e, key, parts, start) {
			return unsupported(key)
		}
	}
	// A rule passes over a month that lacks its day, where ours would take the last.
	if byMonth(e) && e.Weekdays == nil && e.MonthDay == 0 && start.Day() > 28 {
		e.MonthDay = start.Day()
	}
	if count, _ := strconv.Atoi(parts["COUNT"]); count > 0 {
		repeats, last := when.Repeat(start, e.Recurrence).With(e.Pattern), start
		for ; count > 1 && !last.IsZero() && last.Year() < start.Year()+100; count-- {
			last = repeats.After(last)
		}
		e.Until = max(last.UnixMilli(), e.Until)
	}
	return nil
}

func byMonth(e *calendar.Event) bool {
	return e.Recurrence == when.Monthly || e.Recurrence == when.Yearly
}

// readRulePart reports whether it could keep the part. BYDAY comes before the others.
func readRulePart(e *calendar.Event, key string, parts map[string]string, start time.Time) bool {
	const most = 5000
	value := parts[key]
	n, err := strconv.Atoi(value)
	isNumber := err == nil && n != 0 && max(n, -n) <= most
	inOneMonth := e.Recurrence == when.Monthly || e.Recurrence == when.Yearly && parts["BYMONTH"] != ""
	switch key {
	case "", "FREQ":
		return true
	case "COUNT":
		return isNumber && n > 0
	case "INTERVAL":
		if n > 1 {
			e.Every = n
		}
		return isNumber && (n == 1 || n > 1 && e.Recurrence != when.Hourly)
	case "UNTIL":
		if len(value) == len(dateLayout) {
			value += "T235959"
		}
		until, err := zones{usual: start.Location()}.time(property{value: value})
		e.Until = until.UnixMilli()
		return err == nil
	case "WKST":
		if value != "MO" && e.Every > 1 {
			e.WeekStart = dayCodes[value]
		}
		return dayCodes[value] != ""
	case "BYDAY":
		return e.Recurrence != when.Hourly && (inOneMonth || !byMonth(e)) && readDays(e, value)
	case "BYSETPOS": // as Outlook writes "the second Tuesday"
		plain := e.Week == 0 && e.MonthDay == 0 && len(e.Weekdays) == 1
		e.Week = n
		return isNumber && inOneMonth && plain
	case "BYMONTHDAY":
		if n != start.Day() || e.Weekdays != nil {
			e.MonthDay = n
		}
		return isNumber && inOneMonth && e.Week == 0 && max(n, -n) <= 31
	case "BYMONTH":
		return e.Recurrence == when.Yearly && n == int(start.Month())
	}
	// Some programs repeat the time of day.
	same, known := map[string]int{"BYHOUR": start.Hour(), "BYMINUTE": start.Minute(), "BYSECOND": start.Second()}[key]
	return known && err == nil && n == same && (key != "BYHOUR" || e.Recurrence != when.Hourly)
}

func readDays(e *calendar.Event, list string) bool {
	var names []string
	for entry := range strings.SplitSeq(list, ",") {
		m := dayEntry.FindStringSubmatch(strings.TrimSpace(entry))
		if m == nil {
			return false
		}
		week, _ := strconv.Atoi(m[1]) // 0 for every such day
		if names != nil && week != e.Week || week != 0 && !byMonth(e) {
			return false
		}
		e.Week = week
		names = append(names, dayCodes[m[2]])
	}
	e.Weekdays, _ = when.Weekdays(names) // they are ours
	return true
}

// writeRule returns the RRULE of e, or "" if it does not repeat.
func writeRule(e calendar.Event) string {
	if e.Recurrence == "none" || !slices.Contains(calendar.Recurrences(), e.Recurrence) {
		return ""
	}
	start, parts := e.Start(), []string{"FREQ=" + e.Recurrence}
	if e.Every > 1 {
		parts = append(parts, fmt.Sprint("INTERVAL=", e.Every))
	}
	if e.WeekStart != "" {
		parts = append(parts, fmt.Sprintf("WKST=%.2s", e.WeekStart))
	}
	if e.Recurrence == when.Yearly {
		parts = append(parts, fmt.Sprint("BYMONTH=", int(start.Month())))
	}
	var days []string
	for _, name := range e.Weekdays {
		days = append(days, strings.TrimPrefix(fmt.Sprintf("%d%.2s", e.Week, name), "0"))
	}
	if days != nil {
		parts = append(parts, "BYDAY="+strings.Join(days, ","))
	}
	switch {
	case e.MonthDay != 0:
		parts = append(parts, fmt.Sprint("BYMONTHDAY=", e.MonthDay))
	case !byMonth(&e) || days != nil:
	case start.Day() == 31 || e.Recurrence == when.Yearly && start.Format("0102") == "0229":
		parts = append(parts, "BYMONTHDAY=-1")
	default:
		parts = append(parts, fmt.Sprint("BYMONTHDAY=", start.Day()))
	}
	if e.Until != 0 {
		parts = append(parts, "UNTIL="+time.UnixMilli(e.Until).UTC().Format(utcLayout))
	}
	return strings.ToUpper(strings.Join(parts, ";"))
}
