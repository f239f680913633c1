package overview

import (
	"context"
	"reflect"
	"slices"
	"time"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/watch"
	"termlings/lib/team/usage"
	"termlings/lib/team/workspace"
)

// A busy team's files are read no more often than this.
const readInterval = 100 * time.Millisecond

// A source reads one part of the view. Each has its own paths to watch, so that a
// heartbeat runs no git and slow git holds up no status.
type source[T any] interface {
	paths() []string
	// read also says when the part could change though no file does, if it could.
	read() (part T, expires time.Time)
}

// Read returns the view as it is now.
func Read(ws workspace.Dir) View {
	now, _ := (&liveSource{ws, usage.NewMeter(ws)}).read()
	work, _ := (&recordSource{ws: ws}).read()
	mirrored, _ := (&branchSource{ws: ws}).read()
	return compose(now, work, mirrored)
}

// Follow calls show with the view, and again whenever it differs, until ctx ends.
// It watches the files that the view comes from, and does not poll. The first views
// may lack branches. Show may keep a view, but must not change it.
func Follow(ctx context.Context, ws workspace.Dir, show func(View)) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	lives := follow[live](ctx, stop, &liveSource{ws, usage.NewMeter(ws)})
	works := follow[records](ctx, stop, &recordSource{ws: ws})
	mirrors := follow[branches](ctx, stop, &branchSource{ws: ws})
	var (
		now              live
		work             records
		mirrored         branches
		hasLive, hasWork bool
		shown            View
	)
	for {
		select {
		case now = <-lives:
			hasLive = true
		case work = <-works:
			hasWork = true
		case mirrored = <-mirrors:
		case <-ctx.Done():
			if err := context.Cause(ctx); err != ctx.Err() {
				return err
			}
			return nil
		}
		if v := compose(now, work, mirrored); hasLive && hasWork && !reflect.DeepEqual(v, shown) {
			shown = v
			show(v)
		}
	}
}

func follow[T any](ctx context.Context, fail func(error), s source[T]) <-chan T {
	parts := make(chan T)
	go func() {
		defer diag.Crash()
		for ctx.Err() == nil {
			if err := followPaths(ctx, s, parts); err != nil {
				fail(err)
			}
		}
	}()
	return parts
}

// followPaths returns when the source has other paths to watch, or ctx ends.
func followPaths[T any](ctx context.Context, s source[T], parts chan<- T) error {
	paths := s.paths()
	watcher, err := watch.New(paths...)
	if err != nil {
		return err
	}
	defer watcher.Close()
	for {
		part, expires := s.read()
		select {
		case parts <- part:
		case <-ctx.Done():
			return nil
		}
		if !slices.Equal(paths, s.paths()) {
			return nil
		}
		var expired <-chan time.Time
		if !expires.IsZero() {
			expired = time.After(time.Until(expires))
		}
		rested := time.After(readInterval)
		select {
		case <-watcher.Changed():
			<-rested
		case <-expired:
		case <-ctx.Done():
			return nil
		}
	}
}
