package httpretry

import (
	"strconv"
	"strings"
	"time"
)

// waitIn returns the wait that a message gives in words, such as "Please try again
// in 1m2.5s" or "retry after 20 seconds", or 0. It is at least a second, as a
// limit by the minute that asks for 6ms refuses again after them.
func waitIn(message string) time.Duration {
	message = strings.ToLower(message[:min(len(message), 4096)])
	for _, lead := range []string{"again in ", "again after ", "retry in ", "retry after ", "wait for ", "wait ", "resets in ", "reset in ", "reset after ", "available in "} {
		_, rest, _ := strings.Cut(message, lead)
		if wait := span(rest); wait > 0 {
			return max(wait, time.Second)
		}
	}
	return 0
}

// span adds up the numbers with units that s starts with.
func span(s string) (total time.Duration) {
	const longest = 365 * 24 * time.Hour
	for {
		for _, filler := range []string{",", " ", "and ", "about ", "~"} {
			s = strings.TrimPrefix(s, filler)
		}
		afterNumber := strings.TrimLeft(s, "0123456789.")
		word := strings.TrimPrefix(afterNumber, " ")
		afterUnit := strings.TrimLeft(word, "abcdefghijklmnopqrstuvwxyz")
		number, err := strconv.ParseFloat(s[:len(s)-len(afterNumber)], 64)
		unit := unitOf(word[:len(word)-len(afterUnit)])
		if err != nil || unit == 0 {
			return total
		}
		total = time.Duration(min(float64(total)+number*float64(unit), float64(longest)))
		s = afterUnit
	}
}

func unitOf(word string) time.Duration {
	switch word {
	case "ms", "millisecond", "milliseconds":
		return time.Millisecond
	case "s", "sec", "secs", "second", "seconds":
		return time.Second
	case "m", "min", "mins", "minute", "minutes":
		return time.Minute
	case "h", "hr", "hrs", "hour", "hours":
		return time.Hour
	case "d", "day", "days":
		return 24 * time.Hour
	}
	return 0
}
