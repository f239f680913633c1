package host

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"termlings/cmd/spawn/internal/delivery"
	"termlings/lib/sys/diag"
	"termlings/lib/team/launcher"
	"termlings/lib/team/mail"
	"termlings/lib/team/presence"
	"termlings/lib/team/usage"
	"termlings/lib/team/workspace"
)

const (
	// batchLimit bounds one hand-over, though it always takes a whole message.
	batchLimit = 64 << 10
	// quietTime is the silence that shows a program which reports nothing to be ready.
	quietTime = 1200 * time.Millisecond
	// echoTime is how long a person's key may take to show on the screen.
	echoTime = 500 * time.Millisecond
)

// A world is the [delivery.World] of a real terminal and workspace. Only the goroutine
// that steps the machine uses it.
type world struct {
	*host
	ws   workspace.Dir
	slug string
	// seen is what Look last returned a part of.
	seen observation
	// queue is nil once the file may have changed. It was read without queueLess items.
	queue     *delivery.Queue
	queueLess int
	brake     brake
	meter     *usage.Meter
	// beganAt is when the latest turn did.
	beganAt time.Time
	// blockedSince is the start of the last block that the operator was told of.
	blockedSince int64
}

func (w *world) Look() delivery.Screen {
	seen := w.terminal.observe()
	w.seen = seen
	keys := w.plan.Runtime().Terminal
	s := delivery.Screen{
		Reports: seen.reported || seen.reportsState, InTurn: seen.inTurn, Turns: seen.turns, Dialogs: seen.dialogs, Edits: seen.edits,
		Questions: seen.questions, Message: seen.ending.Message, TakesPastes: seen.takesPastes, OutputAt: seen.outputAt,
		Steers: keys.Steers && (!keys.SteerApproves || w.plan.Start.NeverAsks), Interrupts: keys.Interrupt != "",
	}
	s.Obstacle, s.ObstacleEnds = w.obstacle(seen)
	switch {
	case seen.ending.State == "error":
		s.Ending = delivery.Failed
	case seen.ending.State == "idle" && keys.Interrupt != "":
		s.Ending = delivery.Interrupted
	}
	switch {
	case seen.composerEmpty:
		s.Composer = delivery.Empty
	case seen.showsComposer:
		s.Composer = delivery.Holding
	}
	return s
}

// obstacle says why nothing may be typed now, and when that could pass by itself.
func (w *world) obstacle(seen observation) (reason string, ends time.Time) {
	now := time.Now()
	switch state, why := classify(seen); {
	case state == presence.Blocked:
		return why + "; answer with 'termlings attach " + w.slug + "'", ends
	case state == presence.Unknown && (seen.reportsState || seen.reported):
		return why, ends
	case seen.showsComposer && !seen.composerEmpty && seen.cramped:
		return "the terminal that is attached to it is too small to show its composer", ends
	case seen.showsComposer && !seen.composerEmpty && now.Before(seen.resizedAt.Add(echoTime)):
		return "its terminal is being resized", seen.resizedAt.Add(echoTime)
	case !seen.showsComposer && seen.draft > 0:
		return "somebody has typed in its terminal; attach and press Enter or Ctrl-U", ends
	case now.Before(seen.keyAt.Add(echoTime)):
		return "somebody is typing in its terminal", seen.keyAt.Add(echoTime)
	case !seen.reported && now.Before(seen.outputAt.Add(quietTime)):
		return "it reports no state, and its terminal is not yet quiet", seen.outputAt.Add(quietTime)
	case seen.mayBeAsking:
		return "it reports no state, and its screen may be a dialog; see 'termlings attach " + w.slug + "'", ends
	}
	return "", ends
}

func (w *world) Type(s delivery.Screen, text string, key delivery.Key) bool {
	keys := w.plan.Runtime().Terminal
	if text != "" && (s.Composer != delivery.Unseen || s.TakesPastes) {
		text = "\x1b[200~" + text + "\x1b[201~"
	}
	switch {
	case key == delivery.Steer:
		text += keys.Steer
	case key == delivery.Interrupt:
		text += keys.Interrupt
	case key == delivery.NoKey:
	case s.Composer != delivery.Unseen:
		text += keys.Submit
	case s.Reports || s.TakesPastes:
		text += "\r"
	default:
		text += "\n"
	}
	return w.terminal.typeIfStill(w.seen, text)
}

