// Package overview is the team at a glance: each agent, the landing queue and
// the day's spending. It reads only this machine's files and the operator's
// repository, and so never waits for an agent, a sandbox or another machine.
//
// Its strings hold what agents and people wrote. Whoever shows them must escape them.
package overview

import (
	"cmp"
	"slices"

	"termlings/lib/app/landings"
	"termlings/lib/team/presence"
	"termlings/lib/team/roster"
	"termlings/lib/team/usage"
)

// A View is the whole team at one moment. Its times are in milliseconds.
type View struct {
	Project string `json:"project"`
	// Agents has first those that need a person, and last those that are offline.
	// Within each group they keep the roster's order.
	Agents []Agent `json:"agents"`
	// Landings are those that are not decided, the oldest first.
	Landings []Landing `json:"landings"`
	// Recent are the last few that are, the newest first.
	Recent []Landing `json:"recent"`
	Spend  Spend     `json:"spend"`
	// Problems are what could not be read, and troubles that are no one agent's.
	Problems []string `json:"problems"`
}

// An Agent is one row of the view.
type Agent struct {
	presence.Status
	DNA string `json:"dna"`
	// Role is its short title, or else its title or role.
	Role string `json:"role"`
	// Needs says what it waits for a person to do. It is empty if it needs nobody.
	Needs []Need `json:"needs"`
	// Task is the one that it took up last, or else one that is assigned to it.
	Task *Task `json:"task,omitempty"`
	// Branch is nil if it has no checkout of its own.
	Branch *Branch `json:"branch,omitempty"`
	// Machine names where it runs, if that is not here.
	Machine string      `json:"machine,omitempty"`
	Today   usage.Total `json:"today"`
}

// A Need is one thing that only a person can do.
type Need struct {
	// Kind is [Question], [Review], [InTheWay], [Budget] or that of a [presence.Trouble].
	Kind string `json:"kind"`
	Why  string `json:"why"`
	// ID is that of the request or the landing, if there is one.
	ID string `json:"id,omitempty"`
}

// The kinds of need that are not troubles.
const (
	Question = "question"
	Review   = "review"
	InTheWay = "in-the-way" // the operator's own work holds up a landing
	Budget   = "budget"
)

// A Task is what an agent works on.
type Task struct {
	ID     string `json:"id"`
	Title  string `json:"title"`
	Status string `json:"status"`
}

// A Branch is an agent's, as of the end of its last turn.
type Branch struct {
	Name   string `json:"name"`
	Target string `json:"target"`
	// Ahead counts unlanded commits, and Behind those of the target that it lacks.
	Ahead  int `json:"ahead"`
	Behind int `json:"behind"`
}

// A Landing is one request to land.
type Landing struct {
	ID    string         `json:"id"`
	Agent string         `json:"agent"`
	State landings.State `json:"state"`
	// Subject is that of its last commit, once it has been rebased.
	Subject string `json:"subject"`
	Commits int    `json:"commits"`
	Reason  string `json:"reason,omitempty"`
	// Reviewer is the address of whoever must approve next.
	Reviewer  string   `json:"reviewer,omitempty"`
	Guarded   []string `json:"guarded,omitempty"`
	DryRun    bool     `json:"dryRun,omitempty"`
	UpdatedAt int64    `json:"updatedAt"`
}

// Spend is what the team has spent since local midnight, and may spend.
type Spend struct {
	// Today includes agents that have left the team.
	Today usage.Total   `json:"today"`
	Caps  []usage.Gauge `json:"caps"`
}

// AwaitsOperator reports whether the landing waits for the operator's review.
func (l Landing) AwaitsOperator() bool {
	return l.State == landings.InReview && l.Reviewer == roster.OperatorAddress
}

// rank is the agent's group in [View.Agents]. One that will be back by itself
// counts as online.
func (a Agent) rank() int {
	switch {
	case len(a.Needs) > 0:
		return 0
	case a.Online || a.Until != 0:
		return 1
	}
	return 2
}

// compose makes a view that shares nothing which a later read changes.
func compose(now live, work records, mirrored branches) View {
	v := View{Project: now.project, Agents: []Agent{}, Landings: work.open, Recent: work.recent, Spend: now.spend, Problems: []string{}}
	for _, a := range now.agents {
		a.Needs = append(work.needsOf(a), a.Needs...)
		a.Task = work.tasks[a.Agent]
		a.Branch = mirrored.byAgent[a.Agent]
		v.Agents = append(v.Agents, a)
	}
	slices.SortStableFunc(v.Agents, func(a, b Agent) int { return cmp.Compare(a.rank(), b.rank()) })
	v.Problems = append(v.Problems, now.troubles...)
	for _, err := range []error{now.err, work.err, mirrored.err} {
		if err != nil && !slices.Contains(v.Problems, err.Error()) {
			v.Problems = append(v.Problems, err.Error())
		}
	}
	return v
}
