package main

import (
	"cmp"
	"os"
	"os/exec"
	"slices"

	"termlings/lib/sys/cli"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/text"
	"termlings/lib/team/hire"
	"termlings/lib/team/roster"
	"termlings/lib/team/runtimes"
	"termlings/lib/team/spawnfile"
	"termlings/lib/team/workspace"
)

// ask puts the questions that neither a flag nor a file of ws has answered.
func (in *input) ask(ws workspace.Dir, usualTemplate string) (err error) {
	if in.Template == "" {
		if in.Template, err = askTemplate(usualTemplate); err != nil {
			return err
		}
	}
	if humans, _ := roster.Slugs(ws, roster.Human); in.Name == "" && len(humans) == 0 {
		if in.Name, err = cli.Ask("What should the agents call you?", defaultName()); err != nil {
			return err
		}
	}
	if isGitURL(in.Template) {
		return nil // it may bring its own goal and routes
	}
	if goal, _ := ws.Goal(); in.Goal == nil && goal == "" {
		in.Goal = new(string)
		if *in.Goal, err = cli.Ask("What should the team achieve? (Or write GOAL.md later.)", ""); err != nil {
			return err
		}
	}
	if installed := runtimes.Installed(); in.Runtime == "" && len(installed) > 1 && !disk.Exists(spawnfile.Path(ws)) {
		installed = append(installed, runtimes.Builtin)
		i, err := cli.Choose("What should the agents run on?", installed)
		in.Runtime = runtimes.Name(installed[i])
		return err
	}
	return nil
}

func askTemplate(usual string) (string, error) {
	first, _ := builtIn(usual)
	others := slices.DeleteFunc(hire.Templates(), func(t hire.Template) bool { return t.ID == first.ID })
	templates := slices.Insert(others, 0, first)
	var options []string
	for _, t := range templates {
		options = append(options, text.Pad(t.ID, 20)+t.Description)
	}
	i, err := cli.Choose("Which team?", options)
	return templates[i].ID, err
}

func defaultName() string {
	fromGit, _, _ := disk.Document.Run(exec.Command("git", "config", "user.name"))
	return cmp.Or(text.Line(string(fromGit)), os.Getenv("USER"), os.Getenv("LOGNAME"), "Owner")
}
