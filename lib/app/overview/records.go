package overview

import (
	"cmp"
	"slices"
	"time"

	"termlings/lib/app/landings"
	"termlings/lib/app/requests"
	"termlings/lib/app/tasks"
	"termlings/lib/team/roster"
	"termlings/lib/team/workspace"
)

// mostRecent is the length of [View.Recent].
const mostRecent = 5

// records is the part of a view that comes from tasks, requests and landings.
type records struct {
	tasks        map[string]*Task
	questions    []requests.Request
	open, recent []Landing
	err          error
}

type recordSource struct {
	ws       workspace.Dir
	requests requests.Follower
}

func (s *recordSource) paths() []string {
	return slices.Concat(tasks.Paths(s.ws), requests.Paths(s.ws), []string{landings.OpenFolder(s.ws)})
}

func (s *recordSource) read() (work records, never time.Time) {
	var taskErr, requestErr, landErr error
	work.tasks, taskErr = currentTasks(s.ws)
	work.questions, requestErr = s.requests.Pending(s.ws)
	work.open, work.recent, landErr = readLandings(s.ws)
	work.err = cmp.Or(taskErr, requestErr, landErr)
	return work, never
}

// currentTasks returns one unfinished task for each agent that has any.
func currentTasks(ws workspace.Dir) (map[string]*Task, error) {
	board, err := tasks.Load(ws)
	if err != nil {
		return nil, err
	}
	weight := map[string]int{tasks.Open: 1, tasks.Blocked: 2, tasks.Claimed: 3, tasks.InProgress: 3}
	weighed := slices.SortedStableFunc(slices.Values(board.Tasks), func(a, b *tasks.Task) int {
		return cmp.Or(cmp.Compare(weight[a.Status], weight[b.Status]), cmp.Compare(a.UpdatedAt, b.UpdatedAt))
	})
	current := map[string]*Task{}
	for _, t := range weighed {
		if weight[t.Status] > 0 {
			current[t.AssignedTo] = &Task{ID: t.ID, Title: t.Title, Status: t.Status}
		}
	}
	return current, nil
}

func readLandings(ws workspace.Dir) (open, recent []Landing, err error) {
	open, recent = []Landing{}, []Landing{}
	unclosed, err := landings.Open(ws)
	for _, l := range unclosed {
		if l.State.Final() {
			recent = slices.Insert(recent, 0, summary(l))
		} else {
			open = append(open, summary(l))
		}
	}
	for l, pastErr := range landings.Past(ws) {
		if pastErr != nil || len(recent) >= mostRecent {
			return open, recent, cmp.Or(err, pastErr)
		}
		// While it is being closed, a landing is in both places.
		if !slices.ContainsFunc(unclosed, func(other landings.Landing) bool { return other.ID == l.ID }) {
			recent = append(recent, summary(l))
		}
	}
	return open, recent, err
}

func summary(l landings.Landing) Landing {
	s := Landing{ID: l.ID, Agent: l.Agent, State: l.State, Commits: len(l.Commits), Reason: l.Reason,
		Reviewer: l.Reviewer, Guarded: l.Guarded, DryRun: l.DryRun, UpdatedAt: l.UpdatedAt}
	if len(l.Commits) > 0 {
		s.Subject = l.Commits[len(l.Commits)-1].Subject
	}
	return s
}

func (work records) needsOf(a Agent) []Need {
	asker := roster.Member{Kind: roster.Agent, Slug: a.Agent, DNA: a.DNA}
	needs := []Need{}
	for _, l := range work.open {
		switch {
		case l.Agent != a.Agent:
		case l.AwaitsOperator():
			needs = append(needs, Need{Kind: Review, Why: l.Subject, ID: l.ID})
		case l.State == landings.Waiting:
			needs = append(needs, Need{Kind: InTheWay, Why: l.Reason, ID: l.ID})
		}
	}
	for _, r := range work.questions {
		if r.Landing == "" && (r.Is(asker) || slices.Contains(r.Waiting, a.Agent)) {
			needs = append(needs, Need{Kind: Question, Why: r.Subject(), ID: r.ID})
		}
	}
	return needs
}
