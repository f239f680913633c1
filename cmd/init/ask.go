package main

import (
	"cmp"
	"os"
	"os/exec"

	"termlings/lib/sys/cli"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/text"
	"termlings/lib/team/hire"
	"termlings/lib/team/roster"
	"termlings/lib/team/runtimes"
	"termlings/lib/team/spawnfile"
	"termlings/lib/team/workspace"
)

// ask puts the questions that neither a flag nor a file of ws has answered.
func (in *input) ask(ws workspace.Dir) (err error) {
	diag.Notef("setting up %s; Enter takes the answer in brackets, Ctrl-C cancels", ws)
	if in.Template == "" {
		if in.Template, err = askTemplate(); err != nil {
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
	if goal, _ := ws.Goal(); in.Goal == "" && goal == "" {
		if in.Goal, err = cli.Ask("What should the team achieve? (Or write GOAL.md later.)", ""); err != nil {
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

func askTemplate() (string, error) {
	var options []string
	for _, t := range hire.Templates() {
		options = append(options, text.Pad(t.ID, 20)+t.Description)
	}
	i, err := cli.Choose("Which team?", options)
	return hire.Templates()[i].ID, err
}

func defaultName() string {
	fromGit, _, _ := disk.Document.Run(exec.Command("git", "config", "user.name"))
	return cmp.Or(text.Line(string(fromGit)), os.Getenv("USER"), os.Getenv("LOGNAME"), "Owner")
}
