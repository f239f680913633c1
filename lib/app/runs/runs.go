// Package runs owns the record of the latest "termlings run", says whether a team's
// work is over, and reports on it.
package runs

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"termlings/lib/sys/disk"
	"termlings/lib/sys/jsonx"
	"termlings/lib/team/roster"
	"termlings/lib/team/workspace"
)

// An Outcome says how a run has ended.
type Outcome string

const (
	Done          Outcome = "done"
	Stuck         Outcome = "stuck"
	NeedsOperator Outcome = "needs-operator"
	Budget        Outcome = "budget"
	Timeout       Outcome = "timeout"
	Failed        Outcome = "failed"
	// Running is for work that goes on. No run ends with it.
	Running Outcome = "running"
)

// A Verdict is an outcome and its cause.
type Verdict struct {
	Outcome Outcome `json:"outcome"`
	Reason  string  `json:"reason"`
}

// A Run is one goal, over all the processes that have worked on it.
type Run struct {
	// ID is also that of the message with the goal.
	ID        string  `json:"id"`
	Goal      string  `json:"goal"`
	Lead      string  `json:"lead"`
	StartedAt int64   `json:"startedAt"`
	BudgetUSD float64 `json:"budgetUsd,omitempty"`
	// PID is the process that has worked on it last.
	PID int `json:"pid"`
	// Started are the agents that it has started and not yet stopped.
	Started          []string `json:"started,omitempty"`
	StartedScheduler bool     `json:"startedScheduler,omitempty"`
	// EndedAt is 0 while it runs, and after it was killed.
	EndedAt int64 `json:"endedAt,omitempty"`
	Verdict
	Unknown jsonx.Object `json:",unknown"`
}

func path(ws workspace.Dir) string { return ws.Path("store", "run", "run.json") }

// OwnerPath returns the file that the one process which runs holds with [disk.Own].
func OwnerPath(ws workspace.Dir) string { return ws.Path("store", "run", "run.owner") }

// Read returns the latest run, if there has been one.
func Read(ws workspace.Dir) (r Run, found bool, err error) {
	found, err = disk.ReadJSON(path(ws), &r)
	return r, found, err
}

// Write stores r. The caller owns [OwnerPath].
func Write(ws workspace.Dir, r Run) error { return disk.WriteJSON(path(ws), r, disk.Durable) }

// Lead returns the slug of the agent at the top of the team: of those that report to no
// agent, one that manages others, and then the first in the team's order.
func Lead(ws workspace.Dir) (string, error) {
	team, err := roster.Load(ws)
	if len(team.Agents) == 0 {
		return "", cmp.Or(err, errors.New("this workspace has no agents"))
	}
	rank := func(m roster.Member) int {
		hasReports := slices.ContainsFunc(team.Agents, func(other roster.Member) bool { return team.Manager(other) == m.Address() })
		switch {
		case strings.HasPrefix(team.Manager(m), "agent:"):
			return 2
		case m.Manages || hasReports:
			return 0
		}
		return 1
	}
	return slices.MinFunc(team.Agents, func(a, b roster.Member) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a.SortOrder, b.SortOrder))
	}).Slug, nil
}
