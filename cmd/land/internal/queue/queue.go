// Package queue works through a workspace's landings, one at a time. Each step is
// stored before the next begins, so a new worker goes on where a killed one was.
package queue

import (
	"errors"
	"path/filepath"
	"slices"

	"termlings/cmd/land/internal/advance"
	"termlings/lib/app/landings"
	"termlings/lib/app/requests"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/git"
	"termlings/lib/sys/watch"
	"termlings/lib/team/checkout"
	"termlings/lib/team/trust"
	"termlings/lib/team/workspace"
)

// Work returns when no landing can move without a reviewer, or at once if another
// process is at work. While a landing waits for the operator's files, so does Work.
func Work(ws workspace.Dir) error {
	for {
		ownership, err := disk.Own(landings.WorkerPath(ws))
		if errors.Is(err, disk.ErrLocked) {
			return nil
		}
		if err != nil {
			return err
		}
		err = drain(ws)
		ownership.Release()
		if err != nil {
			return err
		}
		// Whoever added a landing just now saw a worker, and started none.
		if next, _, err := pick(ws); err != nil || next == nil {
			return err
		}
	}
}

func drain(ws workspace.Dir) error {
	var watcher *watch.Watcher
	var watched []string
	defer func() {
		if watcher != nil {
			watcher.Close()
		}
	}()
	for {
		next, awaited, err := pick(ws)
		switch {
		case err != nil:
			return err
		case next != nil:
			if err := step(ws, *next); err != nil && !errors.Is(err, landings.ErrDecided) {
				return err
			}
		case len(awaited) == 0:
			return nil
		case slices.Equal(awaited, watched):
			<-watcher.Changed()
		default: // watch first, and then look again
			if watcher != nil {
				watcher.Close()
			}
			watched = awaited
			watcher, err = watch.New(append([]string{landings.OpenFolder(ws), requests.Paths(ws)[0]}, awaited...)...)
			if err != nil {
				return err
			}
		}
	}
}

// pick returns the landing to work on, or else the paths that landings wait for.
func pick(ws workspace.Dir) (next *landings.Landing, awaited []string, err error) {
	open, err := landings.Open(ws)
	if err != nil {
		return nil, nil, err
	}
	for _, l := range open { // what a crash interrupted comes first
		if l.State.Final() || l.State == landings.Moving {
			return &l, nil, nil
		}
	}
	for _, l := range open {
		switch {
		case l.State == landings.InReview && !answered(ws, l), landings.Ahead(open, l) != nil:
		case l.State == landings.Waiting:
			paths := obstacle(ws, l)
			if paths == nil {
				return &l, nil, nil
			}
			awaited = append(awaited, paths...)
		default:
			return &l, nil, nil
		}
	}
	return nil, awaited, nil
}

// obstacle returns what to watch, or nil if the landing is worth another try.
func obstacle(ws workspace.Dir, l landings.Landing) []string {
	project, err := checkout.Open(ws)
	if err == nil && trust.Require(ws) != nil {
		return []string{trust.RecordPath(ws), ws.ConfigPath(), filepath.Join(project.Common, "index")}
	}
	var obstacle *advance.Obstacle
	if err != nil || l.Onto == "" || !errors.As(moveOf(project, l).Obstacle(), &obstacle) {
		return nil
	}
	// If the operator has committed what was in the way, the author must hear of it.
	if len(obstacle.Files) > 0 && project.Repo.Commit("refs/heads/"+l.Target) != l.Onto {
		if changes, _ := project.Repo.Changes(l.Onto, "refs/heads/"+l.Target); slices.ContainsFunc(changes, func(c git.Change) bool { return slices.Contains(obstacle.Files, c.Path) }) {
			return nil
		}
	}
	// A commit writes the index first, and moves the branch afterwards.
	return append(obstacle.Watch, filepath.Join(project.Common, "refs", "heads", l.Target))
}

func moveOf(p *checkout.Project, l landings.Landing) advance.Move {
	return advance.Move{Repo: p.Repo, Common: p.Common, Branch: l.Target, From: l.Onto, To: l.Tip(), Why: "termlings land " + l.ID}
}

// step takes a landing to its next state. An error is one of the store's.
func step(ws workspace.Dir, l landings.Landing) error {
	switch {
	case l.State.Final():
		return conclude(ws, l)
	case l.State == landings.InReview:
		return takeAnswer(ws, l)
	}
	a := &attempt{Landing: l, ws: ws}
	err := a.run()
	if err == nil || errors.Is(err, landings.ErrDecided) {
		return err
	}
	return a.fail(err)
}
