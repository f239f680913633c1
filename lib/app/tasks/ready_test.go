package tasks

import (
	"strings"
	"testing"
	"time"

	"termlings/lib/sys/disk"
)

func TestLostWordOfAReadyTaskIsSentOnce(t *testing.T) {
	ws, _ := withAgent(t)
	var never time.Time
	later := time.Now().Add(time.Hour)
	must := func(_ *Task, err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	// killed stores an edit, and sends nothing.
	killed := func(task *Task, edit func(*change, *Task) error) {
		t.Helper()
		c := &change{actor: operator, now: time.Now(), touched: map[*Task]bool{}}
		lock, err := disk.Acquire(path(ws))
		must(nil, err)
		defer lock.Release()
		c.Board, err = read(ws)
		must(nil, err)
		must(nil, edit(c, c.Get(task.ID)))
		must(nil, c.save(lock))
	}
	expect := func(task *Task, from, to time.Time, want int) {
		t.Helper()
		must(nil, TellReady(ws, "dev", from, to))
		if got := strings.Count(mailOf(t, ws), task.ID+" is yours, and ready"); got != want {
			t.Fatalf("dev was told of %q %d times, want %d", task.Title, got, want)
		}
	}

	told := add(t, ws, "told", "low", never, "dev")
	expect(told, never, later, 0)

	lost := add(t, ws, "lost", "low", never, "")
	killed(lost, func(c *change, task *Task) error { return c.assign(task, "dev") })
	expect(lost, never, time.Now().Add(-time.Minute), 0) // its sender may still be at it
	expect(lost, later, later, 0)
	expect(lost, never, later, 1)
	expect(lost, never, later, 1)

	first := add(t, ws, "first", "low", never, "")
	must(Depend(ws, operator, told.ID, first.ID))
	expect(told, never, later, 0)
	killed(first, func(_ *change, task *Task) error {
		task.Status = Completed
		return nil
	})
	expect(told, never, later, 1)
}
