package host

import (
	"bytes"
	"context"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"termlings/lib/sys/disk"
	"termlings/lib/sys/pty"
	"termlings/lib/sys/screen"
	"termlings/lib/team/launcher"
	"termlings/lib/team/runtimes"
)

const (
	// Output this soon after a resize is a repaint, not activity.
	repaintTime = 1500 * time.Millisecond
	// A runtime that has drawn, not reported and then been silent this long is
	// showing a dialog.
	dialogSilence = 1500 * time.Millisecond
)

// A terminal is the program's PTY and a model of its screen.
type terminal struct {
	master, slave *os.File
	runtime       runtimes.Terminal
	log           *boundedLog
	viewers       viewers
	replies       chan []byte

	// typing keeps keys, replies and mail from landing inside one another.
	typing sync.Mutex
	// writing is set while mail is being typed.
	writing atomic.Bool
	// onTheWay is the file that exists while the program or its input is on the way to
	// another machine, or "".
	onTheWay string
	// typedLines is set if the latest mail went to a terminal that hands over whole lines, and
	// swallowed while a dialog that has opened since may have read it.
	typedLines, swallowed atomic.Bool

	mu          sync.Mutex
	screen      *screen.Screen
	seen        observation
	subscribers []changes
	typed       string // the latest mail
}

// An observation is what the terminal has shown so far.
type observation struct {
	// reportsState and showsComposer are what the runtime's row promises.
	reportsState, showsComposer bool

	reported bool
	report   screen.Report
	// turns and dialogs count those that have begun, since a state can come and go
	// between two looks. edits counts the keys with which a person has changed a draft.
	turns, dialogs, edits int
	inTurn                bool
	turnAt                time.Time
	// questions counts the signs of a dialog from a program that reports nothing.
	questions int
	// ending is the report that ended the latest turn.
	ending screen.Report
	// draft counts what a person has typed since they last submitted.
	draft                      int
	composerEmpty, takesPastes bool
	cramped                    bool // too small to be sure of the composer
	canonical                  bool // the terminal hands over whole lines
	mayBeAsking                bool // the program reports nothing, and shows no bare prompt
	readAllAtEnd               bool // the program ended with no input unread

	resizedAt time.Time
	outputAt  time.Time // any output
	drewAt    time.Time // visible output that was no repaint
	keyAt     time.Time // a person's key
	inputAt   time.Time // that, or mail
}

func (o observation) atStartupDialog() bool {
	return o.reportsState && !o.reported && !o.drewAt.IsZero() && time.Since(o.outputAt) >= dialogSilence
}

// take notes a report. A runtime says "working" again with each tool that it runs.
func (o *observation) take(report screen.Report) {
	if o.inTurn && report.State == "blocked" && report.Kind == "auth" { // a refused key, which opens no dialog
		report.State = "error"
	}
	o.report = report
	o.reported = report.State != "clear" || o.reportsState
	switch report.State {
	case "working":
		if !o.inTurn {
			o.turns++
			o.turnAt = o.outputAt
		}
		o.inTurn = true
	case "blocked":
		o.dialogs++
	case "clear": // as a runtime leaves, which ends no turn of its own
		o.inTurn = o.inTurn && o.reportsState
	default:
		if o.inTurn {
			o.ending = report
		}
		o.inTurn = false
	}
}

// ownSize is that of a terminal which nobody is attached to. In a small one a runtime
// may not draw its composer.
var ownSize = launcher.Size{Cols: 120, Rows: 40}

func openTerminal(size launcher.Size, runtime runtimes.Terminal, log *boundedLog) (t *terminal, err error) {
	if size.Cols == 0 || size.Rows == 0 {
		size = ownSize
	}
	t = &terminal{runtime: runtime, log: log, replies: make(chan []byte, 64), screen: screen.New(size.Cols, size.Rows)}
	t.viewers.terminal = t
	t.seen = observation{reportsState: runtime.ReportsState, showsComposer: runtime.ComposerEmpty != nil, outputAt: time.Now()}
	t.master, t.slave, err = pty.Open(t.screen.Size())
	return t, err
}

// pump reads the program's output until the terminal is closed.
func (t *terminal) pump() {
	defer close(t.replies)
	go func() { // apart, so that a program which is not reading cannot stall its own output
		for reply := range t.replies {
			t.write(reply)
		}
	}()
	for buffer := make([]byte, 64<<10); ; {
		n, err := pty.Read(t.master, buffer)
		if err != nil {
			return
		}
		t.log.Write(buffer[:n])
		t.viewers.show(func() ([]byte, []byte) { return t.feed(buffer[:n]) })
	}
}

// feed returns what attached terminals are to be shown, and how to undo it.
func (t *terminal) feed(output []byte) (forward, undo []byte) {
	t.update(func() {
		effects := t.screen.Feed(output)
		if len(effects.Reply) > 0 {
			select {
			case t.replies <- bytes.Clone(effects.Reply):
			default:
			}
		}
		t.seen.outputAt = time.Now()
		if effects.Drew && time.Since(t.seen.resizedAt) > repaintTime {
			t.seen.drewAt = t.seen.outputAt
		}
		for _, report := range effects.Reports {
			t.seen.take(report)
		}
		if !t.seen.reported && t.typed != "" && asksIn(string(output), t.typed) {
			t.seen.questions++
		}
		forward = effects.Forward
		undo = t.screen.Undo()
	})
	return forward, undo
}

