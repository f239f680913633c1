package agent

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"termlings/cmd/acp/internal/checkpoint"
	"termlings/cmd/acp/internal/loop"
	"termlings/lib/model/conversation"
	"termlings/lib/model/sessionlog"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/sandbox"
	"termlings/lib/sys/xdg"
	"termlings/lib/team/confine"
)

// checkpoints are the [loop.Checkpoints] of a session and its children.
type checkpoints struct {
	agent *Agent

	mu       sync.Mutex
	tree     *checkpoint.Tree
	holders  int
	watchers int
	before   string   // of the open span
	shared   bool     // likewise
	wrote    []string // by file tools, in the open span
	ran      bool     // a command may have run in it
	used     bool
	off      error // why there are none
	warned   bool
}

func checkpointStores() string { return filepath.Join(xdg.State(), "checkpoints") }

func newCheckpoints(a *Agent) *checkpoints {
	dir := disk.Resolve(a.Dir())
	c := &checkpoints{agent: a, tree: checkpoint.Open(dir, filepath.Join(checkpointStores(), sessionlog.FolderName(dir)))}
	if sandbox.Inside() {
		c.off = diag.Hint(errors.New("a teammate has no checkpoints"), "use git")
	}
	return c
}

func (c *checkpoints) Hold(ctx context.Context) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.holders++
	c.settle(ctx)
}

// settle ends or begins a span, if what is open does not fit who is at work.
func (c *checkpoints) settle(ctx context.Context) {
	wanted, shared := c.holders+c.watchers > 0, c.holders == 0
	open := c.before != ""
	if open == wanted && (!open || shared == c.shared && c.wrote == nil) {
		return
	}
	now := c.take(ctx)
	if open {
		c.end(now)
	}
	if wanted {
		c.shared = shared
		c.ran = open
		c.begin(now)
	}
}

// Cover keeps file tools and commands in separate spans. Otherwise an edit that the
// user saves during a command would pass for part of a tool's change to that file.
func (c *checkpoints) Cover(ctx context.Context, paths []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	missed := false
	for _, path := range paths {
		missed = c.tree.Include(path) || missed
	}
	command := len(paths) == 0
	mixed := command && c.wrote != nil || !command && c.ran
	if (missed || mixed) && c.before != "" {
		now := c.take(ctx)
		c.end(now)
		c.begin(now)
	}
	c.ran = command
	for _, path := range paths {
		if relative, inside := c.tree.Relative(path); inside && c.before != "" {
			c.wrote = append(c.wrote, relative)
		}
	}
}

func (c *checkpoints) Release() { c.count(&c.holders, -1) }
func (c *checkpoints) Watch()   { c.count(&c.watchers, 1) }
func (c *checkpoints) Unwatch() { c.count(&c.watchers, -1) }

func (c *checkpoints) count(those *int, by int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	*those += by
	c.settle(context.Background())
}

// take returns "" if there is no checkpoint. The work goes on without it.
func (c *checkpoints) take(ctx context.Context) string {
	if c.off != nil {
		return ""
	}
	c.used = true
	id, err := c.tree.Take(ctx)
	if errors.Is(err, checkpoint.ErrTooLarge) {
		c.off = err
	}
	if ctx.Err() == nil {
		c.warn(err)
	}
	return id
}

func (c *checkpoints) warn(err error) {
	if err != nil && !c.warned {
		c.warned = true
		c.agent.setup.User.Show(loop.Notice{Text: fmt.Sprintf("/rewind will not undo changes to files: %v", err), Warning: true})
	}
}

func (c *checkpoints) begin(now string) {
	c.before = now
	if now != "" {
		c.warn(c.log(sessionlog.Checkpoint{Before: now}))
	}
}

func (c *checkpoints) end(now string) {
	if now != "" {
		c.warn(c.log(sessionlog.Checkpoint{Before: c.before, After: now, Shared: c.shared, Wrote: c.wrote}))
	}
	c.before = ""
	c.wrote = nil
}

func (c *checkpoints) log(span sessionlog.Checkpoint) error {
	return c.agent.Store(sessionlog.Event{Kind: sessionlog.KindCheckpoint, Checkpoint: &span})
}

func (c *checkpoints) close() {
	if c.used {
		checkpoint.Prune(checkpointStores())
	}
}

