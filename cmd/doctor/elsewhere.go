package main

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"termlings/lib/sys/disk"
	"termlings/lib/team/checkout"
	"termlings/lib/team/confine"
	"termlings/lib/team/remote"
	"termlings/lib/team/roster"
	"termlings/lib/team/spawnfile"
	"termlings/lib/team/workspace"
)

// mostSkew is how far clocks may differ before a transcript's times mislead the launcher.
const mostSkew = 2 * time.Second

// machineOf returns the command that reaches an agent's machine, or "" for this one.
func machineOf(config spawnfile.Config, slug string) string {
	on, _ := spawnfile.Elsewhere(config.WorkplaceFor(slug).On) // Load has checked it
	return on
}

// checkMachines tries each other machine, and each program that is to run there, once.
func (c *checkup) checkMachines(ws workspace.Dir) {
	config, err := spawnfile.Load(ws)
	if err != nil {
		return // checkAgents reports that
	}
	agents, _ := roster.List(ws, roster.Agent)
	reached := map[string]bool{}
	tried := map[[2]string]bool{}
	for _, agent := range agents {
		on := machineOf(config, agent.Slug)
		command, err := config.Resolve(config.RouteFor(agent.Slug))
		if on == "" || err != nil {
			continue
		}
		c.area = "other machines"
		if _, known := reached[on]; !known {
			reached[on] = c.checkLink(ws, on)
		}
		program := command.Program()
		if disk.Exists(filepath.Join(ws.Project(), program)) && strings.Contains(program, "/") {
			program = "" // it is copied there
		}
		if reached[on] && !tried[[2]string{on, program}] {
			tried[[2]string{on, program}] = true
			c.checkWallOn(ws, agent, on, program)
		}
	}
}

func (c *checkup) checkLink(ws workspace.Dir, on string) (reached bool) {
	facts, err := remote.Hold(ws, on)
	if c.fail(problem, "link", err) {
		return false
	}
	if skew := (time.Duration(facts.Ahead) * time.Millisecond).Abs(); skew > mostSkew {
		c.add(warning, remote.Label(on), fmt.Sprintf("its clock differs from this one by %v, so an agent's last words may be missed", skew.Round(time.Second)), "run NTP on both")
	}
	return true
}

func (c *checkup) checkWallOn(ws workspace.Dir, agent roster.Member, on, program string) {
	own, err := checkout.Choose(ws, agent.Slug, spawnfile.Own)
	if c.fail(problem, agent.Slug, err) {
		return
	}
	switch wall, err := confine.AssessOn(ws, agent, own.Dir(), "", on, program); {
	case c.fail(problem, agent.Slug, err):
	case !wall.Whole:
		c.add(warning, remote.Label(on), "its sandbox is partial: "+strings.Join(wall.Missing, "; "), "termlings-security(7) says how to make it whole")
	default:
		c.add(fine, remote.Label(on), "it runs "+cmp.Or(program, "agents")+" under "+wall.Backend, "")
	}
}
