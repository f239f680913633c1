package teamtabs

import (
	"cmp"
	"slices"
	"time"

	"termlings/cmd/console/internal/app"
	"termlings/cmd/console/internal/tty"
	"termlings/cmd/console/internal/ui"
	"termlings/cmd/console/internal/widget"
	"termlings/lib/team/activity"
	"termlings/lib/team/mail"
)

const pageSize = 120

type chatView struct {
	*Team
	room     room
	channels []string
	editor   widget.Editor
	form     *form
	output   *output

	wanted shared[window]
	reload func()
	loaded window
	posts  []post
	more   bool
	scroll widget.Scroll
	// bodies are the messages that have been drawn at bodyWidth.
	bodies    map[string][]ui.Line
	bodyWidth int
}

func newChat(t *Team) *chatView {
	v := &chatView{Team: t}
	v.editor = widget.Editor{History: widget.NewHistory("chat"), Complete: v.complete}
	v.wanted.set(window{limit: pageSize})
	feed := activity.Feed{WS: t.ws, Reader: t.operator.Member}
	v.reload = t.follow(append(mail.HistoryPaths(t.ws), feed.Paths()...), func() (func(), <-chan time.Time, error) {
		w := v.wanted.get()
		posts, more, err := t.readPosts(w)
		channels, channelsErr := mail.Channels(t.ws)
		return func() {
			v.channels = channels
			if w == v.wanted.get() {
				v.show(w, posts, more)
			}
		}, nil, cmp.Or(err, channelsErr)
	})
	return v
}

// show keeps the view still as older posts load and the oldest drop off.
func (v *chatView) show(w window, posts []post, more bool) {
	if len(v.posts) > 0 {
		last := v.posts[len(v.posts)-1]
		key := last.key()
		if i := slices.IndexFunc(posts, func(p post) bool { return p.ts == last.ts && p.key() == key }); i >= 0 {
			v.scroll.Prepended(i + 1 - len(v.posts))
		}
	}
	v.loaded = w
	v.posts = posts
	v.more = more
}

func (v *chatView) Tab() app.Tab { return v.tab("chat", len(v.where(member.blocked))) }

func (v *chatView) rooms() (rooms []room, labels []ui.Line) {
	rooms = []room{{}}
	labels = []ui.Line{ui.Plain("All")}
	for _, channel := range v.channels {
		rooms = append(rooms, room{channel: channel})
		labels = append(labels, ui.Plain("#"+channel).Cut(20))
	}
	for _, m := range v.agents {
		rooms = append(rooms, room{slug: m.Slug})
		labels = append(labels, ui.Plain(m.Name).Cut(20))
	}
	return rooms, labels
}

func (v *chatView) enter(r room) {
	v.room = r
	v.posts = nil
	v.scroll = widget.Scroll{}
	v.wanted.set(window{r, pageSize})
	v.reload()
}

func (v *chatView) Key(key tty.Key) bool {
	switch name := key.Name; {
	case v.form != nil:
		v.form = v.form.press(key)
	case v.output != nil && v.output.scroll(name):
	case v.editor.Key(key), v.scroll.Key(name):
	case name == "enter":
		v.submit()
	case name == "ctrl+o":
		v.attach(v.focus())
	case name == "ctrl+g":
		v.app.Fail(v.app.Lend(v.editor.EditOutside))
	case name == "esc":
		v.output = nil
		v.scroll.ToEnd()
	default:
		rooms, _ := v.rooms()
		i, turned := turn(name, max(slices.Index(rooms, v.room), 0), len(rooms))
		if turned {
			v.enter(rooms[i])
		}
		return turned
	}
	return true
}

// focus is the agent that the attach key goes to: one that is blocked, else one
// whose turn failed, else the room's. Among equals, the room's comes first.
func (v *chatView) focus() string {
	own, _ := v.agent(v.room.slug)
	for _, needsHelp := range []func(member) bool{member.blocked, member.troubled} {
		if needsHelp(own) {
			break
		} else if others := v.where(needsHelp); len(others) > 0 {
			return others[0].Slug
		}
	}
	return v.room.slug
}

