package apps

import "slices"

// coreStarts are the actions of core commands that need a trusted workspace. Spawn,
// the console and sandbox-exec ask by themselves, since their flags decide.
var coreStarts = map[string][]string{
	"scheduler": {"run", "start"},
	"land":      {"submit", "approve", "undo", "work"},
	"checkout":  {"diff", "shell"},
}

// Starts reports whether an action runs a program, uses a key or does timed work,
// and so needs a trusted workspace.
func Starts(command, action string) bool {
	app, owned := Owning(command)
	if !owned {
		return slices.Contains(coreStarts[command], action)
	}
	if slices.Contains(app.Starts, "*") {
		return !slices.Contains(app.Starts, "!"+action)
	}
	return action == "run-due" || slices.Contains(app.Starts, action)
}
