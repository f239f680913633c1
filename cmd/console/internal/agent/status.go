package agent

import (
	"fmt"
	"path/filepath"
	"strings"

	"termlings/cmd/console/internal/talk"
	"termlings/cmd/console/internal/ui"
	"termlings/lib/proto/acp"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/gitdir"
	"termlings/lib/sys/text"
)

// drawStatus gives up the folder first, and then the model's name.
func (v *View) drawStatus(width int) ui.Line {
	var rest ui.Line
	s, wide := v.talk.Session, width >= 50
	for _, part := range []ui.Line{modeOf(s, wide), sandboxOf(s), usageOf(s, wide), tasksOf(v.talk)} {
		if part.Width() > 0 {
			rest = ui.Join(rest, ui.Text(" · ", ui.Fg(ui.Rule)), part)
		}
	}
	model, room := v.model(), width-2-rest.Width()
	line := ui.Join(ui.Plain("  "), ui.Text(model, muted).Cut(room), rest)
	if (model == "" || room < 6) && len(rest) > 0 {
		line = ui.Join(ui.Plain("  "), rest[1:])
	}
	if place := ui.Text(v.place, muted); line.Width()+place.Width()+2 <= width {
		return ui.Spread(line, place, width)
	}
	return line
}

func (v *View) model() string {
	model := v.talk.Session.Setting(talk.Model).Current
	if effort := v.talk.Session.Setting(talk.Effort).Current; effort != "" && effort != "default" {
		return model + " " + effort
	} else if model == "" && v.talk.Ready() && !v.talk.Foreign {
		return "no model"
	}
	return model
}

func modeOf(s *talk.Session, wide bool) ui.Line {
	switch mode := s.Setting(talk.Mode).Current; {
	case talk.Unguarded(mode):
		return ui.Text(strings.ReplaceAll(mode, "_", " "), ui.Bold(ui.Bad))
	case mode != "default":
		return ui.Text(mode, ui.Bold(ui.Accent))
	case wide:
		return ui.Text(mode, muted)
	}
	return nil
}

func sandboxOf(s *talk.Session) ui.Line {
	switch {
	case s.Sandbox == acp.InSandbox:
		return ui.Text("sandboxed", muted)
	case s.Sandbox == acp.NoSandbox, s.Sandbox != "" && talk.Unguarded(s.Setting(talk.Mode).Current):
		return ui.Text("no sandbox", ui.Fg(ui.Warn))
	}
	return ui.Text(s.Sandbox, muted)
}

func tasksOf(t *talk.Talk) ui.Line {
	if t.Tasks() == 0 {
		return nil
	}
	return ui.Text(text.Count(t.Tasks(), "task"), ui.Fg(ui.Accent))
}

func usageOf(s *talk.Session, wide bool) ui.Line {
	if s.Usage.Size <= 0 {
		return nil
	}
	percent, style := s.Usage.Used*100/s.Usage.Size, muted
	if percent >= 70 {
		style = ui.Fg(ui.Warn)
	}
	if !wide {
		return ui.Text(fmt.Sprintf("%d%%", percent), style)
	}
	return ui.Text(fmt.Sprintf("%d%% of %dk", percent, s.Usage.Size/1000), style)
}

func placeOf(dir string) string {
	if repo, found := gitdir.Find(dir); found {
		head, _ := disk.Read(filepath.Join(repo.Dir, "HEAD"))
		if branch, ok := strings.CutPrefix(strings.TrimSpace(string(head)), "ref: refs/heads/"); ok {
			return filepath.Base(dir) + " (" + branch + ")"
		}
	}
	return filepath.Base(dir)
}
