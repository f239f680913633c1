package main

import (
	"context"
	"slices"
	"sync"

	"termlings/lib/sys/watch"
	"termlings/lib/team/apps"
	"termlings/lib/team/workspace"
)

// followOwn keeps work running for each of the workspace's own apps that has timed work,
// as they come, change and go. It returns once ctx has ended, and all that work.
func followOwn(ctx context.Context, ws workspace.Dir, work func(context.Context, source)) error {
	type running struct {
		source
		stop context.CancelFunc
	}
	var current []running
	var working sync.WaitGroup
	defer working.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	for ctx.Err() == nil {
		folders := ownFolders(ws)
		watcher, err := watch.New(append(folders, ws.Path(apps.OwnFolder))...)
		if err != nil {
			return err
		}
		wanted := sources(ws, apps.Own(ws))
		current = slices.DeleteFunc(current, func(r running) bool {
			isStale := !slices.ContainsFunc(wanted, r.equal)
			if isStale {
				r.stop()
			}
			return isStale
		})
		for _, s := range wanted {
			if !slices.ContainsFunc(current, func(r running) bool { return r.equal(s) }) {
				own, stop := context.WithCancel(ctx)
				current = append(current, running{s, stop})
				working.Go(func() { work(own, s) })
			}
		}
		if slices.Equal(folders, ownFolders(ws)) { // or one came before the watcher did
			select {
			case <-watcher.Changed():
			case <-ctx.Done():
			}
		}
		watcher.Close()
	}
	return nil
}

func ownFolders(ws workspace.Dir) (folders []string) {
	for _, m := range apps.Own(ws) {
		folders = append(folders, m.Dir)
	}
	return folders
}

func (s source) equal(other source) bool {
	return s.app == other.app && slices.Equal(s.Command, other.Command) && slices.Equal(s.Watch, other.Watch)
}
