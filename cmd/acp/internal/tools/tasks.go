package tools

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"termlings/cmd/acp/internal/advice"
	"termlings/lib/model/conversation"
	"termlings/lib/model/sessionlog"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/text"
)

// Tasks are the commands and children of a session that go on beside the
// conversation, and those that did. Several goroutines may use them at once.
type Tasks struct {
	stem   string // of the paths of their output
	record func(...sessionlog.Event) error

	mu    sync.Mutex
	all   []*task
	ended chan struct{} // closed when the next one ends
}

// A task is one run of a command or a child. Its record is guarded by the lock
// of its [Tasks], and has no id while a command is still a plain call.
type task struct {
	sessionlog.Task
	output *taskOutput
	input  *input // nil if it takes none
	onHost bool
	status int // of a command, once it is done
	stop   context.CancelCauseFunc
	done   chan struct{}
}

// foreground stands for the id of a command that is not a task yet.
const foreground = "pending"

const mostRunning = 16

var errEnded = errors.New("the command has ended")

type callKey struct{}

// WithCall names the call that runs under ctx, so that a task which it leaves
// behind can be shown in its place.
func WithCall(ctx context.Context, id string) context.Context {
	return context.WithValue(ctx, callKey{}, id)
}

func callOf(ctx context.Context) string {
	id, _ := ctx.Value(callKey{}).(string)
	return id
}

func titleOf(work string) string { return text.Cut(text.Line(work), 120) }

func (ts *Tasks) file(id string) string { return ts.stem + id + ".txt" }

func (t *task) event() sessionlog.Event {
	record := t.Task
	return sessionlog.Event{Kind: sessionlog.KindTask, Task: &record}
}

func (t *task) running() bool { return t.State == sessionlog.Running }

// Restore takes the tasks of a session's log, and gives those that were running
// to repair as interrupted. Later changes go to record.
func (ts *Tasks) Restore(stem string, stored []sessionlog.Task, repair, record func(...sessionlog.Event) error) error {
	ts.stem, ts.record = stem, record
	for _, logged := range stored {
		if _, err := disk.Child(".", logged.ID, ""); err == nil {
			ts.all = append(ts.all, &task{Task: logged})
		}
	}
	if id := ts.nextID(); renameSpool(ts.file(foreground), ts.file(id)) == nil {
		ts.all = append(ts.all, &task{Task: sessionlog.Task{ID: id, Title: "the command of the interrupted call", State: sessionlog.Running}})
	}
	var repairs []sessionlog.Event
	for _, t := range ts.all {
		t.output = storedOutput(ts.file(t.ID))
		t.stop = func(error) {}
		t.done = make(chan struct{})
		close(t.done)
		if t.running() {
			t.State, t.Detail = sessionlog.Interrupted, "it does not run in this session any more, and was not started again"
			repairs = append(repairs, t.event())
		}
	}
	return repair(repairs...)
}

func (ts *Tasks) nextID() string {
	for n := len(ts.all) + 1; ; n++ {
		if id := fmt.Sprint("t", n); ts.index(id) < 0 {
			return id
		}
	}
}

func (ts *Tasks) index(id string) int {
	return slices.IndexFunc(ts.all, func(t *task) bool { return t.ID == id })
}

func (ts *Tasks) find(id string) (*task, error) {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	if i := ts.index(strings.TrimSpace(id)); i >= 0 {
		return ts.all[i], nil
	}
	return nil, fmt.Errorf("there is no task %q%s", id, advice.ListTasks)
}

func (ts *Tasks) where(match func(*task) bool) (found []*task) {
	for _, t := range ts.all {
		if match(t) {
			found = append(found, t)
		}
	}
	return found
}

// launch starts the work of a command.
func (ts *Tasks) launch(t *task, work func(context.Context) (sessionlog.State, string)) {
	ctx := t.arm()
	go ts.run(ctx, t, work)
}

func (t *task) arm() (ctx context.Context) {
	ctx, t.stop = context.WithCancelCause(context.Background())
	t.State = sessionlog.Running
	t.done = make(chan struct{})
	return ctx
}

