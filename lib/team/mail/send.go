// Package mail owns a workspace's message history and each agent's queue of
// mail that it has not yet taken.
package mail

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/ids"
	"termlings/lib/sys/jsonx"
	"termlings/lib/team/roster"
	"termlings/lib/team/workspace"
)

const maxText = 4 << 20

// A Sender is the part of a record that says who wrote it.
type Sender struct {
	From     string `json:"from"` // a session id or an address
	FromName string `json:"fromName"`
	FromDNA  string `json:"fromDna,omitempty"`
	FromSlug string `json:"fromSlug,omitempty"`
}

// Scheduler returns the sender of timed mail.
func Scheduler() Sender { return Sender{From: "system:scheduler", FromName: "Scheduler"} }

// Workspace returns the sender of notices that come from no member.
func Workspace() Sender { return Sender{From: "system", FromName: "Workspace"} }

// SenderOf returns the sender of what c writes.
func SenderOf(c roster.Caller) Sender {
	if !c.IsAgent() {
		return Sender{From: roster.OperatorAddress, FromName: c.Name, FromDNA: roster.OperatorDNA}
	}
	return Sender{cmp.Or(c.Session, c.Address()), c.Name, c.DNA, c.Slug}
}

// Is reports whether agent is the sender. Records of Termlings 0.3.19 carry
// only its DNA.
func (s Sender) Is(agent roster.Member) bool {
	if s.FromSlug != "" {
		return s.FromSlug == agent.Slug
	}
	return s.FromDNA == agent.DNA || s.From == agent.Address() || s.From == "agent:"+agent.DNA
}

// A Message is one record of history.
type Message struct {
	ID   string `json:"id"`
	TS   int64  `json:"ts" jsonx:"truncate"`
	Kind string `json:"kind"` // dm, chat or system
	Sender
	Target     string       `json:"target,omitempty"`
	TargetName string       `json:"targetName,omitempty"`
	TargetDNA  string       `json:"targetDna,omitempty"`
	TargetSlug string       `json:"targetSlug,omitempty"`
	Channel    string       `json:"channel,omitempty"`
	Text       string       `json:"text"`
	Unknown    jsonx.Object `json:",unknown"`
}

// IsTo reports whether m is a direct message to agent.
func (m Message) IsTo(agent roster.Member) bool {
	if m.TargetSlug != "" {
		return m.TargetSlug == agent.Slug
	}
	return m.Target == agent.Address() || m.TargetDNA == agent.DNA || m.Target == "agent:"+agent.DNA
}

// A Draft is a message to send.
type Draft struct {
	From Sender
	// To is agent:NAME, human:SLUG, channel:NAME, or the bare name of an agent.
	To      string
	Text    string
	Urgency Urgency
	// ID, if set, makes the send safe to repeat: a message with that id which
	// history has held since NotBefore is not sent again.
	ID        string
	NotBefore time.Time
}

// A Receipt says what a send stored.
type Receipt struct {
	Message
	// Recipients are the agents in whose queues the message was put.
	Recipients []string `json:"recipients"`
}

// Send queues a message for the agents that it is meant for, online or not, and
// adds it to history. An unknown recipient or a full queue is an error, and
// nothing is written.
func Send(ws workspace.Dir, d Draft) (Receipt, error) {
	if err := checkText(d.Text); err != nil {
		return Receipt{}, err
	}
	now := time.Now()
	r := Receipt{Message: Message{ID: cmp.Or(d.ID, ids.Stamped("msg", now, 8)), TS: now.UnixMilli(), Sender: d.From, Text: d.Text}}
	if err := r.address(ws, d.To); err != nil {
		return Receipt{}, err
	}
	path, err := r.thread().path(ws)
	if err != nil {
		return Receipt{}, err
	}
	if d.ID != "" {
		if earlier, found, err := findSince(path, d.ID, d.NotBefore); found || err != nil {
			return Receipt{earlier, r.Recipients}, err
		}
	}
	// Asking first keeps a post to several from reaching only some.
	for _, slug := range r.Recipients {
		if err := checkRoom(ws, slug, r.Sender); err != nil {
			return Receipt{}, err
		}
	}
	// History comes last because it is the mark of a finished send.
	for _, slug := range r.Recipients {
		if err := post(ws, slug, Item{ID: r.ID, Sender: r.Sender, Text: r.Text, TS: r.TS, Channel: r.Channel, Urgency: d.Urgency}); err != nil {
			return Receipt{}, err
		}
	}
	if err := disk.Append(path, r.Message); err != nil && len(r.Recipients) > 0 {
		return r, fmt.Errorf("the message is queued, but missing from history: %w", err)
	} else if err != nil {
		return Receipt{}, err
	}
	return r, nil
}

// Announce adds a system record, which goes to nobody, to history.
func Announce(ws workspace.Dir, from Sender, text string) error {
	now := time.Now()
	return disk.Append(systemPath(ws),
		Message{ID: ids.Stamped("msg", now, 8), TS: now.UnixMilli(), Kind: "system", Sender: from, Text: text})
}

func checkText(text string) error {
	if strings.TrimSpace(text) == "" {
		return errors.New("the message is empty")
	}
	if len(text) > maxText {
		return diag.Hint(fmt.Errorf("the message is larger than the limit of %d MiB", maxText>>20), "save it to a file and send the file's name")
	}
	return nil
}

func (r *Receipt) address(ws workspace.Dir, to string) error {
	kind, name := splitTarget(to)
	switch kind {
	case "channel":
		agents, err := roster.List(ws, roster.Agent)
		r.Kind = "chat"
		r.Channel = channelNamed(ws, name)
		for _, agent := range agents {
			if agent.Slug != r.FromSlug && mentions(r.Text, agent) {
				r.Recipients = append(r.Recipients, agent.Slug)
			}
		}
		return err
	case "human":
		human := roster.Operator(ws)
		if name != human.Slug {
			var err error
			if human, err = roster.Read(ws, roster.Human, name); err != nil {
				return err
			}
		}
		r.Kind = "dm"
		r.Target = human.Address()
		r.TargetName = human.Name
		return nil
	}
	agent, err := roster.FindAgent(ws, name)
	r.Kind = "dm"
	r.Target = agent.Address()
	r.Recipients = []string{agent.Slug}
	r.TargetName = agent.Name
	r.TargetDNA = agent.DNA
	r.TargetSlug = agent.Slug
	return err
}

// splitTarget gives a target's kind (agent, human or channel) and its name.
func splitTarget(target string) (kind, name string) {
	kind, name, prefixed := strings.Cut(target, ":")
	kind = strings.ToLower(kind)
	switch {
	case roster.IsOperator(target):
		return "human", "default"
	case prefixed && slices.Contains([]string{"agent", "human", "channel"}, kind):
		return kind, strings.TrimPrefix(strings.TrimSpace(name), "#")
	case strings.HasPrefix(target, "#"):
		return "channel", target[1:]
	}
	return "agent", strings.TrimPrefix(target, "@")
}

func findSince(path, id string, since time.Time) (Message, bool, error) {
	for m, err := range disk.ReadLogBackward[Message](path) {
		if err != nil || m.ID == id || m.TS < since.Add(-time.Minute).UnixMilli() {
			return m, m.ID == id, err
		}
	}
	return Message{}, false, nil
}
