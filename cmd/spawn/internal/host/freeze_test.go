package host

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

func TestAFrozenTurnIsToldFromALongOne(t *testing.T) {
	t.Setenv(PaceVariable, "")
	start := time.Now()
	no := func() bool { return false }
	for wanted, signsAt := range map[string]func(now time.Time, minute int) signs{
		// The figures are the minutes at which it shows as failed, is restarted, and is told of.
		"stopped: 1 6 0":  func(now time.Time, _ int) signs { return signs{isStopped: true, outputAt: now} },
		"paused: 1 0 61":  func(now time.Time, minute int) signs { return signs{isStopped: minute < 4, outputAt: now} },
		"silent: 10 30 0": func(time.Time, int) signs { return signs{outputAt: start, runsCommand: no} },
		"command: 0 0 61": func(time.Time, int) signs { return signs{outputAt: start, runsCommand: func() bool { return true }} },
		"spinner: 0 0 61": func(now time.Time, minute int) signs {
			return signs{outputAt: now, words: wordsOf(fmt.Sprintf("%c Working (%s)", '⠁'+minute, now.Sub(start)))}
		},
		"moving: 0 0 0": func(now time.Time, minute int) signs {
			return signs{outputAt: now, words: wordsOf(fmt.Sprintf("Read file%c", 'a'+minute/30))}
		},
	} {
		var f freeze
		var failed, restarted, told int
		for minute := 1; minute < 200 && restarted == 0; minute++ {
			now := start.Add(time.Duration(minute) * time.Minute)
			if f.take(signsAt(now, minute), now) {
				told += minute
			}
			if f.why != "" && failed == 0 {
				failed = minute
			}
			if f.isDue(now) {
				restarted = minute
			}
		}
		if got := fmt.Sprint(": ", failed, restarted, told); !strings.HasSuffix(wanted, got) {
			t.Errorf("got%s, want %s", got, wanted)
		}
	}
}
