package teamtabs

import (
	"os"
	"strings"
	"time"

	"termlings/lib/sys/disk"
	"termlings/lib/sys/text"
	"termlings/lib/team/alert"
)

// hearAlerts rings the bell for each, and has the terminal show its own notification.
func (t *Team) hearAlerts() (stop func()) {
	log := disk.Follower[alert.Event]{Path: alert.LogPath(t.ws)}
	if info, err := os.Stat(log.Path); err == nil {
		log.Offset = info.Size()
	}
	t.follow([]string{log.Path}, func() (func(), <-chan time.Time, error) {
		var events []alert.Event
		for event, err := range log.Read() {
			if err != nil {
				return func() {}, nil, err
			}
			events = append(events, event)
		}
		return func() {
			for _, event := range events {
				os.Stdout.WriteString(notification(event, os.Getenv))
			}
		}, nil, nil
	})
	return alert.Listen(t.ws)
}

// notification returns the bell, and the one sequence that this terminal is known to
// show. Most others take OSC 9, and the rest ignore it.
func notification(e alert.Event, getenv func(string) string) string {
	title := strings.ReplaceAll(text.Line("termlings, "+e.Project), ";", ",")
	body := text.Line(e.Text)
	term := getenv("TERM")
	var sequence string
	switch {
	case getenv("KITTY_WINDOW_ID") != "" || term == "xterm-kitty":
		sequence = "\x1b]99;;" + title + ": " + body + "\x1b\\"
	case getenv("VTE_VERSION") != "" || strings.HasPrefix(term, "foot") || strings.HasPrefix(term, "rxvt"):
		sequence = "\x1b]777;notify;" + title + ";" + body + "\x1b\\"
	default:
		sequence = "\x1b]9;" + title + ": " + body + "\x1b\\"
	}
	if getenv("TMUX") != "" { // which passes it on if allow-passthrough is set
		sequence = "\x1bPtmux;" + strings.ReplaceAll(sequence, "\x1b", "\x1b\x1b") + "\x1b\\"
	}
	return "\a" + sequence
}
