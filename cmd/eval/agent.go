package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"termlings/lib/model/modelconfig"
	"termlings/lib/proto/acp"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/jsonx"
	"termlings/lib/sys/libexec"
	"termlings/lib/team/apps"
	"termlings/lib/team/confine"
	"termlings/lib/team/prompt"
	"termlings/lib/team/roster"
	"termlings/lib/team/runtimes"
	"termlings/lib/team/workspace"
)

// An agentJob is a task for our own runtime, as a strategy shapes it.
type agentJob struct {
	member  roster.Member
	apps    []string
	context string
	model   modelconfig.Model
}

func planAgent(ws workspace.Dir, t task, s strategy, model string) (j *agentJob, err error) {
	j = new(agentJob)
	if j.member, err = entryAgent(ws, t.Entry.Agent); err != nil {
		return nil, err
	}
	set, err := apps.Resolve(ws, j.member)
	if err != nil {
		return nil, err
	}
	wanted := s.Settings.Apps
	if mode := s.Settings.SystemContext; wanted == nil && mode != "full" {
		wanted = append([]string{}, t.Apps...)
	}
	j.apps = set.Enabled()
	if wanted != nil {
		if wanted, err = apps.Named(ws, wanted, "the task or strategy"); err != nil {
			return nil, err
		}
		wanted = append(wanted, "messaging")
		j.apps = slices.DeleteFunc(j.apps, func(id string) bool { return !slices.Contains(wanted, id) })
	}
	if s.Settings.SystemContext != "none" {
		j.context, err = prompt.Render(ws, j.member, j.apps, nil)
	}
	env, envErr := ws.Environ()
	if err = cmp.Or(err, envErr); err == nil {
		j.model, err = modelconfig.Resolve(cmp.Or(model, s.Settings.Model), env)
	}
	return j, err
}

func entryAgent(ws workspace.Dir, name string) (roster.Member, error) {
	if name != "" {
		return roster.FindAgent(ws, name)
	}
	agents, err := roster.List(ws, roster.Agent)
	if err != nil || len(agents) == 0 {
		return roster.Member{}, cmp.Or(err, diag.Hint(errors.New("this workspace has no agents"), "add one with 'termlings create'"))
	}
	return agents[0], nil
}

// run has the agent take one turn behind its wall. The token counts are those
// that the model's service reported, and the agent cannot reach their file.
func (j *agentJob) run(ctx context.Context, t *trial) (status int, err error) {
	const report = "artifacts/turn.json"
	sessions := t.path("sessions")
	if err := os.MkdirAll(sessions, 0o700); err != nil {
		return 0, err
	}
	contextFile := filepath.Join(sessions, "context.md") // as an argument, other users could read it
	if err := disk.Write(contextFile, []byte(j.context), disk.Secret); err != nil {
		return 0, err
	}
	argv := []string{
		filepath.Join(libexec.Dir(), "sandbox-exec"), "--agent=" + j.member.Slug, "--write=" + sessions, "--",
		filepath.Join(libexec.Dir(), "console"), "--format=json", "--store-dir=" + sessions, "--input=" + t.task.Entry.Message,
		"--system-prompt-file=" + contextFile, "--max-tokens=" + strconv.Itoa(t.task.Budgets.MaxTotalTokens),
	}
	env := t.env.With(roster.OnlyAppsVariable, strings.Join(j.apps, ","))
	connection := runtimes.ConnectModel(j.model)
	env = env.Plus(confine.Giving(append(t.env.Only([]string{"TERMLINGS_EVAL_*"}), connection.Handover(j.model))))
	env = append(env, connection.Variable())
	if status, err = t.execute(ctx, argv, env, report, t.run.Artifacts.Stderr); err != nil {
		return status, err
	}
	var turn struct {
		Output string        `json:"output"`
		Error  string        `json:"error"`
		Usage  acp.TurnUsage `json:"usage"`
	}
	if content, _ := t.read(report); jsonx.Unmarshal([]byte(content), &turn) != nil {
		return status, fmt.Errorf("the runtime ended with status %d and no report", status)
	}
	if turn.Error != "" {
		err = errors.New(turn.Error)
	}
	return status, errors.Join(err, disk.Write(t.path(t.run.Artifacts.Stdout), []byte(turn.Output+"\n"), disk.Durable),
		disk.WriteJSON(t.path(t.run.Artifacts.Metrics), metrics{InputTokens: turn.Usage.Input, OutputTokens: turn.Usage.Output}, disk.Durable))
}
