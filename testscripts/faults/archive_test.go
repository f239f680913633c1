package faults

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"termlings/testscripts/scratch"
)

// archiving kills the command that first moves old tasks to their archive. An aimed
// kill comes as the archive is written.
func archiving(t *trial) func() {
	const count = 400
	tasks := make([]string, count)
	for i := range tasks {
		tasks[i] = fmt.Sprintf(`{"id": "t%d", "title": "Old", "status": "completed", "createdAt": %[1]d.5, "kept": true}`, i)
	}
	span := 30 * time.Millisecond
	return func() {
		scratch.Check(os.RemoveAll(filepath.Join(t.Dir, store, "tasks")))
		t.Write(store+"tasks/tasks.json", "["+strings.Join(tasks, ",\n")+"]")
		if _, aimed := t.aimed(); aimed {
			cmd, disarm := t.startArmed(t.inFolder("tasks", written), "", "termlings", "task", "list")
			t.succeeded(cmd)
			disarm()
		} else {
			cmd := t.start("", "termlings", "task", "list")
			t.pause(span)
			cmd.Process.Kill()
			t.succeeded(cmd)
		}
		t.inspect()
		var all string
		span = (span + timed(func() { all = t.Run("termlings", "task", "list", "--all", "--json") })) / 2
		if n := strings.Count(all, `"kept": true`); n != count || !strings.Contains(t.read(store+"tasks/tasks.json"), `"count": 350`) {
			t.Errorf("%d of %d tasks are left, or they are not archived", n, count)
		}
	}
}
