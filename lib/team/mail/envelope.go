package mail

import (
	"fmt"
	"strings"

	"termlings/lib/sys/text"
	"termlings/lib/team/roster"
	"termlings/lib/team/workspace"
)

const (
	header  = "[termlings mail"
	trailer = "[end of mail"
)

// Envelope returns an item as an agent reads it: a header line, the text and a
// trailer line, with no control character but LF and tab. The frame keeps the
// first and last word of the text from being taken for a command.
func (item Item) Envelope(ws workspace.Dir) string {
	from, reply := item.FromName, item.ReplyAddress(ws)
	if item.Channel != "" {
		from += " in #" + item.Channel
	}
	if reply != "" {
		from += ", reply to " + reply
	}
	label := strings.NewReplacer("[", "(", "]", ")").Replace(text.Line(item.ID + " from " + from))
	return fmt.Sprintf("%s %s]\n%s\n%s]", header, label, enclosed(item.Text), trailer)
}

// IsEnvelope reports whether text is one or more envelopes.
func IsEnvelope(text string) bool {
	return strings.HasPrefix(text, header) && strings.HasSuffix(text, trailer+"]")
}

// IDsIn returns those of the envelopes in text.
func IDsIn(text string) (ids []string) {
	for line := range strings.Lines(text) {
		// A runtime may put words of its own before the first header.
		if _, label, found := strings.Cut(line, header+" "); found && !strings.HasPrefix(line, "> ") {
			id, _, _ := strings.Cut(label, " ")
			ids = append(ids, id)
		}
	}
	return ids
}

// ReplyAddress returns where an answer goes, or "" for the system's own mail.
func (s Sender) ReplyAddress(ws workspace.Dir) string {
	switch {
	case s.FromSlug != "":
		return "agent:" + s.FromSlug
	case strings.HasPrefix(s.From, "human:"), strings.HasPrefix(s.From, "agent:"):
		return s.From
	case s.FromDNA != "" && s.FromDNA != roster.OperatorDNA:
		if agent, err := roster.FindAgent(ws, s.FromDNA); err == nil {
			return agent.Address()
		}
	}
	return ""
}

// enclosed makes sure that no line of body can pass for a header or trailer.
func enclosed(body string) string {
	lines := strings.Split(text.Lossy(Readable(body)), "\n")
	for i, line := range lines {
		line = strings.Map(func(r rune) rune {
			if text.IsControl(r) {
				return -1
			}
			return r
		}, line)
		// A runtime drops invisible characters, so they must not hide a forgery.
		visible := strings.Map(func(r rune) rune {
			if text.RuneWidth(r) == 0 {
				return -1
			}
			return r
		}, line)
		if start := strings.ToLower(strings.Join(strings.Fields(visible), " ")); strings.HasPrefix(start, header) || strings.HasPrefix(start, trailer) {
			line = "> " + line
		}
		lines[i] = line
	}
	return strings.Join(lines, "\n")
}
