package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"termlings/lib/app/tasks"
	"termlings/lib/sys/cli"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/git"
	"termlings/lib/sys/text"
	"termlings/lib/team/checkout"
	"termlings/lib/team/confine"
	"termlings/lib/team/gate"
	"termlings/lib/team/hire"
	"termlings/lib/team/launcher"
	"termlings/lib/team/roster"
	"termlings/lib/team/spawnfile"
	"termlings/lib/team/trust"
	"termlings/lib/team/workspace"
)

type removeInput struct {
	Slug  string `cli:"slug,arg,required" alias:"agent" names:"agent" help:"the agent, by its slug"`
	Force bool   `cli:"force" help:"lose its unlanded work, and end its open landings"`
}

type removal struct {
	Agent string `json:"agent"`
	// Kept is where the agent's directory is now.
	Kept string `json:"kept"`
	// Tip is where its branch was, if it had a checkout.
	Tip      string   `json:"tip,omitempty"`
	Released []string `json:"released"`
	Reports  []string `json:"reports"`
}

// remove takes the agent off the roster last, so that it can be run again after
// a failure.
func remove(c *gate.Call, in removeInput) error {
	if in.Force && c.Caller.IsAgent() {
		return diag.Hint(errors.New("only the operator may force a removal"), "leave out --force")
	}
	return trust.Editing(c.WS, func() error { return takeOff(c, in) })
}

func takeOff(c *gate.Call, in removeInput) error {
	desk, err := hire.Open(c.WS, c.Caller)
	if err != nil {
		return err
	}
	defer desk.Close()
	agent, err := desk.Removable(in.Slug)
	if err != nil {
		return err
	}
	if _, running := launcher.Running(c.WS, agent.Slug); running {
		return diag.Hint(fmt.Errorf("%s is running", agent.Slug), "first run 'termlings stop %s'", agent.Slug)
	}
	// Fail on a damaged file while nothing has changed.
	_, routesErr := spawnfile.Load(c.WS)
	board, boardErr := tasks.Load(c.WS)
	if err := cmp.Or(routesErr, boardErr, checkLandings(c.WS, agent, in.Force)); err != nil {
		return err
	}
	done := removal{Agent: agent.Slug}
	if done.Tip, err = removeCheckout(c, agent, in.Force); err != nil {
		return err
	}
	if done.Released, err = releaseTasks(c, board, agent); err != nil {
		return err
	}
	if err := spawnfile.RemoveAgent(c.WS, agent.Slug); err != nil {
		return err
	}
	if err := confine.Forget(c.WS, agent.Slug); err != nil {
		return err
	}
	if err := dropCap(c.WS, agent.Slug); err != nil {
		return err
	}
	if done.Reports, err = desk.HandOverReports(agent); err != nil {
		return err
	}
	if done.Kept, err = desk.Remove(agent); err != nil {
		return err
	}
	if err := settleLandings(c.WS, agent); err != nil {
		diag.Warnf("%v; see 'termlings land list'", err)
	}
	if reviewed, _ := hire.Reviews(c.WS, agent); reviewed {
		diag.Warnf("settings.land.review names %s, so landings now wait for you; change it in %s", agent.Slug, c.WS.ConfigPath())
	}
	return c.Print(done, func() { done.print(c.Call) })
}

// dropCap is needed since a cap for nobody would keep the whole team from starting.
func dropCap(ws workspace.Dir, slug string) error {
	config, err := ws.Config()
	if err != nil || !slices.ContainsFunc(slices.Collect(maps.Keys(config.Settings.Budget.Agents)), func(key string) bool { return strings.EqualFold(key, slug) }) {
		return err
	}
	return ws.UpdateConfig(func(config *workspace.Config) error {
		config.Settings.Budget.Set(slug, func(workspace.Cap) workspace.Cap { return workspace.Cap{} })
		return nil
	})
}

func removeCheckout(c *gate.Call, agent roster.Member, force bool) (tip string, err error) {
	own, err := checkout.Find(c.WS, agent.Slug)
	if errors.Is(err, checkout.ErrNone) {
		return "", nil
	}
	if err != nil {
		return "", err
	}
	return own.Remove(force)
}

func releaseTasks(c *gate.Call, board *tasks.Board, agent roster.Member) (released []string, err error) {
	for _, task := range board.Tasks {
		if task.Assignee() != agent.Address() || task.Status == tasks.Completed {
			continue
		}
		if _, err := tasks.Release(c.WS, c.Caller, task.ID, "Released, since "+agent.Slug+" was removed from the team."); err != nil {
			return nil, err
		}
		released = append(released, task.ID)
	}
	return released, nil
}

func (r removal) print(c *cli.Call) {
	c.Printf("Removed %s. Its SOUL.md is kept in %s\n", cli.Bold(r.Agent), r.Kept)
	if r.Tip != "" {
		c.Printf("Its branch was at %s.\n", git.Short(r.Tip))
	}
	if len(r.Released) > 0 {
		c.Printf("Released %s: %s\n", text.Count(len(r.Released), "task"), strings.Join(r.Released, ", "))
	}
	if len(r.Reports) > 0 {
		c.Printf("Now reporting to its manager: %s\n", strings.Join(r.Reports, ", "))
	}
}
