package teamtabs

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"termlings/cmd/console/internal/ui"
	"termlings/lib/app/overview"
	"termlings/lib/app/tasks"
	"termlings/lib/sys/text"
	"termlings/lib/team/presence"
	"termlings/lib/team/usage"
)

// needWords stand in the state's column for the needs that are no state.
var needWords = map[string]string{overview.Question: "asks", overview.Review: "review", overview.InTheWay: "waits", overview.Budget: "limited"}

const gutter = 2

// A table lays out the agents' rows. A column is as wide as its cells, up to a limit,
// and those of text share what is left.
type table []column

type column struct {
	title string
	cell  func(overview.Agent) ui.Line
	// widest is 0 for a column of text.
	widest int
	// needs is the narrowest table that has room for the column.
	needs int
	right bool
	width int
}

func (c column) isText() bool { return c.widest == 0 && c.needs == 0 }

func newTable(agents []overview.Agent, width int) (t table) {
	all := []column{
		{title: "  AGENT", cell: nameCell, widest: max(min(width/5, 22), 10)},
		{title: "ROLE", cell: func(a overview.Agent) ui.Line { return muted(text.Line(a.Role)) }, widest: min(width/7, 22), needs: 66},
		{title: "ON", cell: machineCell, widest: min(width/9, 24), needs: 76},
		{title: "STATE", cell: stateCell, widest: 8},
		{title: "REASON OR TASK", cell: reasonOrTaskCell},
		{title: "BRANCH", cell: branchCell, widest: 11, needs: 46},
		{title: "TODAY", cell: spendCell, widest: 9, needs: 56, right: true},
	}
	if width >= 116 {
		all = slices.Replace(all, 4, 5, column{title: "REASON", cell: reasonCell}, column{title: "TASK", cell: taskCell})
	}
	left := width + gutter - 1
	texts := 0
	for _, c := range all {
		for _, a := range agents {
			if c.width < c.widest {
				c.width = max(c.width, min(c.cell(a).Width(), c.widest))
			}
		}
		switch {
		case c.isText():
			texts++
		case c.width == 0 || width < c.needs:
			continue
		default:
			c.width = max(c.width, len(c.title))
		}
		left -= c.width + gutter
		t = append(t, c)
	}
	for i, c := range t {
		if c.isText() {
			t[i].width = max(left/texts, 0)
			left -= t[i].width
			texts--
		}
	}
	return t
}

func (t table) header() ui.Line {
	return t.line(func(c column) ui.Line { return muted(c.title) })
}

func (t table) row(a overview.Agent) ui.Line {
	return t.line(func(c column) ui.Line { return c.cell(a) })
}

func (t table) line(content func(column) ui.Line) (line ui.Line) {
	for i, c := range t {
		shown := content(c).Cut(c.width)
		if c.right {
			shown = ui.Join(ui.Repeat(" ", c.width-shown.Width(), ui.Style{}), shown)
		}
		if i < len(t)-1 {
			shown = cell(shown, c.width)
		}
		line = ui.Join(line, shown)
	}
	return line
}

// cell is content at exactly width, and the gutter after it.
func cell(content ui.Line, width int) ui.Line { return content.Cut(width).Pad(width + gutter) }

// markOf tells one that needs a person from one that will be tried again by itself.
func markOf(a overview.Agent) ui.Line {
	switch {
	case needsPerson(a):
		return ui.Text("! ", ui.Bold(ui.Warn))
	case a.Until != 0:
		return ui.Text("~ ", ui.Fg(ui.Warn))
	}
	return member{status: a.Status}.mark()
}

func nameCell(a overview.Agent) ui.Line {
	return ui.Join(markOf(a), ui.Text(text.Line(a.Name), ui.Style{Bold: a.Online}))
}

// machineCell has the last word of the command, which is usually the host.
func machineCell(a overview.Agent) ui.Line {
	return muted(a.Machine[strings.LastIndex(a.Machine, " ")+1:])
}

func stateCell(a overview.Agent) ui.Line {
	style := ui.Fg(ui.Muted)
	switch {
	case needsPerson(a):
		kind := a.Needs[0].Kind
		return ui.Text(cmp.Or(needWords[kind], kind), ui.Bold(ui.Warn)).Pad(len(presence.Working))
	case a.Until != 0:
		style = ui.Fg(ui.Warn)
	case a.State == presence.Working:
		style = ui.Fg(ui.Accent)
	case a.State == presence.Idle:
		style = ui.Fg(ui.Good)
	}
	return ui.Text(string(a.State), style).Pad(len(presence.Working)) // so that a turn moves no column
}

func reasonCell(a overview.Agent) ui.Line {
	if needsPerson(a) {
		return ui.Text(gist(a.Needs[0].Why), ui.Fg(ui.Warn))
	}
	return muted(gist(a.Story()))
}

// gist drops the words of a reason that the state beside it makes needless.
func gist(why string) string {
	for _, opening := range []string{"its last turn failed: ", "it reports that ", "it reports "} {
		why = strings.TrimPrefix(why, opening)
	}
	return text.Line(why)
}

func taskCell(a overview.Agent) ui.Line {
	switch {
	case a.Task == nil:
		return nil
	case a.Task.Status == tasks.Open:
		return muted(text.Line("next: " + a.Task.Title))
	case a.Task.Status == tasks.Blocked:
		return muted(text.Line("blocked: " + a.Task.Title))
	}
	return ui.Plain(text.Line(a.Task.Title))
}

// reasonOrTaskCell has the task of an agent that is well, and else the reason.
func reasonOrTaskCell(a overview.Agent) ui.Line {
	isWell := !needsPerson(a) && (a.State == presence.Working || a.State == presence.Idle || a.State == presence.Unknown)
	if isWell && a.Task != nil {
		return taskCell(a)
	}
	return reasonCell(a)
}

func branchCell(a overview.Agent) ui.Line {
	switch b := a.Branch; {
	case b == nil:
		return nil
	case b.Ahead == 0:
		return muted(fmt.Sprintf("↑0 ↓%d", b.Behind))
	default:
		return ui.Join(ui.Text(fmt.Sprint("↑", b.Ahead), ui.Style{Bold: true}), muted(fmt.Sprint(" ↓", b.Behind)))
	}
}

// spendCell has tokens where a price is unknown.
func spendCell(a overview.Agent) ui.Line {
	switch {
	case a.Today.Requests == 0:
		return muted("-")
	case a.Today.CostUSD == nil:
		return ui.Plain(usage.Short(a.Today.Total()) + " tk")
	}
	return ui.Plain(a.Today.Cost())
}
