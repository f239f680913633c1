// Sessions lists, prints, deletes and imports the sessions of the agent runtime.
package main

import (
	"errors"
	"os"

	"termlings/lib/model/prices"
	"termlings/lib/model/sessionlog"
	"termlings/lib/sys/cli"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/text"
	"termlings/lib/team/gate"
)

type storeInput struct {
	StoreDir string `cli:"storeDir" value:"DIR" help:"where the sessions are kept"`
}

type listInput struct {
	All bool `cli:"all" help:"those of every folder"`
	storeInput
}

type oneInput struct {
	ID string `cli:"id,arg,required" names:"session" help:"a session's name, or the start of its id"`
	storeInput
}

type deleteInput struct {
	IDs []string `cli:"ids,rest,required" value:"ID" help:"names, or the starts of ids"`
	storeInput
}

func main() {
	gate.Main(cli.Tool{Name: "sessions", Summary: "our own agent's stored conversations", Default: "list", Related: []string{"console"}, Actions: []cli.Action{
		{Name: "list", Summary: "list this folder's sessions, the latest first", Run: cli.Do(list)},
		{Name: "show", Summary: "print a session; with --json, its log as JSON lines", Run: cli.Do(show)},
		{Name: "export", Summary: "print a session as Markdown", Run: cli.Do(export), Examples: []string{"termlings sessions export fix >fix.md"}},
		{Name: "delete", Summary: "delete sessions, with their output and children", Run: cli.Do(remove)},
		{Name: "import", Summary: "copy the sessions and models of caelis 0.0.25", Run: cli.Do(takeOver), Examples: []string{"termlings sessions import ~/.caelis"}},
	}})
}

func (in storeInput) store() sessionlog.Store { return sessionlog.StoreAt(in.StoreDir) }

// find prefers the sessions of the current folder.
func (in storeInput) find(name string) (sessionlog.Session, error) {
	dir, err := os.Getwd()
	if err != nil {
		return "", err
	}
	session, err := in.store().Match(dir, name)
	if err != nil {
		session, err = in.store().Match("", name)
	}
	if err != nil {
		err = diag.Hint(errors.New(err.Error()), "list them with 'termlings sessions list --all'; a session of the current folder is taken first")
	}
	return session, err
}

type listed struct {
	ID      string   `json:"id"`
	Dir     string   `json:"cwd"`
	Title   string   `json:"title"`
	Updated int64    `json:"updatedAt"`
	Path    string   `json:"path"`
	Cost    *float64 `json:"costUsd"`
}

func list(c *cli.Call, in listInput) (err error) {
	var dir string
	if !in.All {
		if dir, err = os.Getwd(); err != nil {
			return err
		}
	}
	summaries, err := in.store().List(dir)
	if err != nil {
		return err
	}
	var sessions []listed
	var rows [][]any
	header := []string{"ID", "UPDATED", "COST", "TITLE", "FOLDER"}
	if !in.All {
		header = header[:4]
	}
	for _, s := range summaries {
		cost, _ := s.Session.Cost()
		sessions = append(sessions, listed{s.Session.ID(), s.Dir, s.Title, s.Updated.UnixMilli(), string(s.Session), cost.Known()})
		rows = append(rows, []any{s.Session.ID(), cli.Clock(s.Updated.UnixMilli()), prices.Dollars(cost.Known()), text.Cut(s.Title, 48), s.Dir}[:len(header)])
	}
	return c.Print(sessions, func() {
		switch {
		case rows != nil:
			c.Table(header, rows)
		case in.All:
			diag.Notef("no sessions")
		default:
			diag.Notef("no sessions in this folder; --all lists those of others")
		}
	})
}

func remove(c *cli.Call, in deleteInput) error {
	var doomed []sessionlog.Session
	for _, name := range in.IDs { // all are found before any goes
		session, err := in.find(name)
		if err != nil {
			return err
		}
		doomed = append(doomed, session)
	}
	var result struct {
		Deleted []string `json:"deleted"`
	}
	var failure error
	for _, session := range doomed {
		failure = session.Delete()
		if failure != nil {
			break
		}
		result.Deleted = append(result.Deleted, session.ID())
	}
	printErr := c.Print(result, func() {
		for _, id := range result.Deleted {
			c.Printf("deleted %s\n", id)
		}
	})
	if failure == nil {
		return printErr
	}
	return failure
}
