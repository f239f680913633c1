package teamtabs

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"termlings/cmd/console/internal/ui"
	"termlings/cmd/console/internal/widget"
	"termlings/lib/app/landings"
	"termlings/lib/app/overview"
	"termlings/lib/model/prices"
	"termlings/lib/sys/text"
	"termlings/lib/team/usage"
)

const (
	detailRows = 3
	// fewestAgents is how many rows the agents keep before any other part gets one.
	fewestAgents = 3
)

func (v *overviewView) Draw(width, height int) (frame ui.Frame) {
	if v.diff != nil {
		return v.diff.draw(width, height)
	}
	bottom := v.footer(width, height)
	agents := max(len(v.view.Agents), 1)
	room := height - len(bottom.Lines)
	agentRows := min(agents, fewestAgents, max(room, 0))
	room -= agentRows
	// Each part takes its rows only if they all fit, the most needed first.
	take := func(rows int) int {
		if rows > room {
			return 0
		}
		room -= rows
		return rows
	}
	header := take(1)
	spend := take(2)
	queue := take(2)
	detail := take(1 + detailRows)
	if queue > 0 {
		queue += take(min(max(len(v.view.Landings)-1, 0), height/6, room))
	}
	agentRows += take(min(agents-agentRows, max(room, 0)))
	// The avatars stay or go by the size of the team, and not as landings come.
	const landingsBesideAvatars = 3
	strip := v.strip("", width, height)
	if len(v.agents) <= width/13 && room+queue-1-landingsBesideAvatars >= len(strip) {
		frame.Add(strip[:take(len(strip))]...)
	}
	if queue > 0 {
		queue += take(min(max(len(v.landings)+1-queue, 0), room))
	}
	v.inLandings = v.inLandings && queue > 0

	table := newTable(v.view.Agents, width-2)
	if header > 0 {
		frame.Add(ui.Join(ui.Plain("  "), table.header()).Cut(width))
	}
	from, to := v.agentRows.Window(len(v.view.Agents), agentRows)
	for i := from; i < to; i++ {
		frame.Add(widget.Row(table.row(v.view.Agents[i]), i == v.agentRows.Index && !v.inLandings, width))
	}
	if v.view.Agents != nil && len(v.view.Agents) == 0 && agentRows > 0 {
		frame.Add(muted("  This workspace has no agents. Add one with 'termlings create'.").Cut(width))
	}
	if detail > 0 {
		frame.Add(v.detail(from, to, width)...)
	}
	frame.Fill(height - len(bottom.Lines) - spend - queue)
	if queue > 0 {
		frame.Add(v.queue(width, queue)...)
	}
	if spend > 0 {
		frame.Add(rule(width), ui.Join(ui.Plain("  "), v.spending(width-3)).Cut(width))
	}
	frame.AddFrame(bottom)
	return frame
}

func (v *overviewView) footer(width, height int) (frame ui.Frame) {
	switch {
	case v.form != nil:
		return v.form.draw(width, height)
	case v.question != nil:
		keys := ui.Hints(width, "y", "yes", "n", "no")
		frame.Add(ui.Spread(ui.Text(" "+text.Line(v.question.text), ui.Bold(ui.Warn)), keys, width-1))
	case height > 3:
		var hints []string
		for _, a := range v.actions() {
			hints = append(hints, a.keys[0], a.label)
		}
		hints = append(hints, "@", "write")
		if v.inLandings {
			hints = append(hints, "tab", "agents")
		} else if len(v.landings) > 0 {
			hints = append(hints, "tab", "landings")
		}
		frame.Add(ui.Join(ui.Plain(" "), ui.Hints(width-1, append(hints, "/", "commands", "ctrl+t", "tabs")...)))
	}
	if problem := v.problem(); problem != "" && height > 6 {
		frame.Lines = slices.Insert(frame.Lines, 0, ui.Text("  "+text.Line(problem), ui.Fg(ui.Warn)).Cut(width))
	}
	return frame
}

func (v *overviewView) problem() string {
	if len(v.view.Problems) > 0 {
		return strings.Join(v.view.Problems, "; ")
	}
	if len(v.view.Agents) > 0 && v.count(func(a overview.Agent) bool { return a.Online }) == 0 {
		return "Nobody is running; /start starts the team."
	}
	return ""
}

