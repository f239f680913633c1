package teamtabs

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"termlings/cmd/console/internal/markdown"
	"termlings/cmd/console/internal/ui"
	"termlings/lib/sys/text"
	"termlings/lib/team/activity"
	"termlings/lib/team/mail"
	"termlings/lib/team/roster"
)

// A room is all activity (the zero room), a channel, or an agent.
type room struct{ channel, slug string }

// A post is a message, or an entry of the feed.
type post struct {
	ts      int64
	message *mail.Message
	entry   *activity.Entry
}

// key names a post across reads.
func (p post) key() string {
	if p.message != nil {
		return p.message.ID
	}
	return fmt.Sprint(p.ts, p.entry.Text)
}

// A window is the newest posts of a room.
type window struct {
	room  room
	limit int
}

// readPosts returns a window's posts, oldest first, and whether there are older ones.
func (t *Team) readPosts(w window) (posts []post, more bool, err error) {
	var conversation mail.Conversation
	switch {
	case w.room.channel != "":
		conversation, err = mail.Select(t.ws, "channel:"+w.room.channel)
	case w.room.slug != "":
		var agent roster.Member
		agent, err = roster.Read(t.ws, roster.Agent, w.room.slug)
		conversation = mail.WithOperator(t.ws, agent)
	default:
		conversation, err = mail.Everything(t.ws)
	}
	if err != nil {
		return nil, false, err
	}
	for m, err := range conversation.Newest() {
		more = len(posts) == w.limit
		if err != nil || more {
			break
		}
		posts = append(posts, post{ts: m.TS, message: &m})
	}
	slices.Reverse(posts)
	if w.room.channel == "" {
		feed := activity.Feed{WS: t.ws, Reader: t.operator.Member, Agent: w.room.slug}
		entries, moreEntries, feedErr := feed.Recent(w.limit)
		for i := range entries {
			posts = append(posts, post{ts: entries[i].TS, entry: &entries[i]})
		}
		more, err = more || moreEntries, feedErr
	}
	slices.SortStableFunc(posts, func(a, b post) int { return cmp.Compare(a.ts, b.ts) })
	return posts[max(len(posts)-w.limit, 0):], more || len(posts) > w.limit, err
}

const (
	clockWidth = len(" 09:00 ")
	// Lines longer than this are hard to read.
	longestLine = 120
)

// rows draws one post: the time in a margin, where there is room for one.
func (v *chatView) rows(i, width int) (rows []ui.Line) {
	p, at := v.posts[i], time.UnixMilli(v.posts[i].ts)
	clock, margin := muted(at.Format(" 15:04 ")), ui.Repeat(" ", clockWidth, ui.Style{})
	if width < 40 {
		clock, margin = nil, nil
	}
	room := min(width-margin.Width(), longestLine)
	if day := at.Format(time.DateOnly); i == 0 && day != time.Now().Format(time.DateOnly) || i > 0 && day != time.UnixMilli(v.posts[i-1].ts).Format(time.DateOnly) {
		rows = append(rows, ui.Join(margin, ui.Text(at.Format("Monday 2 January"), ui.Bold(ui.Muted))))
	}
	switch {
	case p.entry != nil && p.entry.App == "requests" && p.entry.Kind == "created":
		return append(rows, ui.Indent(v.asked(p.entry, room), clock, margin)...)
	case p.entry != nil:
		return append(rows, ui.Join(clock, muted(text.Line("· "+p.entry.ActorName+" "+activity.WithoutID(p.entry.Text))).Cut(room)))
	case p.message.Kind == "system":
		return append(rows, ui.Join(clock, muted(text.Line("· "+p.message.Text)).Cut(room)))
	}
	if v.bodyWidth != room || len(v.bodies) > 2000 {
		v.bodies, v.bodyWidth = map[string][]ui.Line{}, room
	}
	key := p.message.ID + fmt.Sprint(p.ts)
	if v.bodies[key] == nil {
		v.bodies[key] = ui.Indent(markdown.Render(mail.Readable(p.message.Text), ui.Style{}, room), margin, margin)
	}
	return append(append(rows, ui.Join(clock, v.heading(p.message))), v.bodies[key]...)
}

// asked draws a question to the operator, in full and marked while it has no answer.
func (v *chatView) asked(entry *activity.Entry, width int) []ui.Line {
	id, subject, _ := strings.Cut(strings.TrimPrefix(entry.Text, "asked "), ": ")
	if !v.unanswered[id] {
		return []ui.Line{ui.Plain(text.Line("? " + entry.ActorName + " asked you: " + subject)).Cut(width)}
	}
	heading := ui.Text(" ? "+text.Line(entry.ActorName)+" asks you ", ui.Style{Fg: ui.Warn, Bold: true, Inverse: true})
	rows := []ui.Line{ui.Join(heading, muted("  answer in Requests")).Cut(width)}
	return append(rows, ui.Text(text.Line(subject), ui.Bold(ui.Warn)).Wrap(width)...)
}

func (v *chatView) heading(m *mail.Message) ui.Line {
	from, toAgent := ui.Text(m.FromName, ui.Style{Bold: true}), m.Channel == "" && strings.HasPrefix(m.Target, "agent:")
	if i := slices.IndexFunc(v.agents, func(a member) bool { return m.Is(a.Member) }); i >= 0 {
		from = ui.Text(m.FromName, ui.Bold(v.agents[i].color()))
	}
	var to, mark ui.Line
	switch {
	case v.room != (room{}):
	case m.Channel != "":
		to = muted(" → #" + m.Channel)
	case roster.IsOperator(m.Target):
		to = ui.Join(muted(" → "), ui.Text("you", ui.Bold(ui.Accent)))
	default:
		to = muted(" → " + cmp.Or(m.TargetName, m.Target))
	}
	if v.pending[m.ID] {
		mark = ui.Text("  pending", ui.Fg(ui.Warn))
		if agent, found := v.agent(m.TargetSlug); found {
			mark = ui.Join(mark, muted(": "+agent.status.WhyHeld()))
		}
	} else if toAgent {
		mark = ui.Text("  ✓", ui.Fg(ui.Good))
	}
	return ui.Join(from, to, mark)
}
