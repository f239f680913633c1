package runs

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"
	"time"

	"termlings/lib/app/landings"
	"termlings/lib/app/requests"
	"termlings/lib/app/tasks"
	"termlings/lib/sys/cli"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/text"
	"termlings/lib/team/mail"
	"termlings/lib/team/usage"
	"termlings/lib/team/workspace"
)

// A Report is what the team has done since some moment. termlings-run(1) describes the fields.
type Report struct {
	Verdict
	Goal      string             `json:"goal,omitempty"`
	Lead      string             `json:"lead"`
	Since     int64              `json:"since"`
	Until     int64              `json:"until"`
	Summary   string             `json:"summary"`
	Tasks     []*tasks.Task      `json:"tasks"`
	Landed    []Commit           `json:"landed"`
	Requests  []requests.Request `json:"requests"`
	Questions []Question         `json:"questions"`
	Usage     usage.Total        `json:"usage"`

	// SummaryAt is when the lead wrote it, or 0.
	SummaryAt int64 `json:"summaryAt,omitempty"`
}

// A Commit is one that has landed.
type Commit struct {
	landings.Commit
	Agent string `json:"agent"`
	Task  string `json:"task,omitempty"`
}

// A Question is an agent's last message to a person, if that asks something and
// no person has written to the agent since.
type Question struct {
	Agent string `json:"agent"`
	Text  string `json:"text"`
}

// Report gathers all but the verdict. After an error, it holds whatever could be read.
func (r Run) Report(ws workspace.Dir) (Report, error) {
	report := Report{Verdict: r.Verdict, Goal: r.Goal, Lead: r.Lead, Since: r.StartedAt, Until: time.Now().UnixMilli()}
	var usageErr error
	report.Usage, usageErr = usage.Sum(ws, time.UnixMilli(r.StartedAt), func(usage.Record) bool { return true })
	err := errors.Join(usageErr, report.readTasks(ws), report.readLandings(ws), report.readRequests(ws), report.readMail(ws))
	return report, err
}

// Since reports on any stretch of work. If the latest run ended in it, and the team does
// not work now, the verdict is that run's.
func Since(ws workspace.Dir, since time.Time) (Report, error) {
	last, found, err := Read(ws)
	if err != nil {
		return Report{}, err
	}
	stretch := Run{StartedAt: since.UnixMilli()}
	isWithin := found && (last.EndedAt == 0 || last.EndedAt >= stretch.StartedAt)
	if isWithin {
		stretch.ID = last.ID
		stretch.Goal = last.Goal
		stretch.Lead = last.Lead
	} else {
		stretch.Lead, _ = Lead(ws) // with no team there is no summary
	}
	outlook, err := NewLookout(ws, stretch).Look()
	if err != nil {
		return Report{}, err
	}
	stretch.Verdict = outlook.Verdict
	_, isRunning := disk.Owner(OwnerPath(ws))
	switch {
	case !isWithin || outlook.Outcome == Running:
	case isRunning:
		stretch.Verdict = Verdict{Running, "the run has not ended yet"}
	case last.EndedAt == 0:
		stretch.Verdict = Verdict{Failed, "the run was killed"}
	case last.Outcome != Done:
		stretch.Verdict = last.Verdict
	}
	return stretch.Report(ws)
}

func (r *Report) readTasks(ws workspace.Dir) error {
	board, err := tasks.Load(ws)
	if err != nil {
		return err
	}
	all, err := board.All()
	r.Tasks = slices.DeleteFunc(slices.Clone(all), func(t *tasks.Task) bool { return t.UpdatedAt < r.Since })
	return err
}

func (r *Report) readLandings(ws workspace.Dir) error {
	for l, err := range landings.Past(ws) {
		if err != nil || l.UpdatedAt < r.Since {
			return err
		}
		if l.State != landings.Landed {
			continue
		}
		for _, commit := range slices.Backward(l.Commits) {
			r.Landed = slices.Insert(r.Landed, 0, Commit{commit, l.Agent, l.Task})
		}
	}
	return nil
}

