package agent

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"termlings/cmd/console/internal/talk"
	"termlings/cmd/console/internal/transcript"
	"termlings/cmd/console/internal/ui"
	"termlings/lib/proto/acp"
	"termlings/lib/sys/libexec"
	"termlings/lib/sys/text"
)

var muted = ui.Fg(ui.Muted)

// Draw lays the tab out from the bottom, and the transcript gets what is left.
func (v *View) Draw(width, height int) ui.Frame {
	if count := len(v.talk.Session.Commands); count != v.commands { // a quick typist is ahead of the agent's start
		v.commands = count
		v.editor.OfferAgain()
	}
	v.talk.Begin()
	v.follow()
	var bottom ui.Frame
	switch {
	case v.approval.Approval != nil:
		bottom = v.drawApproval(width, height)
	case v.question.Question != nil:
		bottom = v.question.draw(width, height)
	default:
		composer := v.drawComposer(width, height)
		room := height - len(composer.Lines)
		if v.aside.Aside != nil {
			bottom.Add(v.drawAside(width, room)...)
		} else {
			bottom.Add(v.drawProgress(width, room/2)...)
		}
		bottom.AddFrame(composer)
	}
	room := height - len(bottom.Lines)
	frame := ui.Frame{Lines: v.drawTranscript(width, room-min(room/6, 1))}
	frame.Fill(room)
	if v.scroll.Back() && room > 1 {
		frame.Lines[room-1] = ui.Spread(nil, ui.Text("↓ more below (esc)", ui.Fg(ui.Accent)), width)
	}
	frame.AddFrame(bottom)
	return frame
}

func (v *View) drawTranscript(width, height int) []ui.Line {
	log, layout := v.talk.Session.Log, transcript.Layout{Width: width, Details: v.details}
	if len(log.Items) > 0 {
		return v.scroll.Draw(len(log.Items), height, func(i int) []ui.Line { return log.Rows(i, layout) })
	}
	rows := []ui.Line{nil, ui.Join(ui.Text("termlings ", ui.Bold(ui.Accent)), ui.Text(libexec.Version(), muted)), nil}
	if v.talk.OnlyConnect != nil {
		return transcript.Marked(" ", ui.Style{}, rows[:min(len(rows), max(height, 0))])
	}
	if t := v.talk; t.Ready() && !t.Foreign && t.Session.Setting(talk.Model).Current == "" {
		rows = append(append(rows, ui.Join(ui.Plain("No model is connected. Type "), ui.Text("/connect", ui.Bold(ui.Accent)), ui.Plain(" to choose one.")).Wrap(width-2)...), nil)
	}
	for key := range slices.Chunk([]string{
		"ctrl+j", "new line", "ctrl+g", "write in $EDITOR", "ctrl+r", "search what you sent",
		"shift+tab", "change mode", "ctrl+o", "show details", "esc", "interrupt", "ctrl+d", "quit",
	}, 2) {
		rows = append(rows, ui.Join(ui.Plain(key[0]).Pad(11), ui.Text(key[1], muted)))
	}
	if height < len(rows) {
		rows = rows[1:max(min(height+1, len(rows)-7), 1)]
	}
	return transcript.Marked(" ", ui.Style{}, rows)
}

// drawComposer keeps the shape that a launcher looks for: a prompt between two rules.
func (v *View) drawComposer(width, height int) (frame ui.Frame) {
	var rule []ui.Line
	if height >= 8 || v.talk.Teammate {
		rule = append(rule, ui.Repeat("─", width, ui.Fg(ui.Rule)))
	}
	frame.Add(rule...)
	frame.AddFrame(v.editor.Draw(ui.Text("› ", ui.Bold(ui.Accent)), width, height/3))
	frame.Add(rule...)
	if menu := v.editor.Menu(width, min(height/2, height-len(frame.Lines), 8)); len(menu) > 0 {
		frame.Add(menu...)
	} else if height > len(frame.Lines)+1 {
		frame.Add(v.drawStatus(width))
	}
	return frame
}

// drawProgress shows what is being done, the plan, and what waits.
func (v *View) drawProgress(width, height int) (rows []ui.Line) {
	t := v.talk
	steps := 1
	if job := t.Job; job != nil {
		rows = append(rows, v.drawJob(job, width))
		steps = 6
	}
	var queued []ui.Line
	for i, request := range t.Queue {
		if i == 2 && len(t.Queue) > 3 {
			queued = append(queued, ui.Text(fmt.Sprintf("  and %d more", len(t.Queue)-i), muted))
			break
		}
		start, _, _ := strings.Cut(strings.TrimSpace(request.Text), "\n")
		queued = append(queued, ui.Spread(ui.Text("› "+text.Cut(start, width), muted), ui.Text("queued", muted), width))
	}
	rows = slices.Concat(rows, drawPlan(t.Session.Plan, width, min(height-len(rows)-len(queued), steps)), queued)
	return rows[:max(min(len(rows), height), 0)]
}

func (v *View) drawJob(job *talk.Job, width int) ui.Line {
	line := ui.Join(v.spinner(), ui.Plain(job.Doing))
	if seconds := int(time.Since(job.Since).Seconds()); seconds >= 60 {
		line = ui.Join(line, ui.Text(fmt.Sprintf(" %dm %02ds", seconds/60, seconds%60), muted))
	} else if seconds > 0 {
		line = ui.Join(line, ui.Text(fmt.Sprintf(" %ds", seconds), muted))
	}
	return ui.Join(line, ui.Plain("  "), ui.Hints(width-line.Width()-2, "esc", "interrupts").Restyle(func(s *ui.Style) { *s = muted }))
}

func (v *View) spinner() ui.Line {
	frames := []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")
	return ui.Text(string(frames[v.app.Phase(len(frames), 120*time.Millisecond)])+" ", ui.Fg(ui.Accent))
}

// drawPlan shows the steps around the first that is not done, and nothing once all are.
func drawPlan(plan []acp.PlanEntry, width, height int) (rows []ui.Line) {
	next := slices.IndexFunc(plan, func(step acp.PlanEntry) bool { return step.Status != acp.StatusCompleted })
	if next < 0 || height <= 0 {
		return nil
	}
	from := max(min(next-(height-1)/2, len(plan)-height), 0)
	for i, step := range plan[from:min(from+height, len(plan))] {
		row := ui.Text("  ○ "+text.Line(step.Content), muted)
		switch step.Status {
		case acp.StatusCompleted:
			row = ui.Join(ui.Text("  ✓ ", ui.Fg(ui.Good)), ui.Text(text.Line(step.Content), muted))
		case acp.StatusInProgress:
			row = ui.Join(ui.Text("  ● ", ui.Fg(ui.Accent)), ui.Plain(text.Line(step.Content)))
		}
		if from+i == next && len(plan) > height {
			row = ui.Spread(row, ui.Text(fmt.Sprintf("%d/%d", next+1, len(plan)), muted), width)
		}
		rows = append(rows, row)
	}
	return rows
}