func (ts *Tasks) run(ctx context.Context, t *task, work func(context.Context) (sessionlog.State, string)) {
	state, detail := work(ctx)
	if cause := context.Cause(ctx); cause != nil {
		state = sessionlog.Cancelled
		detail = cause.Error()
	}
	t.stop(nil)
	t.output.spool.close()
	ts.mu.Lock()
	defer ts.mu.Unlock()
	t.State, t.Detail = state, detail
	if t.ID != "" {
		if !t.Child {
			t.Output = ts.tail(t.ID)
		}
		if err := ts.record(t.event()); err != nil {
			diag.Warnf("the end of task %s was not logged: %v", t.ID, err)
		}
	}
	close(t.done)
	if ts.ended != nil {
		close(ts.ended)
		ts.ended = nil
	}
}

// adopt makes a task of a command that still runs.
func (ts *Tasks) adopt(t *task) error {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	if !t.running() {
		return errEnded
	}
	return ts.admit(t, ts.nextID())
}

// admit logs a task, in place of any that has ended with that id. The lock is held.
func (ts *Tasks) admit(t *task, id string) error {
	i := ts.index(id)
	if i >= 0 && ts.all[i].running() {
		return fmt.Errorf("%s is still working: wait for it, or cancel it first", id)
	} else if len(ts.where((*task).running)) >= mostRunning {
		return fmt.Errorf("%d tasks are running, which is the most: cancel one or wait for it", mostRunning)
	}
	t.ID = id
	if err := ts.record(t.event()); err != nil {
		t.ID = ""
		return err
	}
	t.output.spool.move(ts.file(id))
	if i >= 0 {
		ts.all[i] = t
	} else {
		ts.all = append(ts.all, t)
	}
	return nil
}

// end stops a task, and returns once all of it is gone.
func (t *task) end(why string) {
	t.stop(errors.New(why))
	<-t.done
}

// await returns when the task ends or prints until, or the caller has to go on.
// Meanwhile it shows what is new a few times a second.
func (t *task) await(ctx context.Context, grant Grant, patience time.Duration, until string) (timedOut bool) {
	const interval = 150 * time.Millisecond
	until = strings.TrimRight(until, " ") // a row of a terminal has no spaces at its end
	timeout := time.NewTimer(patience)
	defer timeout.Stop()
	for due := time.After(interval); ; {
		select {
		case <-t.output.grew:
			if due == nil {
				due = time.After(interval)
			}
			continue
		case progress := <-t.output.shown:
			grant.Report(progress)
			continue
		case <-due:
			const most = 4 << 10
			unread := t.output.peek()
			due = nil
			if unread != "" {
				grant.Report(Progress{Output: readable(unread[max(len(unread)-most, 0):])})
			}
			if until == "" || !strings.Contains(unread, until) {
				continue
			}
		case <-t.done:
		case <-timeout.C:
			return true
		case <-grant.Nudged:
		case <-ctx.Done():
		}
		return false
	}
}

func (t *task) describe() string {
	switch {
	case t.running():
		return fmt.Sprintf("task %s is running", t.ID)
	case t.Child && t.State != sessionlog.Completed:
		return fmt.Sprintf("task %s: %s, %s", t.ID, t.State, t.Detail) + advice.Continue
	case t.Child:
		return fmt.Sprintf("task %s: completed", t.ID) + advice.FollowUp
	}
	return fmt.Sprintf("task %s: %s, %s", t.ID, t.State, t.Detail)
}

// look gives the model a task's state, and the output that it has not seen.
func (ts *Tasks) look(t *task) (_ Result, err error) {
	ts.mu.Lock()
	result, ending := Result{Waited: t.running(), Failed: t.State == sessionlog.Failed}, t.describe()
	if !t.running() && !t.Told {
		t.Told = true
		err = ts.record(t.event())
	}
	ts.mu.Unlock()
	if result.Waited {
		ending += advice.Wait
	}
	printed := t.output.take()
	result.Text = withEnding(printed, ending)
	result.Refused = t.refusedIn(printed)
	return result, err
}

