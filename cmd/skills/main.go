// Skills lists the skills that agents can read, and hands the rest to the skills
// program. All of it runs inside the caller's sandbox.
package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"termlings/lib/model/skills"
	"termlings/lib/sys/cli"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/gitdir"
	"termlings/lib/sys/libexec"
	"termlings/lib/sys/text"
	"termlings/lib/team/gate"
)

type passedInput struct {
	Arguments []string `cli:"arguments,tail" value:"ARGUMENT" help:"passed on as they are"`
}

func main() {
	actions := []cli.Action{{Name: "list", Summary: "list the skills found from this folder", Who: cli.Inside, Run: cli.Do(list)}}
	for _, passed := range [][3]string{
		{"install", "add", "install skills from a source"}, {"check", "check", "look for updates"}, {"update", "update", "update skills"},
		{"find", "find", "search for skills"}, {"remove", "remove", "remove skills"}, {"init", "init", "start a skill of your own"},
		{"cli", "", "run the skills program with any arguments"},
	} {
		actions = append(actions, cli.Action{Name: passed[0], Summary: passed[2], Who: cli.Inside, Run: cli.Do(func(c *cli.Call, in passedInput) error {
			if passed[0] == "install" && len(in.Arguments) == 0 {
				return diag.Hint(errors.New("no source was given"), "for example: termlings skills install OWNER/REPOSITORY")
			}
			return handOver(c, append(strings.Fields(passed[1]), in.Arguments...))
		})})
	}
	gate.Main(cli.Tool{Name: "skills", Summary: "list and install agent skills", Default: "list", Actions: actions})
}

func list(c *cli.Call, _ cli.None) error {
	here, err := disk.Physical(".")
	if err != nil {
		return err
	}
	projects := gitdir.Upward(here)
	if call, err := gate.Open(c); err == nil {
		projects = append(projects, call.WS.Project())
	}
	found := skills.Find(skills.Conventional(projects...))
	return c.Print(struct {
		Skills []skills.Skill `json:"skills"`
	}{found}, func() {
		if len(found) == 0 {
			diag.Notef("no skills were found; each is a folder with a SKILL.md, in .agents/skills or .claude/skills")
		}
		for _, skill := range found {
			c.Printf("%s  %s\n  %s\n", cli.Bold(text.Line(skill.Name)), cli.Dim(skill.Path), text.Line(skill.Description))
		}
	})
}

func handOver(c *cli.Call, args []string) error {
	cmd := exec.Command("skills", args...)
	ours, _ := libexec.Path("skills")
	if found, _ := disk.Physical(cmd.Path); cmd.Err != nil || found == ours {
		cmd = exec.Command("npx", append([]string{"--yes", "skills"}, args...)...)
	}
	if cmd.Err != nil {
		return diag.Hint(errors.New("neither skills nor npx is on PATH"), "install Node.js, or copy a skill's folder into .agents/skills")
	}
	cmd.Stdin = os.Stdin
	cmd.Stdout = os.Stdout
	cmd.Stderr = os.Stderr
	if c.JSON {
		cmd.Stdout = os.Stderr
	}
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("%s: %w", strings.Join(cmd.Args, " "), err)
	}
	return c.Print(struct {
		Command []string `json:"command"`
	}{cmd.Args}, func() {})
}
