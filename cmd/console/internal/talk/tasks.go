package talk

import (
	"cmp"
	"fmt"

	"termlings/cmd/console/internal/transcript"
	"termlings/lib/proto/acp"
	"termlings/lib/sys/text"
)

// A task is a tool call that goes on in the background.
type task struct{ session, call string }

// Tasks returns how many tasks run, in this session and in those that were left.
func (t *Talk) Tasks() int { return len(t.tasks) }

func (t *Talk) tasksOf(session string) (count int) {
	for running := range t.tasks {
		if running.session == session {
			count++
		}
	}
	return count
}

// followTasks counts the tasks, and closes a session that was left once its last has ended.
func (t *Talk) followTasks(session string, update acp.Update) {
	call, ok := update.(acp.ToolCallUpdate)
	if !ok || call.Meta.Task == "" {
		return
	}
	if call.Status == acp.StatusInProgress {
		t.tasks[task{session, call.ID}] = true
		return
	}
	if !t.tasks[task{session, call.ID}] {
		return
	}
	delete(t.tasks, task{session, call.ID})
	left := t.left[session]
	owner := cmp.Or(left, t.Session)
	if left != nil {
		left.Log.Apply(call)
	}
	// Its own row may have scrolled away, but during a turn the model tells of it.
	if title := text.Cut(text.Line(owner.Log.Known(call.ID).Title), 60); title != "" && (t.Job == nil || left != nil) {
		if call.Status == acp.StatusFailed {
			t.Session.Log.Add(transcript.Warning, fmt.Sprintf("Task %s failed: %s", call.Meta.Task, title))
		} else {
			t.Session.Log.Add(transcript.Note, fmt.Sprintf("Task %s is done.", call.Meta.Task))
		}
	}
	if left != nil && t.tasksOf(session) == 0 && t.client != nil {
		delete(t.left, session)
		l := link{Client: t.client, id: session}
		t.loop.Go(func() { l.leave(false) })
	}
}

// keepOpen reports whether a session that is being left has tasks, which closing it would end.
func (t *Talk) keepOpen(id string, s *Session) bool {
	count := t.tasksOf(id)
	if count > 0 {
		t.left[id] = s
		t.Session.Log.Add(transcript.Note, fmt.Sprintf("Still running in the session before: %s. `/resume %s` goes back there.", text.Count(count, "task"), id))
	}
	return count > 0
}

// QuitWarning returns what quitting would end, once: the next attempt gets "".
func (t *Talk) QuitWarning() string {
	if t.warned || len(t.tasks) == 0 || t.Teammate {
		return ""
	}
	t.warned = true
	return fmt.Sprintf("Quitting ends %s; see /tasks. Quit again to leave.", text.Count(len(t.tasks), "running task"))
}

func (t *Talk) quit() {
	if warning := t.QuitWarning(); warning != "" {
		t.Session.Log.Add(transcript.Warning, warning)
	} else {
		t.loop.Quit(nil)
	}
}
