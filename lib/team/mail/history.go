package mail

import (
	"cmp"
	"errors"
	"iter"
	"os"
	"slices"
	"strings"
	"time"

	"termlings/lib/sys/disk"
	"termlings/lib/team/roster"
	"termlings/lib/team/workspace"
)

// The folders of threads. A direct message is kept in its recipient's file.
const (
	channels = "channels"
	dms      = "dms"
)

const sessionPrefix = "tl-"

type thread struct{ folder, name string }

// announcements is the thread of system records.
var announcements = thread{"", "system"}

func (t thread) key() string { return t.folder + "/" + t.name }

func (m Message) thread() thread {
	if m.Kind == "chat" {
		return thread{channels, m.Channel}
	}
	return thread{dms, m.Target}
}

func (t thread) path(ws workspace.Dir) (string, error) {
	return disk.Child(ws.Path("store", "messages", t.folder), t.name, ".jsonl")
}

func listThreads(ws workspace.Dir, folders ...string) (threads []thread, err error) {
	for _, folder := range folders {
		names, err := disk.Files(ws.Path("store", "messages", folder), ".jsonl")
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			threads = append(threads, thread{folder, name})
		}
	}
	return threads, nil
}

// channelNamed returns name as an existing channel spells it.
func channelNamed(ws workspace.Dir, name string) string {
	existing, _ := Channels(ws)
	if i := slices.IndexFunc(existing, func(other string) bool { return strings.EqualFold(other, name) }); i >= 0 && !slices.Contains(existing, name) {
		return existing[i]
	}
	return name
}

// A Conversation is a selection of history.
type Conversation struct {
	// Label says what was selected.
	Label string

	ws        workspace.Dir
	threads   []thread
	matches   func(Message) bool
	system    bool // system records count too
	sparse    bool // its messages may be far apart, so the index is worth reading
	bySession bool // which the index cannot tell
}

// Everything returns all of history, system records included.
func Everything(ws workspace.Dir) (Conversation, error) {
	c, err := Select(ws, "all")
	c.threads = append(c.threads, announcements)
	c.system = true
	return c, err
}

// WithOperator returns what an agent and the operator have said to each other.
func WithOperator(ws workspace.Dir, agent roster.Member) Conversation {
	c := Conversation{Label: agent.Address(), ws: ws, sparse: true, matches: func(m Message) bool {
		return m.Is(agent) && roster.IsOperator(m.Target) || m.IsTo(agent) && roster.IsOperator(m.From)
	}}
	c.threads = []thread{{dms, agent.Address()}, {dms, roster.OperatorAddress}}
	return c
}

// Channels returns the names of the channels.
func Channels(ws workspace.Dir) ([]string, error) {
	return disk.Files(ws.Path("store", "messages", channels), ".jsonl")
}

func systemPath(ws workspace.Dir) string { return ws.Path("store", "messages", "system.jsonl") }

// Select returns the conversation that target names: "recent" or "all", a
// channel, a human, a session id, or an agent with anyone.
func Select(ws workspace.Dir, target string) (Conversation, error) {
	c := Conversation{ws: ws}
	threads, err := listThreads(ws, dms)
	if err != nil {
		return c, err
	}
	switch kind, name := splitTarget(target); {
	case target == "recent" || target == "all":
		threads, err = listThreads(ws, channels, dms)
		c.Label, c.matches = "all recent messages", func(Message) bool { return true }
	case kind == "channel":
		name = channelNamed(ws, name)
		threads = []thread{{channels, name}}
		c.Label, c.matches = "channel #"+name, func(Message) bool { return true }
	case kind == "human":
		c.sparse = true
		address := "human:" + name
		is := func(s string) bool { return s == address || name == "default" && roster.IsOperator(s) }
		c.Label, c.matches = address, func(m Message) bool { return is(m.From) || is(m.Target) }
	case strings.HasPrefix(target, sessionPrefix) && !isAgent(ws, target):
		c.bySession = true
		c.Label, c.matches = target, func(m Message) bool { return m.From == target || m.Target == target }
	default:
		c.sparse = true
		var agent roster.Member
		agent, err = roster.FindAgent(ws, name)
		if errors.Is(err, roster.ErrNoMember) && slices.Contains(threads, thread{dms, "agent:" + name}) {
			agent, err = roster.Member{Kind: roster.Agent, Slug: name, DNA: name}, nil // it has left the team
		}
		c.Label, c.matches = agent.Address(), func(m Message) bool { return m.Is(agent) || m.IsTo(agent) }
	}
	c.threads = threads
	for _, t := range threads {
		_, pathErr := t.path(ws)
		err = errors.Join(err, pathErr)
	}
	return c, err
}

