package main

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/frontmatter"
	"termlings/lib/team/hire"
	"termlings/lib/team/roster"
	"termlings/lib/team/spawnfile"
	"termlings/lib/team/workspace"
)

const readme = `# This project's team

| File | What it says | Manual |
|---|---|---|
| GOAL.md | what every agent works towards | termlings-workspace(5) |
| agents/SLUG/SOUL.md | who an agent is, and which apps it has | termlings-soul(5) |
| spawn.json | what program each agent runs on, and how a clone is set up | termlings-spawn(5) |
| workspace.json | how commits land, and which apps are switched off | termlings-workspace(5) |

Agents read these when they start. Messages and other records are in store/,
and keys in .env; git ignores both.
`

// build makes ws under another name and renames it, so that it appears whole or
// not at all. To a folder that exists it only adds, and can be run again.
func build(ws workspace.Dir, s source, in input) (hire.Batch, error) {
	lock, err := disk.Acquire(string(ws))
	if err != nil {
		return hire.Batch{}, err
	}
	defer lock.Release()
	if hasAgents(ws) && !in.Force { // another init came first
		return hire.Batch{}, nil
	}
	if disk.Exists(string(ws)) {
		return fill(ws, s, in)
	}
	draft := string(ws) + ".init-draft"
	if err := os.RemoveAll(draft); err != nil { // left by a crash
		return hire.Batch{}, err
	}
	defer os.RemoveAll(draft)
	batch, err := fill(workspace.Dir(draft), s, in)
	if err != nil {
		return batch, err
	}
	return batch, disk.Rename(draft, string(ws))
}

func fill(ws workspace.Dir, s source, in input) (hire.Batch, error) {
	for _, step := range []func() error{
		ws.Ignore,
		func() error { return addGoal(ws, *cmp.Or(in.Goal, new(string))) },
		func() error { return addOperator(ws, s, in.Name) },
		func() error { return addFiles(ws, s) },
		func() error {
			return unlessThere(spawnfile.Init(ws, string(in.Runtime)), "--runtime", string(in.Runtime))
		},
		func() error { return addConfig(ws) },
		func() error { return addCheck(ws, in.Check) },
		func() error { return addSetup(ws, in.Setup) },
		func() error { return s.template.AppointReviewer(ws) },
	} {
		if err := step(); err != nil {
			return hire.Batch{}, err
		}
	}
	// Last, because a workspace with agents counts as finished.
	return addAgents(ws, s)
}

// unlessThere forgives a file that exists, but not silently if a flag asked
// for its content.
func unlessThere(err error, flag, value string) error {
	if !errors.Is(err, fs.ErrExist) {
		return err
	}
	if value != "" {
		diag.Warnf("ignoring %s: its file is already there, and init overwrites nothing", flag)
	}
	return nil
}

func addConfig(ws workspace.Dir) error {
	if disk.Exists(ws.ConfigPath()) {
		return nil
	}
	return ws.UpdateConfig(func(*workspace.Config) error { return nil })
}

func addGoal(ws workspace.Dir, goal string) error {
	goal = strings.TrimSpace(goal)
	if goal == "" {
		return nil
	}
	if old, err := ws.Goal(); err != nil || old != "" {
		return unlessThere(cmp.Or(err, fs.ErrExist), "--goal", goal)
	}
	if err := disk.Settings.Fits(ws.GoalPath(), int64(len(goal)+1)); err != nil {
		return err
	}
	return disk.Write(ws.GoalPath(), []byte(goal+"\n"), disk.Durable)
}

// addOperator keeps what a template says about the operator, except the name.
func addOperator(ws workspace.Dir, s source, name string) error {
	path, _ := roster.SoulPath(ws, roster.Human, "default")
	if humans, err := roster.Slugs(ws, roster.Human); err != nil || len(humans) > 0 {
		return unlessThere(cmp.Or(err, fs.ErrExist), "--name", name)
	}
	soul := roster.Member{Title: "Operator", Role: "Sets the goal and has the last word"}.Markdown()
	if i := slices.IndexFunc(s.files, func(f file) bool { return ws.Path(f.path) == path }); i >= 0 {
		soul = s.files[i].data
	}
	if name == "" {
		name = defaultName()
	}
	soul, err := frontmatter.Set(path, soul, "name", name)
	if err != nil {
		return err
	}
	return disk.Create(path, soul, disk.Durable)
}

func addFiles(ws workspace.Dir, s source) error {
	for _, f := range slices.Concat(s.files, []file{{"README.md", []byte(readme)}, {"GOAL.md", nil}}) {
		if kind, _, isSoul := f.soul(); isSoul && kind == roster.Agent {
			continue
		}
		if err := disk.Create(ws.Path(f.path), f.data, disk.Durable); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return nil
}

func addAgents(ws workspace.Dir, s source) (batch hire.Batch, err error) {
	desk, err := hire.Open(ws, roster.Caller{})
	if err != nil {
		return batch, err
	}
	defer desk.Close()
	for _, agent := range s.template.Agents() {
		if err := batch.Note(desk.Add(agent)); err != nil {
			return batch, err
		}
	}
	for _, f := range s.files {
		if kind, slug, isSoul := f.soul(); isSoul && kind == roster.Agent {
			if err := batch.Note(desk.Copy(slug, f.data)); err != nil {
				return batch, err
			}
		}
	}
	return batch, nil
}
