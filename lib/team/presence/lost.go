package presence

import (
	"termlings/lib/team/launcher"
	"termlings/lib/team/roster"
	"termlings/lib/team/workspace"
)

// Lost returns a trouble of the kind offline for each agent that nobody has
// stopped, and that no process is left to start again.
func Lost(ws workspace.Dir) (troubles []Trouble, err error) {
	slugs, err := roster.Slugs(ws, roster.Agent)
	for _, slug := range slugs {
		if _, running := launcher.Running(ws, slug); running {
			continue
		}
		record, found, readErr := launcher.Read(ws, slug)
		if readErr == nil && found && record.End == nil {
			why := "a kill, a reboot or a move of the project ended it; start it with 'termlings spawn " + slug + "'"
			troubles = append(troubles, Trouble{Agent: slug, Kind: string(Offline), Why: why})
		}
	}
	return troubles, err
}
