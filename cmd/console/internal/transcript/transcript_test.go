package transcript

import (
	"encoding/json"
	"strings"
	"testing"

	"termlings/cmd/console/internal/ui"
	"termlings/cmd/console/internal/widget"
	"termlings/lib/proto/acp"
	"termlings/lib/sys/text"
)

func joined(rows []ui.Line) (all string) {
	for _, row := range rows {
		all += strings.TrimRight(row.String(), " ") + "\n"
	}
	return all
}

func TestWholeShowsWhatATitleLeavesOut(t *testing.T) {
	for _, title := range []string{"rm -r x; ls", "Tidy up", "ls"} {
		call := acp.ToolCall{Title: title, Kind: "execute", RawInput: json.RawMessage(`{"command": "rm -r x; ls"}`)}
		if got := joined(Whole(call, 60)); strings.Count(got, "rm -r x; ls") != 1 {
			t.Errorf("titled %q:\n%s", title, got)
		}
	}
}

func TestRowsFitAndAreHarmless(t *testing.T) {
	nasty := "設計 \x1b[2J\u202e\tword\r\n👨‍👩‍👧 " + strings.Repeat("long", 30)
	content := acp.Text(nasty)
	var log Log
	for _, kind := range []Kind{Request, Answer, Thought, Note, Warning, Failure} {
		log.Add(kind, nasty)
	}
	log.Apply(acp.ToolCall{ID: "1", Title: nasty, Content: []acp.ToolContent{{Content: &content}, {Type: "diff", NewText: &nasty}}})
	child, own := log.AddChild("")
	log.SetChild(child, nasty, acp.StatusInProgress)
	own.Add(Answer, nasty)
	for width := 1; width < 60; width++ {
		for i := range 2 * len(log.Items) {
			for _, row := range log.Rows(i/2, Layout{width, i%2 == 0}) {
				if width >= 20 && row.Width() > width || strings.ContainsFunc(row.String(), text.IsControl) {
					t.Fatalf("at width %d, item %d has the row %q", width, i/2, row.String())
				}
			}
		}
	}
}

func TestAFrameCostsTheSameHoweverLongTheSession(t *testing.T) {
	cost := func(items int) float64 {
		var log Log
		var scroll widget.Scroll
		for range items {
			log.Add(Answer, "Some **text**\n\nof\nfour lines")
		}
		return testing.AllocsPerRun(5, func() {
			scroll.Draw(len(log.Items), 24, func(i int) []ui.Line { return log.Rows(i, Layout{Width: 80}) })
		})
	}
	if short, long := cost(10), cost(10_000); long > short || short > 10 {
		t.Errorf("%v allocations with 10 items, and %v with 10,000", short, long)
	}
}

func TestAnotherAgentsCallsAreDrawnAsOurs(t *testing.T) {
	asked := acp.ToolCall{Title: "Tidy up", Kind: "execute", RawInput: json.RawMessage(
		`{"call_id": "c1", "command": ["/bin/bash", "-lc", "touch x"], "cwd": "/src", "reason": "It is missing.", "available_decisions": ["abort"]}`)}
	if got, want := joined(Whole(asked, 60)), "$ Tidy up\n$ touch x\nin /src\nIt is missing.\n"; got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
	why := acp.Text("Why not?\nAvailable Decisions: Approved\nAbort")
	asked.Content = []acp.ToolContent{{Content: &why}}
	if got := joined(Whole(asked, 60)); !strings.HasSuffix(got, "in /src\nWhy not?\n") {
		t.Errorf("got\n%s", got)
	}
	fenced := acp.Text("```console\nhi\n```")
	for _, call := range []acp.ToolCall{
		{Title: "echo hi", Content: []acp.ToolContent{{Content: &fenced}}},
		{Title: "`echo hi`", RawInput: json.RawMessage(`{"command": "echo hi"}`), RawOutput: json.RawMessage(`{"stdout": "hi\n", "exit_code": 0}`)},
	} {
		var log Log
		call.Kind = "execute"
		call.Status = acp.StatusCompleted
		log.Apply(call)
		if got := joined(log.Rows(0, Layout{Width: 60})); got != "✓ $ echo hi\n  │ hi\n" {
			t.Errorf("got\n%s", got)
		}
	}
}

func TestAnAnswerGoesOnPastWhatCameInBetween(t *testing.T) {
	var log Log
	log.Apply(acp.AgentChunk{Content: acp.Text("one "), MessageID: "m"})
	log.Add(Request, "/status")
	log.Apply(acp.AgentChunk{Content: acp.Text("fine"), MessageID: "other"})
	log.Apply(acp.AgentChunk{Content: acp.Text("two"), MessageID: "m"})
	if len(log.Items) != 3 || log.Items[0].Text() != "one two" {
		t.Errorf("%d items, of which the first is %q", len(log.Items), log.Items[0].Text())
	}
}
