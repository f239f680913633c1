package tasks

import (
	"strings"
	"testing"
	"time"

	"termlings/lib/sys/disk"
)

func TestTheMailOfAKilledChangeIsSentOnceIfItWasStored(t *testing.T) {
	for step, wanted := range map[string]int{"before the save": 0, "after the save": 1, "after the send": 1} {
		for _, next := range []string{"heartbeat", "change"} {
			ws, _ := withAgent(t)
			task := add(t, ws, "pears", "low", time.Time{}, "dev")
			lock, _ := disk.Acquire(path(ws))
			c := &change{actor: operator, now: time.Now(), touched: map[*Task]bool{}}
			c.Board, _ = read(ws)
			c.touch(c.Get(task.ID))
			c.tell("[TASK] news", "agent:dev")
			if _, err := c.storeOutbox(); err != nil {
				t.Fatal(err)
			}
			if step != "before the save" {
				c.save(lock)
			}
			if step == "after the send" {
				c.notices[0].send(ws, c.now)
			}
			lock.Release()
			if next == "change" {
				add(t, ws, "plums", "low", time.Time{}, "")
			} else {
				SendOwed(ws)
			}
			if got := strings.Count(mailOf(t, ws), "news"); got != wanted || len(outboxes(ws)) > 0 {
				t.Errorf("killed %s, then a %s: sent %d times, and left %v", step, next, got, outboxes(ws))
			}
		}
	}
}
