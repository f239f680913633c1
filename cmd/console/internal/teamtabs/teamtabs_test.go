package teamtabs

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"termlings/cmd/console/internal/app"
	"termlings/cmd/console/internal/tty"
	"termlings/cmd/console/internal/ui"
	"termlings/lib/app/requests"
	"termlings/lib/team/apps"
	"termlings/lib/team/avatar"
	"termlings/lib/team/presence"
	"termlings/lib/team/roster"
	"termlings/lib/team/workspace"
)

// newTeam has two blocked agents, and follows no files.
func newTeam(t *testing.T) *Team {
	tabs := &Team{app: app.New(ui.Theme{}), ws: workspace.Dir(filepath.Join(t.TempDir(), workspace.Name))}
	tabs.avatarSize = avatar.Large
	for _, name := range []string{"Ada", "Bo"} {
		m := member{Member: roster.Member{Slug: strings.ToLower(name)}, status: presence.Status{Online: true, State: presence.Blocked}, traits: avatar.Decode("0a3f201")}
		m.Name = name
		tabs.agents = append(tabs.agents, m)
		tabs.troubles = append(tabs.troubles, presence.Trouble{Agent: m.Slug, Kind: "blocked"})
	}
	return tabs
}

func textOf(frame ui.Frame) (all string) {
	for _, line := range frame.Lines {
		all += line.String() + "\n"
	}
	return all
}

func TestChatFitsEverySize(t *testing.T) {
	v := &chatView{Team: newTeam(t)}
	v.editor.Complete = v.complete
	long := strings.Repeat("many words ", 40)
	for _, state := range []struct {
		name  string
		reach func()
	}{
		{"empty", func() {}},
		{"a long draft and a menu", func() { v.editor.SetValue(long); v.Key(tty.Key{Name: "@", Text: "@"}) }},
		{"a form", func() { v.form = v.scheduleForm("") }},
		{"a form's error", func() { v.form.err = errors.New(long) }},
	} {
		state.reach()
		for _, width := range []int{1, 20, 30, 80} {
			for height := 1; height <= 32; height++ {
				if frame := v.Draw(width, height); len(frame.Lines) > height {
					t.Errorf("%s at %dx%d takes %d rows", state.name, width, height, len(frame.Lines))
				}
			}
		}
	}
}

func TestAttachKeyIsShownBesideItsAgent(t *testing.T) {
	v := &chatView{Team: newTeam(t), room: room{slug: "bo"}}
	for _, height := range []int{12, 24} {
		screen := textOf(v.Draw(80, height))
		_, rest, _ := strings.Cut(screen, v.nameOf(v.focus())+" is blocked")
		if row, _, _ := strings.Cut(rest, "\n"); !strings.Contains(row, "ctrl+o") {
			t.Errorf("Ctrl-O goes to %s, but the screen is\n%s", v.focus(), screen)
		}
	}
}

func TestRequestStaysSelected(t *testing.T) {
	v := &requestsView{Team: newTeam(t)}
	v.id = func(r requests.Request) string { return r.ID }
	waiting := func(id string) requests.Request { return requests.Request{ID: id, Status: requests.Pending} }
	closed := func(id string) requests.Request { return requests.Request{ID: id, Status: "resolved"} }
	want := func(id, when string) {
		if r, _ := v.selected(); r.ID != id {
			t.Errorf("%s, %s is selected, want %s", when, r.ID, id)
		}
	}
	v.show([]requests.Request{waiting("a"), waiting("b")})
	v.show([]requests.Request{closed("a"), waiting("b")})
	want("b", "after an answer")
	v.Key(tty.Key{Name: "down"})
	v.show([]requests.Request{closed("a"), waiting("b"), waiting("c")})
	want("a", "after the user went back to it")
	v.open()
	v.show([]requests.Request{closed("a"), closed("b"), closed("c")})
	v.show([]requests.Request{closed("a"), waiting("d")})
	want("a", "while it is open")
}

func TestFormSaysWhenItsQuestionIsCut(t *testing.T) {
	v := &requestsView{Team: newTeam(t)}
	f := v.answerForm(requests.Request{Question: strings.Repeat("line\n", 29) + "and drop the database?"})
	if screen := textOf(f.draw(80, 23)); !strings.Contains(screen, "13 more lines") {
		t.Errorf("the cut is not told:\n%s", screen)
	}
	if screen := textOf(f.draw(80, 35)); strings.Contains(screen, "more line") || !strings.Contains(screen, "database") {
		t.Errorf("it fits, but:\n%s", screen)
	}
}

// Any other would be offered in the chat, which could not run it.
func TestAppsHaveOnlyKnownCommands(t *testing.T) {
	for _, m := range apps.All() {
		for _, command := range m.SlashCommands {
			if command.Command == nil && command.Name != "schedule" {
				t.Errorf("the chat does not run /%s of %s", command.Name, m.ID)
			}
		}
	}
}

func TestEveryoneIsOfferedOnlyWhereItIsARecipient(t *testing.T) {
	for _, c := range []struct {
		room    room
		typed   string
		offered bool
	}{
		{room{}, "@every", true},
		{room{}, "/stop @every", false},
		{room{channel: "launch"}, "hello @every", true},
		{room{slug: "ada"}, "@every", false},
		{room{slug: "ada"}, "/schedule @every", true},
	} {
		v := &chatView{Team: newTeam(t), room: c.room}
		if _, choices := v.complete(c.typed); (len(choices) > 0) != c.offered {
			t.Errorf("%q in %v offers %v", c.typed, c.room, choices)
		}
	}
}

func TestEmptyListTellsAnErrorWhileItLasts(t *testing.T) {
	l := list[string]{empty: "There are none.", unread: errors.New("a broken file")}
	if screen := textOf(l.draw(80, 24)); !strings.Contains(screen, "a broken file") {
		t.Errorf("no error in\n%s", screen)
	}
	l.unread = nil
	if screen := textOf(l.draw(80, 24)); !strings.Contains(screen, l.empty) {
		t.Errorf("once it is mended:\n%s", screen)
	}
}

func TestListFitsEverySize(t *testing.T) {
	v := &requestsView{Team: newTeam(t)}
	v.list = list[requests.Request]{id: func(r requests.Request) string { return r.ID }, words: requests.Request.Subject, row: requestRow, detail: v.requestDetail}
	v.show([]requests.Request{{ID: "a", Status: requests.Pending, Question: strings.Repeat("多 words ", 60)}, {ID: "b"}})
	for _, name := range []string{"o", "pgdn", "esc", "enter", "enter", "esc", "d", "esc", "/", "z", "enter"} {
		key := tty.Key{Name: name}
		if len(name) == 1 {
			key.Text = name
		}
		v.Key(key)
		for _, width := range []int{1, 20, 30, 80} {
			for height := 1; height <= 16; height++ {
				if frame := v.Draw(width, height); len(frame.Lines) > height {
					t.Errorf("after %s, %dx%d takes %d rows", name, width, height, len(frame.Lines))
				}
			}
		}
	}
}
