package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"termlings/cmd/acp/internal/advice"
	"termlings/lib/model/sessionlog"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/sandbox"
	"termlings/lib/sys/text"
)

type shellInput struct {
	Command          string `json:"command" doc:"The command line or script."`
	Workdir          string `json:"workdir,omitempty" doc:"Where to run it. Default: the working folder."`
	WaitSeconds      *int   `json:"wait_seconds,omitempty" doc:"How long to wait before it becomes a task. Default 30; 0 for not at all."`
	Until            string `json:"until,omitempty" doc:"Stop waiting once the output has this text, as when a server is ready."`
	TimeoutSeconds   int    `json:"timeout_seconds,omitempty" doc:"End the command after this long. Default: never."`
	Stdin            bool   `json:"stdin,omitempty" doc:"Keep its input open, for task_input."`
	TTY              bool   `json:"tty,omitempty" doc:"Give it a terminal, for a program that needs one; task_input types into it."`
	RequireEscalated bool   `json:"require_escalated,omitempty" doc:"Ask the user to run it outside the sandbox. Only for a command that the sandbox stops."`
	Justification    string `json:"justification,omitempty" doc:"With require_escalated: one sentence that tells the user why."`
}

// unattended keeps programs from waiting for a person. CI is not among them, since
// it changes what programs do: pnpm and yarn then refuse to update a lockfile.
const unattended = "TERM=dumb NO_COLOR=1 PAGER=cat GIT_PAGER=cat GIT_EDITOR=true GIT_TERMINAL_PROMPT=0"

// ShellPath returns the shell that runs commands.
func ShellPath() string {
	for _, path := range []string{"/bin/bash", "/usr/bin/bash", "/run/current-system/sw/bin/bash"} {
		if disk.Exists(path) {
			return path
		}
	}
	return "/bin/sh"
}

func (w *Workspace) shellTool() Tool {
	const description = `Run a shell command and get its output (stdout and stderr together) and, if that is not 0, its exit status.
Use it to build, test, run programs and use git; use the file tools to read, find and edit. Each call is a new shell, by default with no terminal and no input, so cd and variables do not carry over. A command that outlasts the wait goes on as a task until the session ends. Start a server that way, without &: what a shell leaves in the background ends with it. Long output keeps its start and end, and names a file that has all of it, so do not pipe into head or tail just to be safe.`
	return Define("shell", Executes, description, func(_ context.Context, in shellInput, _ *sandbox.Policy) (*Action, error) {
		const longest = 100 << 10 // Linux takes 128 KiB in one argument
		if strings.TrimSpace(in.Command) == "" || strings.ContainsRune(in.Command, 0) || len(in.Command) > longest {
			return nil, fmt.Errorf("command must be text of 1 to %d bytes; write a longer script to a file", longest)
		}
		title := in.Command
		if in.Workdir != "" {
			title = "cd " + quotePath(in.Workdir) + " && " + title
		}
		return &Action{
			View:    sessionlog.View{Title: title, Kind: "execute"},
			Command: in.Command, Workdir: in.Workdir, Escalate: in.RequireEscalated, Why: in.Justification,
			Run: func(ctx context.Context, grant Grant) (Result, error) { return w.shell(ctx, grant, in) },
		}, nil
	})
}

func quotePath(path string) string {
	if rest, ok := strings.CutPrefix(path+"/", "~/"); ok {
		return "~/" + text.Quote(rest+".")
	}
	return text.Quote(path)
}

// RunOwn runs a command of the user's own, as this process runs.
func (w *Workspace) RunOwn(ctx context.Context, command string, report func(Progress)) (Result, error) {
	return w.shell(ctx, Grant{Report: report}, shellInput{Command: command})
}

