package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"termlings/lib/app/records"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/environ"
	"termlings/lib/sys/libexec"
	"termlings/lib/sys/proc"
	"termlings/lib/sys/text"
	"termlings/lib/team/activity"
	"termlings/lib/team/gate"
)

type runInput struct {
	taskInput
	Strategy string `cli:"strategy" help:"by default concise-app-scoped"`
	Model    string `cli:"model" help:"for a task on our runtime, in place of the strategy's or the default"`
}

// A trial is one run in progress.
type trial struct {
	*gate.Call
	task     task
	strategy strategy
	run      run
	dir      string
	env      environ.Env
}

func stamp(ms int64) string { return strings.NewReplacer(":", "-", ".", "-").Replace(records.ISO(ms)) }

func runTask(c *gate.Call, in runInput) (err error) {
	t := trial{Call: c}
	if t.task, err = in.load(c); err != nil {
		return err
	}
	if t.strategy, err = findStrategy(c.WS, in.Strategy); err != nil {
		return err
	}
	var agent *agentJob
	switch entry := t.task.Entry; {
	case t.task.Runnable && entry.Type != "manual" && entry.Command != "":
	case t.task.Runnable && entry.Type == "agent" && entry.Message != "":
		if agent, err = planAgent(c.WS, t.task, t.strategy, in.Model); err != nil {
			return err
		}
		t.task.Entry.Agent, t.task.Apps = agent.member.Slug, agent.apps
	default:
		return diag.Hint(fmt.Errorf("the task %s cannot be run", t.task.ID), `it needs "runnable": true, and a command or an agent's message`)
	}
	if err := t.task.check(); err != nil {
		return diag.Hint(fmt.Errorf("%s: %w", storePath(c.WS, "tasks", t.task.ID+".json"), err), "%s", cmp.Or(diag.HintOf(err), "termlings-eval(1) describes a task"))
	}
	if err := t.begin(); err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	return t.finish(ctx, t.attempt(ctx, agent))
}

func (t *trial) path(name string) string { return filepath.Join(t.dir, name) }

func (t *trial) begin() (err error) {
	r := run{TaskID: t.task.ID, StrategyID: t.strategy.ID, Status: "running", EntryAgent: t.task.Entry.Agent, AppsUsed: t.task.Apps, Command: t.task.Entry.Command}
	r.Artifacts.Stdout = "artifacts/stdout.log"
	r.Artifacts.Stderr = "artifacts/stderr.log"
	r.Artifacts.Metrics = "artifacts/metrics.json"
	r.Artifacts.Verification = "verification.json"
	for err = os.ErrExist; errors.Is(err, os.ErrExist); err = runFolder(t.WS, r.ID).Create("run", r) { // runs can begin in one millisecond
		r.StartedAt = records.Now()
		r.ID = fmt.Sprintf("run_%s_%s_%s", stamp(r.StartedAt), records.Slug(cmp.Or(r.EntryAgent, "agent"), 64), records.Slug(r.StrategyID, 64))
	}
	t.run = r
	t.dir = runFolder(t.WS, r.ID).Dir
	if err = cmp.Or(err, os.MkdirAll(t.path("artifacts"), 0o777)); err != nil {
		return err
	}
	t.env = os.Environ()
	s := t.strategy.Settings
	for name, value := range map[string]string{
		"RUN_ID": r.ID, "TASK_ID": r.TaskID, "STRATEGY_ID": r.StrategyID, "TASK_PATH": storePath(t.WS, "tasks", r.TaskID+".json"), "RUN_DIR": t.dir,
		"ARTIFACTS_DIR": t.path("artifacts"), "METRICS_PATH": t.path(r.Artifacts.Metrics), "VERIFICATION_PATH": t.path(r.Artifacts.Verification),
		"BRIEF_MODE": s.Brief, "ACTIVITY_LEVEL": s.ActivityLevel, "SYSTEM_CONTEXT": s.SystemContext, "DELEGATION": s.Delegation, "MEMORY_MODE": s.MemoryMode,
		"APPS": strings.Join(t.task.Apps, ","),
		// Tasks of Termlings 0.3.19 call the program as this pair.
		"NODE_BIN": "/usr/bin/env", "TERMLINGS_SCRIPT": filepath.Join(libexec.Dir(), "termlings"),
	} {
		t.env = t.env.With("TERMLINGS_EVAL_"+name, value)
	}
	t.env = t.env.With("TERMLINGS_IPC_DIR", string(t.WS)).With("PWD", t.WS.Project())
	return t.log("run.started", eventData{TaskID: r.TaskID, StrategyID: r.StrategyID})
}

// shell returns a command line's argv, with this installation as termlings. A
// login shell may reset PATH, so that is done after it has started.
func (t *trial) shell(command string) []string {
	shell, define := cmp.Or(os.Getenv("SHELL"), "/bin/sh"), `termlings() { "$TERMLINGS_EVAL_TERMLINGS_SCRIPT" "$@"; }; `
	if !strings.HasSuffix(shell, "sh") || strings.HasSuffix(shell, "fish") || strings.HasSuffix(shell, "csh") {
		shell = "/bin/sh"
	}
	return []string{shell, "-lc", define + command}
}

