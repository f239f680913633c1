package main

import (
	"cmp"
	"errors"
	"strconv"
	"sync"

	"termlings/lib/sys/cli"
	"termlings/lib/sys/diag"
	"termlings/lib/team/checkout"
	"termlings/lib/team/gate"
	"termlings/lib/team/remote"
)

type row struct {
	Agent string `json:"agent"`
	Path  string `json:"path"`
	// On is the command that reaches the machine of Path, if that is another.
	On     string `json:"on,omitempty"`
	Branch string `json:"branch"`
	Target string `json:"target"`
	// Ahead counts unlanded commits, and Behind those of the target that it lacks.
	Ahead  int  `json:"ahead"`
	Behind int  `json:"behind"`
	Dirty  bool `json:"dirty"`
	// Error says why the figures are those of the last mirror, if they are.
	Error string `json:"error,omitempty"`
}

func list(c *gate.Call, _ cli.None) error {
	project, err := checkout.Open(c.WS)
	if errors.Is(err, checkout.ErrNoRepository) {
		return c.Done([]row{}, "Agents share the project's directory: %v.", err)
	}
	if err != nil {
		return err
	}
	all, err := project.All()
	if err != nil {
		return err
	}
	target, err := project.Target()
	if err != nil {
		return err
	}
	rows := make([]row, len(all))
	var reading sync.WaitGroup
	for i, own := range all {
		reading.Go(func() { rows[i] = describe(own, target) })
	}
	reading.Wait()
	return c.Print(rows, func() { printRows(c, rows) })
}

func describe(own *checkout.Checkout, target checkout.Target) row {
	r := row{Agent: own.Agent, Path: own.Machine.There(own.Tree), On: own.Machine.On, Branch: own.Branch, Target: target.Branch}
	tip, mirrorErr := own.Mirror()
	if mirrorErr != nil {
		tip = own.Mirrored()
	}
	status, statusErr := own.Status()
	commits, aheadErr := own.Unlanded(tip, target)
	behind, behindErr := own.Project.Repo.Run("rev-list", "--count", tip+".."+target.Commit)
	r.Dirty = status.Dirty
	r.Ahead = len(commits)
	r.Behind, _ = strconv.Atoi(behind)
	if err := cmp.Or(mirrorErr, statusErr, aheadErr, behindErr); err != nil {
		r.Error = err.Error()
	}
	return r
}

func printRows(c *gate.Call, rows []row) {
	if len(rows) == 0 {
		c.Printf("No agent has a checkout yet; each gets one when it starts.\n")
		return
	}
	var cells [][]any
	for _, r := range rows {
		var files any = "clean"
		if r.Error != "" {
			files = cli.Bad("unknown")
			diag.Warnf("%s", r.Error)
		} else if r.Dirty {
			files = cli.Notice("dirty")
		}
		if r.On != "" {
			r.Path += " on " + remote.Label(r.On)
		}
		cells = append(cells, []any{r.Agent, r.Branch, r.Ahead, r.Behind, files, cli.Dim(r.Path)})
	}
	c.Table([]string{"AGENT", "BRANCH", "AHEAD", "BEHIND", "FILES", "PATH"}, cells)
}
