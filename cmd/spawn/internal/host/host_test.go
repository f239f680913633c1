package host

import (
	"testing"
	"time"

	"termlings/lib/sys/screen"
)

func TestCountDraft(t *testing.T) {
	for keys, want := range map[string]int{
		"ab世": 3, "ab\r": 0, "ab\x7f": 1, "ab\x15": 0, "ab\x03c": 1, "\x1b[A\x1bOP\x1b": 0, "a\x1b\r": 1,
		"\x1b[200~a\rb\x1b[201~": 3, "a\x1b[13u": 0, "a\x1b[13;2u": 2, "a\x1b[99;5u": 0, "\x1b[": 0,
	} {
		if got, pressed := countDraft(0, []byte(keys)); got != want || !pressed {
			t.Errorf("%q: got %d, %v; want %d", keys, got, pressed, want)
		}
	}
	if _, pressed := countDraft(0, []byte("\x1b[I\x1b[<35;1;1M")); pressed {
		t.Error("focus and mouse reports count as keys")
	}
}

func TestTypingFlag(t *testing.T) {
	type step struct {
		at    time.Duration // in milliseconds
		event string
		on    bool
	}
	for name, steps := range map[string][]step{
		"output alone":             {{0, "output", false}, {5000, "output", false}},
		"output keeps it":          {{0, "input", true}, {3000, "output", true}, {6000, "", true}, {6500, "", false}, {7000, "output", false}},
		"a message disarms it":     {{0, "input", true}, {100, "message", false}, {2000, "output", false}, {2100, "output", false}, {2200, "input", true}},
		"input soon after message": {{0, "input", true}, {100, "message", false}, {200, "input", true}},
		"a turn outlasts a pause":  {{0, "input", true}, {1, "working", true}, {4000, "", false}, {9000, "output", true}},
	} {
		var flag typingFlag
		var seen observation
		var stored bool
		start := time.Now()
		for _, s := range steps {
			now := start.Add(s.at * time.Millisecond)
			switch s.event {
			case "input":
				seen.inputAt = now
			case "output":
				seen.drewAt = now
			case "message":
				stored = false
			case "working":
				seen.report = screen.Report{State: "working"}
			}
			if flag.advance(seen, now, func() bool { return stored }) {
				stored = flag.on
			}
			if stored != s.on {
				t.Errorf("%s: at %d the file says %v", name, s.at, stored)
			}
		}
	}
}
