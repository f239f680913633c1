package talk

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"termlings/cmd/console/internal/transcript"
	"termlings/cmd/console/internal/ui"
	"termlings/cmd/console/internal/widget"
	"termlings/lib/proto/acp"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/libexec"
	"termlings/lib/sys/sandbox"
	"termlings/lib/sys/text"
)

// commandIn tells a command from a path, which is for the model.
func (t *Talk) commandIn(r Request) (name, argument string, ok bool) {
	if r.Mail {
		return "", "", false
	}
	if line, bang := strings.CutPrefix(r.Text, "!"); bang && !t.Foreign && !r.given && !strings.HasPrefix(line, "[") { // that is an image in Markdown
		return "run", strings.TrimSpace(line), true
	}
	line, slashed := strings.CutPrefix(r.Text, "/")
	end := strings.IndexFunc(line+" ", unicode.IsSpace)
	name = line[:end]
	argument = strings.TrimSpace(line[end:])
	if !slashed || name == "" || strings.ContainsAny(name, "/.*") {
		return "", "", false
	}
	return name, argument, true
}

func named(name string) func(acp.Command) bool {
	return func(c acp.Command) bool { return strings.EqualFold(c.Name, name) }
}

// Commands returns the agent's commands and those that need a console, by name.
func (t *Talk) Commands() []acp.Command {
	all := slices.Clone(t.Session.Commands)
	add := func(offered bool, name, hint, description string) {
		if offered {
			command := acp.Command{Name: name, Description: description}
			command.Input.Hint = hint
			all = append(slices.DeleteFunc(all, named(name)), command)
		}
	}
	lacks := func(name string) bool { return !slices.ContainsFunc(t.Session.Commands, named(name)) }
	add(!t.Foreign && !t.Teammate, "connect", "", "Connect a model, and save it")
	add(true, "new", "", "Start a new session")
	add(lacks("clear"), "clear", "", "Start a new session")
	add(t.Copy != nil, "copy", "", "Copy the last answer")
	add(true, "resume", "[ID]", "Go back to a session of this folder")
	add(len(t.Session.Setting(Mode).Choices) > 0, "mode", "[MODE]", "Choose how much the agent may do")
	add(lacks("model") && len(t.Session.Setting(Model).Choices) > 0, "model", "[NAME]", "Choose a model")
	add(lacks("help"), "help", "", "List the commands")
	add(lacks("version"), "version", "", "Show the version")
	add(true, "exit", "", "Leave")
	add(true, "quit", "", "Leave")
	slices.SortStableFunc(all, func(a, b acp.Command) int { return cmp.Compare(a.Name, b.Name) })
	return all
}

// Complete offers commands and their arguments, for [widget.Editor.Complete].
func (t *Talk) Complete(before string) (start int, choices []widget.Choice) {
	if !strings.HasPrefix(before, "/") || strings.Contains(before, "\n") {
		return 0, nil
	}
	start = strings.LastIndexByte(before, ' ') + 1
	var offered []acp.Choice
	switch words := strings.Fields(before[:start]); {
	case len(words) == 0:
		for _, c := range t.Commands() {
			offered = append(offered, acp.Choice{Value: "/" + c.Name, Description: c.Description})
		}
	case start == len(before): // or Enter after a space would pick something
	case words[0] == "/mode" && len(words) == 1:
		offered = t.Session.Setting(Mode).Choices
	case words[0] == "/sandbox" && len(words) == 1:
		for _, backend := range append([]string{"auto"}, sandbox.Backends()...) {
			offered = append(offered, acp.Choice{Value: backend})
		}
	case words[0] != "/model":
	case len(words) == 1, len(words) == 2 && words[1] == "use", words[1] == "del":
		offered = t.Session.Setting(Model).Choices
	default:
		offered = t.Session.Setting(Effort).Choices
	}
	var qualified []widget.Choice
	for _, c := range offered {
		choice := widget.Choice{Value: c.Value + " ", Detail: c.Description}
		if c.Value == before[start:] {
			choices = slices.Insert(choices, 0, choice)
		} else if strings.HasPrefix(c.Value, before[start:]) {
			choices = append(choices, choice)
		} else if start == 0 && strings.Contains(c.Value, ":"+before[1:]) { // such as /git:fix for /fi
			qualified = append(qualified, choice)
		}
	}
	return start, append(choices, qualified...)
}

// doAtOnce runs the commands that do not wait for a turn.
func (t *Talk) doAtOnce(typed string) bool {
	switch name, argument, _ := t.commandIn(Request{Text: typed}); strings.ToLower(name) {
	case "exit", "quit":
		if t.Job == nil || t.Job.Turn || len(t.Queue) == 0 {
			t.quit()
			return true
		}
	case "btw":
		if t.open && !t.Foreign && argument != "" {
			t.askAside(argument)
			return true
		}
	default:
		if t.open && t.Job != nil && t.Job.Turn && t.needsNoTurn(name, argument) {
			t.Session.Log.Add(transcript.Request, typed)
			t.loop.Go(func() {
				if err := t.command(t.life, name, argument); err != nil {
					t.on(func() { t.Session.Log.Fail(err) })
				}
			})
			return true
		}
	}
	return false
}

