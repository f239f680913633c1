package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"slices"

	"termlings/lib/app/records"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/jsonx"
	"termlings/lib/team/workspace"
)

type task struct {
	ID          string `json:"id"`
	Title       string `json:"title"`
	Kind        string `json:"kind"`
	Description string `json:"description"`
	Runnable    bool   `json:"runnable"`
	Entry       struct {
		Type    string       `json:"type"` // command, agent or manual
		Agent   string       `json:"agent,omitempty"`
		Message string       `json:"message,omitempty"`
		Command string       `json:"command,omitempty"`
		Unknown jsonx.Object `json:",unknown"`
	} `json:"entry"`
	Apps         []string     `json:"apps"`
	Verification verification `json:"verification"`
	Budgets      struct {
		MaxTotalTokens int          `json:"maxTotalTokens,omitempty" jsonx:"truncate"`
		MaxMinutes     float64      `json:"maxMinutes,omitempty"`
		Unknown        jsonx.Object `json:",unknown"`
	} `json:"budgets,omitzero"`
	Tags    []string     `json:"tags"`
	Unknown jsonx.Object `json:",unknown"`
}

type verification struct {
	Type          string       `json:"type"` // script, file, json or manual
	Command       string       `json:"command,omitempty"`
	Path          string       `json:"path,omitempty"`
	RequiredPaths []string     `json:"requiredPaths,omitempty"`
	Contains      string       `json:"contains,omitempty"`
	Unknown       jsonx.Object `json:",unknown"`
}

type strategy struct {
	ID          string `json:"id"`
	Description string `json:"description"`
	Settings    struct {
		Brief         string `json:"brief"`
		ActivityLevel string `json:"activityLevel"`
		SystemContext string `json:"systemContext"`
		Delegation    string `json:"delegation"`
		MemoryMode    string `json:"memoryMode"`
		// Apps and Model apply to a task that runs on our runtime.
		Apps    []string     `json:"apps,omitzero"`
		Model   string       `json:"model,omitempty"`
		Unknown jsonx.Object `json:",unknown"`
	} `json:"settings"`
	Unknown jsonx.Object `json:",unknown"`
}

type run struct {
	ID         string   `json:"id"`
	TaskID     string   `json:"taskId"`
	StrategyID string   `json:"strategyId"`
	Status     string   `json:"status"` // running, completed, failed or manual-review
	StartedAt  int64    `json:"startedAt" jsonx:"truncate"`
	EndedAt    int64    `json:"endedAt,omitempty" jsonx:"truncate"`
	EntryAgent string   `json:"entryAgent,omitempty"`
	Result     verdict  `json:"result"`
	Metrics    metrics  `json:"metrics"`
	AppsUsed   []string `json:"appsUsed"`
	Artifacts  struct {
		Stdout       string `json:"stdout"`
		Stderr       string `json:"stderr"`
		Metrics      string `json:"metrics"`
		Verification string `json:"verification"`
	} `json:"artifacts"`
	Command string       `json:"command"`
	Unknown jsonx.Object `json:",unknown"`
}

type verdict struct {
	Verified bool            `json:"verified"`
	Type     string          `json:"type"`
	Score    float64         `json:"score"`
	Summary  string          `json:"summary,omitempty"`
	Details  json.RawMessage `json:"details,omitempty"`
}

type metrics struct {
	InputTokens           int   `json:"inputTokens" jsonx:"truncate"`
	OutputTokens          int   `json:"outputTokens" jsonx:"truncate"`
	TotalTokens           int   `json:"totalTokens" jsonx:"truncate"`
	DurationMs            int64 `json:"durationMs" jsonx:"truncate"`
	Commands              int   `json:"commands"`
	FilesRead             int   `json:"filesRead"`
	FilesWritten          int   `json:"filesWritten"`
	BrowserActions        int   `json:"browserActions"`
	OperatorInterventions int   `json:"operatorInterventions"`
}

// passed does not go by Verified alone, which Termlings 0.3.19 also set for a
// command that had failed.
func (r run) passed() bool { return r.Status == "completed" && r.Result.Verified }

func storePath(ws workspace.Dir, names ...string) string {
	return ws.Path(append([]string{"store", "evals"}, names...)...)
}

