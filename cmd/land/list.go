package main

import (
	"cmp"
	"slices"

	"termlings/cmd/land/internal/queue"
	"termlings/lib/app/landings"
	"termlings/lib/sys/cli"
	"termlings/lib/sys/git"
	"termlings/lib/sys/text"
	"termlings/lib/team/checkout"
	"termlings/lib/team/gate"
)

type listInput struct {
	Limit int  `cli:"limit" default:"20" min:"0" help:"how many past landings to show"`
	All   bool `cli:"all" help:"show every past landing"`
}

type listing struct {
	Queue []landings.Landing `json:"queue"`
	Past  []landings.Landing `json:"past"`
	// More means that older ones were left out.
	More bool `json:"more"`
}

func list(c *gate.Call, in listInput) (err error) {
	if err := landings.Revive(c.WS); err != nil {
		return err
	}
	var all listing
	if all.Queue, err = landings.Open(c.WS); err != nil {
		return err
	}
	for l, err := range landings.Past(c.WS) {
		if err != nil {
			return err
		}
		if len(all.Past) == in.Limit && !in.All {
			all.More = true
			break
		}
		all.Queue = slices.DeleteFunc(all.Queue, func(open landings.Landing) bool { return open.ID == l.ID })
		all.Past = append(all.Past, l)
	}
	return c.Print(all, func() {
		var rows [][]any
		for _, l := range slices.Concat(all.Queue, all.Past) {
			rows = append(rows, []any{l.ID, cli.Clock(l.UpdatedAt), l.Agent, styled(l.State), text.Cut(summary(l), 70)})
		}
		if len(rows) == 0 {
			c.Printf("Nothing has been landed yet.\n")
			return
		}
		c.Table([]string{"ID", "WHEN", "AGENT", "STATE", "WHAT"}, rows)
		if all.More {
			c.Printf("%s\n", cli.Dim("There are older ones: add --all."))
		}
	})
}

func styled(state landings.State) any {
	switch state {
	case landings.Landed, landings.Passed:
		return cli.Good(string(state))
	case landings.Conflict, landings.Failed, landings.Rejected:
		return cli.Bad(string(state))
	case landings.InReview, landings.Waiting:
		return cli.Notice(string(state))
	}
	return string(state)
}

func summary(l landings.Landing) string {
	switch {
	case l.State == landings.InReview:
		return "for " + l.Reviewer + ": " + queue.Subjects(l)
	case len(l.Files) > 0:
		return text.Some(l.Files, 3)
	}
	return text.Line(cmp.Or(l.Reason, queue.Subjects(l)))
}

type showInput struct {
	ID string `cli:"id,arg,required" help:"the landing"`
}

type showing struct {
	landings.Landing
	// Patch is each rebased commit with its message and its changes.
	Patch string `json:"patch"`
}

func show(c *gate.Call, in showInput) error {
	l, err := landings.Find(c.WS, in.ID)
	if err != nil {
		return err
	}
	project, err := checkout.Open(c.WS)
	if err != nil {
		return err
	}
	shown := showing{Landing: l}
	if len(l.Commits) > 0 && project.Repo.Commit(l.Tip()) != "" {
		// Without --text, a line in .gitattributes or one NUL could hide a guarded change.
		options := []string{"log", "--reverse", "--patch-with-stat", "--no-color", "--no-ext-diff", "--no-textconv", "--no-show-signature", "--ignore-submodules=none", "--submodule=short", "--format=medium"}
		if len(l.Guarded) > 0 {
			options = append(options, "--text")
		}
		if shown.Patch, err = project.Repo.Run(append(options, l.Onto+".."+l.Tip())...); err != nil {
			return err
		}
	}
	return c.Print(shown, func() {
		c.Printf("%s\n", queue.Account(l))
		if l.Task != "" {
			c.Printf("Task: %s\n", l.Task)
		}
		if l.Checked.Commit != "" {
			c.Printf("'%s' passed on %s.\n", l.Checked.Command, git.Short(l.Checked.Commit))
		}
		for _, approval := range l.Approvals {
			c.Printf("Approved by %s.\n", approval.By)
		}
		if shown.Patch != "" {
			c.Printf("\n%s\n", shown.Patch)
		}
	})
}
