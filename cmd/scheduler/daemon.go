package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/watch"
	"termlings/lib/team/apps"
	"termlings/lib/team/due"
	"termlings/lib/team/mail"
	"termlings/lib/team/roster"
	"termlings/lib/team/trust"
	"termlings/lib/team/workspace"
)

// serve is the daemon. It ends on a signal, or when its workspace is deleted.
func serve(ws workspace.Dir, sources []source, report func(firing)) error {
	ctx, cancel := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	defer cancel()
	ownership, err := disk.Own(due.SchedulerOwnerPath(ws))
	if errors.Is(err, disk.ErrLocked) {
		pid, _ := due.SchedulerRunning(ws)
		return diag.Hint(fmt.Errorf("a scheduler is already running, as process %d", pid), "'termlings scheduler stop' ends it")
	} else if err != nil {
		return err
	}
	defer ownership.Release()
	disk.Write(due.SchedulerMarkPath(ws), nil, disk.Disposable) // without it, only its death goes unnoticed
	defer os.Remove(due.SchedulerMarkPath(ws))
	announce(ws, "Scheduler started")
	log := logOf(ws, os.Stdout, os.Stderr)
	errs := make([]error, len(sources))
	var working sync.WaitGroup
	for i, s := range sources {
		working.Go(func() {
			defer cancel()
			errs[i] = (&worker{source: s, report: report, log: log}).loop(ctx)
		})
	}
	working.Go(func() {
		if err := rescueAgents(ctx, ws); err != nil {
			diag.Report(err)
		}
	})
	ownErr := followOwn(ctx, ws, func(ctx context.Context, s source) {
		if err := (&worker{source: s, report: report, log: log}).loop(ctx); err != nil {
			diag.Report(err)
		}
	})
	cancel()
	working.Wait()
	if inPlace(ws) {
		announce(ws, "Scheduler stopped")
	}
	return errors.Join(append(errs, ownErr)...)
}

// inPlace reports whether others can still find this daemon, and so stop it.
func inPlace(ws workspace.Dir) bool { return disk.Exists(due.SchedulerOwnerPath(ws)) }

func announce(ws workspace.Dir, text string) {
	if err := mail.Announce(ws, mail.Scheduler(), text); err != nil {
		diag.Report(err)
	}
}

// A worker runs one source whenever it is due.
type worker struct {
	source
	report func(firing)
	log    *boundedLog

	// pause grows while the source fails or stays due, so that it cannot spin.
	pause     time.Duration
	lastError string
}

func (w *worker) loop(ctx context.Context) error {
	watcher, err := watch.New(w.paths()...)
	if err != nil {
		return err
	}
	defer watcher.Close()
	for ctx.Err() == nil && inPlace(w.ws) {
		w.log.makeRoom()
		next, err := w.nextIfOn(ctx)
		if err != nil {
			w.backOff(ctx, err, watcher.Changed())
			continue
		}
		if isDue(next) {
			if err = w.work(ctx); err == nil {
				next, err = w.nextIfOn(ctx)
			}
		}
		if err != nil || isDue(next) {
			w.backOff(ctx, err, nil) // the changes may be the failed run's own
			continue
		}
		w.pause, w.lastError = 0, ""
		rung, silence := alarm(next)
		select {
		case <-rung:
		case <-watcher.Changed():
		case <-ctx.Done():
		}
		silence()
	}
	return nil
}

// nextIfOn returns when the source is next due, which is never while its app is off.
// Work that is due waits, with an error, until the workspace is trusted.
func (w *worker) nextIfOn(ctx context.Context) (time.Time, error) {
	if set, err := apps.Resolve(w.ws, roster.Member{Kind: roster.Human}); !set.Has(w.app) {
		return time.Time{}, err
	}
	next, err := w.next(ctx)
	if err == nil && isDue(next) {
		err = trust.Require(w.ws)
	}
	return next, err
}

func (w *worker) work(ctx context.Context) error {
	fired, err := w.run(ctx)
	for _, f := range fired {
		w.report(f)
	}
	return err
}

func (w *worker) backOff(ctx context.Context, err error, mended <-chan struct{}) {
	if err != nil && ctx.Err() == nil && err.Error() != w.lastError {
		w.lastError = err.Error()
		diag.Report(err)
	}
	w.pause = min(max(2*w.pause, 250*time.Millisecond), time.Minute)
	select {
	case <-time.After(w.pause):
	case <-mended:
	case <-ctx.Done():
	}
}

// alarm returns a channel that is ready when the wall clock reaches at, or
// sooner, and never for the zero time.
func alarm(at time.Time) (rung <-chan time.Time, silence func()) {
	if at.IsZero() {
		return nil, func() {}
	}
	if rung, silence, err := wallAlarm(at); err == nil {
		return rung, silence
	}
	// Go's timers stand still during a suspend and ignore a change of the clock.
	return time.After(min(time.Until(at), time.Minute)), func() {}
}
