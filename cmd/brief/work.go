package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"termlings/lib/app/calendar"
	"termlings/lib/app/tasks"
	"termlings/lib/app/workflows"
	"termlings/lib/sys/cli"
	"termlings/lib/sys/text"
	"termlings/lib/team/gate"
)

type tasksBrief struct {
	Total            int            `json:"total"`
	ByStatus         map[string]int `json:"byStatus"`
	MyTasks          int            `json:"myTasks"`
	MyActiveTasks    int            `json:"myActiveTasks"`
	OpenTasks        int            `json:"openTasks"`
	BlockedOrWaiting int            `json:"blockedOrWaiting"`
	Recent           []taskLine     `json:"recentTasks"`
	Mine             []taskLine     `json:"myRecentTasks"`
	Blocked          []taskLine     `json:"blockedTasks"`

	claimable bool
}

type taskLine struct {
	ID         string  `json:"id"`
	Title      string  `json:"title"`
	Status     string  `json:"status"`
	AssignedTo *string `json:"assignedTo"`
	UpdatedAt  int64   `json:"updatedAt"`
	Unresolved int     `json:"unresolvedDependencies"`
	BlockedOn  string  `json:"blockedOn,omitempty"`
}

// keepRecent adds line to a list that holds only the most recently changed.
func keepRecent(list []taskLine, line taskLine) []taskLine {
	at := len(list)
	for at > 0 && list[at-1].UpdatedAt < line.UpdatedAt {
		at--
	}
	return firstFew(slices.Insert(list, at, line), most)
}

func tasksSection(s scene) (section, error) {
	board, err := tasks.Load(s.WS)
	if err != nil {
		return nil, err
	}
	b := tasksBrief{Total: len(board.Tasks) + board.Archive.Count, MyTasks: board.Archive.ByAssignee[tasks.Handle(s.Caller.Member)], ByStatus: map[string]int{}}
	for _, status := range tasks.Statuses() {
		b.ByStatus[status] = 0
	}
	b.ByStatus[tasks.Completed] = board.Archive.Count
	for _, t := range board.Tasks {
		line := taskLine{t.ID, t.Title, t.Status, orNull(t.AssignedTo), t.UpdatedAt, len(board.Unresolved(t)), t.BlockedOn}
		mine := t.AssignedTo == tasks.Handle(s.Caller.Member)
		if _, known := b.ByStatus[t.Status]; known {
			b.ByStatus[t.Status]++
		}
		b.Recent = keepRecent(b.Recent, line)
		if mine {
			b.MyTasks++
		}
		if mine && t.Status != tasks.Completed {
			b.MyActiveTasks = b.MyActiveTasks + 1
			b.Mine = keepRecent(b.Mine, line)
		}
		if t.Status == tasks.Blocked || line.Unresolved > 0 {
			b.BlockedOrWaiting = b.BlockedOrWaiting + 1
			b.Blocked = keepRecent(b.Blocked, line)
		}
		b.claimable = b.claimable || (mine || t.AssignedTo == "") && board.Ready(t)
	}
	b.OpenTasks = b.ByStatus[tasks.Open]
	return b, nil
}

func (b tasksBrief) print(c *gate.Call) {
	var counts []string
	for _, status := range tasks.Statuses() {
		if n := b.ByStatus[status]; n > 0 {
			counts = append(counts, fmt.Sprint(n, " ", status))
		}
	}
	title(c, "Tasks", "%s", cmp.Or(strings.Join(counts, ", "), "none"))
	var rows [][]any
	shown := map[string]bool{}
	for _, t := range slices.Concat(b.Mine, b.Blocked, b.Recent) {
		if shown[t.ID] {
			continue
		}
		status, subject := any(t.Status), short(t.Title)
		if t.Status == tasks.Blocked {
			status = cli.Bad(t.Status)
			subject = subject + " (" + short(cmp.Or(t.BlockedOn, "no reason given")) + ")"
		} else if t.Unresolved > 0 {
			subject += " (waits for " + text.Count(t.Unresolved, "task") + ")"
		}
		shown[t.ID] = true
		rows = append(rows, []any{cli.Dim(t.ID), status, *cmp.Or(t.AssignedTo, orNull("-")), subject})
	}
	indented(c, rows)
	if b.claimable && c.Caller.IsAgent() {
		suggest(c, "task next")
	}
}