// News returns the events that tell the model of the tasks that have ended since
// it last heard. The caller logs them.
func (ts *Tasks) News() (events []sessionlog.Event) {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	var news strings.Builder
	for _, t := range ts.where(func(t *task) bool { return !t.running() && !t.Told }) {
		const glimpse = 1 << 10
		printed, heading := t.output.peek(), "The end of its output"
		if t.Child && t.State == sessionlog.Completed {
			printed = t.output.take()
			heading = "Its answer"
		} else {
			printed = readable(printed[max(len(printed)-glimpse, 0):])
		}
		fmt.Fprintf(&news, "<runtime>News of %s (%q).</runtime>\n", t.describe(), t.Title)
		printed = strings.TrimSpace(printed)
		if printed != "" {
			fmt.Fprintf(&news, "%s, which is not from the user:\n> %s\n", heading, strings.ReplaceAll(printed, "\n", "\n> "))
		}
		t.Told = true
		events = append(events, t.event())
	}
	if events == nil {
		return nil
	}
	note := conversation.UserText(news.String())
	return slices.Insert(events, 0, sessionlog.Event{Kind: sessionlog.KindNote, Message: &note})
}

// Running lists the tasks that run, in Markdown, and is empty if none does.
func (ts *Tasks) Running() string {
	return ts.list((*task).running)
}

// Count returns how many tasks run.
func (ts *Tasks) Count() int {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	return len(ts.where((*task).running))
}

func (ts *Tasks) list(match func(*task) bool) string {
	const most = 50
	ts.mu.Lock()
	defer ts.mu.Unlock()
	var list strings.Builder
	found := ts.where(match)
	for i, t := range found {
		if t.running() || i >= len(found)-most {
			fmt.Fprintf(&list, "- %s (%q)\n", t.describe(), t.Title)
		}
	}
	return list.String()
}

// Tail returns the end of all that a task has printed. The model still gets it.
func (ts *Tasks) Tail(id string) (string, error) {
	t, err := ts.find(id)
	if err != nil {
		return "", err
	}
	return ts.tail(t.ID), nil
}

func (ts *Tasks) tail(id string) string { return storedOutput(ts.file(id)).stored() }

// Stop ends a task at the user's word, and waits for that.
func (ts *Tasks) Stop(id string) error {
	t, err := ts.find(id)
	if err == nil {
		t.end(advice.Stopped)
	}
	return err
}

// ExpectsChild reports whether a child has yet to give the model its answer.
func (ts *Tasks) ExpectsChild() bool {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	return ts.where(func(t *task) bool { return t.Child && !t.Told }) != nil
}

// AwaitChild returns once there is news of a child, or ctx or nudged says so.
func (ts *Tasks) AwaitChild(ctx context.Context, nudged <-chan struct{}) {
	for {
		ts.mu.Lock()
		if ts.ended == nil {
			ts.ended = make(chan struct{})
		}
		ended, ready := ts.ended, ts.where(func(t *task) bool { return t.Child && !t.Told && !t.running() })
		ts.mu.Unlock()
		if ready != nil {
			return
		}
		select {
		case <-ended:
		case <-nudged:
			return
		case <-ctx.Done():
			return
		}
	}
}

// StopChildren ends the children that are at work, and waits for that.
func (ts *Tasks) StopChildren() {
	ts.endAll("the turn ended first", func(t *task) bool { return t.Child })
}

// Close ends every task, and waits for that.
func (ts *Tasks) Close() { ts.endAll("it ended with the session", func(*task) bool { return true }) }

func (ts *Tasks) endAll(why string, match func(*task) bool) {
	ts.mu.Lock()
	doomed := ts.where(func(t *task) bool { return t.running() && match(t) })
	ts.mu.Unlock()
	var ending sync.WaitGroup
	for _, t := range doomed {
		ending.Go(func() { t.end(why) })
	}
	ending.Wait()
}
