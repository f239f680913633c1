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
		{"a fast loop", agent, time.Second, 41},
		{"a slow one", agent, time.Hour, 41},
		{"a person", person, time.Second, 0},
		{"a timer", mail.Scheduler(), time.Minute, 42},
		{"an hourly routine", mail.Scheduler(), time.Hour, 0},
		{"notices of tasks", mail.Workspace(), time.Second, 41},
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

func TestProgressReleasesTheCount(t *testing.T) {
	b := brake{ws: workspace.Dir(t.TempDir()), slug: "ada"}
	turns := func(n int, at time.Time) {
		for range n {
			b.count([]mail.Item{{Sender: mail.Sender{FromSlug: "bo"}}}, at)
		}
	}
	turns(defaultTurnLimit, time.Now().Add(-time.Minute))
	if _, err := mail.Send(b.ws, mail.Draft{From: mail.Sender{From: roster.OperatorAddress}, To: "#all", Text: "Go on."}); err != nil {
		t.Fatal(err)
	}
	turns(defaultTurnLimit, time.Now().Add(time.Minute))
	if mail.Paused(b.ws, b.slug) {
		t.Error("turns from before a person's message have counted")
	}
	turns(1, time.Now().Add(time.Minute))
	if !mail.Paused(b.ws, b.slug) {
		t.Error("turns from after it have not")
	}
}