func (t *Talk) needsNoTurn(name, argument string) bool {
	all := t.Commands()
	i := slices.IndexFunc(all, named(name))
	return i >= 0 && (all[i].Meta.AtOnce || slices.Contains([]string{"help", "copy"}, strings.ToLower(name)) || strings.EqualFold(name, "mode") && argument != "")
}

func (t *Talk) command(ctx context.Context, name, argument string) error {
	switch strings.ToLower(name) {
	case "exit", "quit":
		t.on(t.quit)
		return nil
	case "new": // these two are also the way out of a session that cannot be opened
		return t.startAfresh(ctx)
	case "resume":
		return t.resume(ctx, argument)
	}
	l, err := t.ensure(ctx)
	if err != nil {
		return err
	}
	var all []acp.Command
	var theirs, told bool
	t.on(func() {
		all = t.Commands()
		theirs = slices.ContainsFunc(t.Session.Commands, named(name))
		told = t.Session.Commands != nil
	})
	typed := strings.TrimSpace("/" + name + " " + argument)
	switch known, word := slices.ContainsFunc(all, named(name)), strings.ToLower(name); {
	case !known && (!told || disk.Exists("/"+name)):
		return t.turn(ctx, Request{Text: typed})
	case !known:
		return unknown(name, all)
	case word == "help":
		t.note(transcript.Answer, help(all))
	case word == "version" && !theirs:
		t.note(transcript.Answer, fmt.Sprintf("termlings %s, talking to %s %s", libexec.Version(), cmp.Or(l.Agent.Agent.Name, "an agent"), l.Agent.Agent.Version))
	case word == "clear" && !theirs:
		return t.startAfresh(ctx)
	case word == "copy" && t.Copy != nil:
		t.on(t.copyAnswer)
	case word == "mode":
		return t.choose(ctx, l, Mode, argument)
	case word == "model" && t.Foreign && (!theirs || argument == ""):
		return t.choose(ctx, l, Model, argument)
	case t.Foreign, all[slices.IndexFunc(all, named(name))].Meta.Turn:
		return t.turn(ctx, Request{Text: typed})
	case word == "connect":
		return t.connect(ctx)
	case word == "model" && slices.Contains([]string{"", "use", "del"}, argument):
		return t.pickModel(ctx, l, cmp.Or(argument, "use"))
	case word == "rewind" && argument == "":
		return t.pickRewind(ctx, l)
	case word == "btw" && argument != "":
		t.on(func() { t.doAtOnce(typed) })
	default:
		return t.forward(ctx, l, typed)
	}
	return nil
}

func (t *Talk) copyAnswer() {
	answer := strings.TrimSpace(t.Session.Log.LastAnswer())
	if answer == "" {
		t.Session.Log.Add(transcript.Warning, "There is no answer to copy yet.")
		return
	}
	t.Copy(text.Safe(answer))
	t.Session.Log.Add(transcript.Note, "Sent "+text.Count(strings.Count(answer, "\n")+1, "line")+" to the clipboard.")
}

func unknown(name string, all []acp.Command) error {
	var names []string
	for _, c := range all {
		names = append(names, c.Name)
	}
	err := fmt.Errorf("there is no command /%s", name)
	if nearest := text.Nearest(strings.ToLower(name), names); nearest != "" {
		return diag.Hint(err, "did you mean /%s?", nearest)
	}
	return diag.Hint(err, "/help lists them; with a space in front, the text goes to the model")
}

// help puts a command's arguments under its description, which then fits 80 columns.
func help(all []acp.Command) string {
	const column, width = 14, 64
	var list strings.Builder
	for _, c := range all {
		margin := "`/" + c.Name + "` " + text.Pad("", column-2-text.Width(c.Name))
		for _, row := range ui.Plain(text.Line(c.Description)).Wrap(width) {
			list.WriteString(margin + row.String() + "\n")
			margin = text.Pad("", column)
		}
		if hint := text.Line(c.Input.Hint); hint != "" {
			fmt.Fprintf(&list, "%*s`/%s %s`\n", column, "", c.Name, hint)
		}
	}
	return list.String()
}

// forward has our own agent run a command, and follows it into a fork.
func (t *Talk) forward(ctx context.Context, l link, typed string) error {
	request := acp.PromptRequest{SessionID: l.id, Prompt: []acp.Content{acp.Text(typed)}}
	if !t.on(func() { request.Meta.Typed = t.Job == nil || !t.Job.given }) || ctx.Err() != nil {
		return context.Canceled
	}
	response, err := l.Send(request)(ctx)
	t.on(func() {
		if t.Job == nil || !t.Job.Turn {
			t.Session.Log.EndTurn(false)
		}
	})
	if err != nil {
		return l.explain(err)
	} else if response.Meta.Rewound != nil {
		return t.showRewound(ctx, l, *response.Meta.Rewound)
	} else if response.Meta.Fork == "" {
		t.lookAtSandbox(ctx, l)
		return nil
	}
	return t.keepingMode(ctx, l.Client, destination{id: response.Meta.Fork, sameScreen: true})
}
