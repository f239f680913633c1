// Brief puts the state of the team on one screen.
package main

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"termlings/lib/sys/cli"
	"termlings/lib/sys/jsonx"
	"termlings/lib/sys/text"
	"termlings/lib/team/activity"
	"termlings/lib/team/apps"
	"termlings/lib/team/gate"
	"termlings/lib/team/presence"
)

// most is how many items a list holds.
const most = 5

// A section is one app's part of the brief. It is also that part's JSON.
type section interface{ print(*gate.Call) }

// A scene is what every section starts from.
type scene struct {
	*gate.Call
	now      time.Time
	members  []*presence.Node
	sessions []presence.Session
}

// sectionFor returns the section that a manifest's brief key names, or nil for a
// key that has none.
func (s scene) sectionFor(m apps.Manifest) (section, error) {
	if m.IsOwn() && m.Brief != "" {
		return ownSection(s, m)
	}
	switch m.Brief {
	case "org":
		return orgSection(s), nil
	case "tasks":
		return tasksSection(s)
	case "workflows":
		return workflowsSection(s)
	case "calendar":
		return calendarSection(s)
	case "brand":
		return brandSection(s)
	case "requests":
		return requestsSection(s)
	case "messaging":
		return messagingSection(s)
	}
	return nil, nil
}

type brief struct {
	GeneratedAt int64 `json:"generatedAt"`
	Workspace   struct {
		Root    string `json:"root"`
		Project string `json:"project"`
	} `json:"workspace"`
	Session struct {
		ID          *string `json:"sessionId"`
		AgentSlug   *string `json:"agentSlug"`
		AgentName   *string `json:"agentName"`
		SessionName *string `json:"sessionName"`
		Online      bool    `json:"activeSessionOnline"`
	} `json:"session"`
	Apps     jsonx.Object       `json:"apps"`
	Blocked  []blockedAgent     `json:"blockedAgents"`
	Troubles []presence.Trouble `json:"troubles"`
	Spending spending           `json:"spending"`
	Sections jsonx.Object       `json:",unknown"`
}

// A blockedAgent has a dialog open that waits for a person.
type blockedAgent struct {
	Agent string `json:"agent"`
	Why   string `json:"why"`
}

func main() {
	gate.Main(cli.Tool{Name: "brief", Summary: "the state of the team on one screen", Related: []string{"org-chart", "task", "activity"}, Actions: []cli.Action{{
		Name: "run", Summary: "show the state of the team and your part in it", Who: cli.Agent, Run: gate.Do(run),
	}}})
}

// run goes on past a section that cannot be read, and fails at the end.
func run(c *gate.Call, in input) (err error) {
	if in.Since != "" {
		return reportSince(c, in.Since)
	}
	s := scene{Call: c, now: time.Now()}
	if s.members, s.sessions, err = presence.Chart(c.WS, c.Caller); err != nil {
		return err
	}
	b := s.heading()
	var sections []section
	var errs []error
	for _, m := range c.Apps.Manifests() {
		part, err := s.sectionFor(m)
		if err == nil && part != nil {
			var value []byte
			value, err = jsonx.Marshal(part)
			b.Sections.Set(m.Brief, value)
			sections = append(sections, part)
		}
		errs = append(errs, err)
	}
	b.Spending, err = spendingOf(s)
	errs = append(errs, err)
	sections = append(sections, b.Spending)
	if c.Caller.IsAgent() {
		activity.Log(c.WS, c.Caller, activity.Entry{App: "brief", Kind: "read", Text: "read the brief", Surface: "thread"})
	}
	return errors.Join(append(errs, c.Print(b, func() {
		c.Printf("%s  %s\nYou are %s, %s.\n", cli.Bold(text.Line(b.Workspace.Project)), cli.Dim(text.Line(b.Workspace.Root)), text.Line(c.Caller.Name), c.Caller.Address())
		for _, trouble := range b.Troubles {
			c.Printf("%s\n", cli.Bad(text.Line(trouble.String())))
		}
		for _, part := range sections {
			part.print(c)
		}
	}))...)
}

func (s scene) heading() (b brief) {
	b.GeneratedAt = s.now.UnixMilli()
	b.Workspace.Root = s.WS.Project()
	config, _ := s.WS.Config() // the gate has reported a damaged one
	b.Workspace.Project = cmp.Or(config.ProjectName, filepath.Base(s.WS.Project()))
	if s.Caller.IsAgent() {
		b.Session.ID = orNull(s.Caller.Session)
		b.Session.AgentSlug = &s.Caller.Slug
		b.Session.AgentName = &s.Caller.Name
	}
	if i := slices.IndexFunc(s.sessions, func(live presence.Session) bool { return live.ID == s.Caller.Session }); i >= 0 {
		b.Session.SessionName = orNull(s.sessions[i].Name)
		b.Session.Online = true
	}
	for _, decision := range s.Apps {
		b.Apps.Set(decision.App, fmt.Append(nil, decision.Enabled))
	}
	var statuses []presence.Status
	for _, m := range s.members {
		statuses = append(statuses, m.Status)
		if m.Status.State == presence.Blocked {
			b.Blocked = append(b.Blocked, blockedAgent{m.Slug, m.Status.Why})
		}
	}
	b.Troubles = presence.Troubles(s.WS, statuses)
	return b
}

func orNull[T comparable](value T) *T {
	if value == *new(T) {
		return nil
	}
	return &value
}

func firstFew[T any](list []T, n int) []T { return list[:min(len(list), n)] }

// title begins a section, and rows are then indented below it.
func title(c *gate.Call, name, format string, args ...any) {
	c.Printf("\n%s  "+format+"\n", append([]any{cli.Bold(name)}, args...)...)
}

func indented(c *gate.Call, rows [][]any) {
	for i, row := range rows {
		rows[i] = append([]any{""}, row...)
	}
	c.Table(nil, rows)
}

func suggest(c *gate.Call, command string) { c.Printf("  %s\n", cli.Dim("→ termlings "+command)) }

func short(s string) string { return text.Cut(text.Line(s), 60) }
