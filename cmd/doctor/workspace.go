package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/text"
	"termlings/lib/team/alert"
	"termlings/lib/team/apps"
	"termlings/lib/team/checkout"
	"termlings/lib/team/confine"
	"termlings/lib/team/mail"
	"termlings/lib/team/presence"
	"termlings/lib/team/roster"
	"termlings/lib/team/runtimes"
	"termlings/lib/team/spawnfile"
	"termlings/lib/team/trust"
	"termlings/lib/team/workspace"
)

// checkWorkspace reads everything as the tools would, and collects their warnings.
func (c *checkup) checkWorkspace(ws workspace.Dir) {
	diag.Divert(func(line string) { c.add(warning, "files", strings.TrimPrefix(line, "warning: "), "") })
	defer diag.Divert(nil)
	c.add(fine, "folder", string(ws), "")
	_, err := apps.Resolve(ws, roster.Member{})
	c.fail(problem, "workspace.json", err)
	_, err = ws.Environ()
	c.fail(problem, ".env", err)
	c.checkTrust(ws)
	for _, app := range apps.Own(ws) {
		c.fail(warning, "apps", trust.RequireApp(ws, app))
	}
	c.checkAgents(ws)
	c.checkBudget(ws)
	c.checkWall(ws)
	c.checkStore(ws)
	c.checkTeam(ws)
}

func (c *checkup) checkTeam(ws workspace.Dir) {
	agents, _ := roster.List(ws, roster.Agent) // checkAgents reports what cannot be read
	snapshot, _ := presence.Read(ws, agents)
	for _, trouble := range presence.Troubles(ws, snapshot.Statuses) {
		c.add(warning, "team", text.Line(trouble.String()), "")
	}
	if said, _ := disk.Settings.Read(alert.ErrorsPath(ws)); len(said) > 0 {
		c.add(warning, "notify", "its last run said: "+text.Cut(text.Line(string(said)), 200), "mend settings.notify in "+ws.ConfigPath())
	}
}

func (c *checkup) checkTrust(ws workspace.Dir) {
	if err := trust.Require(ws); !c.fail(problem, "trust", err) {
		c.add(fine, "trust", "it may start agents and apps", "")
	}
	c.fail(problem, "browser", ws.CheckUntracked(workspace.Browser))
	if info, err := os.Stat(string(ws)); err == nil && info.Mode().Perm()&0o077 != 0 {
		c.add(warning, "folder", "other users can read its records and keys", "have its owner run: chmod 700 "+text.Quote(string(ws)))
	}
}

func (c *checkup) checkAgents(ws workspace.Dir) {
	_, configErr := apps.Resolve(ws, roster.Member{})
	config, routingErr := spawnfile.Load(ws)
	c.fail(problem, "spawn.json", routingErr)
	slugs, err := roster.Slugs(ws, roster.Agent)
	c.fail(problem, "agents", err)
	owners, missing := map[string]string{}, map[string]bool{}
	for _, slug := range slugs {
		agent, err := roster.Read(ws, roster.Agent, slug)
		if c.fail(problem, slug, err) {
			continue
		}
		if _, err := apps.Resolve(ws, agent); configErr == nil {
			c.fail(problem, slug, err)
		}
		if twin := owners[agent.DNA]; twin != "" {
			c.add(warning, slug, "it has the same DNA as "+twin+", so records that name an agent only by its DNA fit both", "change the dna line of one SOUL.md")
		}
		owners[agent.DNA] = slug
		if routingErr != nil || machineOf(config, slug) != "" {
			continue
		}
		command, err := config.Command(config.RouteFor(slug))
		if c.fail(problem, slug, err) || missing[command[0]] || command[0] == runtimes.Builtin {
			continue
		}
		if _, err := exec.LookPath(command[0]); err != nil && !disk.Exists(filepath.Join(ws.Project(), command[0])) {
			missing[command[0]] = true
			c.add(warning, slug, "it is routed to "+command[0]+", which is not installed", "install that, or change "+spawnfile.Path(ws))
		}
	}
	c.add(fine, "team", text.Count(len(slugs), "agent"), "")
	for _, err := range spawnfile.CheckRuntimes(ws) {
		if errors.Is(err, runtimes.ErrNotSetUp) {
			c.fail(warning, "sign-in", err)
		} else {
			c.fail(problem, "model", err)
		}
	}
	for _, slug := range slugs {
		if mail.Paused(ws, slug) {
			c.add(warning, slug, "its mail from agents is paused", "run 'termlings inbox "+slug+" --resume'")
		}
	}
	for _, path := range mail.SetAside(ws) {
		c.add(warning, "mail", "some was damaged and set aside", "read and remove "+path)
	}
}

// checkWall reports each different way in which agents are confined.
func (c *checkup) checkWall(ws workspace.Dir) {
	policy, err := confine.ReadPolicyFile(ws)
	if c.fail(problem, "sandbox.json", err) {
		return
	}
	agents, _ := roster.List(ws, roster.Agent)
	seen := map[string]bool{}
	for _, agent := range agents {
		var dir string
		if own, _ := checkout.InUse(ws, agent.Slug); own != nil {
			dir = own.Dir()
		}
		kind := fmt.Sprint(dir == "", policy.For(agent.Slug).Args())
		if seen[kind] {
			continue
		}
		seen[kind] = true
		switch wall, err := confine.Assess(ws, agent, dir, ""); {
		case c.fail(problem, "wall", err):
		case !wall.Whole:
			c.add(warning, "wall", "partial for "+agent.Slug+", which keeps its permission prompts: "+strings.Join(wall.Missing, "; "), "termlings-security(7) says how to make it whole")
		case dir == "":
			c.add(fine, "wall", "whole, under "+wall.Backend+"; in the project's directory, agents keep their permission prompts", "")
		default:
			c.add(fine, "wall", "whole, under "+wall.Backend, "")
		}
	}
}

func (c *checkup) checkStore(ws workspace.Dir) {
	files := 0
	filepath.WalkDir(ws.Path("store"), func(path string, entry fs.DirEntry, err error) error {
		switch {
		case os.IsNotExist(err), c.fail(problem, "store", err), entry.IsDir(), strings.HasPrefix(entry.Name(), "."):
		case strings.Contains(path, "/store/presence/"): // rewritten in place, so it can be caught empty
		case strings.HasSuffix(path, ".json"):
			_, err := disk.ReadJSON(path, new(json.RawMessage))
			c.fail(problem, "store", err)
			files++
		case strings.HasSuffix(path, ".jsonl"):
			for _, err := range disk.ReadLog[json.RawMessage](path) {
				c.fail(problem, "store", err)
			}
			files++
		}
		return nil
	})
	c.add(fine, "store", "read "+text.Count(files, "file"), "")
}