// changes also returns the checkpoint of the present, if there are any. The lock is held.
func (c *checkpoints) changes(ctx context.Context, span int) (_ []checkpoint.Change, now string, err error) {
	spans := slices.Clone(c.agent.History().Spans[span:])
	if c.off != nil || len(spans) == 0 {
		return nil, "", c.off
	}
	if last := &spans[len(spans)-1]; c.before != "" && last.After == "" { // a call is at work
		if last.After, err = c.tree.Take(ctx); err != nil {
			return nil, "", err
		}
	}
	return c.tree.Changes(ctx, spans)
}

// Changes returns what the session has changed in the work tree, from one of
// [loop.History.Spans] on.
func (a *Agent) Changes(ctx context.Context, span int) ([]checkpoint.Change, error) {
	a.checkpoints.mu.Lock()
	defer a.checkpoints.mu.Unlock()
	changes, _, err := a.checkpoints.changes(ctx, span)
	return changes, err
}

// Guarded returns the paths to which undoing the changes would give content that the
// sandbox does not let a command write. A checkpoint may have caught such a file
// before the sandbox removed it.
func (a *Agent) Guarded(changes []checkpoint.Change) (paths []string) {
	files := sync.OnceValues(func() (*sandbox.Policy, error) { return confine.NewPolicy(a.Gate.Box.Options) })
	for _, change := range changes {
		if !change.Restorable() || change.Was.Kind != checkpoint.File && change.Was.Kind != checkpoint.Link {
			continue
		}
		access := sandbox.Hidden
		if policy, err := files(); err == nil {
			_, access, _ = policy.Resolve(filepath.Join(a.Dir(), change.Path))
		}
		if access != sandbox.Writable {
			paths = append(paths, change.Path)
		}
	}
	return paths
}

// Content returns what a file of a [checkpoint.Change] held.
func (a *Agent) Content(state checkpoint.State) ([]byte, error) {
	return a.checkpoints.tree.Content(state)
}

// A Restored says what became of each path that the session had changed.
type Restored struct {
	Done    []string
	Kept    []string // they are doubtful, and were not to be overwritten
	NotHeld []string
	Stuck   map[string]error
}

// RestoreFiles undoes [Agent.Changes], between turns. Of the paths that somebody else
// may have changed, or that are [Agent.Guarded], it touches only those in overwrite.
// That is itself a span, and so can be undone.
func (a *Agent) RestoreFiles(ctx context.Context, span int, overwrite []string) (restored Restored, err error) {
	c := a.checkpoints
	c.mu.Lock()
	defer c.mu.Unlock()
	changes, before, err := c.changes(ctx, span)
	guarded := a.Guarded(changes)
	var chosen []checkpoint.Change
	for _, change := range changes {
		if !change.Restorable() {
			restored.NotHeld = append(restored.NotHeld, change.Path)
		} else if (change.Doubtful() || slices.Contains(guarded, change.Path)) && !slices.Contains(overwrite, change.Path) {
			restored.Kept = append(restored.Kept, change.Path)
		} else {
			chosen = append(chosen, change)
		}
	}
	chosen = slices.DeleteFunc(chosen, func(change checkpoint.Change) bool { // a folder stays as it is for what is kept in it
		return change.OnlyFolder() && slices.ContainsFunc(restored.Kept, func(kept string) bool { return strings.HasPrefix(kept, change.Path+"/") })
	})
	if len(chosen) == 0 {
		return restored, err
	}
	record := sessionlog.Checkpoint{Before: before, Rewind: true}
	if err := c.log(record); err != nil {
		return restored, err
	}
	restored.Stuck, err = c.tree.Restore(chosen)
	if err != nil {
		record.After = before
		return restored, errors.Join(err, c.log(record))
	}
	for _, change := range chosen {
		if restored.Stuck[change.Path] == nil && !change.OnlyFolder() {
			restored.Done = append(restored.Done, change.Path)
		}
	}
	record.After = c.take(context.Background())
	if record.After == "" {
		return restored, nil
	}
	return restored, c.log(record)
}

// RewindConversation keeps only that many turns, between turns.
func (a *Agent) RewindConversation(kept int) error {
	a.workspace.Ledger.Forget()
	return a.Store(sessionlog.Event{Kind: sessionlog.KindRewind, Rewind: &sessionlog.Rewind{Kept: kept}})
}

// Tell adds a note from the runtime to the conversation, between turns.
func (a *Agent) Tell(words string) error {
	note := conversation.UserText("<runtime>" + words + "</runtime>")
	return a.Store(sessionlog.Event{Kind: sessionlog.KindNote, Message: &note})
}
