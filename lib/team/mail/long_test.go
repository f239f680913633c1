package mail

import (
	"fmt"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"termlings/lib/sys/disk"
	"termlings/lib/team/roster"
	"termlings/lib/team/workspace"
)

// However a long queue is drained, the agent gets each message once, and in order.
func TestLongQueueDrainsInOrder(t *testing.T) {
	ws, random := workspace.Dir(t.TempDir()), rand.New(rand.NewPCG(1, 1))
	path, _ := QueuePath(ws, "ada")
	var waiting []Item
	made, marks := 0, 0
	send := func(n int) {
		fresh := make([]Item, n)
		for i := range fresh {
			made++
			fresh[i] = Item{ID: fmt.Sprint(made), Text: strings.Repeat("x", 2000)}
		}
		waiting = append(waiting, fresh...)
		if err := enqueue(ws, "ada", fresh...); err != nil {
			t.Fatal(err)
		}
	}
	send(500)
	for len(waiting) > 0 {
		batch, _, err := Next(ws, "ada", 1+random.IntN(60_000), nil)
		if err != nil || !reflect.DeepEqual(batch, waiting[:len(batch)]) {
			t.Fatalf("expected %s next: %v", waiting[0].ID, err)
		}
		if random.IntN(10) == 0 { // as during a pause
			batch = batch[len(batch)/2:]
		}
		before := takenMark(path)
		if err := Remove(ws, "ada", batch); err != nil {
			t.Fatal(err)
		}
		if takenBytes(path) > 0 {
			marks++
		} else { // as a crash after the rewrite would leave it
			disk.WriteJSON(path+takenSuffix, before, disk.Disposable)
		}
		first := slices.IndexFunc(waiting, func(item Item) bool { return item.ID == batch[0].ID })
		waiting = slices.Delete(waiting, first, first+len(batch))
		send(random.IntN(3))
	}
	if marks < 10 {
		t.Errorf("only %d removals left the queue's file alone", marks)
	}
}

// The index gives what reading everything does, while history grows or is edited.
func TestIndexAgreesWithHistory(t *testing.T) {
	ws, random := workspace.Dir(t.TempDir()), rand.New(rand.NewPCG(2, 2))
	path, _ := thread{dms, roster.OperatorAddress}.path(ws)
	var history []Message
	for round := range 6 {
		fresh := make([]Message, 1500)
		for i := range fresh {
			from := []string{"busy", "busy", "busy", "busy", "busy", "busy", "some"}[random.IntN(7)]
			if random.IntN(200) == 0 {
				from = "quiet"
			}
			fresh[i] = Message{ID: fmt.Sprint(round, "-", i), Kind: "dm", Sender: Sender{From: fmt.Sprint(sessionPrefix, i), FromSlug: from},
				Target: roster.OperatorAddress, Text: strings.Repeat("x", random.IntN(1000))}
		}
		if round == 3 {
			os.Remove(path)
			fresh = append(history[10:], fresh...)
			history = nil
		}
		history = append(history, fresh...)
		disk.Append(path, fresh...)
		for _, slug := range []string{"some", "quiet", "silent"} {
			c := WithOperator(ws, roster.Member{Kind: roster.Agent, Slug: slug, DNA: slug})
			var got, want []string
			for m := range c.Newest() {
				got = append(got, m.ID)
			}
			for _, m := range slices.Backward(history) {
				if m.FromSlug == slug {
					want = append(want, m.ID)
				}
			}
			if n, err := c.Count(); err != nil || n != len(want) || !slices.Equal(got, want) {
				t.Fatalf("round %d, %s: read %d and counted %d of %d: %v", round, slug, len(got), n, len(want), err)
			}
		}
	}
}
