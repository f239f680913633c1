package runtimes

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"termlings/lib/disk"
	"termlings/lib/ids"
	"termlings/lib/models"
	"termlings/lib/ready"
	"termlings/lib/routing"
	"termlings/lib/sessionlog"
	"termlings/lib/text"
	"termlings/lib/workspace"
)

// builtin is our console, on our own agent or with --acp on any other. It needs
// no submit key, since it knows mail by its envelope.
func builtin() Runtime {
	return Runtime{
		Name: "builtin", Title: "builtin", prompt: "›", tool: "console", arguments: builtinArguments, locate: locateSessionFile,
		home: func(_ workspace.Env, dir, _ string, _ bool) (Home, error) { return Home{Dir: dir}, nil },
	}
}

// builtinArguments makes the conversation a file in which the console keeps the
// id of its session, so that it is still known after /new or /fork.
func builtinArguments(l Launch, own []string) (Start, error) {
	start := Start{Conversation: cmp.Or(l.Resume, filepath.Join(l.Home, "current-"+ids.Hex(6)))}
	start.Argv = []string{"--teammate", "--ui=tui", "--system-prompt-file", l.ContextFile, "--session-file", start.Conversation}
	if routing.HasFlag(own, "--acp", "-acp") { // that agent finds its own model and keys
		start.Argv = append(start.Argv, own...)
		return start, nil
	}
	model, own, err := ready.Model(own, l.Env)
	if err != nil {
		return start, err
	}
	if !routing.HasFlag(own, "--store-dir", "-store-dir") {
		start.Argv = append(start.Argv, "--store-dir", filepath.Join(l.Home, "sessions"))
	}
	start.Argv = append(append(start.Argv, "--model="+model.Alias), own...)
	start.Unset, start.Env = models.KeyVariables(), []string{model.Handover()}
	return start, nil
}

// locateSessionFile also looks for the session itself, so that a restart which
// could not continue it fails before the agent is stopped.
func locateSessionFile(l Launch, own []string, file string, _ int64) (string, error) {
	named, err := disk.Read(file)
	if err != nil {
		return "", fmt.Errorf("no session is named in %s", file)
	}
	id := strings.TrimSpace(text.Decode(named))
	if id == "" || routing.HasFlag(own, "--acp", "-acp") {
		return file, nil
	}
	_, long := routing.CutFlag(own, "--store-dir")
	_, short := routing.CutFlag(own, "-store-dir")
	store := cmp.Or(long, short, filepath.Join(l.Home, "sessions"))
	if !filepath.IsAbs(store) {
		store = filepath.Join(l.Dir, store)
	}
	// The agent can write the file, so what it holds is not repeated.
	if _, err := sessionlog.StoreAt(store).Find("", id); err != nil {
		return "", fmt.Errorf("its session is not in %s", store)
	}
	return file, nil
}
