package host

import (
	"context"
	"fmt"
	"strings"
	"time"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/watch"
	"termlings/lib/team/launcher"
	"termlings/lib/team/mail"
	"termlings/lib/team/presence"
	"termlings/lib/team/workspace"
)

const (
	// batchLimit bounds one hand-over, though it always takes a whole message.
	batchLimit = 64 << 10
	// quietTime is the silence that shows a program which reports nothing to be ready.
	quietTime = 1200 * time.Millisecond
	// echoTime is how long a person's key may take to show on the screen.
	echoTime = 500 * time.Millisecond
	never    = 24 * time.Hour
)

// A courier types an agent's mail into its terminal when it is safe to.
type courier struct {
	*host
	changes changes
	queue   *watch.Watcher
	brake   brake
}

// deliver runs the courier until ctx ends.
func (h *host) deliver(ctx context.Context) {
	ws, slug := h.plan.Workspace, h.plan.Caller.Slug
	c := &courier{host: h, changes: h.terminal.subscribe(), brake: brake{ws: ws, slug: slug}}
	path, err := mail.QueuePath(ws, slug)
	if err == nil {
		mail.MakeQueue(ws, slug) // the watch works without
		c.queue, err = watch.New(path)
	}
	if err != nil {
		h.status.hold("the launcher cannot watch its queue: " + err.Error())
		return
	}
	defer c.queue.Close()
	for opening := h.plan.Start.Opening; opening != "" && ctx.Err() == nil; {
		if c.awaitReady(ctx) && c.handOver(ctx, opening) {
			opening = ""
		}
	}
	for ctx.Err() == nil {
		items, held, err := mail.Next(ws, slug, 0)
		if err == nil && len(items) == 0 {
			reason := ""
			if held {
				reason = c.brake.reason()
			}
			h.status.hold(reason)
			select {
			case <-c.queue.Changed():
			case <-ctx.Done():
			}
			continue
		}
		if err == nil && c.awaitReady(ctx) {
			err = c.deliverBatch(ctx)
		}
		if err != nil {
			h.status.hold(err.Error())
			sleep(ctx, presence.Heartbeat)
		}
	}
}

func sleep(ctx context.Context, d time.Duration) bool { return changes(nil).wait(ctx, d) }

// awaitReady is false if the queue changes or ctx ends first.
func (c *courier) awaitReady(ctx context.Context) bool {
	for {
		reason, lasts := c.obstacle(c.terminal.observe())
		if reason == "" {
			return true
		}
		c.status.hold(reason)
		select {
		case <-c.changes:
		case <-time.After(lasts):
		case <-c.queue.Changed():
			return false
		case <-ctx.Done():
			return false
		}
	}
}

// obstacle says why nothing may be typed now, and how long that could last
// without any change on the terminal.
func (c *courier) obstacle(seen observation) (reason string, lasts time.Duration) {
	left := func(since time.Time, d time.Duration) time.Duration { return d - time.Since(since) }
	switch state, why := classify(seen); {
	case state == presence.Working:
		return "it is working, and gets its mail when the turn ends", never
	case state == presence.Blocked:
		return why + "; answer with 'termlings attach " + c.plan.Caller.Slug + "'", never
	case state != presence.Idle && (seen.reportsState || seen.reported):
		return why, dialogSilence
	case seen.showsComposer && !seen.composerEmpty:
		return "a draft or a menu is open in its terminal", never
	case !seen.showsComposer && seen.draft > 0:
		return "somebody has typed in its terminal; attach and press Enter or Ctrl-U", never
	case left(seen.keyAt, echoTime) > 0:
		return "somebody is typing in its terminal", left(seen.keyAt, echoTime)
	case !seen.reported && left(seen.outputAt, quietTime) > 0:
		return "it reports no state, and its terminal is not yet quiet", left(seen.outputAt, quietTime)
	}
	return "", 0
}

func (c *courier) deliverBatch(ctx context.Context) error {
	ws, slug := c.plan.Workspace, c.plan.Caller.Slug
	defer mail.Reserve(ws, slug, 3*time.Second)()
	items, _, err := mail.Next(ws, slug, batchLimit)
	if err != nil || len(items) == 0 {
		return err
	}
	if err := ws.CheckUntracked(workspace.Store); err != nil {
		return fmt.Errorf("%w; %s", err, diag.HintOf(err))
	}
	var envelopes []string
	size := 0
	for _, item := range items {
		envelope := c.envelope(item)
		size += len(envelope)
		if size > batchLimit && len(envelopes) > 0 {
			break
		}
		envelopes = append(envelopes, envelope)
	}
	if !c.handOver(ctx, strings.Join(envelopes, "\n")) {
		return nil
	}
	c.status.hold("") // publishes the turn before the queue shows that it has begun
	c.brake.count(items[:len(envelopes)], time.Now())
	// Typing the batch again would cost a turn each time, so only this is retried.
	err = mail.Remove(ws, slug, items[:len(envelopes)])
	for err != nil && sleep(ctx, presence.Heartbeat) {
		diag.Warnf("%v", err)
		c.status.hold("mail that it has taken cannot be removed from the queue: " + err.Error())
		err = mail.Remove(ws, slug, items[:len(envelopes)])
	}
	if c.record.Conversation != "" && !c.record.HadTurn {
		c.updateRecord(func(r *launcher.Record) { r.HadTurn = true })
	}
	return err
}

func (c *courier) envelope(item mail.Item) string {
	pasteLimit := c.plan.Runtime().Terminal.LongestPaste
	if pasteLimit > 0 && len(item.Text) > pasteLimit {
		item.Text = fmt.Sprintf("%s\n[%d more bytes did not fit; 'termlings conversation --json' has the whole message]",
			strings.ToValidUTF8(item.Text[:pasteLimit], ""), len(item.Text)-pasteLimit)
	}
	return c.plan.Runtime().Defuse(item.Envelope(c.plan.Workspace))
}