// attempt returns why the run has failed before any verification, or nil.
func (t *trial) attempt(ctx context.Context, agent *agentJob) (err error) {
	budgets, began := t.task.Budgets, time.Now()
	if budgets.MaxMinutes > 0 {
		limit := time.Duration(budgets.MaxMinutes * float64(time.Minute))
		var cancel func()
		ctx, cancel = context.WithTimeoutCause(ctx, limit, fmt.Errorf("it ran over its budget of %s", limit))
		defer cancel()
	}
	var status int
	if err = t.log("command.started", eventData{Command: t.run.Command}); err == nil && agent != nil {
		status, err = agent.run(ctx, t)
	} else if err == nil {
		status, err = t.execute(ctx, t.shell(t.run.Command), t.env, t.run.Artifacts.Stdout, t.run.Artifacts.Stderr)
	}
	m := &t.run.Metrics
	_, metricsErr := disk.ReadJSON(t.path(t.run.Artifacts.Metrics), m)
	m.DurationMs = time.Since(began).Milliseconds()
	m.TotalTokens = cmp.Or(m.TotalTokens, m.InputTokens+m.OutputTokens)
	switch err = cmp.Or(context.Cause(ctx), err, metricsErr, t.log("command.completed", eventData{ExitCode: &status})); {
	case budgets.MaxTotalTokens > 0 && m.TotalTokens > budgets.MaxTotalTokens:
		return fmt.Errorf("it used %d tokens, over its budget of %d", m.TotalTokens, budgets.MaxTotalTokens)
	case err == nil && status != 0:
		return fmt.Errorf("its command exited with status %d", status)
	}
	return err
}

// execute runs a program in the project's folder, with its output in files of the run.
func (t *trial) execute(ctx context.Context, argv, env []string, stdout, stderr string) (int, error) {
	out, err := os.Create(t.path(stdout))
	if err != nil {
		return 0, err
	}
	defer out.Close()
	errOut, err := os.Create(t.path(stderr))
	if err != nil {
		return 0, err
	}
	defer errOut.Close()
	process, err := proc.Start(proc.Spec{Argv: argv, Env: env, Dir: t.WS.Project(), Stdout: out, Stderr: errOut})
	if err != nil {
		return 0, err
	}
	defer context.AfterFunc(ctx, process.Stop)()
	return process.Wait(), nil
}

func (t *trial) finish(ctx context.Context, failure error) error {
	r := &t.run
	r.Result, r.Status = (verdict{Type: t.task.Verification.Type}), "failed"
	if failure != nil {
		r.Result.Summary = failure.Error()
	} else {
		r.Result = t.verify(ctx)
		if r.Result.Verified {
			r.Status = "completed"
		} else if r.Result.Type == "manual" {
			r.Status = "manual-review"
		}
	}
	r.EndedAt = records.Now()
	kind := "run.completed"
	if r.Status == "failed" {
		kind = "run.failed"
	}
	err := errors.Join(disk.WriteJSON(t.path(r.Artifacts.Verification), r.Result.Details, disk.Durable), runFolder(t.WS, r.ID).Put("run", *r),
		t.log(kind, eventData{Status: r.Status, Verified: &r.Result.Verified, TotalTokens: r.Metrics.TotalTokens, DurationMs: r.Metrics.DurationMs}),
		t.Done(r, "%s %s: %s in %s", r.ID, r.Status, text.Count(r.Metrics.TotalTokens, "token"), time.Duration(r.Metrics.DurationMs)*time.Millisecond))
	if r.Status != "completed" {
		err = errors.Join(diag.Hint(fmt.Errorf("%s is not verified: %s", r.TaskID, r.Result.Summary), "its output is in %s", t.path("artifacts")), err)
	}
	return err
}

type eventData struct {
	TaskID      string `json:"taskId,omitempty"`
	StrategyID  string `json:"strategyId,omitempty"`
	Command     string `json:"command,omitempty"`
	ExitCode    *int   `json:"exitCode,omitempty"`
	Status      string `json:"status,omitempty"`
	Verified    *bool  `json:"verified,omitempty"`
	TotalTokens int    `json:"totalTokens,omitempty" jsonx:"truncate"`
	DurationMs  int64  `json:"durationMs,omitempty" jsonx:"truncate"`
}

func (t *trial) log(kind string, data eventData) error {
	if what, ofRun := strings.CutPrefix(kind, "run."); ofRun {
		activity.Log(t.WS, t.Caller, activity.Entry{App: "eval", Kind: "eval." + kind, Surface: "feed", Text: fmt.Sprintf("eval %s %s under %s", t.task.ID, what, t.strategy.ID), Meta: struct {
			RunID      string `json:"runId"`
			TaskID     string `json:"taskId"`
			StrategyID string `json:"strategyId"`
		}{t.run.ID, t.task.ID, t.strategy.ID}})
	}
	return disk.Append(t.path("events.jsonl"), struct {
		TS    int64     `json:"ts" jsonx:"truncate"`
		RunID string    `json:"runId"`
		Kind  string    `json:"kind"`
		App   string    `json:"app"`
		Data  eventData `json:"data"`
	}{records.Now(), t.run.ID, kind, "eval", data})
}
