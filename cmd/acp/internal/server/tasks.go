package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"termlings/cmd/acp/internal/advice"
	"termlings/lib/model/sessionlog"
	"termlings/lib/proto/acp"
	"termlings/lib/sys/diag"
)

func init() {
	fixedCommands = append(fixedCommands, command{
		name: "tasks", hint: "[ID | stop ID... | stop all]", description: "List the background work, show a task's output, or stop one", run: tasks, atOnce: true,
	})
}

// A background shows each task as the call that started it, which so lasts until
// the task has ended.
type background struct {
	mu    sync.Mutex                 // held while one is sent, so that the last word is the latest
	tasks map[string]sessionlog.Task // by the id of that call
	ended map[string]bool            // the calls among those that have had their result
}

// showResult sends the end of a call, unless that has left a task behind.
func (s *session) showResult(call acp.ToolCall, send func(acp.ToolCall)) {
	b := &s.background
	b.mu.Lock()
	defer b.mu.Unlock()
	if task, found := b.tasks[call.ID]; found {
		b.ended[call.ID] = true
		call = asTask(call, task)
	}
	send(call)
}

// followTask keeps a task's state, and sends it if its call has had its result.
func (s *session) followTask(task sessionlog.Task) {
	b := &s.background
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.tasks == nil {
		b.tasks = map[string]sessionlog.Task{}
		b.ended = map[string]bool{}
	}
	changed := b.tasks[task.Call].State != task.State
	b.tasks[task.Call] = task
	if changed && b.ended[task.Call] {
		s.updateCall(asTask(acp.ToolCall{ID: task.Call}, task))
	}
}

func (s *session) updateCall(call acp.ToolCall) { s.send(acp.ToolCallUpdate(call)) }

func asTask(call acp.ToolCall, task sessionlog.Task) acp.ToolCall {
	call.Meta.Task = task.ID
	switch task.State {
	case sessionlog.Running:
		call.Status = acp.StatusInProgress
		return call
	case sessionlog.Completed:
		call.Status = acp.StatusCompleted
	default:
		call.Status = acp.StatusFailed
	}
	if !task.Child {
		call.Content = textContent(strings.TrimSpace(strings.TrimSpace(task.Output) + "\n[task " + task.ID + ": " + stateOf(task) + "]"))
	}
	return call
}

func stateOf(task sessionlog.Task) string {
	return strings.TrimSuffix(string(task.State)+", "+advice.ForUser(task.Detail), ", ")
}

func tasks(_ context.Context, s *session, argument string) (reply, error) {
	all, words := s.agent.History().Tasks, strings.Fields(argument)
	switch {
	case len(words) == 0:
		return reply{text: listTasks(all)}, nil
	case words[0] == "stop" && len(words) > 1:
		return stopTasks(s, all, words[1:])
	case words[0] == "stop" || len(words) > 1:
		return reply{}, diag.Hint(errors.New("/tasks takes one task, or stop and some"), "write /tasks ID, /tasks stop ID or /tasks stop all")
	}
	task, err := findTask(all, words[0])
	if err != nil {
		return reply{}, err
	}
	printed, err := s.agent.Tasks().Tail(task.ID)
	return reply{text: taskLine(task) + "\n" + fenced("", cmp.Or(strings.TrimSpace(printed), "(no output)"))}, err
}

func findTask(all []sessionlog.Task, id string) (sessionlog.Task, error) {
	i := slices.IndexFunc(all, func(task sessionlog.Task) bool { return task.ID == id })
	if i < 0 {
		return sessionlog.Task{}, diag.Hint(fmt.Errorf("there is no task %q", id), "/tasks lists them")
	}
	return all[i], nil
}

func taskLine(task sessionlog.Task) string {
	return fmt.Sprintf("- %s: %s (%s)\n", task.ID, quoted(task.Title), stateOf(task))
}

func runningOf(all []sessionlog.Task) (running []sessionlog.Task) {
	for _, task := range all {
		if task.State == sessionlog.Running {
			running = append(running, task)
		}
	}
	return running
}

func listTasks(all []sessionlog.Task) string {
	const mostEnded = 10
	if len(all) == 0 {
		return "There are no tasks."
	}
	var list strings.Builder
	for i, task := range all {
		if task.State == sessionlog.Running || i >= len(all)-mostEnded {
			list.WriteString(taskLine(task))
		}
	}
	return list.String() + "\n`/tasks ID` shows the end of a task's output, and `/tasks stop ID` stops it."
}

func stopTasks(s *session, all []sessionlog.Task, names []string) (reply, error) {
	var chosen []sessionlog.Task
	for _, name := range names {
		if name == "all" {
			chosen = append(chosen, all...)
			continue
		}
		task, err := findTask(all, name)
		if err != nil {
			return reply{}, err
		}
		chosen = append(chosen, task)
	}
	var stopped []string
	for _, task := range runningOf(chosen) {
		if err := s.agent.Tasks().Stop(task.ID); err != nil {
			return reply{}, err
		}
		stopped = append(stopped, task.ID)
	}
	if stopped == nil {
		return reply{text: "There is nothing to stop."}, nil
	}
	return reply{text: "Stopped " + strings.Join(stopped, ", ") + "."}, nil
}