func (w *world) Unread() bool { return w.terminal.hasUnread() }

func (w *world) Restart(why string) { w.restart(launcher.End{Crash: why}) }

func (w *world) Renew(why string) {
	if w.transcript().Exists() {
		w.restart(launcher.End{Crash: why, Repair: true, Renew: true})
	}
}

func (w *world) Waiting(inHand []mail.Item) (delivery.Queue, error) {
	if w.queue != nil && w.queueLess == len(inHand) {
		return *w.queue, nil
	}
	batch, paused, err := w.next(inHand, false)
	queue := delivery.Queue{Any: len(batch) > 0}
	if paused {
		queue.Paused = w.brake.reason()
	}
	for _, item := range batch {
		if queue.Urgency != mail.Interrupt {
			queue.Urgency = cmp.Or(item.Urgency, queue.Urgency)
		}
		if !item.Automatic() {
			queue.LastPerson = item.ID
		}
	}
	if err == nil {
		w.queue = &queue
		w.queueLess = len(inHand)
	}
	return queue, err
}

// next puts urgent mail first.
func (w *world) next(inHand []mail.Item, onlyUrgent bool) (batch []mail.Item, paused bool, err error) {
	except := mail.IDs(inHand)
	urgent, err := mail.Urgent(w.ws, w.slug)
	batch = slices.DeleteFunc(urgent, func(item mail.Item) bool { return slices.Contains(except, item.ID) })
	if err == nil && !onlyUrgent {
		var usual []mail.Item
		usual, paused, err = mail.Next(w.ws, w.slug, batchLimit, append(except, mail.IDs(batch)...))
		batch = append(batch, usual...)
	}
	const overhead = 100 // of an envelope
	size := 0
	for i, item := range batch {
		size += len(item.Text) + overhead
		if size > batchLimit && i > 0 {
			return batch[:i], paused, err
		}
	}
	return batch, paused, err
}

func (w *world) Reserve(inHand []mail.Item, onlyUrgent bool) (batch []mail.Item, release func(), err error) {
	w.queue = nil
	if err := w.ws.CheckUntracked(workspace.Store); err != nil {
		return nil, nil, fmt.Errorf("%w; %s", err, diag.HintOf(err))
	}
	release = mail.Reserve(w.ws, w.slug, 3*time.Second)
	if batch, _, err = w.next(inHand, onlyUrgent); err != nil {
		release()
	}
	return batch, release, err
}

func (w *world) Envelope(item mail.Item) string {
	pasteLimit := w.plan.Runtime().Terminal.LongestPaste
	if pasteLimit > 0 && len(item.Text) > pasteLimit {
		item.Text = fmt.Sprintf("%s\n[%d more bytes did not fit; 'termlings conversation --json' has the whole message]",
			strings.ToValidUTF8(item.Text[:pasteLimit], ""), len(item.Text)-pasteLimit)
	}
	return w.plan.Runtime().Defuse(item.Envelope(w.ws))
}

func (w *world) Finish(items []mail.Item) error {
	w.queue = nil
	return warned(mail.Remove(w.ws, w.slug, items))
}

func (w *world) SetAside(items []mail.Item, why string) error {
	w.queue = nil
	return warned(mail.Fail(w.ws, w.slug, items, why))
}

func warned(err error) error {
	if err != nil {
		diag.Warnf("%v", err)
	}
	return err
}

// Remember publishes a turn first, so that no reader finds an idle agent with no mail.
func (w *world) Remember(p mail.Progress) {
	if p.Begun {
		w.status.show(w.seen, delivery.Report{State: presence.Working})
	}
	p.Turns = w.brake.turns
	warned(mail.WriteProgress(w.ws, w.slug, p))
}

func (w *world) Budget() *usage.Limit { return w.meter.Check(w.slug) }
