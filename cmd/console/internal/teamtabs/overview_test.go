package teamtabs

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"termlings/cmd/console/internal/tty"
	"termlings/cmd/console/internal/ui"
	"termlings/lib/app/landings"
	"termlings/lib/app/overview"
	"termlings/lib/team/presence"
	"termlings/lib/team/usage"
)

// crowd has n agents with long and hostile words in every column, and as many landings.
func crowd(n int) (view overview.View) {
	words := "多\x1b[2J\nwords " + strings.Repeat("and more ", 30)
	view.Agents = []overview.Agent{}
	for i := range n {
		a := overview.Agent{Status: presence.Status{Agent: fmt.Sprint("a", i), Name: fmt.Sprint("N", i, words), State: presence.Idle, Why: words, Online: true},
			Role: words, Machine: words, Task: &overview.Task{Title: words}, Branch: &overview.Branch{Ahead: 12, Behind: 345}}
		view.Agents = append(view.Agents, a)
		view.Landings = append(view.Landings, overview.Landing{ID: fmt.Sprint("l", i), Agent: a.Agent, State: landings.Queued, Subject: words, Reason: words, Guarded: []string{words}})
	}
	view.Spend.Caps = []usage.Gauge{{Key: "usdPerDay"}}
	return view
}

func TestTeamTabFitsEverySize(t *testing.T) {
	for _, n := range []int{0, 1, 10, 100} {
		v := &overviewView{Team: newTeam(t)}
		v.show(crowd(n))
		for _, name := range []string{"end", "l", "n", "tab"} {
			v.Key(tty.Key{Name: name})
			for _, width := range []int{1, 20, 80, 130} {
				for _, height := range []int{1, 2, 4, 7, 9, 13, 23, 40} {
					frame := v.Draw(width, height)
					tooWide := slices.ContainsFunc(frame.Lines, func(l ui.Line) bool { return width >= 20 && l.Width() > width })
					screen := textOf(frame)
					if len(frame.Lines) > height || tooWide || strings.Contains(screen, "\x1b") || strings.Count(screen, "\n") != len(frame.Lines) {
						t.Fatalf("%d agents after %s at %dx%d:\n%s", n, name, width, height, screen)
					}
				}
			}
		}
	}
}

func TestTeamTabHasEveryPartAt80By24(t *testing.T) {
	for _, n := range []int{1, 10, 100} {
		v := &overviewView{Team: newTeam(t)}
		view := crowd(n)
		view.Landings = view.Landings[:1]
		v.show(view)
		screen := textOf(v.Draw(80, 23))
		for _, part := range []string{fmt.Sprint("● N", min(n, 10)-1), "ROLE", "↑12 ↓345", "TODAY", "task: ", "queued", "100% of", "r restart"} {
			if !strings.Contains(screen, part) {
				t.Errorf("with %d agents, no %q in\n%s", n, part, screen)
			}
		}
	}
}

func TestKeysStayOnTheChosenAgentAsRowsMove(t *testing.T) {
	v := &overviewView{Team: newTeam(t)}
	view := crowd(3)
	reversed := crowd(3)
	slices.Reverse(reversed.Agents)
	v.show(reversed)
	v.show(view)
	if v.agentRows.Index != 0 {
		t.Errorf("before any key, row %d is selected", v.agentRows.Index)
	}
	v.Key(tty.Key{Name: "end"})
	v.show(reversed)
	if selected := v.view.Agents[v.agentRows.Index].Agent; selected != "a2" {
		t.Errorf("%s is selected", selected)
	}
}

func TestNoVerdictIsGivenOnWhatIsNotInView(t *testing.T) {
	tabs := newTeam(t)
	tabs.ctx = t.Context()
	p := &diffPane{Team: tabs, landing: "l0", tool: []string{"no-such-tool"}, rows: []ui.Line{nil}, verdict: undecided}
	p.loaded.State = landings.InReview
	p.press(tty.Key{Name: "left"})
	if p.verdict != approving {
		t.Fatal("the arrow chose nothing")
	}
	tabs.view.Landings = []overview.Landing{{ID: "l0", State: landings.InReview, UpdatedAt: 1}}
	p.press(tty.Key{Name: "left"})
	if p.press(tty.Key{Name: "enter"}) == nil || p.verdict != undecided {
		t.Error("a landing that has changed was approved unseen")
	}
}

// Whatever a file or a message holds, every changed line is shown.
func FuzzPatchRows(f *testing.F) {
	for _, line := range []string{"commit 123", "diff --git a/x b/x", "index 1..2", "++ b/other", "\x1b[2J"} {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, line string) {
		patchRows(line, 40)
		if strings.Contains(line, "\n") || len(line) > 1000 {
			return
		}
		commit := "commit 1\nAuthor: a\n\n    " + line + "\n---\n x | 2 +\n\ndiff --git a/x b/x\nindex 1..2 120000\n--- a/x\n+++ b/x\n@@ -0,0 +1,2 @@\n+" + line + "\n+last\n"
		screen := textOf(ui.Frame{Lines: patchRows(commit+"\n"+commit, 80)})
		if strings.Count(screen, "x +2") < 2 || strings.Count(screen, "2 + last") < 2 || !strings.Contains(screen, "120000") || strings.Contains(screen, "\x1b") {
			t.Fatal(screen)
		}
	})
}

func TestWhatAToolSaidBecomesOneLine(t *testing.T) {
	for said, want := range map[string]string{
		"":                                     "",
		"started ada\nstarted bob\n":           "started ada; started bob",
		"it is queued\nThe result comes.\n":    "it is queued. The result comes.",
		"It is queued.\n\nThe result comes.\n": "It is queued. The result comes.",
	} {
		if got := oneLine(said); got != want {
			t.Errorf("oneLine(%q) = %q, want %q", said, got, want)
		}
	}
}
