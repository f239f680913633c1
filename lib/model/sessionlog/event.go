// Package sessionlog stores the sessions of the agent runtime, each as an
// append-only log with one writer at a time. termlings-session(5) is the format.
package sessionlog

import (
	"time"

	"termlings/lib/model/conversation"
	"termlings/lib/sys/jsonx"
)

// Version is that of the format. It rises only for a change that an older
// reader would misread; new kinds and fields need none.
const Version = 1

// A Kind says which fields of an [Event] are set. Readers skip unknown kinds.
type Kind string

const (
	KindSession  Kind = "session"  // Session and Settings; always the first
	KindMessage  Kind = "message"  // Message; from a model Usage, from a tool View and Seen
	KindNote     Kind = "note"     // Message, from the runtime to the model; Settings if it tells of them
	KindPlan     Kind = "plan"     // Plan
	KindSettings Kind = "settings" // Settings
	KindState    Kind = "state"    // State, and Error if that is Failed
	// KindQueued is a Message that waits for its turn, until a later event has the same Queued.
	KindQueued     Kind = "queued"
	KindTask       Kind = "task"       // Task
	KindCompaction Kind = "compaction" // Compaction, and Usage
	KindCheckpoint Kind = "checkpoint" // Checkpoint
	KindRewind     Kind = "rewind"     // Rewind
)

// An Event is one line of a log.
type Event struct {
	Kind       Kind                  `json:"kind"`
	Time       int64                 `json:"ts"` // Unix milliseconds
	Session    *Header               `json:"session,omitempty"`
	Message    *conversation.Message `json:"message,omitempty"`
	Usage      *conversation.Usage   `json:"usage,omitempty"`
	View       *View                 `json:"view,omitempty"`
	Seen       *Seen                 `json:"seen,omitempty"`
	Plan       []Step                `json:"plan,omitzero"`
	Settings   *Settings             `json:"settings,omitempty"`
	State      State                 `json:"state,omitempty"`
	Error      string                `json:"error,omitempty"`
	Queued     string                `json:"queued,omitempty"`
	Typed      string                `json:"typed,omitempty"` // what the user wrote, if Message is something else
	Task       *Task                 `json:"task,omitempty"`
	Compaction *Compaction           `json:"compaction,omitempty"`
	Checkpoint *Checkpoint           `json:"checkpoint,omitempty"`
	Rewind     *Rewind               `json:"rewind,omitempty"`
	Unknown    jsonx.Object          `json:",unknown"`
}

// At returns the time of the event.
func (e Event) At() time.Time { return time.UnixMilli(e.Time) }

// A Header says whose log this is.
type Header struct {
	Version      int          `json:"version"`
	ID           string       `json:"id"`
	Dir          string       `json:"cwd"`
	ImportedFrom string       `json:"importedFrom,omitempty"`
	ForkedFrom   string       `json:"forkedFrom,omitempty"`
	Unknown      jsonx.Object `json:",unknown"`
}

// Settings are what the user has chosen for a session.
type Settings struct {
	Mode   string `json:"mode,omitempty"`
	Model  string `json:"model,omitempty"`
	Effort string `json:"effort,omitempty"`
}

// A View is a tool call as people are shown it.
type View struct {
	Title string `json:"title"`
	Kind  string `json:"kind"` // as in ACP: read, edit, search, execute, think, other
	Path  string `json:"path,omitempty"`
	Line  int    `json:"line,omitempty"`
	Diff  *Diff  `json:"diff,omitempty"`
}

// A Diff is a file before and after a change; of a large file, only the lines
// around the change.
type Diff struct {
	Old *string `json:"old,omitempty"` // nil for a new file
	New string  `json:"new"`
}

// Seen records what the model knows of a file.
type Seen struct {
	Path  string `json:"path"`
	Hash  string `json:"sha256"`
	Lines int    `json:"lines,omitempty"` // read from the top with no gap
	Whole bool   `json:"whole,omitempty"`
}

// A Step is one entry of the plan.
type Step struct {
	Content string `json:"content"`
	Status  string `json:"status"` // pending, in_progress or completed
}

// A State is where a session's latest turn stands.
type State string

const (
	Running     State = "running"
	Waiting     State = "waiting_approval"
	Completed   State = "completed"
	Cancelled   State = "cancelled"
	Limited     State = "limited" // by a budget, or the length of a reply
	Refused     State = "refused" // the turn is no part of later requests
	Failed      State = "failed"
	Interrupted State = "interrupted" // its process died; written by the next one
)

// A Task is how a command or a child session stands, which goes on beside the
// conversation. The latest with an ID counts.
type Task struct {
	ID     string `json:"id"`
	Child  bool   `json:"child,omitempty"`
	Title  string `json:"title"`
	State  State  `json:"state"`
	Detail string `json:"detail,omitempty"` // how it ended
	Call   string `json:"call,omitempty"`   // the id of the tool call that started it
	Output string `json:"output,omitempty"` // the end of what a command printed, once it has ended
	Told   bool   `json:"told,omitempty"`   // the model knows that it has ended
}

// A Compaction replaces the conversation so far, for later requests.
type Compaction struct {
	Trigger string `json:"trigger"` // auto, overflow, manual or [Undone]
	Note    string `json:"note,omitempty"`
	Summary string `json:"summary"`
	Before  int    `json:"before"` // tokens
	After   int    `json:"after"`
	// Context is what the model sees from here on, and Requests the places in it
	// of what the user asked in the latest turn.
	Context  []conversation.Message `json:"context"`
	Requests []int                  `json:"requests,omitempty"`
}

// Undone is the trigger of a [Compaction] that puts back what those before it replaced.
const Undone = "undone"

// A Checkpoint names the states of the work tree around a span in which the session
// may change it. It is logged when that begins, and with After again when it ends.
type Checkpoint struct {
	Before string `json:"before"`
	After  string `json:"after,omitempty"`
	Rewind bool   `json:"rewind,omitempty"` // the change is that of a rewind
	Shared bool   `json:"shared,omitempty"` // only a task was at work, so the change may as well be the user's
	// Wrote has the files that file tools wrote, relative to the working folder. Who changed any other is not known.
	Wrote []string `json:"wrote,omitempty"`
}

// A Rewind takes the conversation back to just before one of the user's messages.
type Rewind struct {
	// Kept is how many of those that began a turn remain.
	Kept int `json:"kept"`
}
