package spawnfile

import (
	"slices"

	"termlings/lib/team/roster"
	"termlings/lib/team/workspace"
)

// CheckRuntimes returns each different error of [runtimes.Command.Check] for the workspace's agents.
// Agents whose route cannot be read are left out.
func CheckRuntimes(ws workspace.Dir) (errs []error) {
	config, err := Load(ws)
	if err != nil {
		return nil
	}
	env, _ := ws.Environ()
	slugs, _ := roster.Slugs(ws, roster.Agent)
	for _, slug := range slugs {
		command, err := config.Resolve(config.RouteFor(slug))
		if err != nil {
			continue
		}
		if err = command.Check(env); err != nil && !slices.ContainsFunc(errs, func(e error) bool { return e.Error() == err.Error() }) {
			errs = append(errs, err)
		}
	}
	return errs
}

// Models returns, by slug, the model of each agent for which that can be told before a start.
func Models(ws workspace.Dir) map[string]string {
	config, err := Load(ws)
	if err != nil {
		return nil
	}
	env, _ := ws.Environ()
	slugs, _ := roster.Slugs(ws, roster.Agent)
	models := map[string]string{}
	for _, slug := range slugs {
		command, err := config.Resolve(config.RouteFor(slug))
		if err != nil {
			continue
		}
		if connection, _ := command.Runtime.Connect(command.Words, env.Plus(command.Env), nil); connection.Model != "" {
			models[slug] = connection.Model
		}
	}
	return models
}
