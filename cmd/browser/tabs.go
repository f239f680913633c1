package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"termlings/cmd/browser/internal/holder"
	"termlings/cmd/browser/internal/page"
	"termlings/cmd/browser/internal/store"
	"termlings/lib/sys/cli"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/ids"
	"termlings/lib/sys/text"
	"termlings/lib/team/apps"
	"termlings/lib/team/mail"
	"termlings/lib/team/roster"
)

func listTabs(c *call, _ cli.None) error {
	reply, err := c.ask(onTab{}, holder.Request{Op: holder.List})
	if err != nil {
		return err
	}
	return c.Print(reply.Tabs, func() { c.printTabs(reply.Tabs) })
}

func (c *call) printTabs(tabs []holder.Tab) {
	if len(tabs) == 0 {
		c.Printf("No tab is open.\n")
		return
	}
	var rows [][]any
	for _, t := range tabs {
		if t.Active {
			t.ID += "*"
		}
		rows = append(rows, []any{t.ID, cmp.Or(t.Owner, "-"), text.Cut(t.Title, 40), cmp.Or(text.Cut(t.URL, 80), "(not on the web)")})
	}
	c.Table([]string{"TAB", "OWNER", "TITLE", "ADDRESS"}, rows)
}

type useInput struct {
	Tab string `cli:"tab,arg,required" help:"an index or id from 'tabs'"`
}

func useTab(c *call, in useInput) error {
	joined, err := store.Joined(c.WS, c.actor)
	if err == nil && len(joined) > 0 {
		err = diag.Hint(errors.New("your commands go to the tab of an invite"), "end that first, with 'termlings browser leave'")
	}
	if err != nil {
		return err
	}
	return c.act(onTab{Tab: in.Tab}, holder.Request{Op: holder.Use})
}

type closeInput struct {
	Tab string `cli:"tab,arg" help:"an index or id from 'tabs', in place of your usual tab"`
}

func closeTab(c *call, in closeInput) error {
	c.deed = deed{command: "close-tab", text: "closed a tab", quiet: true}
	return c.act(onTab{Tab: in.Tab}, holder.Request{Op: holder.Close})
}

type helpInput struct {
	Text string `cli:"text,rest,required,text" help:"what you need"`
	onTab
}

// requestHelp reaches the operator even when the browser does not run.
func requestHelp(c *call, in helpInput) error {
	c.deed = deed{command: "request-help", text: "asked for help in the browser"}
	where := "The browser is not running."
	reply, err := c.ask(in.onTab, holder.Request{Op: holder.Show})
	address := page.Bare(reply.URL)
	if reply.Local {
		address = "a page that is not on the web"
	}
	switch {
	case errors.Is(err, holder.ErrNotRunning):
	case err != nil:
		return err
	case store.ReadProcess(c.WS).Headed:
		where = fmt.Sprintf("My tab is in front, at %s", address)
	default:
		where = fmt.Sprintf("My tab is at %s\nThe browser has no window: use --tab %s, or stop it and start it with --headed.", address, reply.TabID)
	}
	receipt, err := mail.Send(c.WS, mail.Draft{From: mail.SenderOf(c.Caller), To: roster.OperatorAddress, Text: "I need help in the browser: " + in.Text + "\n" + where})
	if err != nil {
		return err
	}
	return c.Done(receipt, "asked %s; the answer will come as a message", roster.OperatorAddress)
}

type inviteInput struct {
	Agent string `cli:"agent,arg,required" names:"agent" help:"agent:SLUG, or just SLUG"`
	Note  string `cli:"note,rest,text" help:"what to tell them"`
	onTab
}

func (c *call) guest(name string) (roster.Member, error) {
	guest, err := roster.FindAgent(c.WS, name)
	if err != nil {
		return guest, err
	} else if guest.Address() == c.actor.Address() {
		return guest, errors.New("you cannot invite yourself")
	}
	theirs, err := apps.Resolve(c.WS, guest)
	if err == nil && !theirs.Has("browser") {
		err = fmt.Errorf("%s does not have the browser app", guest.Slug)
	}
	return guest, err
}

