package teamtabs

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
	"unicode"

	"termlings/cmd/console/internal/ui"
	"termlings/cmd/console/internal/widget"
	"termlings/lib/app/reminders"
	"termlings/lib/sys/cli"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/libexec"
	"termlings/lib/sys/text"
	"termlings/lib/sys/when"
	"termlings/lib/team/launcher"
	"termlings/lib/team/mail"
	"termlings/lib/team/roster"
)

func (v *chatView) commands() (choices []widget.Choice) {
	for _, command := range v.apps.SlashCommands() {
		choices = append(choices, widget.Choice{Value: "/" + command.Name + " ", Detail: text.Line(command.Description)})
	}
	return append(choices,
		widget.Choice{Value: "/now ", Detail: "send a message that reaches a busy agent at its next step"},
		widget.Choice{Value: "/interrupt ", Detail: "end an agent's turn, and send it a message"},
		widget.Choice{Value: "/start ", Detail: "start an agent, or the whole team"},
		widget.Choice{Value: "/stop ", Detail: "stop an agent"},
		widget.Choice{Value: "/attach ", Detail: "go to an agent's terminal; " + launcher.DetachKey + " comes back"},
		widget.Choice{Value: "/connect", Detail: "set up a model for the builtin runtime"},
		widget.Choice{Value: "/quit", Detail: "leave the console; the team goes on"})
}

func (v *chatView) complete(before string) (start int, choices []widget.Choice) {
	start = strings.LastIndexAny(before, " \n\t") + 1
	switch word := before[start:]; {
	case start == 0 && strings.HasPrefix(word, "/"):
		choices = v.commands()
	case start == 0 && strings.HasPrefix(word, "#") && v.room == (room{}):
		for _, channel := range v.channels {
			choices = append(choices, widget.Choice{Value: "#" + channel + " "})
		}
	case strings.HasPrefix(word, "@"):
		for _, m := range v.agents {
			choices = append(choices, widget.Choice{Value: "@" + m.Slug + " ", Detail: text.Line(m.Name + " · " + cmp.Or(m.Title, m.Role, "agent") + " · " + string(m.status.State))})
		}
		if v.room.slug == "" && !strings.HasPrefix(before, "/") || strings.HasPrefix(before, "/schedule ") {
			choices = append(choices, widget.Choice{Value: "@everyone ", Detail: "a message to each agent"})
		}
		if len(widget.Filter(choices, word)) == 0 {
			return start, widget.Filter(choices, word[1:])
		}
	}
	return start, widget.Filter(choices, before[start:])
}

// submit leaves the draft where it is unless it has been dealt with.
func (v *chatView) submit() {
	draft := strings.TrimSpace(v.editor.Value())
	word, rest := cutWord(draft)
	v.output = nil
	var err error
	switch {
	case draft == "":
		return
	case strings.HasPrefix(v.editor.Value(), "/") && !strings.Contains(word[1:], "/"): // not a path
		err = v.command(word, rest)
	default:
		err = v.send(draft, mail.Usual)
	}
	if !v.app.Fail(err) {
		v.editor.Take()
		v.scroll.ToEnd()
	}
}

func cutWord(s string) (word, rest string) {
	if i := strings.IndexFunc(s, unicode.IsSpace); i >= 0 {
		return s[:i], strings.TrimSpace(s[i:])
	}
	return s, ""
}

func (v *chatView) send(draft string, urgency mail.Urgency) error {
	targets, body, err := v.recipients(draft)
	for i, target := range targets {
		if _, err := mail.Send(v.ws, mail.Draft{From: mail.SenderOf(v.operator), To: target, Text: body, Urgency: urgency}); err != nil && i > 0 {
			return fmt.Errorf("sent only to %s: %w", strings.Join(targets[:i], ", "), err)
		} else if err != nil {
			return err
		}
	}
	return err
}

// recipients are the room's, or in the room of all activity those that the draft
// begins with.
func (v *chatView) recipients(draft string) (targets []string, body string, err error) {
	switch word, rest := cutWord(draft); {
	case v.room.slug != "":
		return []string{"agent:" + v.room.slug}, draft, nil
	case v.room.channel != "":
		return []string{"channel:" + v.room.channel}, draft, nil
	case len(word) > 1 && word[0] == '#':
		return []string{word}, rest, nil
	}
	body = draft
	for strings.HasPrefix(body, "@") {
		var word string
		word, body = cutWord(body)
		name := strings.TrimRight(word[1:], ",:")
		for _, m := range v.agents {
			if name == reminders.Everyone {
				targets = append(targets, m.Address())
			}
		}
		if name != reminders.Everyone {
			agent, err := roster.FindAgent(v.ws, name)
			targets = append(targets, agent.Address())
			if err != nil {
				return nil, "", err
			}
		}
	}
	if len(targets) == 0 {
		return nil, "", diag.Hint(errors.New("the message has no recipient"), "begin with @ or #, or go to a room with Tab")
	}
	slices.Sort(targets)
	return slices.Compact(targets), body, nil
}

