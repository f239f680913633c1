package httpretry

import (
	"testing"
	"time"
)

func TestWaitsInWords(t *testing.T) {
	for message, want := range map[string]time.Duration{
		"Limit 500000, Used 480000. Please try again in 24.5s.":     24500 * time.Millisecond,
		"Please try again in 1m2s. Need more tokens?":               62 * time.Second,
		"Please try again in 6ms.":                                  time.Second,
		"Please retry after 20 seconds. Please go here":             20 * time.Second,
		"Please retry in 33.5s":                                     33500 * time.Millisecond,
		"Please wait 1 minute and 5 seconds before retrying":        65 * time.Second,
		"Your limit resets in about 2 hours, 3 minutes":             123 * time.Minute,
		"Try again in ~5 min.":                                      5 * time.Minute,
		"Please try again in a new session, with 20 seconds of air": 0,
		"wait 3 more turns":                                         0,
	} {
		if got := Parse([]byte(`{"error":{"message":"` + message + `"}}`)).Wait; got != want {
			t.Errorf("%q asks for %s, not %s", message, got, want)
		}
	}
}

func FuzzWait(f *testing.F) {
	f.Add("try again in 99999999999999999999h1m")
	f.Fuzz(func(t *testing.T, message string) {
		if wait := waitIn(message); wait != 0 && wait < time.Second {
			t.Error(wait)
		}
	})
}