func invite(c *call, in inviteInput) error {
	guest, err := c.guest(in.Agent)
	if err = cmp.Or(err, text.Limit("the note", in.Note, text.MaxTitle)); err != nil {
		return err
	}
	c.deed = deed{command: "invite", text: "invited " + guest.Slug + " to a tab", args: []string{guest.Address()}}
	tab, err := c.ask(in.onTab, holder.Request{Op: holder.Locate})
	switch {
	case err != nil:
		return err
	case tab.Local:
		return page.ErrLocal
	case c.actor.IsAgent() && tab.Owner != c.actor.Address():
		return diag.Hint(errors.New("only a tab's owner may invite to it"), "go back to your own with 'termlings browser leave'")
	}
	shown := holder.Tab{URL: tab.URL, Title: tab.Title}.Discreet()
	i := store.Invite{TabID: tab.TabID, TabURL: shown.URL, TabTitle: shown.Title, TargetSlug: guest.Slug, TargetName: guest.Name, TargetDNA: guest.DNA, Note: in.Note}
	if err := store.AddInvite(c.WS, c.actor, &i); err != nil {
		return err
	}
	message := fmt.Sprintf("Join my browser tab, at %s, with: termlings browser accept %s", i.TabURL, i.ID)
	if in.Note != "" {
		message = in.Note + "\n" + message
	}
	mail.Tell(c.WS, c.Caller, i.Target, "[BROWSER] "+message)
	return c.Done(i, "%s sent to %s", i.ID, i.Target)
}

// openInvites returns those from or to an agent, and all to the operator.
func (c *call) openInvites() ([]store.Invite, error) {
	invites, err := store.Invites(c.WS)
	return slices.DeleteFunc(invites, func(i store.Invite) bool {
		return i.Status == store.Left || c.actor.IsAgent() && i.TargetSlug != c.actor.AgentSlug && i.From() != c.actor.Address()
	}), err
}

func listInvites(c *call, _ cli.None) error {
	invites, err := c.openInvites()
	if err != nil {
		return err
	}
	return c.Print(invites, func() { c.printInvites(invites) })
}

func (c *call) printInvites(invites []store.Invite) {
	if len(invites) == 0 {
		c.Printf("No invite is open.\n")
		return
	}
	var rows [][]any
	for _, i := range invites {
		rows = append(rows, []any{i.ID, i.Status, i.From(), i.Target, text.Cut(i.TabURL, 50), text.Cut(text.Line(i.Note), 40)})
	}
	c.Table([]string{"INVITE", "STATUS", "FROM", "TO", "ADDRESS", "NOTE"}, rows)
}

func (c *call) findInvite(typed string) (store.Invite, error) {
	invites, err := c.openInvites()
	if err != nil {
		return store.Invite{}, err
	}
	at, err := ids.Match(invites, func(i store.Invite) string { return i.ID }, typed, "open invite", "termlings browser invites")
	if err != nil {
		return store.Invite{}, err
	}
	return invites[at], nil
}

type acceptInput struct {
	ID string `cli:"id,arg,required" help:"the invite"`
}

func accept(c *call, in acceptInput) error {
	i, err := c.findInvite(in.ID)
	if err != nil {
		return err
	} else if i.Target != c.actor.Address() {
		return fmt.Errorf("the invite %s is for %s", i.ID, i.Target)
	}
	c.deed = deed{command: "accept-invite", text: "joined the tab of " + i.From(), args: []string{i.ID}}
	c.tabID = i.TabID
	open, err := c.ask(onTab{}, holder.Request{Op: holder.List})
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(open.Tabs, func(t holder.Tab) bool { return t.TargetID == i.TabID }) {
		_, err := store.Leave(c.WS, i.ID)
		return cmp.Or(err, errors.New("the tab of that invite has closed"))
	}
	if i, err = store.Accept(c.WS, i.ID, c.actor); err != nil {
		return err
	}
	return c.Done(i, "your commands go to the tab of %s, until 'termlings browser leave'", i.From())
}

type leaveInput struct {
	ID string `cli:"id,arg" help:"an invite from or to you, in place of the one that you are in"`
}

func leave(c *call, in leaveInput) error {
	if joined, err := store.Joined(c.WS, c.actor); in.ID == "" && len(joined) == 0 {
		return cmp.Or(err, diag.Hint(errors.New("you have accepted no invite"), "list them with 'termlings browser invites'"))
	} else if in.ID == "" {
		in.ID = joined[0].ID
	}
	i, err := c.findInvite(in.ID)
	if err != nil {
		return err
	}
	c.deed, c.tabID = deed{command: "leave-invite", text: "ended the invite of " + i.Target + " to a tab", args: []string{i.ID}}, i.TabID
	if i, err = store.Leave(c.WS, i.ID); err != nil {
		return err
	}
	if i.Target != c.actor.Address() {
		mail.Tell(c.WS, c.Caller, i.Target, "[BROWSER] The invite "+i.ID+" has ended. Your commands go to your own tab.")
	}
	return c.Done(i, "ended %s", i.ID)
}