func (w *Workspace) shell(ctx context.Context, grant Grant, in shellInput) (Result, error) {
	const usualWait = 30
	t := &task{Task: sessionlog.Task{Title: titleOf(in.Command), Call: callOf(ctx)}, onHost: grant.Sandbox == nil && !sandbox.Inside()}
	t.output = newTaskOutput(w.NewOutput(), w.Tasks.file(foreground), in.TTY)
	if err := w.start(t, grant, in); err != nil {
		return Result{}, fmt.Errorf("the command could not be run: %w", err)
	}
	grant.Nudged = nil // the calls after this one count on its having had its time
	t.await(ctx, grant, seconds(in.WaitSeconds, usualWait), in.Until)
	if ctx.Err() != nil {
		t.end(advice.CancelledCommand)
	} else if err := w.Tasks.adopt(t); err == nil {
		result, err := w.Tasks.look(t)
		result.Waited, result.NewTask = false, t.ID
		return result, err
	} else if !errors.Is(err, errEnded) {
		t.end("stopped: " + err.Error())
	}
	<-t.done
	t.output.discard()
	printed := t.output.take()
	if t.State == sessionlog.Completed {
		return Result{Text: cmp.Or(printed, "(no output)"), Refused: t.refusedIn(printed)}, nil
	}
	return Result{Text: withEnding(printed, t.Detail+sandboxAdvice(grant, t.status, printed)), Failed: true, Refused: t.refusedIn(printed)}, nil
}

// refusedIn returns the hosts that the task's sandbox says it has refused.
func (t *task) refusedIn(printed string) []string {
	if t.onHost || t.Child {
		return nil
	}
	return sandbox.RefusedIn(printed)
}

func withEnding(printed, ending string) string {
	if printed != "" && !strings.HasSuffix(printed, "\n") {
		printed += "\n"
	}
	return printed + "[" + ending + "]"
}

// start runs the command in the background.
func (w *Workspace) start(t *task, grant Grant, in shellInput) error {
	argv := []string{ShellPath(), "-c", in.Command}
	if in.Workdir != "" { // inside the command, so that it cannot move the sandbox's writable root
		argv[2] = "cd -- " + quotePath(in.Workdir) + " || exit; " + in.Command
	}
	var run func(context.Context) (status int, err error)
	var err error
	if grant.Sandbox == nil && w.Client.Terminal != nil && !in.TTY && !in.Stdin && in.Until == "" {
		run = w.inEditor(t, argv)
	} else if run, err = w.startHere(t, argv, grant.Sandbox, in); err != nil {
		return err
	}
	w.Tasks.launch(t, func(ctx context.Context) (sessionlog.State, string) {
		if in.TimeoutSeconds > 0 {
			const year = 365 * 24 * 3600
			expire := func() { t.stop(errors.New("stopped at the timeout of " + text.Count(in.TimeoutSeconds, "second"))) }
			defer time.AfterFunc(time.Duration(min(in.TimeoutSeconds, year))*time.Second, expire).Stop()
		}
		var err error
		if t.status, err = run(ctx); err != nil {
			return sessionlog.Failed, "the command could not be run: " + err.Error()
		} else if t.status != 0 {
			return sessionlog.Failed, fmt.Sprint("exit status ", t.status)
		}
		return sessionlog.Completed, "exit status 0"
	})
	return nil
}

func sandboxAdvice(grant Grant, status int, printed string) string {
	says := func(words string) bool { return strings.Contains(strings.ToLower(printed), words) }
	// What a sandbox is not granted may simply not be there.
	outside := says("no such file or directory") && (says(" /") || says("'/") || says("../"))
	refused := outside || slices.ContainsFunc([]string{"read-only file system", "permission denied", "operation not permitted"}, says)
	switch {
	case sandbox.Inside() && refused:
		return advice.AskAccess
	case grant.Sandbox == nil:
	case status == sandbox.StatusFailed && says("sandbox-exec"):
		return "; the sandbox failed, not the command"
	case outside && (says(" /tmp/") || says("'/tmp/")):
		return advice.PrivateTemp
	case refused:
		return advice.Escalate
	}
	return ""
}
