package teamtabs

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"termlings/cmd/console/internal/ui"
	"termlings/lib/app/overview"
	"termlings/lib/team/avatar"
	"termlings/lib/team/presence"
)

const animationStep = 350 * time.Millisecond

// strip draws the team in the workspace's avatar size, or in a smaller one that
// leaves the chat its room. It scrolls to keep the agent in focus in view.
func (t *Team) strip(focus string, width, height int) (lines []ui.Line) {
	size := t.avatarSize
	switch {
	case height < 10 || len(t.agents) == 0:
		return nil
	case height < 20 || width < 30:
		size = avatar.Tiny
	case size == avatar.Large && height < 28:
		size = avatar.Small
	}
	cardWidth := min(max(width/len(t.agents), 13), 20)
	if size == avatar.Tiny {
		cardWidth = min(max(width/len(t.agents), 16), 24)
	}
	fit := max(width/cardWidth, 1)
	if fit < len(t.agents) {
		fit = max((width-4)/cardWidth, 1)
	}
	from := max(slices.IndexFunc(t.agents, func(m member) bool { return m.Slug == focus })-fit+1, 0)
	shown := t.agents[from:min(from+fit, len(t.agents))]
	for _, m := range shown {
		for y, row := range t.card(m, size, m.Slug == focus) {
			if y == len(lines) {
				lines = append(lines, nil)
			}
			lines[y] = ui.Join(lines[y], ui.Plain(" "), row.Cut(cardWidth-1).Pad(cardWidth-1))
		}
	}
	if more := len(t.agents) - len(shown); more > 0 {
		lines[len(lines)-1] = ui.Join(lines[len(lines)-1], muted(fmt.Sprint(" +", more)))
	}
	return lines
}

func (t *Team) card(m member, size avatar.Size, focused bool) (rows []ui.Line) {
	var pose avatar.Pose
	if m.busy() {
		phase := t.app.Phase(4, animationStep)
		pose = avatar.Pose{Talk: phase%2 == 1, Step: phase == 1}
	}
	pose.Wave = m.blocked()
	for _, cells := range m.traits.Cells(size, pose, !t.app.Colorless() && m.status.Online) {
		var row ui.Line
		for _, cell := range cells {
			var style ui.Style
			if cell.Fg != nil {
				style.Fg = rgb(*cell.Fg)
			} else if !m.status.Online {
				style.Fg = ui.Rule
			}
			if cell.Bg != nil {
				style.Bg = rgb(*cell.Bg)
			}
			row = append(row, ui.Text(cell.Text, style)...)
		}
		rows = append(rows, row)
	}
	name, mark := ui.Text(m.Name, ui.Style{Bold: m.status.Online, Underline: focused}), m.mark()
	if i := slices.IndexFunc(t.view.Agents, func(a overview.Agent) bool { return a.Agent == m.Slug }); i >= 0 {
		mark = markOf(t.view.Agents[i])
	}
	switch size {
	case avatar.Tiny:
		return []ui.Line{ui.Join(rows[0], ui.Plain(" "), mark, name)}
	case avatar.Large:
		return append(rows, ui.Join(mark, name), muted(cmp.Or(m.TitleShort, m.Title)))
	}
	return append(rows, ui.Join(mark, name))
}

// mark gives each state a shape as well as a colour.
func (m member) mark() ui.Line {
	switch {
	case m.troubled():
		return ui.Text("! ", ui.Bold(ui.Warn))
	case m.busy():
		return ui.Text("▸ ", ui.Fg(ui.Accent))
	case m.status.State == presence.Idle:
		return ui.Text("● ", ui.Fg(ui.Good))
	case m.status.Online:
		return muted("? ")
	}
	return muted("○ ")
}

// troubled includes an agent whose turn failed, which could not say so itself.
func (m member) troubled() bool {
	return m.blocked() || m.status.State == presence.Failed || m.status.State == presence.Limited
}

// alerts returns a row for each trouble, within most rows. That of the agent in
// focus comes first, beside the key that attaches to it.
func (t *Team) alerts(focus string, width, most int) (lines []ui.Line) {
	troubles := slices.Clone(t.troubles)
	if i := slices.IndexFunc(troubles, func(trouble presence.Trouble) bool { return trouble.Agent == focus }); i > 0 {
		troubles = slices.Insert(slices.Delete(troubles, i, i+1), 0, t.troubles[i])
	}
	for i, trouble := range troubles[:min(len(troubles), max(most, 0))] {
		var right ui.Line
		if i == most-1 && len(troubles) > most {
			right = ui.Text(fmt.Sprintf("+%d more ", len(troubles)-most), ui.Fg(ui.Warn))
		}
		if i == 0 && trouble.Agent == focus {
			right = ui.Join(right, ui.Hints(width, "ctrl+o", "attach "))
		}
		label := cmp.Or(map[string]string{"failed": "failed", "paused": "is paused", "held": "has mail held", "scheduler": "scheduler"}[trouble.Kind], "is "+trouble.Kind)
		heading := ui.Text(" "+strings.TrimSpace(t.nameOf(trouble.Agent)+" "+label)+" ", ui.Style{Fg: ui.Warn, Bold: true, Inverse: true})
		why := ui.Text(" "+strings.TrimPrefix(trouble.Why, "its last turn failed: "), ui.Fg(ui.Warn))
		lines = append(lines, ui.Spread(ui.Join(heading, why), right, width))
	}
	return lines
}

// activity says who is working, with moving dots, or is nil.
func (t *Team) activity() ui.Line {
	var names []string
	for _, m := range t.where(member.busy) {
		names = append(names, m.Name)
	}
	who := strings.Join(names, " and ") + " are"
	switch len(names) {
	case 0:
		return nil
	case 1:
		who = names[0] + " is"
	case 2:
	default:
		who = fmt.Sprint(len(names), " agents are")
	}
	return ui.Text(who+" working"+[]string{"   ", ".  ", ".. ", "..."}[t.app.Phase(4, animationStep)], ui.Fg(ui.Accent))
}

// choiceBar draws labels in a rule, with the current one in view.
func choiceBar(labels []ui.Line, current, width int) ui.Line {
	for from := 0; ; from++ {
		bar, end := rule(1), 0
		if from > 0 {
			bar = muted("‹")
		}
		for i := from; i < len(labels); i++ {
			label := ui.Join(ui.Plain(" "), labels[i], ui.Plain(" "))
			if i == current {
				label = label.Restyle(func(s *ui.Style) {
					s.Bold = true
					s.Inverse = true
					s.Fg = ui.Default
				})
				end = bar.Width() + label.Width()
			}
			bar = ui.Join(bar, label, rule(1))
		}
		if end < width || from == current {
			return ui.Join(bar, rule(width-bar.Width())).Cut(width)
		}
	}
}

// turn returns the next or previous of count choices for the keys that mean so.
func turn(name string, current, count int) (int, bool) {
	switch name {
	case "right", "tab":
		return (current + 1) % count, true
	case "left", "shift+tab":
		return (current + count - 1) % count, true
	}
	return current, false
}