func isAgent(ws workspace.Dir, slug string) bool {
	_, err := roster.Read(ws, roster.Agent, slug)
	return err == nil
}

func (c Conversation) selects(m Message) bool {
	return (c.system || m.Kind != "system") && c.matches(m)
}

// Count returns how many messages there are.
func (c Conversation) Count() (n int, err error) {
	if c.bySession {
		for _, err := range c.Newest() {
			if err != nil {
				return 0, err
			}
			n++
		}
		return n, nil
	}
	x, err := readIndex(c.ws, c.threads)
	for _, t := range c.threads {
		for _, g := range x[t.key()].where(c.selects) {
			n += g.Count
		}
	}
	return n, err
}

// sources returns, for each thread, the part that may have messages of c.
func (c Conversation) sources() (sources []iter.Seq2[Message, error], err error) {
	var x index
	if c.sparse && !c.bySession {
		x, err = readIndex(c.ws, c.threads)
	}
	for _, t := range c.threads {
		path, pathErr := t.path(c.ws)
		err = cmp.Or(err, pathErr)
		if x == nil {
			sources = append(sources, disk.ReadLogBackward[Message](path))
		} else if spans := spansOf(x[t.key()].where(c.selects)); spans != nil {
			sources = append(sources, disk.ReadSpansBackward[Message](path, spans))
		}
	}
	return sources, err
}

// Newest yields the messages, newest first. It reads no more than is taken.
func (c Conversation) Newest() iter.Seq2[Message, error] {
	type cursor struct {
		head Message
		next func() (Message, error, bool)
	}
	return func(yield func(Message, error) bool) {
		var open []cursor // by the time of their heads
		advance := func(next func() (Message, error, bool)) bool {
			m, err, more := next()
			if err != nil {
				yield(Message{}, err)
				return false
			}
			if more {
				i := len(open)
				for i > 0 && open[i-1].head.TS > m.TS {
					i--
				}
				open = slices.Insert(open, i, cursor{m, next})
			}
			return true
		}
		sources, err := c.sources()
		if err != nil {
			yield(Message{}, err)
			return
		}
		for _, source := range sources {
			next, stop := iter.Pull2(source)
			defer stop()
			if !advance(next) {
				return
			}
		}
		for len(open) > 0 {
			newest := open[len(open)-1]
			open = open[:len(open)-1]
			if c.selects(newest.head) && !yield(newest.head, nil) || !advance(newest.next) {
				return
			}
		}
	}
}

// Since returns the messages of every thread from that time on, newest first.
func Since(ws workspace.Dir, since time.Time) (messages []Message, err error) {
	c, err := Select(ws, "all")
	if err != nil {
		return nil, err
	}
	c.threads = slices.DeleteFunc(c.threads, func(t thread) bool {
		path, _ := t.path(ws) // Select has checked it
		info, err := os.Stat(path)
		return err != nil || info.ModTime().Before(since.Add(-2*time.Second)) // file times can be coarse
	})
	for m, err := range c.Newest() {
		if err != nil || m.TS < since.UnixMilli() {
			return messages, err
		}
		messages = append(messages, m)
	}
	return messages, nil
}

// HistoryPaths returns what to watch for new messages.
func HistoryPaths(ws workspace.Dir) []string {
	return []string{ws.Path("store", "messages", channels), ws.Path("store", "messages", dms), systemPath(ws)}
}
