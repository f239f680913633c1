package main

import (
	"cmp"
	"os/exec"
	"strings"

	"termlings/cmd/init/internal/survey"
	"termlings/lib/sys/cli"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/gitdir"
	"termlings/lib/sys/text"
	"termlings/lib/team/checkout"
	"termlings/lib/team/spawnfile"
	"termlings/lib/team/workspace"
)

// surveyProject returns nil outside git, where nothing lands.
func surveyProject(ws workspace.Dir) *survey.Project {
	if _, isTop := gitdir.At(ws.Project()); !isTop {
		if _, err := checkout.Open(ws); err != nil {
			return nil
		}
	}
	project, err := survey.Of(ws.Project())
	if err != nil {
		diag.Warnf("proposing no check: %v", err)
		return nil
	}
	return &project
}

// storedCommands returns the check and the set-up command that ws has.
func storedCommands(ws workspace.Dir) (survey.Commands, error) {
	config, err := ws.Config()
	if err != nil {
		return survey.Commands{}, err
	}
	routes, err := spawnfile.Load(ws)
	return survey.Commands{Check: config.Settings.Land.Check, Setup: routes.TeamWorkplace().Setup}, err
}

// propose fills in the commands that neither a flag nor ws has.
func (in *input) propose(ws workspace.Dir, project survey.Project, ask bool) error {
	stored, err := storedCommands(ws)
	if err != nil {
		return err
	}
	found := project.Commands()
	if in.Check == nil && stored.Check == "" {
		in.Check = &found.Check
		if ask {
			found.Check, err = askCommand("What must pass before work lands?", found.Check)
		}
	}
	if err == nil && in.Setup == nil && stored.Setup == "" {
		in.Setup = &found.Setup
		if ask {
			found.Setup, err = askCommand("What sets up a new clone?", found.Setup)
		}
	}
	return err
}

func askCommand(question, proposal string) (string, error) {
	const none = "none"
	answer, err := cli.Ask(question+" (Or: none)", cmp.Or(proposal, none))
	if strings.EqualFold(answer, none) {
		return "", err
	}
	return answer, err
}

func addCheck(ws workspace.Dir, command *string) error {
	if command == nil || strings.TrimSpace(*command) == "" {
		return nil
	}
	return ws.UpdateConfig(func(config *workspace.Config) error {
		if config.Settings.Land.Check != "" {
			return disk.ErrUnchanged
		}
		config.Settings.Land.Check = *command
		return nil
	})
}

func addSetup(ws workspace.Dir, command *string) error {
	if command == nil || strings.TrimSpace(*command) == "" {
		return nil
	}
	return spawnfile.AddSetup(ws, *command)
}

// noteLanding says how work will land, now that ws is made.
func noteLanding(ws workspace.Dir, in input, inGit bool) error {
	stored, err := storedCommands(ws)
	if err != nil {
		return err
	}
	noteCommand("check", stored.Check, in.Check, "settings.land.check in workspace.json")
	noteCommand("set-up command", stored.Setup, in.Setup, "setup in spawn.json")
	land, err := ws.Land()
	if err != nil || !inGit && land.Check+land.Review == "" {
		return err
	}
	if land.Check == "" {
		diag.Warnf("there is no check, so commits will land untested; set settings.land.check in %s to the command that runs your tests", ws.ConfigPath())
	}
	if land.Review != "" {
		diag.Notef("each landing waits for the approval of %s (settings.land.review)", land.Review)
	}
	if _, err := checkout.Open(ws); err != nil {
		diag.Warnf("nothing can land yet: %v; %s", err, diag.HintOf(err))
	}
	return nil
}

func noteCommand(what, stored string, wanted *string, place string) {
	if stored == "" {
		return
	}
	if wanted != nil && *wanted != stored {
		diag.Warnf("keeping the %s that is already set, since init overwrites nothing", what)
	}
	diag.Notef("the %s is: %s (%s)", what, stored, place)
	words, _ := text.Fields(stored)
	if len(words) == 0 || strings.ContainsAny(words[0], "./=$(") {
		return
	}
	if exec.Command("/bin/sh", "-c", `command -v "$1"`, "sh", words[0]).Run() != nil {
		diag.Warnf("%s is not on PATH; install it before you start the team", words[0])
	}
}
