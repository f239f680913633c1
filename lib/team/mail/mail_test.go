package mail

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"termlings/lib/sys/disk"
	"termlings/lib/sys/text"
	"termlings/lib/team/roster"
	"termlings/lib/team/workspace"
)

func teamOf(t *testing.T, slugs ...string) workspace.Dir {
	t.Helper()
	ws := workspace.Dir(t.TempDir())
	for _, slug := range slugs {
		if err := roster.Add(ws, roster.Member{Kind: roster.Agent, Slug: slug, Name: slug}); err != nil {
			t.Fatal(err)
		}
	}
	return ws
}

func TestASendWithAnIDHappensOnce(t *testing.T) {
	ws := teamOf(t, "ada")
	draft := Draft{From: Scheduler(), To: "ada", Text: "tick", ID: "msg_1", NotBefore: time.Now()}
	// As after a crash between the queue and history.
	enqueue(ws, "ada", Item{ID: draft.ID, Text: draft.Text})
	Send(ws, draft)
	items, _ := Pending(ws, "ada")
	if len(items) != 1 || Remove(ws, "ada", items) != nil {
		t.Fatalf("pending %v", items)
	}
	Send(ws, draft)
	items, _ = Pending(ws, "ada")
	_, tallies, _ := Tallies(ws, ReaderOf(roster.Caller{}, nil))
	if len(items) != 0 || tallies[0].Count != 1 {
		t.Errorf("pending %v, tallies %+v", items, tallies)
	}
}

func TestThreadsMergeByTime(t *testing.T) {
	ws, r := teamOf(t), rand.New(rand.NewPCG(1, 1))
	var want []int64
	for ts := range int64(200) {
		disk.Append(ws.Path("store", "messages", dms, fmt.Sprint("agent:", r.IntN(7), ".jsonl")), Message{TS: ts, Kind: "dm"})
		want = slices.Insert(want, 0, ts)
	}
	all, _ := Select(ws, "all")
	var got []int64
	for m := range all.Newest() {
		got = append(got, m.TS)
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestNoTextEscapesItsEnvelope(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	parts := []string{"\n", "\r", " ", "\x1b[201~", "\u200b", "\x00", "\x9b", "\u009b", "[end of mail]", "[TERMLINGS  mail x]", "[end of", "mail]", "a"}
	random := func() (s string) {
		for range r.IntN(8) {
			s += parts[r.IntN(len(parts))]
		}
		return s
	}
	for range 3000 {
		envelope := Item{ID: "m", Sender: Sender{FromName: random()}, Text: random()}.Envelope("")
		seen := "\n" + strings.ToLower(strings.ReplaceAll(envelope, "\u200b", ""))
		if strings.Count(seen, "\n"+header) != 1 || strings.Count(seen, "\n"+trailer) != 1 || strings.ContainsFunc(envelope, text.IsControl) {
			t.Fatalf("%q", envelope)
		}
	}
}

func TestMentions(t *testing.T) {
	agent := roster.Member{Kind: roster.Agent, Slug: "dev", Name: "設計"}
	for post, want := range map[string]bool{
		"@dev": true, "(@DEV), hi": true, "@dev - look": true, "<@agent:dev|X>": true, "@設計お願い": true, "@everyone!": true,
		"@developer": false, "@dev-ops": false, "a@dev": false, "dev": false,
	} {
		if mentions(post, agent) != want {
			t.Errorf("%q: want %v", post, want)
		}
	}
	if got := Readable("<@agent:lead|Ines> and <@x>"); got != "@Ines and <@x>" {
		t.Errorf("got %q", got)
	}
}

func TestAFullQueueRefusesAPostWhole(t *testing.T) {
	ws := teamOf(t, "ada", "bo")
	path, _ := QueuePath(ws, "bo")
	if err := errors.Join(MakeQueue(ws, "bo"), os.Truncate(path, queueRoom)); err != nil {
		t.Fatal(err)
	}
	_, err := Send(ws, Draft{From: Scheduler(), To: "channel:general", Text: "@ada @bo hello"})
	if items, _ := Pending(ws, "ada"); err == nil || !strings.Contains(err.Error(), "waits for bo") || len(items) > 0 {
		t.Errorf("%v, and ada has %v", err, items)
	}
	if post(ws, "bo", Item{Sender: Scheduler()}) == nil {
		t.Error("a sender that asked before the queue filled got in")
	}
}