func (r *Report) readRequests(ws workspace.Dir) error {
	all, err := requests.List(ws)
	r.Requests = slices.DeleteFunc(all, func(asked requests.Request) bool { return asked.Status != requests.Pending })
	return err
}

func (r *Report) readMail(ws workspace.Dir) error {
	messages, err := mail.Since(ws, time.UnixMilli(r.Since))
	settled := map[string]bool{} // agents whose earlier messages ask nothing any more
	for _, m := range messages {
		if !m.Automatic() {
			settled[m.TargetSlug] = true
		}
		isNotice := strings.HasPrefix(m.Text, "[TASK]")
		if !m.Automatic() || m.FromSlug == "" || !strings.HasPrefix(m.Target, "human:") || isNotice {
			continue
		}
		if m.FromSlug == r.Lead && r.SummaryAt == 0 {
			r.Summary = mail.Readable(m.Text)
			r.SummaryAt = m.TS
		}
		if !settled[m.FromSlug] && asksSomething(m.Text) {
			r.Questions = append(r.Questions, Question{m.FromSlug, mail.Readable(m.Text)})
		}
		settled[m.FromSlug] = true
	}
	return err
}

// asksSomething looks for a question mark that ends a sentence.
func asksSomething(message string) bool {
	quoted := regexp.MustCompile("(?s:```.*?```)|`[^`\n]*`|\"[^\"\n]*\"|“[^”\n]*”")
	questionMark := regexp.MustCompile(`\?[*_)]*(\s|$)|[？؟]`)
	return questionMark.MatchString(quoted.ReplaceAllString(message, ""))
}

// Unfinished returns the report's tasks that are not completed.
func (r Report) Unfinished() []*tasks.Task {
	return slices.DeleteFunc(slices.Clone(r.Tasks), func(t *tasks.Task) bool { return t.Status == tasks.Completed })
}

// Print writes the report, for people or as JSON.
func (r Report) Print(c *cli.Call) error {
	return c.Print(r, func() {
		style := cli.Bad
		if r.Outcome == Done || r.Outcome == Running {
			style = cli.Good
		}
		c.Printf("%s %s\n", style(string(r.Outcome)+":"), text.Line(r.Reason))
		if r.Summary != "" {
			c.Printf("\n%s\n  %s\n", cli.Bold("From "+r.Lead), strings.ReplaceAll(strings.TrimSpace(r.Summary), "\n", "\n  "))
		}
		printRows(c, "Tasks", r.Tasks, func(t *tasks.Task) []any { return []any{t.ID, t.Status, cmp.Or(t.AssignedTo, "-"), t.Title} })
		printRows(c, "Landed", r.Landed, func(l Commit) []any { return []any{l.ID[:min(len(l.ID), 10)], l.Agent, l.Subject} })
		printRows(c, "Requests", r.Requests, func(asked requests.Request) []any { return []any{asked.ID, asked.FromSlug, asked.Subject()} })
		others := slices.DeleteFunc(slices.Clone(r.Questions), func(q Question) bool { return q.Agent == r.Lead })
		printRows(c, "Questions", others, func(q Question) []any { return []any{q.Agent, q.Text} })
		took := time.Duration(r.Until-r.Since) * time.Millisecond
		c.Printf("\n%s  %s for %s tokens, in %s\n", cli.Bold("Usage"), r.Usage.Cost(), usage.Short(r.Usage.Total()), took.Round(time.Second))
	})
}

func printRows[T any](c *cli.Call, title string, items []T, cells func(T) []any) {
	if len(items) == 0 {
		return
	}
	var rows [][]any
	for _, item := range items {
		rows = append(rows, append([]any{""}, cells(item)...))
	}
	c.Printf("\n%s\n", cli.Bold(title))
	c.Table(nil, rows)
}