func (v *chatView) Draw(width, height int) (frame ui.Frame) {
	rooms, labels := v.rooms()
	if !slices.Contains(rooms, v.room) {
		v.enter(room{})
	}
	bottom := v.composer(width, height)
	if strip := v.strip(v.room.slug, width, height-max(len(bottom.Lines)-12, 0)); len(strip)+len(bottom.Lines) <= height {
		frame.Add(strip...)
	}
	if height-len(frame.Lines)-len(bottom.Lines) > 2 {
		frame.Add(choiceBar(labels, max(slices.Index(rooms, v.room), 0), width))
	}
	alerts := v.alerts(v.focus(), width, min(max(height/8, 1), height-len(frame.Lines)-len(bottom.Lines)))
	space := height - len(frame.Lines) - len(bottom.Lines) - len(alerts)
	if len(v.posts) == 0 && v.loaded.limit > 0 && v.loaded.room == v.room && space > 0 {
		welcome := ui.Indent(ui.Paragraphs(v.welcome(), ui.Fg(ui.Muted), width-2), ui.Plain(" "), ui.Plain(" "))
		frame.Add(welcome[:min(len(welcome), space)]...)
	}
	frame.Add(v.scroll.Draw(len(v.posts), space, func(i int) []ui.Line { return v.rows(i, width) })...)
	if v.more && v.scroll.AtStart() && len(v.posts) > 0 && v.wanted.get() == v.loaded {
		v.wanted.set(window{v.room, v.loaded.limit * 2})
		v.reload()
	}
	frame.Fill(height - len(bottom.Lines) - len(alerts))
	frame.Add(alerts...)
	frame.AddFrame(bottom)
	return frame
}

func (v *chatView) welcome() string {
	m, isAgent := v.agent(v.room.slug)
	switch {
	case len(v.agents) == 0:
		return "This workspace has no agents. Add one with 'termlings create'."
	case isAgent && !m.status.Online:
		return m.Name + " is offline (" + m.status.Why + "). /start starts it, and mail waits until then."
	case isAgent:
		return "Nothing yet between you and " + m.Name + ". " + m.Role
	}
	return "Nothing has happened yet. Type @ to write to an agent."
}

func (v *chatView) composer(width, height int) (frame ui.Frame) {
	if v.form != nil {
		return v.form.draw(width, height)
	}
	switch {
	case v.room.slug != "":
		v.editor.Placeholder = "Message " + v.nameOf(v.room.slug)
	case v.room.channel != "":
		v.editor.Placeholder = "Post to #" + v.room.channel + "; only those you @mention are told"
	default:
		v.editor.Placeholder = "@agent or #channel and a message, or / for commands"
	}
	if v.output != nil {
		frame.AddFrame(v.output.draw(width, height*2/3-4))
	} else if height >= 8 {
		frame.Add(rule(width))
	}
	frame.Add(v.editor.Menu(width, min(max(height/3, 1), 8, height-1))...)
	frame.AddFrame(v.editor.Draw(ui.Text("› ", ui.Bold(ui.Accent)), width, max(height/3, 1)))
	if height >= 6 {
		frame.Add(v.footer(width))
	}
	return frame
}

func (v *chatView) footer(width int) ui.Line {
	left, hints := v.activity(), []string{"←→", "rooms", "ctrl+t", "tabs", "pgup", "back", "ctrl+c", "quit"}
	if m, isAgent := v.agent(v.room.slug); isAgent && m.status.Online && m.Slug == v.focus() {
		hints = slices.Insert(hints, 2, "ctrl+o", "attach")
	}
	if len(v.agents) > 0 && len(v.where(member.online)) == 0 {
		left = ui.Text("Nobody is running; /start starts the team.", ui.Fg(ui.Warn))
	}
	if !v.editor.Empty() {
		hints = []string{"enter", "send", "alt+enter", "new line", "ctrl+g", "editor"}
	}
	if v.scroll.Back() {
		hints = []string{"esc", "to the newest"}
	}
	return ui.Spread(ui.Join(ui.Plain(" "), left), ui.Hints(width-left.Width()-4, hints...), width-1)
}
