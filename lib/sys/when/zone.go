// Package when reads dates as people type them, and works out when things
// repeat. Every tool that takes a time takes it through this package.
package when

import (
	"fmt"
	"os"
	"strings"
	"time"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/text"
)

// Zone returns the zone that name stands for: an IANA name, UTC, an offset such
// as +05:30, or the local zone for "" and "local". The result's String is a name
// that Zone reads back, which is "Local" only if the system does not give one.
func Zone(name string) (*time.Location, error) {
	switch lower := strings.ToLower(strings.TrimSpace(name)); {
	case lower == "" || lower == "local":
		return local(), nil
	case lower == "utc" || lower == "gmt" || lower == "z":
		return time.UTC, nil
	case isAbbreviation(lower):
		return nil, diag.Hint(fmt.Errorf("the zone %q is ambiguous", name), "give its place, such as America/New_York, or an offset such as -05:00")
	}
	if seconds, ok := offset(name); ok {
		return fixed(seconds), nil
	}
	for _, spelling := range []string{name, capitalised(name)} {
		if zone, err := time.LoadLocation(spelling); err == nil {
			return zone, nil
		}
	}
	return nil, diag.Hint(fmt.Errorf("unknown time zone %q", text.Cut(name, 60)), "give a place such as Europe/Oslo, or UTC")
}

// isAbbreviation recognises the likes of CST and IST, which name several zones
// each and are often typed in the season when they do not apply.
func isAbbreviation(lower string) bool {
	return len(lower) >= 2 && len(lower) <= 4 && strings.HasSuffix(lower, "t") && strings.Trim(lower, letters) == ""
}

const letters = "abcdefghijklmnopqrstuvwxyz"

func capitalised(name string) string {
	out := []byte(strings.TrimSpace(name))
	for i, c := range out {
		if c >= 'a' && c <= 'z' && (i == 0 || out[i-1] == '/' || out[i-1] == '_') {
			out[i] = c - 'a' + 'A'
		}
	}
	return string(out)
}

// local finds the system zone's name, which records need in order to mean the
// same to a scheduler that runs with another TZ.
func local() *time.Location {
	name, set := os.LookupEnv("TZ")
	if !set {
		name, _ = os.Readlink("/etc/localtime")
		if name == "" {
			content, _ := os.ReadFile("/etc/timezone")
			name = strings.TrimSpace(string(content))
		}
	}
	if _, place, isPath := strings.Cut(name, "zoneinfo/"); isPath {
		name = place
	}
	now := time.Now()
	zone, err := time.LoadLocation(strings.TrimPrefix(name, ":")) // "" is UTC
	if err != nil || name == "" && (offsetAt(now, time.Local) != 0 || offsetAt(now.AddDate(0, 6, 0), time.Local) != 0) {
		return time.Local
	}
	return zone
}

// offset reads +5, +05:30, -0800 and UTC+2.
func offset(word string) (seconds int, ok bool) {
	word = strings.TrimPrefix(strings.TrimPrefix(strings.ToLower(word), "utc"), "gmt")
	if word == "" || word[0] != '+' && word[0] != '-' {
		return 0, false
	}
	hours, minutes, colon := strings.Cut(word[1:], ":")
	if !colon && len(hours) == 4 {
		hours, minutes = hours[:2], hours[2:]
	} else if !colon {
		minutes = "00"
	}
	h, m := number(hours), number(minutes)
	seconds = h*3600 + m*60
	if word[0] == '-' {
		seconds = -seconds
	}
	return seconds, h >= 0 && h <= 14 && len(minutes) == 2 && m >= 0 && m < 60
}

func fixed(seconds int) *time.Location {
	if seconds == 0 {
		return time.UTC
	}
	return time.FixedZone(time.Time{}.In(time.FixedZone("", seconds)).Format("UTC-0700"), seconds)
}

// isPlace reports whether other programs know zone by its name.
func isPlace(zone *time.Location) bool {
	_, isOffset := offset(zone.String())
	return !isOffset && zone != time.Local
}

func offsetAt(t time.Time, zone *time.Location) int {
	_, seconds := t.In(zone).Zone()
	return seconds
}

// wallOf returns what the clocks of t's zone show, as a time in UTC. Arithmetic
// on such a reading knows nothing of daylight saving.
func wallOf(t time.Time) time.Time {
	return t.UTC().Add(time.Duration(offsetAt(t, t.Location())) * time.Second)
}

// readings returns the moments at which zone's clocks show wall: none when they
// skip it, and two, the earlier first, when they repeat it.
func readings(wall time.Time, zone *time.Location) (moments []time.Time) {
	for _, side := range []time.Duration{-day, day} {
		t := wall.Add(-time.Duration(offsetAt(wall.Add(side), zone)) * time.Second).In(zone)
		if wallOf(t).Equal(wall) && (moments == nil || !t.Equal(moments[0])) {
			moments = append(moments, t)
		}
	}
	return moments
}

// MomentOf settles a clock reading as RFC 5545 does: a repeated one means the
// first, and a skipped one moves on by the length of the gap.
func MomentOf(wall time.Time, zone *time.Location) time.Time {
	if moments := readings(wall, zone); moments != nil {
		return moments[0]
	}
	return wall.Add(-time.Duration(offsetAt(wall.Add(-day), zone)) * time.Second).In(zone)
}

const day = 24 * time.Hour

// number returns the value of up to 15 digits, or -1.
func number(digits string) (n int) {
	if digits == "" || len(digits) > 15 || strings.Trim(digits, "0123456789") != "" {
		return -1
	}
	for _, c := range digits {
		n = n*10 + int(c-'0')
	}
	return n
}
