package host

import (
	"context"
	"time"

	"termlings/lib/sys/pty"
)

const (
	// settleTime is the silence after a paste that makes Enter a key of its own.
	settleTime = 4 * time.Millisecond
	// A submit key that began no turn is pressed again after retryTime, at most
	// retries times.
	retryTime = 1500 * time.Millisecond
	retries   = 3
	// lostTime is how long an empty, idle composer takes to prove a paste lost.
	lostTime = 10 * time.Second
)

func bracketed(text string) string { return "\x1b[200~" + text + "\x1b[201~" }

// handOver types text and reports whether the program has taken it.
func (c *courier) handOver(ctx context.Context, text string) bool {
	var before observation
	typed := c.typeIf(func(seen observation) string {
		before = seen
		switch reason, _ := c.obstacle(seen); {
		case reason != "":
			return ""
		case seen.showsComposer:
			return bracketed(text) + c.plan.Runtime().Terminal.Submit
		case seen.takesPastes:
			return bracketed(text)
		case seen.reported:
			return text + "\r"
		}
		return text + "\n"
	})
	switch {
	case !typed:
		return false
	case before.showsComposer:
		return c.awaitRuntimeTurn(ctx, before)
	case before.takesPastes && !(c.awaitSettled(ctx) && c.pressEnter(ctx, &before)):
		return false
	case before.reported:
		return c.awaitTurn(ctx, before)
	}
	return c.awaitRead(ctx)
}

// typeIf types what choose returns, with no key of a person's in between.
func (c *courier) typeIf(choose func(observation) string) bool {
	t := c.terminal
	t.typing.Lock()
	defer t.typing.Unlock()
	input := choose(t.observe())
	if input == "" {
		return false
	}
	t.update(func() { t.seen.inputAt = time.Now() })
	return pty.WriteLines(t.master, []byte(input)) == nil
}

// awaitRuntimeTurn is for a runtime whose submit key answers no dialog, and
// whose composer shows whether the text is waiting.
func (c *courier) awaitRuntimeTurn(ctx context.Context, before observation) bool {
	typedAt := time.Now()
	for pressed := 0; ; {
		seen, waited := c.terminal.observe(), time.Since(typedAt)
		switch {
		case seen.turns > before.turns:
			return true
		case seen.dialogs > before.dialogs, seen.composerEmpty && waited > lostTime:
			return false // a dialog or menu swallowed it
		case waited > retryTime*time.Duration(pressed+1):
			c.status.hold("its mail was typed, but no turn has begun")
			pressed++
			if pressed <= retries {
				c.typeIf(func(seen observation) string {
					if seen.composerEmpty || seen.keyAt.After(before.keyAt) || seen.report != before.report {
						return ""
					}
					return c.plan.Runtime().Terminal.Submit
				})
			}
		}
		limit := retryTime
		if waited > lostTime {
			limit = never
		}
		if !c.changes.wait(ctx, limit) {
			return c.terminal.observe().turns > before.turns
		}
	}
}

// awaitSettled waits until the program has read a paste and finished echoing it.
func (c *courier) awaitSettled(ctx context.Context) bool {
	if !c.awaitRead(ctx) {
		return false
	}
	for deadline := time.Now().Add(echoTime); sleep(ctx, settleTime); {
		if time.Since(c.terminal.observe().outputAt) >= settleTime || time.Now().After(deadline) {
			return true
		}
	}
	return false
}

// pressEnter waits out any dialog, which Enter would answer, and any turn or
// draft that has begun since the paste.
func (c *courier) pressEnter(ctx context.Context, at *observation) bool {
	for {
		var reason string
		if c.typeIf(func(seen observation) string {
			*at, seen.outputAt = seen, time.Time{} // the paste's own echo is no obstacle
			reason, _ = c.obstacle(seen)
			if reason != "" {
				return ""
			}
			return "\r"
		}) {
			return true
		}
		c.status.hold(reason)
		if !c.changes.wait(ctx, echoTime) {
			return false
		}
	}
}

// awaitTurn presses Enter again if no turn begins. It never types the text
// again, since it cannot see whether the program still has it.
func (c *courier) awaitTurn(ctx context.Context, before observation) bool {
	pressedAt := time.Now()
	for pressed := 0; c.terminal.observe().turns == before.turns; {
		if time.Since(pressedAt) >= retryTime && pressed < retries {
			c.status.hold("its mail was typed, but it has not reported a turn")
			c.typeIf(func(seen observation) string {
				if reason, _ := c.obstacle(seen); reason != "" || seen.turns > before.turns {
					return ""
				}
				return "\r"
			})
			pressed = pressed + 1
			pressedAt = time.Now()
		}
		limit := retryTime - time.Since(pressedAt)
		if pressed == retries {
			limit = never
		}
		if !c.changes.wait(ctx, limit) {
			break
		}
	}
	return c.terminal.observe().turns > before.turns
}

// awaitRead waits until the program has read all its input, which would be lost
// with the terminal. The kernel has no event for that, so it looks, ever less
// often.
func (c *courier) awaitRead(ctx context.Context) bool {
	for pause := time.Millisecond; sleep(ctx, pause); pause = min(2*pause, time.Second) {
		if unread, err := pty.Unread(c.terminal.slave); err == nil && unread == 0 {
			return true
		}
		if pause > 100*time.Millisecond {
			c.status.hold("its mail was typed, but it is not reading its terminal")
		}
	}
	return c.terminal.observe().readAllAtEnd
}
