package tasks

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"termlings/lib/team/mail"
	"termlings/lib/team/roster"
	"termlings/lib/team/workspace"
)

var operator = roster.Caller{Member: roster.Member{Kind: roster.Human, Slug: "default", Name: "Owner"}}

func withAgent(t *testing.T) (workspace.Dir, roster.Caller) {
	ws, dev := workspace.Dir(t.TempDir()), roster.Member{Kind: roster.Agent, Slug: "dev", Name: "Dev", DNA: "0a3f201"}
	if err := roster.Add(ws, dev); err != nil {
		t.Fatal(err)
	}
	return ws, roster.Caller{Member: dev}
}

func add(t *testing.T, ws workspace.Dir, title, priority string, due time.Time, assignee string) *Task {
	t.Helper()
	task, err := Create(ws, operator, Draft{Fields: Fields{Title: &title, Priority: &priority, Due: &due}, Assignee: assignee})
	if err != nil {
		t.Fatal(err)
	}
	return task
}

func TestNextTakesTheBestFirst(t *testing.T) {
	ws, dev := withAgent(t)
	var never time.Time
	add(t, ws, "6", "low", time.Now(), "")
	add(t, ws, "4", "medium", never, "")
	add(t, ws, "5", "medium", never, "")
	add(t, ws, "3", "medium", time.Now().Add(time.Hour), "")
	add(t, ws, "theirs", "high", never, "owner")
	add(t, ws, "2", "high", never, "")
	add(t, ws, "1", "low", never, "dev")
	var order string
	for task, err := Next(ws, dev); task != nil || err != nil; task, err = Next(ws, dev) {
		if err != nil {
			t.Fatal(err)
		}
		order += task.Title
	}
	if order != "123456" {
		t.Errorf("the order is %s", order)
	}
}

// Edges are tried at random against a table of who reaches whom. The team must
// then be able to finish, in an order that the edges allow.
func TestDependencyGraph(t *testing.T) {
	const n = 9
	for seed := range uint64(5) {
		random := rand.New(rand.NewPCG(seed, 7))
		ws, dev := withAgent(t)
		var ids []string
		for i := range n {
			ids = append(ids, add(t, ws, fmt.Sprint(i), Priorities()[random.IntN(3)], time.Time{}, "dev").ID)
		}
		var edges [n][n]bool
		var reaches func(from, to int) bool
		reaches = func(from, to int) bool {
			for via, edge := range edges[from] {
				if edge && reaches(via, to) {
					return true
				}
			}
			return from == to
		}
		freed := 0
		for range 50 {
			a, b := random.IntN(n), random.IntN(n)
			if edges[a][b] {
				if _, err := Undepend(ws, operator, ids[a], ids[b]); err != nil {
					t.Fatal(err)
				}
				edges[a][b] = false
				if edges[a] == [n]bool{} {
					freed++
				}
				continue
			}
			_, err := Depend(ws, operator, ids[a], ids[b])
			if (err != nil) != reaches(b, a) {
				t.Fatalf("seed %d: the edge from %d to %d gives %v", seed, a, b, err)
			}
			edges[a][b] = err == nil
		}
		var done [n]bool
		for range n {
			task, err := Next(ws, dev)
			if task == nil {
				t.Fatalf("seed %d: stuck after %v (%v)", seed, done, err)
			}
			i := slices.Index(ids, task.ID)
			for j, edge := range edges[i] {
				if edge && !done[j] {
					t.Fatalf("seed %d: %d comes before %d", seed, i, j)
				}
			}
			if _, err := SetStatus(ws, dev, task.ID, Completed, ""); err != nil {
				t.Fatal(err)
			}
			done[i] = true
			if edges[i] != [n]bool{} {
				freed++
			}
		}
		if told := strings.Count(mailOf(t, ws), "is unblocked"); told != freed {
			t.Errorf("seed %d: %d notices for %d unblockings", seed, told, freed)
		}
	}
}

func mailOf(t *testing.T, ws workspace.Dir) (all string) {
	items, err := mail.Pending(ws, "dev")
	if err != nil {
		t.Fatal(err)
	}
	for _, item := range items {
		all += item.Text + "\n"
	}
	return all
}

func TestReminders(t *testing.T) {
	ws, dev := withAgent(t)
	due := time.Date(2025, 3, 5, 9, 0, 0, 0, time.UTC)
	task := add(t, ws, "Ship", "high", due, "dev")
	sent := func(hours int) bool {
		fired, err := RunDue(ws, due.Add(time.Duration(hours)*time.Hour))
		if err != nil {
			t.Fatal(err)
		}
		return fired != nil
	}
	var at []int
	for hours := -30; hours < 60; hours++ {
		if sent(hours) {
			at = append(at, hours)
		}
	}
	if got := mailOf(t, ws); !slices.Equal(at, []int{-24, 0, 24, 48}) || strings.Count(got, "[TASK] "+task.ID) != 5 {
		t.Errorf("reminded at %v:\n%s", at, got)
	}
	later := due.Add(70 * time.Hour)
	if _, err := Edit(ws, dev, task.ID, Fields{Due: &later}); err != nil || !sent(60) {
		t.Errorf("a new due date starts no new reminders (%v)", err)
	}
	if next, err := NextDue(ws); err != nil || !next.Equal(later) {
		t.Errorf("the next is at %v (%v)", next, err)
	}
	if _, err := SetStatus(ws, dev, task.ID, Completed, ""); err != nil || sent(100) {
		t.Errorf("a completed task has a reminder (%v)", err)
	}
	if next, err := NextDue(ws); err != nil || !next.IsZero() {
		t.Errorf("the next is at %v (%v)", next, err)
	}
}