// titledRule is a rule with words near each end.
func titledRule(left, right ui.Line, width int) ui.Line {
	left = ui.Join(rule(1), ui.Plain(" "), left, ui.Plain(" "))
	if right.Width() > 0 {
		right = ui.Join(ui.Plain(" "), right, ui.Plain(" "), rule(1))
	}
	left = left.Cut(max(width-right.Width(), width/2))
	return ui.Join(left, rule(max(width-left.Width()-right.Width(), 0)), right).Cut(width)
}

// detail has what the selected row had to cut. The agents in view are from to to.
func (v *overviewView) detail(from, to, width int) []ui.Line {
	title, parts := v.aboutAgent(at(v.view.Agents, v.agentRows.Index))
	if v.inLandings {
		title, parts = v.aboutLanding(at(v.landings, v.landingRows.Index))
	}
	var place ui.Line
	if all := len(v.view.Agents); to-from < all {
		place = muted(fmt.Sprintf("%d-%d of %d", from+1, to, all))
	}
	lines := []ui.Line{titledRule(title, place, width)}
	for i, part := range parts {
		// An earlier part may wrap, as long as each later one keeps a row.
		rows := part.Wrap(max(width-3, 1))
		most := max(1+detailRows-len(lines)-(len(parts)-1-i), 1)
		if len(rows) > most {
			rows = append(rows[:most-1:most-1], ui.Join(rows[most-1], ui.Plain(" "), rows[most], ui.Plain(" …")).Cut(width-3))
		}
		lines = append(lines, ui.Indent(rows, ui.Plain("  "), ui.Plain("  "))...)
	}
	return lines[:min(len(lines), 1+detailRows)]
}

func (v *overviewView) aboutAgent(a overview.Agent) (title ui.Line, parts []ui.Line) {
	if a.Agent == "" {
		return nil, nil
	}
	facts := []string{"@" + a.Agent}
	if a.Runtime != "" {
		facts = append(facts, a.Runtime)
	}
	if a.Machine != "" {
		facts = append(facts, "on "+a.Machine)
	}
	if b := a.Branch; b != nil && b.Ahead+b.Behind > 0 {
		facts = append(facts, fmt.Sprintf("%d to land, %d behind %s", b.Ahead, b.Behind, b.Target))
	}
	title = ui.Join(ui.Text(text.Line(a.Name), ui.Style{Bold: true}), muted(" · "+text.Line(strings.Join(facts, " · "))))
	var waits []string
	for _, need := range a.Needs {
		if need.ID != "" {
			waits = append(waits, needWords[need.Kind]+": "+need.Why)
		}
	}
	if len(waits) > 0 {
		parts = append(parts, ui.Text(text.Line(strings.Join(waits, "; ")), ui.Fg(ui.Warn)))
	}
	parts = append(parts, ui.Plain(text.Line(string(a.State)+": "+a.Story())))
	if a.Task != nil {
		parts = append(parts, ui.Join(ui.Plain(text.Line("task: "+a.Task.Title)), muted(" ("+a.Task.Status+")")))
	}
	return title, parts
}

func (v *overviewView) aboutLanding(l overview.Landing) (title ui.Line, parts []ui.Line) {
	parts = []ui.Line{ui.Plain(text.Line(v.nameOf(l.Agent) + ", " + v.landingState(l) + ": " + l.Subject))}
	if l.Reason != "" {
		parts = append(parts, ui.Plain(text.Line(l.Reason)))
	}
	if len(l.Guarded) > 0 {
		parts = append(parts, guardedWarning(l.Guarded))
	}
	return ui.Text(l.ID, ui.Style{Bold: true}), parts
}

func guardedWarning(paths []string) ui.Line {
	return ui.Text(text.Line("It changes what can run on your machine or in CI: "+text.Some(paths, 20)), ui.Fg(ui.Warn))
}

func (t *Team) landingState(l overview.Landing) string {
	state := string(l.State)
	switch {
	case l.AwaitsOperator():
		state = "your review"
	case l.State == landings.InReview:
		state = "with " + t.nameOf(strings.TrimPrefix(l.Reviewer, "agent:"))
	}
	if l.DryRun {
		state += " (dry run)"
	}
	return text.Line(state)
}