type workflowsBrief struct {
	TotalDefinitions int       `json:"totalDefinitions"`
	OrgDefinitions   int       `json:"orgDefinitions"`
	ActiveRuns       int       `json:"activeRuns"`
	CompletedRuns    int       `json:"completedRuns"`
	MyActiveRuns     int       `json:"myActiveRuns"`
	MyCompletedRuns  int       `json:"myCompletedRuns"`
	RecentMine       []runLine `json:"recentMine"`
}

type runLine struct {
	Ref       string `json:"ref"`
	Title     string `json:"title"`
	UpdatedAt int64  `json:"updatedAt"`
	Done      int    `json:"done"`
	Total     int    `json:"total"`
	Status    string `json:"status"`
}

func workflowsSection(s scene) (section, error) {
	definitions, err := workflows.List(s.WS)
	runs, runsErr := workflows.Runs(s.WS, "")
	b := workflowsBrief{TotalDefinitions: len(definitions)}
	for _, d := range definitions {
		if d.Owner == "" {
			b.OrgDefinitions++
		}
	}
	for _, run := range runs {
		all, mine := &b.ActiveRuns, &b.MyActiveRuns
		if run.Status == workflows.Completed {
			all, mine = &b.CompletedRuns, &b.MyCompletedRuns
		}
		*all++
		if s.Caller.IsAgent() && run.Agent == s.Caller.Slug {
			*mine++
			b.RecentMine = append(b.RecentMine, runLine{run.Ref, run.Title, run.UpdatedAt, run.Done(), len(run.Steps), run.Status})
		}
	}
	b.RecentMine = firstFew(b.RecentMine, most)
	return b, cmp.Or(err, runsErr)
}

func (b workflowsBrief) print(c *gate.Call) {
	title(c, "Workflows", "%d defined, %s unfinished", b.TotalDefinitions, text.Count(b.ActiveRuns, "run"))
	var rows [][]any
	for _, run := range b.RecentMine {
		rows = append(rows, []any{run.Ref, fmt.Sprintf("%d/%d done", run.Done, run.Total)})
	}
	indented(c, rows)
}

type calendarBrief struct {
	TotalEvents   int         `json:"totalEvents"`
	EnabledEvents int         `json:"enabledEvents"`
	OngoingNow    int         `json:"ongoingNow"`
	Upcoming24h   int         `json:"upcoming24h"`
	Next          []eventLine `json:"nextEvents"`
	Mine          []eventLine `json:"myUpcomingEvents"`
}

type eventLine struct {
	ID             string   `json:"id"`
	Title          string   `json:"title"`
	Recurrence     string   `json:"recurrence"`
	NextAt         int64    `json:"nextAt"`
	AssignedAgents []string `json:"assignedAgents"`
}

func calendarSection(s scene) (section, error) {
	events, err := calendar.List(s.WS)
	b := calendarBrief{TotalEvents: len(events)}
	for _, e := range events {
		if !e.Enabled {
			continue
		}
		b.EnabledEvents++
		if e.Ongoing(s.now) {
			b.OngoingNow++
		}
		if at := *cmp.Or(e.NextNotification, &e.StartTime); at >= s.now.UnixMilli() {
			b.Next = append(b.Next, eventLine{e.ID, e.Title, e.Recurrence, at, e.AssignedAgents})
		}
	}
	slices.SortStableFunc(b.Next, func(a, b eventLine) int { return cmp.Compare(a.NextAt, b.NextAt) })
	for _, e := range b.Next {
		if e.NextAt <= s.now.Add(24*time.Hour).UnixMilli() {
			b.Upcoming24h++
		}
		if s.Caller.IsAgent() && slices.Contains(e.AssignedAgents, s.Caller.Slug) {
			b.Mine = append(b.Mine, e)
		}
	}
	b.Next = firstFew(b.Next, most)
	b.Mine = firstFew(b.Mine, most)
	return b, err
}

func (b calendarBrief) print(c *gate.Call) {
	title(c, "Calendar", "%s, %d under way, %d within a day", text.Count(b.EnabledEvents, "event"), b.OngoingNow, b.Upcoming24h)
	events := b.Next
	if c.Caller.IsAgent() {
		events = b.Mine
	}
	var rows [][]any
	for _, e := range events {
		rows = append(rows, []any{cli.Clock(e.NextAt), short(e.Title), strings.Join(e.AssignedAgents, ",")})
	}
	indented(c, rows)
}
