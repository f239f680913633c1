package main

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"termlings/cmd/browser/internal/holder"
	"termlings/cmd/browser/internal/page"
	"termlings/cmd/browser/internal/store"
	"termlings/lib/sys/cli"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/text"
	"termlings/lib/team/activity"
	"termlings/lib/team/confine"
	"termlings/lib/team/gate"
)

// A call is one run of an action.
type call struct {
	*gate.Call
	actor store.Actor
	// deed is what history and the feed will say, if the action has set it.
	deed  deed
	tabID string
}

// A deed holds nothing that was typed into a page or read from one.
type deed struct {
	command, text string
	args          []string
	// quiet deeds only look, and are details of the feed.
	quiet bool
}

// do makes the handler of an action. It logs the action's deed and how it ended.
func do[In any](run func(*call, In) error) cli.Handler {
	return gate.Do(func(t *gate.Call, in In) error {
		c := &call{Call: t, actor: store.ActorOf(t.Caller)}
		err := run(c, in)
		if c.deed.command != "" {
			c.log(err)
		}
		var fault page.Fault
		if errors.As(err, &fault) && fault.Hint != "" {
			return diag.Hint(err, "%s", fault.Hint)
		}
		return err
	})
}

func (c *call) log(err error) {
	event := store.Event{Actor: c.actor, Command: c.deed.command, Args: c.deed.args, Result: "success", TabID: c.tabID}
	entry := activity.Entry{App: "browser", Kind: c.deed.command, Text: c.deed.text}
	var verdict cli.Exit
	if err != nil && !errors.As(err, &verdict) {
		fault := page.FaultOf(err)
		event.Result = "error"
		event.Error = page.Shorten(text.Line(fault.What), 200)
		if fault.Late {
			event.Result = "timeout"
		}
		entry.Text = c.deed.command + " failed: " + event.Error
	}
	entry.Result, entry.Meta = event.Result, (holder.Meta{TabID: c.tabID, Error: event.Error})
	if c.deed.quiet {
		entry.Level = "detail"
	}
	if err := store.Record(c.WS, event); err != nil {
		diag.Warnf("not added to the browser's history: %v", err)
	}
	activity.Log(c.WS, c.Caller, entry)
}

// onTab are the flags of every command on a page.
type onTab struct {
	Tab     string         `cli:"tab" alias:"tabId" help:"an index or id from 'tabs', in place of your usual tab"`
	Timeout *time.Duration `cli:"timeout" help:"how long to wait for the page, in place of the configured time"`
}

// checkNetwork keeps the browser from lending a network to an agent that has none.
func (c *call) checkNetwork() error {
	files, err := confine.CallerFiles(c.WS, c.Caller)
	if files.Offline() {
		return page.Fault{What: "your sandbox has no network, so you may not use the browser", Hint: "the operator decides that, with noNetwork in .termlings/sandbox.json"}
	}
	return err
}

// ask sends a request to the holder, in the caller's name.
func (c *call) ask(on onTab, r holder.Request) (reply holder.Reply, err error) {
	config, err := store.ReadConfig(c.WS)
	if err = cmp.Or(c.checkNetwork(), err, text.Limit("the text", r.Text, text.MaxBody), text.Limit("the target", r.Target, text.MaxBody)); err != nil {
		return reply, err
	}
	r.Actor = c.actor
	if origin := gate.Served(); origin != nil {
		r.Proxy = origin.Proxy
	}
	r.Tab = on.Tab
	r.Timeout = time.Duration(config.Timeout) * time.Millisecond
	if on.Timeout != nil {
		r.Timeout = *on.Timeout
	}
	if r.Timeout <= 0 || r.Timeout > store.LongestWait {
		return reply, fmt.Errorf("--timeout must be above 0 and at most %s", cli.Span(store.LongestWait))
	}
	reply, err = holder.Ask(c.WS, r)
	if errors.Is(err, holder.ErrNotRunning) && r.Op == holder.Navigate && on.Tab == "" && config.AutoStart {
		if _, err = c.launch(config, hasDisplay()); err == nil {
			reply, err = holder.Ask(c.WS, r)
		}
	}
	for _, why := range reply.Refused {
		diag.Notef("%s", why)
	}
	c.tabID = cmp.Or(reply.TabID, c.tabID)
	return reply, err
}

type outInput struct {
	Out string `cli:"out" value:"FILE" help:"write to this file"`
}

// save writes a file where the caller may, and says so.
func (c *call) save(path string, data []byte) error {
	files, err := confine.CallerFiles(c.WS, c.Caller)
	if err == nil {
		err = files.Write(path, data)
	}
	if err != nil {
		return err
	}
	return c.Done(struct {
		Path  string `json:"path"`
		Bytes int    `json:"bytes"`
	}{files.Abs(path), len(data)}, "wrote %s", files.Abs(path))
}
