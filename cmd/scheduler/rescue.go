package main

import (
	"context"
	"time"

	"termlings/lib/sys/watch"
	"termlings/lib/team/launcher"
	"termlings/lib/team/presence"
	"termlings/lib/team/workspace"
)

// rescueAgents looks at each heartbeat, since a death changes no file. With no agent to
// watch it sleeps until one starts.
func rescueAgents(ctx context.Context, ws workspace.Dir) error {
	watcher, err := watch.New(launcher.Folder(ws))
	if err != nil {
		return err
	}
	defer watcher.Close()
	rescuer := presence.NewRescuer(ws)
	for ctx.Err() == nil && inPlace(ws) {
		var beat <-chan time.Time
		started := watcher.Changed()
		if rescuer.Look() {
			beat = time.After(presence.Heartbeat)
			started = nil
		}
		select {
		case <-beat:
		case <-started:
		case <-ctx.Done():
		}
	}
	return nil
}
