// Package transcript keeps what has happened in a session as a list of items,
// and draws each of them.
package transcript

import (
	"cmp"
	"slices"
	"strings"

	"termlings/cmd/console/internal/ui"
	"termlings/lib/proto/acp"
	"termlings/lib/sys/diag"
)

// A Kind is what an item is.
type Kind int

const (
	Request Kind = iota // from the user
	Answer
	Thought
	Call
	Child // a session that the agent started
	Note  // from the console
	Warning
	Failure
)

// An Item is one message, tool call, child session or note.
type Item struct {
	Kind Kind
	// Call is a tool call's latest state, and has a child's title and status.
	Call acp.ToolCall

	text      strings.Builder
	messageID string
	growing   bool // more chunks may come
	added     bool // by the console, and not by the agent
	child     *Log

	rows   []ui.Line // as last drawn, unless it has changed since
	layout Layout
}

// Text returns a message or note, as far as it has come.
func (i *Item) Text() string { return i.text.String() }

// Ended reports whether a call or child has completed or failed.
func (i *Item) Ended() bool {
	return i.Call.Status == acp.StatusCompleted || i.Call.Status == acp.StatusFailed
}

// A Log is the items of one session. Its zero value is empty.
type Log struct {
	Items []*Item
	// Changed, if set, hears of each item that is new or has changed.
	Changed func(*Item)

	calls   map[string]*Item
	settled int // the items before this one belong to turns that are over
}

func (l *Log) touch(item *Item) {
	item.rows = nil
	if l.Changed != nil {
		l.Changed(item)
	}
}

func (l *Log) push(item *Item) *Item {
	l.endMessage()
	l.Items = append(l.Items, item)
	return item
}

func (l *Log) last() *Item {
	if len(l.Items) == 0 {
		return &Item{}
	}
	return l.Items[len(l.Items)-1]
}

func (l *Log) endMessage() {
	last := l.last()
	last.growing, last.rows = false, nil
}

// Add adds a whole message or note.
func (l *Log) Add(kind Kind, text string) {
	item := l.push(&Item{Kind: kind, added: true})
	item.text.WriteString(text)
	l.touch(item)
}

// Fail adds an error and its hint.
func (l *Log) Fail(err error) {
	l.Add(Failure, strings.TrimSpace(err.Error()+"\n"+diag.HintOf(err)))
}

// Apply takes an update about a message or a call, and ignores any other.
func (l *Log) Apply(update acp.Update) {
	switch update := update.(type) {
	case acp.UserChunk:
		l.grow(Request, acp.Chunk(update))
	case acp.AgentChunk:
		l.grow(Answer, acp.Chunk(update))
	case acp.ThoughtChunk:
		l.grow(Thought, acp.Chunk(update))
	case acp.ToolCall:
		if known := l.calls[update.ID]; known != nil && known.Ended() {
			delete(l.calls, update.ID) // some models use an id again
		}
		l.merge(update)
	case acp.ToolCallUpdate:
		l.merge(acp.ToolCall(update))
	case acp.Notice:
		kind := cmp.Or(map[string]Kind{"warning": Warning, "error": Failure}[update.Severity], Note)
		l.Add(kind, strings.TrimSpace(update.Title+"\n"+update.Description))
	}
}

func (l *Log) grow(kind Kind, chunk acp.Chunk) {
	item := l.continued(kind, chunk.MessageID)
	if item == nil {
		item = l.push(&Item{Kind: kind, messageID: chunk.MessageID, growing: true})
	}
	if chunk.Content.Type != "text" && item.text.Len() > 0 {
		item.text.WriteByte(' ')
	}
	item.text.WriteString(textOf(chunk.Content))
	l.touch(item)
}

// continued returns the message that a chunk belongs to, or nil. Notes, and the
// answers to commands, may have come in between.
func (l *Log) continued(kind Kind, id string) *Item {
	if last := l.last(); last.growing && last.Kind == kind && last.messageID == id {
		return last
	}
	const reach = 16
	for _, item := range slices.Backward(l.Items[max(l.settled, len(l.Items)-reach):]) {
		if item.isStep() || id == "" {
			break
		} else if item.Kind == kind && item.messageID == id {
			return item
		}
	}
	return nil
}

func textOf(content acp.Content) string {
	switch {
	case content.Type == "text":
		return content.Text
	case content.Resource != nil:
		return "[" + content.Resource.URI + "]"
	}
	return "[" + cmp.Or(content.Name, content.URI, content.Type) + "]"
}

func (l *Log) merge(news acp.ToolCall) {
	item := l.calls[news.ID]
	if item == nil {
		item = l.push(&Item{Kind: Call})
		if l.calls == nil {
			l.calls = map[string]*Item{}
		}
		l.calls[news.ID] = item
	}
	item.Call = Merged(item.Call, news)
	l.touch(item)
}

// LastAnswer returns the text of the agent's latest answer, or "".
func (l *Log) LastAnswer() string {
	for _, item := range slices.Backward(l.Items) {
		if item.Kind == Answer && !item.added && strings.TrimSpace(item.Text()) != "" {
			return item.Text()
		}
	}
	return ""
}

// Known returns the call with that id, or an empty one.
func (l *Log) Known(id string) (call acp.ToolCall) {
	if item := l.calls[id]; item != nil {
		call = item.Call
	}
	return call
}

// Merged returns call with the fields that news sets.
func Merged(call, news acp.ToolCall) acp.ToolCall {
	news.Title = cmp.Or(news.Title, call.Title)
	news.Name = cmp.Or(news.Name, call.Name)
	news.Kind = cmp.Or(news.Kind, call.Kind)
	news.Status = cmp.Or(news.Status, call.Status)
	if news.Content == nil {
		news.Content = call.Content
	}
	if news.Locations == nil {
		news.Locations = call.Locations
	}
	news.Meta.Task = cmp.Or(news.Meta.Task, call.Meta.Task)
	if news.RawOutput == nil {
		news.RawOutput = call.RawOutput
	}
	if news.RawInput == nil {
		news.RawInput = call.RawInput
	}
	return news
}

// AddChild adds a child session, in the place of the call that it works for if that
// is known. Its own log shows under its title.
func (l *Log) AddChild(call string) (*Item, *Log) {
	item := l.calls[call]
	if item == nil || call == "" {
		item = l.push(&Item{Call: acp.ToolCall{ID: call}})
	}
	item.Kind = Child
	item.child = &Log{}
	item.child.Changed = func(*Item) { l.touch(item) }
	return item, item.child
}

// SetChild changes a child's title and status, unless they are empty.
func (l *Log) SetChild(item *Item, title, status string) {
	item.Call = Merged(item.Call, acp.ToolCall{ID: item.Call.ID, Title: title, Status: status})
	l.touch(item)
}

// Working reports whether a call or child of this turn has yet to end.
func (l *Log) Working() bool { return slices.ContainsFunc(l.Items[l.settled:], (*Item).open) }

func (i *Item) open() bool { return i.isStep() && !i.Ended() && !i.inBackground() }

func (i *Item) inBackground() bool { return i.Kind == Call && i.Call.Meta.Task != "" && !i.Ended() }

func (i *Item) isStep() bool { return i.Kind == Call || i.Kind == Child }

// EndTurn ends the last message. If the turn was cut short, so are its calls.
func (l *Log) EndTurn(cutShort bool) {
	l.endMessage()
	for _, item := range l.Items[l.settled:] {
		if cutShort && item.open() {
			item.Call.Status = acp.StatusFailed
			l.touch(item)
		}
	}
	l.settled = len(l.Items)
}
