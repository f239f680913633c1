package delivery

import (
	"time"

	"termlings/lib/team/mail"
	"termlings/lib/team/presence"
	"termlings/lib/team/runtimes"
	"termlings/lib/team/usage"
)

// A World is all that a [Machine] sees and does. No method may wait for the program.
type World interface {
	// Look returns what the terminal has shown so far.
	Look() Screen
	// Type sends text, which may be empty, and then a key. It sends nothing, and returns
	// false, if the program's state has changed or a person has pressed a key since seen.
	Type(seen Screen, text string, key Key) bool
	// Unread reports whether the program has input that it has not read.
	Unread() bool
	// Restart ends a program that hangs, so that it is started again.
	Restart(why string)
	// Renew starts it again in a new conversation, if it keeps one.
	Renew(why string)

	// Waiting describes the queue, less the mail in hand.
	Waiting(inHand []mail.Item) (Queue, error)
	// Reserve returns the next batch, less the mail in hand. Until release is called,
	// nobody else takes it.
	Reserve(inHand []mail.Item, onlyUrgent bool) (batch []mail.Item, release func(), err error)
	// Envelope returns a message as the program is to read it.
	Envelope(mail.Item) string
	// Finish takes mail out of the queue, as done.
	Finish(items []mail.Item) error
	// SetAside takes it out as undone, and tells its senders why.
	SetAside(items []mail.Item, why string) error
	// Remember stores what the next launcher must know.
	Remember(mail.Progress)

	// InConversation says, by id, which of the mail the model has. It returns nil if that
	// cannot be told. Expected gives a runtime a moment to write down what it has.
	InConversation(items []mail.Item, expected bool) map[string]bool
	// Began and Ended are told of each turn, and of the mail in it.
	Began(items []mail.Item)
	Ended(items []mail.Item, how Ending)
	// Cause says more of a turn that has failed with that message.
	Cause(message string) runtimes.Failure
	// Budget returns why no turn may start, or nil.
	Budget() *usage.Limit

	// Tasks describes each that the agent holds. Stalled returns the id of one that it
	// has no reason to sit on, or "".
	Tasks() []string
	Stalled() string
	// TellReady makes up for lost word of a task that is ready, if tasks last changed in that span.
	TellReady(from, to time.Time)
	// Nudge sends the agent mail about a task.
	Nudge(task string)
	// Alert tells the operator of trouble that has not passed.
	Alert(state presence.State, why string)
	// GiveUp releases the agent's tasks, and tells its manager.
	GiveUp(why string)
}

// A Screen is what a terminal has shown.
type Screen struct {
	// Obstacle is why no text may be typed, apart from a turn or a draft in a composer
	// that can be seen. It may pass at ObstacleEnds with no change on the terminal.
	Obstacle     string
	ObstacleEnds time.Time

	// Reports is set for a program that says when its turns begin and end.
	Reports bool
	InTurn  bool
	// These count, since a state can come and go between two looks. Edits are the keys
	// with which a person has changed a draft.
	Turns, Dialogs, Edits int
	// Questions counts what has looked like one, from a program that reports nothing.
	Questions int
	// Ending and Message are those of the latest turn that is over.
	Ending  Ending
	Message string

	Composer    Composer
	TakesPastes bool
	// Steers and Interrupts say whether those keys may be used.
	Steers, Interrupts bool
	OutputAt           time.Time
}

// An Ending says how a turn has ended.
type Ending int

const (
	Well Ending = iota
	Interrupted
	Failed
)

// A Composer is the place where a prompt is typed.
type Composer int

const (
	Unseen Composer = iota
	Empty
	Holding // a draft, or a menu is open
)

// A Key follows the text that is typed.
type Key int

const (
	NoKey Key = iota
	Submit
	// Steer hands text to the turn that is running, and Interrupt ends that.
	Steer
	Interrupt
)

// A Queue describes the mail that waits.
type Queue struct {
	Any bool
	// Paused is why mail is passed over, if any is.
	Paused string
	// Urgency is the highest of any item.
	Urgency mail.Urgency
	// LastPerson is the id of the newest mail from a person in the next batch.
	LastPerson string
}

// A Report is what a step has to say.
type Report struct {
	// State is empty where the terminal's own holds.
	State presence.State
	Why   string
	// Until is when a failed or limited agent is tried again.
	Until time.Time
	// Refused means that the provider keeps refusing the key or account, which only the operator can mend.
	Refused bool
	// Held says why something that is to be handed over has not been taken.
	Held string
	// Wake is when the next step is due if nothing changes. If it is zero, the next
	// heartbeat will do.
	Wake time.Time
}