func (v *chatView) command(word, rest string) error {
	var names []string
	for _, choice := range v.commands() {
		names = append(names, strings.TrimSpace(choice.Value))
	}
	if !slices.Contains(names, word) && word != "/exit" {
		return diag.Unknown("command", word, names, "the commands are "+strings.Join(names, " "))
	}
	for _, slash := range v.apps.SlashCommands() {
		if word == "/"+slash.Name && slash.Command != nil {
			return v.runSlash(slash, rest)
		}
	}
	if word == "/now" || word == "/interrupt" {
		return v.send(rest, mail.Urgency(word[1:]))
	}
	if word == "/schedule" {
		v.form = v.scheduleForm(rest)
		return nil
	}
	slug := v.room.slug
	if rest != "" {
		agent, err := roster.FindAgent(v.ws, strings.TrimPrefix(rest, "@"))
		slug = agent.Slug
		if err != nil {
			return err
		}
	}
	switch {
	case word == "/quit", word == "/exit":
		v.app.Quit(nil)
	case word == "/connect":
		v.connect()
	case word == "/start" && slug == "":
		v.runTool("spawn", "--all")
	case slug == "":
		return fmt.Errorf("say which agent, as in %s @name", word)
	case word == "/attach":
		v.attach(slug)
	case word == "/start":
		v.runTool("spawn", "--agent="+slug)
	default:
		v.runTool("stop", "--agent="+slug)
	}
	return nil
}

// runTool runs another tool in the background, and shows what it said.
func (t *Team) runTool(name string, args ...string) {
	path, err := libexec.Path(name)
	if t.app.Fail(err) {
		return
	}
	t.app.Notify(muted(name + "…"))
	t.app.Go(func() {
		cmd := exec.Command(path, args...)
		cmd.Dir = t.ws.Project()
		said, err := cmd.CombinedOutput()
		style := ui.Fg(ui.Muted)
		if err != nil {
			style = ui.Fg(ui.Bad)
		}
		summary := oneLine(string(said))
		t.app.Post(func() { t.app.Notify(ui.Text(strings.ReplaceAll(summary, "termlings "+name+": ", ""), style)) })
	})
}

// oneLine joins what a tool said, with a full stop before a line that is a sentence.
func oneLine(said string) (joined string) {
	for _, line := range strings.Split(strings.TrimSpace(said), "\n") {
		switch {
		case joined == "", line == "":
		case strings.IndexFunc(line, unicode.IsUpper) == 0:
			joined = strings.TrimSuffix(joined, ".") + ". "
		default:
			joined += "; "
		}
		joined += line
	}
	return text.Line(joined)
}

func (t *Team) connect() {
	path, err := libexec.Path("console")
	if t.app.Fail(err) {
		return
	}
	var said bytes.Buffer
	cmd := exec.Command(path, "--connect")
	cmd.Stdin = os.Stdin
	cmd.Stdout = os.Stdout
	cmd.Stderr = &said
	next := "Connected. /start starts the team."
	if running, _ := launcher.AllRunning(t.ws); len(running) > 0 {
		next = "Connected. Running agents change to it with 'termlings spawn --all --respawn'."
	}
	if err := t.app.Lend(cmd.Run); err != nil {
		next = cmp.Or(text.Line(strings.ReplaceAll(said.String(), "termlings console: ", "")), err.Error())
	}
	t.app.Notify(muted(next))
}

func (t *Team) attach(slug string) {
	if slug == "" {
		t.app.Notify(muted("Go to an agent's room first, with ← or →."))
		return
	}
	conn, err := launcher.Dial(t.ws, slug)
	if t.app.Fail(err) {
		return
	}
	t.app.Fail(t.app.Lend(func() error {
		// On the alternate screen, so that the user's own stays as it was.
		fmt.Print("\x1b[?1049h")
		defer fmt.Print("\x1b[?1049l")
		outcome, err := launcher.Attach(conn)
		if outcome.Signalled {
			t.app.Quit(cli.Exit(outcome.Status))
		}
		return err
	}))
}

func (v *chatView) scheduleForm(typed string) *form {
	targets := []string{reminders.Everyone}
	for _, m := range v.agents {
		targets = append(targets, m.Slug)
	}
	target := v.room.slug
	if word, rest := cutWord(typed); slices.Contains(targets, strings.TrimPrefix(strings.TrimPrefix(word, "@"), "agent:")) {
		target = strings.TrimPrefix(strings.TrimPrefix(word, "@"), "agent:")
		typed = rest
	}
	to, message := choiceField("To", targets, target), textField("Message", typed, "")
	at, repeat := textField("When", "", "tomorrow 9:00, fri 5pm Europe/Oslo, +2h"), choiceField("Repeat", []string{when.Once, when.Hourly, when.Daily, when.Weekly}, "")
	return newForm("Schedule a message", []*field{to, message, at, repeat}, func() error {
		now, err := when.Now("")
		d := reminders.Draft{Target: to.value(), Text: message.value()}
		if err == nil {
			d.First, err = when.Parse(at.value(), now)
		}
		if err == nil {
			d.Rule, err = when.RuleAt(d.First, repeat.value())
		}
		if err != nil {
			return err
		}
		if repeat.value() != when.Once && d.First.Before(now) {
			d.First = time.Time{} // "9:00, daily" at noon begins tomorrow
		}
		s, err := reminders.Create(v.ws, v.operator, d)
		if err == nil {
			v.app.Notify(ui.Text("Scheduled: "+s.Describe()+". 'termlings schedule' lists and cancels.", ui.Fg(ui.Good)))
		}
		return err
	})
}
