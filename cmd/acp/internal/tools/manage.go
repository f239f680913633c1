package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"termlings/lib/model/sessionlog"
	"termlings/lib/sys/sandbox"
)

// longestWait bounds the time of one call, in seconds.
const longestWait = 1800

func seconds(given *int, usual int) time.Duration {
	if given != nil {
		usual = min(max(*given, 0), longestWait)
	}
	return time.Duration(usual) * time.Second
}

// watch waits for a task, and then looks at it.
func (w *Workspace) watch(ctx context.Context, grant Grant, t *task, patience time.Duration, until string) (Result, error) {
	timedOut := t.await(ctx, grant, patience, until)
	if ctx.Err() != nil {
		return Result{}, ctx.Err()
	}
	result, err := w.Tasks.look(t)
	result.Waited = result.Waited && timedOut && patience > 0
	return result, err
}

type taskInput struct {
	Action      string `json:"action" enum:"list wait cancel"`
	ID          string `json:"id,omitempty"`
	WaitSeconds *int   `json:"wait_seconds,omitempty" doc:"Default 60; 0 just looks."`
	Until       string `json:"until,omitempty" doc:"Stop waiting once the new output has this text."`
}

func (w *Workspace) taskTool() Tool {
	const description = `List, wait for or cancel the commands and children that run in the background. A result has the output since you last looked. While you go on working you are told of tasks that end, but a command that ends after your answer does not wake you.`
	return Define("task", 0, description, func(_ context.Context, in taskInput, _ *sandbox.Policy) (*Action, error) {
		const usualWait = 60
		if in.Action == "list" {
			return &Action{View: sessionlog.View{Title: "List the tasks", Kind: "other"}, Run: func(context.Context, Grant) (Result, error) {
				return Result{Text: cmp.Or(w.Tasks.list(func(*task) bool { return true }), "There are no tasks.")}, nil
			}}, nil
		}
		verb := map[string]string{"wait": "Wait for", "cancel": "Cancel"}[in.Action]
		if verb == "" {
			return nil, fmt.Errorf("action must be list, wait or cancel, not %q", in.Action)
		}
		t, err := w.Tasks.find(in.ID)
		if err != nil {
			return nil, err
		}
		return &Action{View: sessionlog.View{Title: fmt.Sprintf("%s %s: %s", verb, t.ID, t.Title), Kind: "other"}, Run: func(ctx context.Context, grant Grant) (Result, error) {
			if in.Action == "cancel" {
				t.end("as you asked")
			}
			return w.watch(ctx, grant, t, seconds(in.WaitSeconds, usualWait), in.Until)
		}}, nil
	})
}

type typedInput struct {
	ID          string `json:"id"`
	Input       string `json:"input" doc:"Sent as it is: end a line with \\n. On a terminal, \\u0003 is Ctrl-C."`
	EOF         bool   `json:"eof,omitempty" doc:"End the input after this."`
	WaitSeconds *int   `json:"wait_seconds,omitempty" doc:"How long to collect output. Default 2."`
	Until       string `json:"until,omitempty" doc:"Stop waiting once the new output has this text."`
}

// inputTool is judged as a command is, since the task may be a shell.
func (w *Workspace) inputTool() Tool {
	const description = `Write to a task that was started with stdin or tty, and get what it prints.`
	return Define("task_input", Executes, description, func(_ context.Context, in typedInput, _ *sandbox.Policy) (*Action, error) {
		const usualWait = 2
		t, err := w.Tasks.find(in.ID)
		if err != nil {
			return nil, err
		} else if t.input == nil {
			return nil, fmt.Errorf("%s takes no input: only a running command that was started with stdin or tty does", t.ID)
		}
		return &Action{
			View:    sessionlog.View{Title: fmt.Sprintf("Send %q to %s: %s", in.Input, t.ID, t.Title), Kind: "execute"},
			Command: in.Input, Task: t.ID, Escalate: t.onHost,
			Run: func(ctx context.Context, grant Grant) (Result, error) {
				if err := t.input.send(in.Input, in.EOF); err != nil {
					return Result{}, err
				}
				result, err := w.watch(ctx, grant, t, seconds(in.WaitSeconds, usualWait), in.Until)
				result.Waited = false // the same input to no effect is a loop
				return result, err
			},
		}, nil
	})
}

// A Delegate has the child with that id, new or not, work on a request. It writes
// the child's steps to progress. What it says is the answer, or why there is none.
type Delegate func(ctx context.Context, id, request string, progress io.Writer) (_ sessionlog.State, says string)

type delegateInput struct {
	Task        string `json:"task" doc:"The job, all that the child must know, and what to report."`
	ID          string `json:"id,omitempty" doc:"An earlier child, to give it a follow-up or continue it."`
	WaitSeconds *int   `json:"wait_seconds,omitempty" doc:"Default: until it is done. 0 lets you work meanwhile."`
}

func (w *Workspace) delegateTool() Tool {
	const description = `Have a child agent do a self-contained job, such as a wide search, and get its answer. It has your tools, rights and budget, and none of this conversation. Calls in one reply run in parallel: give children different files to change.`
	return Define("delegate", Delegates, description, func(_ context.Context, in delegateInput, _ *sandbox.Policy) (*Action, error) {
		in.ID = strings.TrimSpace(in.ID)
		if strings.TrimSpace(in.Task) == "" {
			return nil, errors.New("task is empty")
		} else if t, err := w.Tasks.find(in.ID); in.ID != "" && (err != nil || !t.Child) {
			return nil, fmt.Errorf("there is no child %q; leave id out to start one", in.ID)
		}
		return &Action{View: sessionlog.View{Title: "Delegate: " + titleOf(in.Task), Kind: "think"}, Run: func(ctx context.Context, grant Grant) (Result, error) {
			t, err := w.startChild(in, callOf(ctx))
			if err != nil {
				return Result{}, err
			}
			result, err := w.watch(ctx, grant, t, seconds(in.WaitSeconds, longestWait), "")
			result.NewTask = t.ID
			return result, err
		}}, nil
	})
}

func (w *Workspace) startChild(in delegateInput, call string) (*task, error) {
	t := &task{Task: sessionlog.Task{Child: true, Title: titleOf(in.Task), Call: call}, output: newTaskOutput(w.NewOutput(), "", false)}
	ctx := t.arm()
	w.Tasks.mu.Lock()
	defer w.Tasks.mu.Unlock()
	if err := w.Tasks.admit(t, cmp.Or(in.ID, w.Tasks.nextID())); err != nil {
		return nil, err
	}
	go w.Tasks.run(ctx, t, func(ctx context.Context) (sessionlog.State, string) {
		state, says := w.Delegate(ctx, t.ID, in.Task, &t.output.spool)
		if state != sessionlog.Completed {
			return state, says
		}
		t.output.add([]byte(says + "\n"))
		return state, ""
	})
	return t, nil
}