func (t *terminal) update(change func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	change()
	for _, subscriber := range t.subscribers {
		subscriber.announce()
	}
}

func (t *terminal) observe() observation {
	t.mu.Lock()
	defer t.mu.Unlock()
	seen := t.seen
	seen.composerEmpty = seen.showsComposer && t.runtime.ComposerEmpty(t.screen)
	cols, rows := t.screen.Size()
	seen.cramped = cols < 40 || rows < 12
	seen.takesPastes = t.screen.Mode(2004)
	if !seen.reported && !seen.reportsState {
		canonical, _ := pty.Canonical(t.master)
		seen.canonical = canonical || t.onTheWay != "" // the mode of another machine's terminal is not known
		seen.mayBeAsking = !takesLines(t.screen, seen.canonical, t.typed)
	}
	return seen
}

func (t *terminal) text() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.screen.Text()
}

func (t *terminal) write(input []byte) {
	t.typing.Lock()
	defer t.typing.Unlock()
	t.master.Write(input) // fails only once the program has ended
}

// typeIfStill types input unless the terminal has moved on since seen, or is still taking
// earlier input. No key of a person's comes in between. It does not wait for the program.
func (t *terminal) typeIfStill(seen observation, input string) bool {
	if !t.typing.TryLock() {
		return false
	}
	if now := t.observe(); now.report != seen.report || now.turns != seen.turns || now.keyAt != seen.keyAt {
		t.typing.Unlock()
		return false
	}
	t.writing.Store(true)
	t.typedLines.Store(seen.canonical)
	t.update(func() {
		t.seen.inputAt = time.Now()
		t.typed = input
	})
	go func() {
		defer t.typing.Unlock()
		defer t.writing.Store(false)
		pty.WriteLines(t.master, []byte(input)) // fails only once the program has ended
	}()
	return true
}

// hasProgram reports whether the program itself has started.
func (t *terminal) hasProgram() bool {
	return t.observe().reported || pty.IsTaken(t.master) && (t.onTheWay == "" || !disk.Exists(t.onTheWay))
}

func (t *terminal) hasUnread() bool {
	if t.writing.Load() {
		return true
	}
	unread, err := pty.Unread(t.slave)
	// A program that was slow to start finds the mail once it has opened its first dialog.
	seen := t.observe()
	swallowed := t.typedLines.Load() && seen.mayBeAsking && !seen.canonical
	if was := t.swallowed.Swap(swallowed); swallowed && !was {
		t.update(func() { t.seen.questions++ })
	}
	return err != nil || unread > 0 || t.swallowed.Load() || t.onTheWay != "" && disk.Exists(t.onTheWay)
}

// press passes on a person's keys.
func (t *terminal) press(keys []byte) {
	if t.runtime.Suspends { // no shell is there to wake it
		for _, suspend := range []string{"\x1a", "\x1b[122;5u", "\x1b[27;5;122~"} {
			keys = bytes.ReplaceAll(keys, []byte(suspend), nil)
		}
	}
	t.typing.Lock()
	defer t.typing.Unlock()
	t.update(func() {
		draft, pressed := countDraft(t.seen.draft, keys)
		if t.seen.report.State == "blocked" {
			draft = t.seen.draft // the keys answer a dialog
		}
		if draft != t.seen.draft || recalls(keys) {
			t.seen.edits++
		}
		t.seen.draft = draft
		if pressed {
			t.seen.keyAt = time.Now()
			t.seen.inputAt = t.seen.keyAt
		}
	})
	t.master.Write(keys)
}

func (t *terminal) resize(size launcher.Size) {
	t.update(func() {
		if cols, rows := t.screen.Size(); size.Cols > 0 && size.Rows > 0 && (cols != size.Cols || rows != size.Rows) {
			t.screen.Resize(size.Cols, size.Rows)
			t.seen.resizedAt = time.Now()
			cols, rows = t.screen.Size()
			pty.Resize(t.master, cols, rows)
		}
	})
}

// noteUnread looks, while it still can, at what an ended program left unread.
func (t *terminal) noteUnread() {
	readAll := !t.swallowed.Load() && !t.hasUnread()
	t.update(func() { t.seen.readAllAtEnd = readAll })
}

// close lets pump read what is left, and ends any write.
func (t *terminal) close(stopped context.Context) {
	t.master.SetWriteDeadline(time.Now())
	t.slave.Close()
	// Some process outside the agent's tree may hold the terminal open.
	giveUp := func() { t.master.SetReadDeadline(time.Now().Add(time.Second)) }
	if !t.viewers.anyPiped() {
		giveUp()
	}
	context.AfterFunc(stopped, func() {
		giveUp()
		time.AfterFunc(time.Second, t.viewers.disconnect)
	})
}

// changes says that the terminal's observation may have changed.
type changes chan struct{}

func (t *terminal) subscribe() changes {
	c := make(changes, 1)
	t.update(func() { t.subscribers = append(t.subscribers, c) })
	return c
}

func (t *terminal) unsubscribe(c changes) {
	t.update(func() {
		t.subscribers = slices.DeleteFunc(t.subscribers, func(other changes) bool { return other == c })
	})
}

func (c changes) announce() {
	select {
	case c <- struct{}{}:
	default:
	}
}

// wait returns after a change or after limit. It is false once ctx has ended.
func (c changes) wait(ctx context.Context, limit time.Duration) bool {
	select {
	case <-c:
	case <-time.After(limit):
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}