// tasks returns the folder of tasks, which starts with two examples.
func tasks(ws workspace.Dir) (records.Folder[task], error) {
	f := records.Folder[task]{Dir: storePath(ws, "tasks"), Noun: "task", List: "eval list", Complete: func(t *task, id string) {
		t.ID = id
		t.Title = cmp.Or(t.Title, id)
	}}
	if disk.Exists(f.Dir) {
		return f, nil
	}
	var errs []error
	for _, t := range exampleTasks() {
		if err := f.Create(t.ID, t); !errors.Is(err, fs.ErrExist) {
			errs = append(errs, err)
		}
	}
	return f, errors.Join(errs...)
}

func exampleTasks() []task {
	smoke := task{ID: "brief-json-smoke", Title: "The brief is JSON", Kind: "smoke", Description: "Checks the harness itself; needs no model.", Runnable: true, Apps: []string{"brief"}}
	smoke.Entry.Type, smoke.Entry.Command = "command", "termlings brief --json"
	smoke.Verification = verification{Type: "json", RequiredPaths: []string{"generatedAt", "workspace.root", "workspace.project", "session.agentSlug", "apps.messaging"}}
	agent := task{ID: "name-the-project", Title: "An agent finds its way", Kind: "agent", Description: "Has an agent look up the project's name; costs a few model calls.", Runnable: true, Apps: []string{"brief"}}
	agent.Entry.Type, agent.Entry.Message = "agent", "What is this workspace's project called? Answer here, with the name alone."
	agent.Verification = verification{Type: "script", Command: `grep -qF "${PWD##*/}" "$TERMLINGS_EVAL_ARTIFACTS_DIR/stdout.log"`}
	agent.Budgets.MaxTotalTokens, agent.Budgets.MaxMinutes = 50000, 5
	return []task{smoke, agent}
}

const defaultStrategy = "concise-app-scoped"

func strategies(ws workspace.Dir) (all []strategy, err error) {
	if found, err := disk.ReadJSON(storePath(ws, "strategies.json"), &all); found || err != nil {
		return all, err
	}
	for _, row := range [][7]string{
		{"full-brief", "Every app that the agent has", "full", "detail", "full", "single-agent", "broad"},
		{defaultStrategy, "Only the apps that the task names", "concise", "summary", "app-scoped", "single-agent", "targeted"},
		{"pm-with-delegate", "For commands that have a manager delegate", "concise", "summary", "app-scoped", "multi-agent", "targeted"},
	} {
		s := strategy{ID: row[0], Description: row[1]}
		s.Settings.Brief = row[2]
		s.Settings.ActivityLevel = row[3]
		s.Settings.SystemContext = row[4]
		s.Settings.Delegation = row[5]
		s.Settings.MemoryMode = row[6]
		all = append(all, s)
	}
	return all, disk.WriteJSON(storePath(ws, "strategies.json"), all, disk.Durable)
}

// findStrategy takes an empty id as the default, or else the first.
func findStrategy(ws workspace.Dir, id string) (strategy, error) {
	all, err := strategies(ws)
	var ids []string
	for _, s := range all {
		ids = append(ids, s.ID)
	}
	i := slices.Index(ids, cmp.Or(id, defaultStrategy))
	if err != nil || i < 0 && (id != "" || len(all) == 0) {
		return strategy{}, cmp.Or(err, diag.Unknown("strategy", id, ids, "'termlings eval strategies' lists them"))
	}
	return all[max(i, 0)], nil
}

// runs returns the runs that have ended, the latest first.
func runs(ws workspace.Dir) ([]run, error) {
	folders, err := records.Groups(storePath(ws, "runs"), func(id string) records.Folder[run] { return runFolder(ws, id) })
	var all []run
	for _, f := range folders {
		if r, err := f.Get("run"); err == nil && r.Status != "running" {
			all = append(all, r)
		} else if err != nil && !errors.Is(err, records.ErrNotFound) {
			diag.Warnf("leaving out a run: %v", err)
		}
	}
	slices.SortFunc(all, func(a, b run) int { return cmp.Compare(b.StartedAt, a.StartedAt) })
	return all, err
}

func runFolder(ws workspace.Dir, id string) records.Folder[run] {
	return records.Folder[run]{Dir: storePath(ws, "runs", id), Noun: "run", List: "eval report"}
}
