package host

import (
	"testing"
	"time"

	"termlings/lib/team/mail"
	"termlings/lib/team/roster"
	"termlings/lib/team/workspace"
)

func TestBrake(t *testing.T) {
	agent, person := mail.Sender{FromSlug: "bo"}, mail.Sender{From: "human:default"}
	for _, c := range []struct {
		name     string
		from     mail.Sender
		every    time.Duration
		pausedAt int
	}{
		{"a fast loop", agent, time.Second, 101},
		{"101 turns in ten minutes exactly", agent, 6 * time.Second, 101},
		{"a little slower", agent, 6*time.Second + time.Millisecond, 0},
		{"a person", person, time.Second, 0},
		{"a timer", mail.Scheduler(), time.Second, 101},
		{"notices of tasks", mail.Workspace(), time.Second, 101},
		{"the operator of Termlings 0.3.19", mail.Sender{From: "tl-1", FromDNA: roster.OperatorDNA}, time.Second, 0},
	} {
		b := brake{ws: workspace.Dir(t.TempDir()), slug: "ada"}
		pausedAt := 0
		start := time.Now()
		for turn := 1; turn <= 500 && pausedAt == 0; turn++ {
			b.count([]mail.Item{{Sender: c.from}, {Sender: c.from}}, start.Add(time.Duration(turn)*c.every))
			if mail.Paused(b.ws, b.slug) {
				pausedAt = turn
			}
		}
		if pausedAt != c.pausedAt {
			t.Errorf("%s: paused at turn %d, not %d", c.name, pausedAt, c.pausedAt)
		}
	}
}
