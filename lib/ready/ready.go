// Package ready says what the user must still do before a runtime can take a
// first turn. It only reads files, so it cannot tell whether a sign-in is valid.
package ready

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"termlings/lib/diag"
	"termlings/lib/disk"
	"termlings/lib/models"
	"termlings/lib/routing"
	"termlings/lib/team"
	"termlings/lib/workspace"
)

// ErrNotSetUp is wrapped by the error for Claude Code or Codex that this user has
// never set up. A sign-in inside one agent's sandbox would serve no other agent.
var ErrNotSetUp = errors.New("has not been set up for this user")

// Team returns each different error of [Command] for the workspace's agents.
// Agents whose route cannot be read are left out.
func Team(ws workspace.Dir) (errs []error) {
	config, err := routing.Load(ws)
	if err != nil {
		return nil
	}
	env, _ := ws.Environ()
	slugs, _ := team.Slugs(ws, team.Agent)
	for _, slug := range slugs {
		command, err := config.Command(config.RouteFor(slug))
		if err != nil {
			continue
		}
		if err = Command(command, env); err != nil && !slices.ContainsFunc(errs, func(e error) bool { return e.Error() == err.Error() }) {
			errs = append(errs, err)
		}
	}
	return errs
}

// Command returns what keeps a preset's command from working, with the next step.
// A program that is not installed, or that is no known runtime, has no error here.
func Command(command []string, env workspace.Env) (err error) {
	switch name := filepath.Base(command[0]); {
	case name == routing.Builtin && !routing.HasFlag(command, "--acp", "-acp"):
		_, _, err = Model(command[1:], env)
	case !slices.Contains(routing.Installed(), name):
	case name == "claude" && !claudeSetUp(env), name == "codex" && !codexSetUp(command, env):
		err = diag.Hint(fmt.Errorf("%s %w", name, ErrNotSetUp), "run '%s' once by itself and sign in; then 'termlings spawn --all --respawn'", name)
	}
	return err
}

// Model returns the model that the builtin runtime would use, and its arguments
// without the one that names it.
func Model(args []string, env workspace.Env) (model models.Model, rest []string, err error) {
	rest, long := routing.CutFlag(args, "--model")
	rest, short := routing.CutFlag(rest, "-model")
	if model, err = models.Resolve(cmp.Or(long, short), env); errors.Is(err, models.ErrNoModel) {
		err = diag.Hint(models.ErrNoModel, "run 'termlings console --connect', or add -model PROVIDER/NAME to the builtin preset in spawn.json")
	}
	return model, rest, err
}

func claudeSetUp(env workspace.Env) bool {
	var state struct {
		Onboarded bool `json:"hasCompletedOnboarding"`
	}
	_, err := disk.ReadJSON(filepath.Join(cmp.Or(env.Get("CLAUDE_CONFIG_DIR"), env.Get("HOME")), ".claude.json"), &state)
	return state.Onboarded || err != nil // spawn reports a damaged file
}

// codexSetUp gives any settings the benefit of the doubt, since they can name a
// provider that needs no sign-in, or a keyring that holds it.
func codexSetUp(command []string, env workspace.Env) bool {
	folder := cmp.Or(env.Get("CODEX_HOME"), filepath.Join(env.Get("HOME"), ".codex"))
	return disk.Exists(filepath.Join(folder, "auth.json")) || disk.Exists(filepath.Join(folder, "config.toml")) ||
		routing.HasFlag(command, "--oss", "-c", "--config", "-p", "--profile")
}
