package main

import (
	"cmp"
	"slices"
	"strings"

	"termlings/lib/app/records"
	"termlings/lib/sys/cli"
	"termlings/lib/sys/text"
	"termlings/lib/team/gate"
	"termlings/lib/team/workspace"
)

type listInput struct {
	Status   string `cli:"status" choices:"all,draft,waiting,scheduled,publishing,published,failed" default:"all" help:"only this status"`
	Platform string `cli:"platform" choices:"x,linkedin,instagram,facebook,tiktok" help:"only this platform"`
	records.Page
}

func list(c *gate.Call, in listInput) error {
	all, err := posts(c.WS).All()
	if err != nil {
		return err
	}
	all = slices.DeleteFunc(all, func(p post) bool {
		return in.Status != "all" && p.Status != in.Status || cmp.Or(in.Platform, p.Platform) != p.Platform
	})
	slices.SortFunc(all, func(a, b post) int { return cmp.Or(cmp.Compare(b.UpdatedAt, a.UpdatedAt), strings.Compare(a.ID, b.ID)) })
	return printPosts(c, records.Cut(c.Call, all, in.Page))
}

func printPosts(c *gate.Call, all []post) error {
	return records.Print(c.Call, all, []string{"ID", "STATUS", "WHEN", "TEXT"}, func(p post) []any {
		return []any{p.ID, p.styledStatus(), records.Clock(cmp.Or(p.PublishedAt, p.ScheduledAt)), text.Cut(text.Line(p.Text), 50)}
	})
}

func (p post) styledStatus() any {
	switch {
	case p.Unclear:
		return cli.Notice("unclear")
	case p.Status == "failed":
		return cli.Bad(p.Status)
	}
	return p.Status
}

// withStatus returns the posts in any of those statuses, the soonest first.
func withStatus(ws workspace.Dir, statuses ...string) ([]post, error) {
	all, err := posts(ws).All()
	all = slices.DeleteFunc(all, func(p post) bool { return !slices.Contains(statuses, p.Status) })
	slices.SortStableFunc(all, func(a, b post) int { return cmp.Compare(a.ScheduledAt, b.ScheduledAt) })
	return all, err
}

func queue(c *gate.Call, in records.Page) error {
	in.All = true
	all, err := withStatus(c.WS, "scheduled", waiting)
	if err != nil {
		return err
	}
	return printPosts(c, records.Cut(c.Call, all, in))
}

func show(c *gate.Call, in idInput) error {
	id, err := wholeID(c.WS, in.ID)
	if err != nil {
		return err
	}
	p, err := posts(c.WS).Get(id)
	if err != nil {
		return err
	}
	return c.Print(p, func() {
		records.Fields(c.Call, "id", p.ID, "platform", p.Platform, "status", p.Status, "error", p.LastError, "scheduled", records.Clock(p.ScheduledAt),
			"published", records.Clock(p.PublishedAt), "owner", p.OwnerAgent, "title", p.Title, "link", p.Link, "media", strings.Join(p.MediaPaths, ", "))
		c.Printf("\n%s\n", p.Text)
	})
}

func history(c *gate.Call, in records.Page) error {
	attempts, err := records.Newest[attempt](c.Call, historyPath(c.WS), in)
	if err != nil {
		return err
	}
	return records.Print(c.Call, attempts, nil, func(a attempt) []any { return []any{cli.Dim(records.Clock(a.TS)), a.PostID, a.Status, a.Error} })
}

type account struct {
	ID         string `json:"id"`
	Platform   string `json:"platform"`
	Handle     string `json:"handle,omitempty"`
	Configured bool   `json:"webhookConfigured"`
	Status     string `json:"status"`
}

func accounts(c *gate.Call, _ cli.None) error {
	env, err := c.WS.Environ()
	if err != nil {
		return err
	}
	var all []account
	for _, p := range platforms {
		a := account{"social_" + p.name, p.name, env.Get(variable(p.name, "HANDLE")), false, "missing"}
		if env.Get(variable(p.name, "WEBHOOK_URL")) != "" {
			a.Configured, a.Status = true, "configured"
		}
		all = append(all, a)
	}
	return records.Print(c.Call, all, []string{"PLATFORM", "WEBHOOK", "HANDLE"}, func(a account) []any { return []any{a.Platform, a.Status, a.Handle} })
}