// queue returns exactly height rows.
func (v *overviewView) queue(width, height int) []ui.Line {
	var waiting ui.Line
	if n := len(v.view.Landings); n > 0 {
		waiting = muted(fmt.Sprint(n, " in the queue"))
	}
	frame := ui.Frame{Lines: []ui.Line{titledRule(ui.Text("Landings", ui.Style{Bold: true}), waiting, width)}}
	if len(v.landings) == 0 {
		frame.Add(muted("  Nothing has been sent to land yet.").Cut(width))
	}
	nameWidth, stateWidth := 0, 0
	for _, l := range v.landings {
		nameWidth = max(nameWidth, min(text.Width(v.nameOf(l.Agent)), 16))
		stateWidth = max(stateWidth, min(text.Width(v.landingState(l)), 20))
	}
	from, to := v.landingRows.Window(len(v.landings), height-1)
	for i := from; i < to; i++ {
		l := v.landings[i]
		mark, style := "▸ ", ui.Fg(ui.Accent)
		switch {
		case l.AwaitsOperator(), l.State == landings.Waiting:
			mark, style = "! ", ui.Bold(ui.Warn)
		case l.State == landings.Landed, l.State == landings.Passed:
			mark, style = "✓ ", ui.Fg(ui.Good)
		case l.State == landings.Superseded:
			mark, style = "· ", ui.Fg(ui.Muted)
		case l.State.Final():
			mark, style = "✗ ", ui.Fg(ui.Bad)
		}
		row := ui.Join(ui.Text(mark, style), cell(ui.Plain(text.Line(v.nameOf(l.Agent))), nameWidth),
			cell(ui.Text(v.landingState(l), style), stateWidth), ui.Plain(text.Line(cmp.Or(l.Subject, l.Reason))))
		frame.Add(widget.Row(ui.Spread(row, muted(shortTime(l.UpdatedAt)), width-3), v.inLandings && i == v.landingRows.Index, width))
	}
	frame.Fill(height)
	return frame.Lines
}

// spending has the day's total, and of the caps the one that is nearest to being reached.
// An agent's cap comes after the team's, unless it has been reached.
func (v *overviewView) spending(width int) ui.Line {
	if v.view.Agents == nil {
		return nil
	}
	today := v.view.Spend.Today
	line := ui.Join(ui.Text("Today ", ui.Style{Bold: true}), ui.Plain(today.Cost()), muted(" · "+usage.Short(today.Total())+" tokens"))
	if len(v.view.Spend.Caps) == 0 {
		return ui.Spread(line, muted("no budget; /usage budget --usd N"), width)
	}
	urgency := func(g usage.Gauge) float64 {
		if g.Agent != "" && !g.Reached() {
			return share(g) - 1
		}
		return share(g)
	}
	g := slices.MaxFunc(v.view.Spend.Caps, func(a, b usage.Gauge) int { return cmp.Compare(urgency(a), urgency(b)) })
	limit := prices.Dollars(&g.Cap) + " a day"
	switch g.Key {
	case "tokensPerDay":
		limit = usage.Short(int64(g.Cap)) + " tokens a day"
	case "usdPerRun":
		limit = prices.Dollars(&g.Cap) + " for the run"
	}
	if g.Agent != "" {
		limit += " for " + text.Line(v.nameOf(g.Agent))
	}
	style := ui.Fg(ui.Good)
	if g.Reached() {
		style = ui.Bold(ui.Bad)
	} else if share(g) >= 0.8 {
		style = ui.Bold(ui.Warn)
	}
	words := ui.Join(ui.Text(fmt.Sprintf(" %d%%", int(share(g)*100)), style), ui.Plain(" of "+limit))
	cells := max(min(width-line.Width()-words.Width()-2, 20), 0)
	full := int(share(g) * float64(cells))
	return ui.Spread(line, ui.Join(ui.Repeat("█", full, style), ui.Repeat("░", cells-full, ui.Fg(ui.Rule)), words), width)
}

// share is how much of a cap is used, from 0 to 1.
func share(g usage.Gauge) float64 {
	if g.Reached() {
		return 1
	}
	return max(g.Spent/g.Cap, 0)
}
