package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"termlings/lib/sys/disk"
	"termlings/lib/sys/jsonx"
	"termlings/lib/sys/when"
	"termlings/lib/team/apps"
	"termlings/lib/team/due"
	"termlings/lib/team/trust"
	"termlings/lib/team/workspace"
)

const (
	askLimit = 30 * time.Second
	runLimit = 30 * time.Minute
)

// A source is the timed work of one app, as its manifest declares it.
type source struct {
	ws  workspace.Dir
	app string
	apps.DueWork
}

// A firing is one message that an app sent, or one run of other work.
type firing struct {
	App     string          `json:"app"`
	FiredAt int64           `json:"firedAt"`
	ID      string          `json:"id,omitempty"`
	Title   string          `json:"title,omitempty"`
	DueAt   int64           `json:"dueAt,omitempty"`
	To      []string        `json:"to,omitempty"`
	Result  json.RawMessage `json:"result,omitempty"`
}

func sources(ws workspace.Dir, manifests []apps.Manifest) (list []source) {
	for _, m := range manifests {
		if m.Due != nil {
			list = append(list, source{ws, m.ID, *m.Due})
		}
	}
	return list
}

// paths returns the files whose changes can move the time that s is next due.
func (s source) paths() []string {
	paths := []string{s.ws.ConfigPath(), trust.RecordPath(s.ws)} // they switch it on and off
	for _, path := range s.Watch {
		paths = append(paths, s.ws.Path(path))
	}
	return paths
}

// next returns when s is next due, or the zero time.
func (s source) next(ctx context.Context) (time.Time, error) {
	out, err := s.call(ctx, "next-due", askLimit)
	if err != nil {
		return time.Time{}, err
	}
	var answer struct {
		At *int64 `json:"nextDueAt" jsonx:"truncate"` // a workspace's own app may answer with a fraction
	}
	if err := jsonx.Unmarshal(out, &answer); err != nil {
		return time.Time{}, fmt.Errorf("the answer of %s next-due: %w", strings.Join(s.Command, " "), err)
	}
	return when.Loaded(answer.At), nil
}

func isDue(next time.Time) bool { return !next.IsZero() && !next.After(time.Now()) }

// run leaves the work to another pass that is already at it, or has just done it.
func (s source) run(ctx context.Context) ([]firing, error) {
	turn, err := disk.TryLock(s.ws.Path("store", "scheduler", s.app))
	if errors.Is(err, disk.ErrLocked) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer turn.Release()
	if next, err := s.next(ctx); err != nil || !isDue(next) {
		return nil, err
	}
	out, err := s.call(ctx, "run-due", runLimit)
	if sent, isMail := s.sentMail(out); isMail {
		return sent, err // some mail can go out while other mail fails
	}
	if err != nil {
		return nil, err
	}
	f := firing{App: s.app, FiredAt: time.Now().UnixMilli()}
	if json.Valid(out) {
		f.Result = bytes.TrimSpace(out)
	}
	return []firing{f}, nil
}

// sentMail returns a firing for each message, if out is a [due.Report].
func (s source) sentMail(out []byte) (fired []firing, isMail bool) {
	var report struct {
		Sent *[]due.Message `json:"sent"`
	}
	if err := jsonx.Unmarshal(out, &report); err != nil || report.Sent == nil {
		return nil, false
	}
	now := time.Now().UnixMilli()
	for _, m := range *report.Sent {
		fired = append(fired, firing{App: s.app, FiredAt: now, ID: m.ID, Title: m.Title, DueAt: m.At, To: m.To})
	}
	return fired, true
}

// pass runs each source that has something due. A slow or failing one holds up
// no other.
func pass(ctx context.Context, sources []source) ([]firing, error) {
	fired := make([][]firing, len(sources))
	errs := make([]error, len(sources))
	var running sync.WaitGroup
	for i, s := range sources {
		running.Go(func() {
			next, err := s.next(ctx)
			if err == nil && isDue(next) {
				fired[i], err = s.run(ctx)
			}
			errs[i] = err
		})
	}
	running.Wait()
	return slices.Concat(fired...), errors.Join(errs...)
}
