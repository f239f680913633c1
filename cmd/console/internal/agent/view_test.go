package agent

import (
	"slices"
	"strings"
	"testing"
	"time"

	"termlings/cmd/console/internal/app"
	"termlings/cmd/console/internal/talk"
	"termlings/cmd/console/internal/transcript"
	"termlings/cmd/console/internal/tty"
	"termlings/cmd/console/internal/ui"
	"termlings/cmd/console/internal/widget"
	"termlings/lib/proto/acp"
)

// newView returns a tab whose loop never runs, so that its agent never starts.
func newView(t *testing.T, teammate bool) *View {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	v := New(app.New(ui.Theme{}), talk.Options{Dir: t.TempDir(), Teammate: teammate})
	t.Cleanup(v.Close)
	return v
}

func askApproval(v *View) {
	v.talk.Approvals = []*talk.Approval{{
		Call:    acp.ToolCall{Title: strings.Repeat("a long 設計 command\n", 40), Kind: "execute"},
		Options: []acp.PermissionOption{{Name: "Allow", Kind: acp.AllowOnce}, {Name: "Reject", Kind: acp.RejectOnce}},
	}}
}

func TestEveryStateFitsEverySize(t *testing.T) {
	long := strings.Repeat("設計 words ", 60)
	for name, enter := range map[string]func(*View){
		"empty": func(*View) {},
		"busy": func(v *View) {
			v.talk.Session.Log.Add(transcript.Answer, long)
			v.talk.Session.Plan = make([]acp.PlanEntry, 9)
			v.talk.Queue = make([]talk.Request, 9)
			v.editor.SetValue(long)
		},
		"menu":     func(v *View) { v.Key(tty.Key{Name: "/", Text: "/"}) },
		"approval": askApproval,
		"field":    func(v *View) { v.talk.Question = &talk.Question{Title: long, Help: long, Default: long} },
		"picker":   func(v *View) { v.talk.Question = &talk.Question{Problem: long, Choices: make([]widget.Choice, 30)} },
		"aside":    func(v *View) { v.talk.Aside = &talk.Aside{Question: long, Answer: long, Done: true} },
	} {
		for _, teammate := range []bool{false, true} {
			v := newView(t, teammate)
			enter(v)
			for width := 1; width <= 60; width += 1 + width/8 {
				for height := 1; height <= 25; height++ {
					if frame := v.Draw(width, height); height >= 4 && len(frame.Lines) != height {
						t.Fatalf("%s at %dx%d has %d rows", name, width, height, len(frame.Lines))
					}
				}
			}
		}
	}
}

func TestAKeyCountsForAnApprovalByWhenItWasRead(t *testing.T) {
	v := newView(t, false)
	askApproval(v)
	chooses := func(name string, after time.Duration) bool {
		v.Key(tty.Key{Name: name, Text: name, At: time.Now().Add(after)})
		return v.approval.selected >= 0
	}
	if chooses("1", time.Hour) {
		t.Error("a key counted before the approval was drawn")
	}
	v.Draw(80, 24)
	if chooses("1", -time.Minute) {
		t.Error("a key counted that was read before the approval was drawn")
	}
	v.approval.quietSince = time.Now()
	for n := range time.Duration(20) {
		if chooses("1", n*talk.Pause/10) {
			t.Fatal("a key counted in the middle of typing")
		}
	}
	if !chooses("1", time.Minute) {
		t.Error("a key did not count after a pause")
	}
	if chooses("x", time.Hour) || v.editor.Value() != strings.Repeat("1", 22)+"x" {
		t.Errorf("typing left option %d chosen, and the draft %q", v.approval.selected, v.editor.Value())
	}
}

func TestMailPassesADraftAndADialog(t *testing.T) {
	const mail = "[termlings mail m from Bob]\n1\n[end of mail]"
	v := newView(t, true)
	v.editor.SetValue("draft")
	askApproval(v)
	v.Draw(80, 24)
	v.Key(tty.Key{Name: "paste", Text: mail, At: time.Now().Add(time.Minute)})
	if queue := v.talk.Queue; len(queue) != 1 || queue[0] != (talk.Request{Text: mail, Mail: true}) || v.editor.Value() != "draft" || v.approval.selected >= 0 {
		t.Errorf("the queue is %v, and the draft %q", queue, v.editor.Value())
	}
}

func TestALongOptionIsShownWhole(t *testing.T) {
	v := newView(t, false)
	askApproval(v)
	v.talk.Approvals[0].Options[0].Name = "Always allow " + strings.Repeat("this and ", 12) + "everything"
	if !slices.ContainsFunc(v.Draw(80, 24).Lines, func(row ui.Line) bool { return strings.Contains(row.String(), "everything") }) {
		t.Error("its end is cut off")
	}
}
