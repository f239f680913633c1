// Activity prints the feed of what the team has done.
package main

import (
	"cmp"
	"math"

	"termlings/lib/sys/cli"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/text"
	"termlings/lib/sys/watch"
	"termlings/lib/team/activity"
	"termlings/lib/team/apps"
	"termlings/lib/team/gate"
)

type input struct {
	Agent  string `cli:"agent,arg" names:"agent" help:"show this agent's thread"`
	App    string `cli:"app" help:"show one app's entries"`
	Detail bool   `cli:"detail" help:"also the minor entries, such as notes"`
	Limit  *int   `cli:"limit" min:"0" help:"how many of the newest to show; by default 40, or with --json all"`
	All    bool   `cli:"all" help:"show the whole feed"`
	Follow bool   `cli:"follow" alias:"f,watch" help:"go on printing entries as they come; with --json, as JSON lines"`
}

func main() {
	gate.Main(cli.Tool{Name: "activity", Summary: "the feed of what the team has done", Related: []string{"brief", "conversation"}, Actions: []cli.Action{{
		Name: "read", Summary: "print the newest entries of the apps that you have, oldest first", Run: gate.Do(read),
		Examples: []string{"termlings activity --follow", "termlings activity developer --app task --detail"},
	}}})
}

func read(c *gate.Call, in input) error {
	feed, err := in.feed(c)
	if err != nil {
		return err
	}
	limit := 40
	if in.Limit != nil {
		limit = *in.Limit
	} else if in.All || c.JSON && !in.Follow { // a bare array cannot say that there is more
		limit = math.MaxInt
	}
	if in.Follow {
		return follow(c, feed, limit)
	}
	entries, more, err := feed.Recent(limit)
	if err != nil {
		return err
	}
	return c.Print(entries, func() {
		if more {
			diag.Notef("showing the newest %d; --limit shows more", len(entries))
		} else if entries == nil {
			diag.Notef("no activity")
		}
		for _, e := range entries {
			show(c, e)
		}
	})
}

func (in input) feed(c *gate.Call) (feed *activity.Feed, err error) {
	feed = &activity.Feed{WS: c.WS, Reader: c.Caller.Member, Detail: in.Detail}
	if in.App != "" {
		feed.App, err = apps.Find(c.WS, in.App)
	}
	if err = cmp.Or(c.Unreadable(), err, c.Apps.Require(feed.App)); err != nil || in.Agent == "" {
		return feed, err
	}
	agent, err := c.Agent(in.Agent)
	feed.Agent = agent.Slug
	return feed, err
}

func follow(c *gate.Call, feed *activity.Feed, limit int) error {
	watcher, err := watch.New(feed.Paths()...)
	if err != nil {
		return err
	}
	defer watcher.Close()
	entries, _, err := feed.Follow(limit)
	if err != nil {
		return err
	}
	for {
		for _, e := range entries {
			if err := c.Stream(e, func() { show(c, e) }); err != nil {
				return err
			}
		}
		<-watcher.Changed()
		// A file that an editor is saving can be unreadable for a moment.
		if entries, err = feed.Added(); err != nil {
			diag.Warnf("waiting for this to be mended: %v", err)
		}
	}
}

func show(c *gate.Call, e activity.Entry) {
	var what any = text.Line(e.Text)
	if e.Result == "error" || e.Result == "timeout" {
		what = cli.Bad(text.Line(e.Text))
	}
	c.Printf("%s  %s  %s %s\n", cli.Dim(cli.Clock(e.TS)), cli.Dim(text.Pad(text.Line(e.App), 9)), cli.Bold(text.Line(cmp.Or(e.ActorName, e.ActorSlug, "-"))), what)
}
