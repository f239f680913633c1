package teamtabs

import (
	"cmp"
	"fmt"
	"os/exec"
	"slices"
	"strings"

	"termlings/cmd/console/internal/ui"
	"termlings/lib/sys/text"
	"termlings/lib/team/apps"
)

// An output is what the tool behind a slash command has printed. It stays above the
// composer until Esc or the next message.
type output struct {
	title  string
	text   string
	failed bool
	first  int // the first row in view
	page   int // how many rows were in view
}

// runSlash runs a slash command of a manifest, with what was typed after it. No shell
// sees those words.
func (v *chatView) runSlash(slash apps.SlashCommand, typed string) error {
	words, err := text.Fields(typed)
	if err != nil {
		return err
	}
	if len(words) == 0 {
		words = slash.Alone
	}
	words = slices.Concat(slash.Command, words)
	argv, err := apps.Argv(words[0], words[1:]...)
	if err != nil {
		return err
	}
	shown := &output{title: text.Line("/" + slash.Name + " " + typed), text: "…"}
	v.output = shown
	v.app.Go(func() {
		cmd := exec.Command(argv[0], argv[1:]...)
		cmd.Dir = v.ws.Project()
		said, err := cmd.CombinedOutput()
		v.app.Post(func() {
			shown.text = cmp.Or(text.Safe(strings.Trim(string(said), "\n")), "It printed nothing.")
			shown.failed = err != nil
			if v.output == nil { // a slow one, such as a landing, still reports
				v.output = shown
			}
		})
	})
	return nil
}

// scroll reports whether the key was one that moves the text.
func (o *output) scroll(key string) bool {
	switch key {
	case "pgup":
		o.first -= o.page
	case "pgdn":
		o.first += o.page
	default:
		return false
	}
	return true
}

func (o *output) draw(width, height int) ui.Frame {
	if height < 3 || width < 10 {
		return ui.Frame{}
	}
	rows := ui.Paragraphs(o.text, ui.Style{}, width-4)
	o.page = min(len(rows), height-2)
	o.first = max(min(o.first, len(rows)-o.page), 0)
	title := o.title + " · esc closes"
	if o.page < len(rows) {
		title += fmt.Sprintf(" · %d-%d of %d, pgup pgdn", o.first+1, o.first+o.page, len(rows))
	}
	border := ui.Accent
	if o.failed {
		border = ui.Bad
	}
	return ui.Box(title, ui.Frame{Lines: rows[o.first : o.first+o.page]}, border, width)
}
