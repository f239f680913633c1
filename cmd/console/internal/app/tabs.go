package app

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"termlings/cmd/console/internal/tty"
	"termlings/cmd/console/internal/ui"
)

func (a *App) press(key tty.Key) {
	views, armed := a.visible(), time.Since(a.quitArmed) < quitTime
	a.notice, a.quitArmed = nil, time.Time{}
	pick := func(number string) bool {
		n, err := strconv.Atoi(number)
		if err == nil && n >= 1 && n <= len(views) {
			a.current = views[n-1]
		}
		return err == nil
	}
	if len(views) > 1 {
		key.Row--
	}
	switch name := key.Name; {
	case name == "ctrl+z":
		a.suspend()
	case name == "ctrl+l":
		a.terminal.Forget()
	case name == "ctrl+t" && len(views) > 1:
		a.current = views[(slices.Index(views, a.current)+1)%len(views)]
	case name == "click" && key.Row < 0:
		pick(strconv.Itoa(slices.IndexFunc(a.tabEnds, func(end int) bool { return key.Col < end }) + 1))
	case len(name) > 1 && (pick(strings.TrimPrefix(name, "alt+")) || pick(strings.TrimPrefix(name, "f"))):
	case a.current.Key(key), pick(name):
	case name == "ctrl+d", name == "ctrl+c" && armed:
		a.quitUnlessWarned()
	case name == "ctrl+c":
		a.quitArmed = time.Now()
		a.notice = ui.Text("Press Ctrl-C again to quit.", ui.Fg(ui.Muted))
		a.noticeUntil = time.Now().Add(quitTime)
	}
}

func (a *App) quitUnlessWarned() {
	var warning string
	if a.QuitWarning != nil {
		warning = a.QuitWarning()
	}
	if warning == "" {
		a.Quit(nil)
		return
	}
	a.Notify(ui.Text(warning, ui.Fg(ui.Warn)))
	a.quitArmed = time.Now()
}

func (a *App) draw() error {
	width, height := a.terminal.Size()
	a.redrawAt = time.Time{}
	var frame ui.Frame
	if views := a.visible(); len(views) > 1 {
		frame.Add(a.bar(views, width))
	}
	frame.AddFrame(a.current.Draw(width, max(height-len(frame.Lines), 1)))
	if left := time.Until(a.noticeUntil); a.notice != nil && left > 0 {
		// It covers the footer, and grows upwards only if it must.
		rows := a.notice.Wrap(width)
		rows = rows[:min(len(rows), max(height/4, 1))]
		frame.Fill(height)
		copy(frame.Lines[height-len(rows):], rows)
		a.RedrawIn(left)
	}
	return a.terminal.Draw(frame, width, height)
}

// bar shows only the numbers of the other tabs where their labels do not fit.
func (a *App) bar(views []View, width int) (bar ui.Line) {
	for _, brief := range []bool{false, true} {
		bar, a.tabEnds = nil, nil
		for i, v := range views {
			tab, number := v.Tab(), " "+strconv.Itoa(i+1)
			switch {
			case v == a.current:
				bar = ui.Join(bar, ui.Text(number+" "+tab.Label+" ", ui.Style{Fg: ui.Accent, Bold: true, Inverse: true}))
			case brief:
				bar = ui.Join(bar, ui.Text(number, ui.Fg(ui.Muted)))
			default:
				bar = ui.Join(bar, ui.Text(number, ui.Fg(ui.Muted)), ui.Plain(" "+tab.Label+" "))
			}
			if tab.Badge != "" && brief {
				bar = ui.Join(bar, ui.Text("!", ui.Bold(ui.Warn)))
			} else if tab.Badge != "" {
				bar = ui.Join(bar, ui.Text("("+tab.Badge+") ", ui.Bold(ui.Warn)))
			}
			a.tabEnds = append(a.tabEnds, bar.Width())
		}
		if bar.Width() <= width {
			break
		}
	}
	if a.Status != nil {
		if status := a.Status(width - bar.Width()); bar.Width()+status.Width() <= width {
			return ui.Join(bar.Pad(width-status.Width()), status)
		}
	}
	return bar
}
