package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"termlings/cmd/acp/internal/policy"
	"termlings/lib/model/conversation"
	"termlings/lib/model/prices"
	"termlings/lib/proto/acp"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/ids"
	"termlings/lib/sys/libexec"
)

// A command is a prompt that starts with a slash. It has either run or expand.
type command struct {
	name, hint, description string
	// run answers in place of the model.
	run func(ctx context.Context, s *session, argument string) (reply, error)
	// expand gives the request that the model gets in place of what was typed.
	expand func(ctx context.Context, s *session, argument string) (conversation.Message, error)
	// atOnce means that run does not wait for a turn to end.
	atOnce bool
	// risky, if set, says whether an argument would act outside the sandbox. A prompt
	// may be anybody's text, so the user is then asked, unless they are known to have typed it.
	risky func(argument string) bool
}

// A reply is a message from the runtime, and what goes in the prompt's answer.
type reply struct {
	text  string
	aside bool
	meta  acp.Meta
}

// A file adds its commands to these from its init function.
var (
	// fixedCommands are those of every session.
	fixedCommands []command
	// commandSources give the commands that vary. They are asked for each prompt,
	// so they must not wait; [session.sendCommands] tells the client of a change.
	commandSources []func(*session) []command
)

func init() {
	fixedCommands = append(fixedCommands,
		command{name: "help", description: "List the commands", run: help, atOnce: true},
		command{name: "status", description: "Show the session, model, mode, sandbox, context use and cost", run: status, atOnce: true},
		command{name: "version", description: "Show the version", run: version, atOnce: true},
		command{name: "compact", hint: "[note]", description: "Replace the conversation with a summary; the note says what to keep", run: compact},
		command{name: "btw", hint: "QUESTION", description: "Ask on the side: no tools, and nothing is stored", run: btw, atOnce: true},
		command{name: "fork", description: "Copy the whole history into a new session", run: fork},
		command{name: "sandbox", hint: "[auto|TYPE]", description: "Show the sandbox, or choose one and save the choice", run: chooseSandbox},
		command{name: "model", hint: "use ALIAS [reasoning] | del [ALIAS...]", description: "Choose a model and save it as the default, or delete saved ones", run: chooseModel},
	)
}

func named(name string) func(command) bool {
	return func(c command) bool { return strings.EqualFold(c.name, name) }
}

// commands returns the session's commands. Of two with one name, the first counts.
func (s *session) commands() []command {
	all := slices.Clone(fixedCommands)
	for _, source := range commandSources {
		for _, c := range source(s) {
			if !slices.ContainsFunc(all, named(c.name)) {
				all = append(all, c)
			}
		}
	}
	return all
}

// answer runs a command for a prompt.
func (c command) answer(ctx context.Context, s *session, argument string) (acp.PromptResponse, error) {
	var said reply
	err := ctx.Err()
	if err == nil {
		said, err = c.run(ctx, s, argument)
	}
	if err != nil && ctx.Err() != nil {
		return acp.PromptResponse{StopReason: acp.StopCancelled}, nil
	} else if err == nil && said.text != "" {
		s.send(acp.AgentChunk{Content: acp.Text(said.text), MessageID: ids.UUID(), Meta: acp.Meta{Aside: said.aside}})
	}
	return acp.PromptResponse{StopReason: acp.StopEndTurn, Meta: said.meta}, err
}

// confirmed returns what runs a command once the user has agreed to it.
func confirmed(c command) func(context.Context, *session, string) (reply, error) {
	return func(ctx context.Context, s *session, argument string) (reply, error) {
		_, err := s.confirm(ctx, "/"+c.name+" "+argument, "This reaches outside the sandbox.", []acp.PermissionOption{
			{ID: acp.AllowOnce, Kind: acp.AllowOnce, Name: "Go on"},
			{ID: acp.RejectOnce, Kind: acp.RejectOnce, Name: "Cancel"},
		})
		if errors.Is(err, errDeclined) {
			err = diag.Hint(fmt.Errorf("/%s was not confirmed", c.name), "type it in 'termlings console'")
		}
		if err != nil {
			return reply{}, err
		}
		return c.run(ctx, s, argument)
	}
}

// commandIn finds the command that a prompt starts with. Any other word after a
// slash, a path for one, is for the model.
func (s *session) commandIn(prompt conversation.Message) (_ command, argument string, ok bool) {
	line, slashed := strings.CutPrefix(prompt.Parts[0].Text, "/")
	if !slashed {
		return command{}, "", false
	}
	end := strings.IndexFunc(line+" ", unicode.IsSpace)
	all := s.commands()
	if i := slices.IndexFunc(all, named(line[:end])); i >= 0 {
		return all[i], strings.TrimSpace(line[end:]), true
	}
	return command{}, "", false
}

func (s *session) sendCommands() {
	var update acp.CommandsUpdate
	for _, c := range s.commands() {
		advertised := acp.Command{Name: c.name, Description: c.description}
		advertised.Input.Hint = c.hint
		advertised.Meta = acp.Meta{AtOnce: c.atOnce, Turn: c.expand != nil}
		update.Commands = append(update.Commands, advertised)
	}
	s.send(update)
}

func help(_ context.Context, s *session, _ string) (reply, error) {
	var list strings.Builder
	for _, c := range s.commands() {
		fmt.Fprintf(&list, "- `/%s`: %s\n", strings.TrimSpace(c.name+" "+c.hint), c.description)
	}
	return reply{text: list.String()}, nil
}

func version(_ context.Context, s *session, _ string) (reply, error) {
	return reply{text: "termlings " + libexec.Version()}, nil
}

func status(_ context.Context, s *session, _ string) (reply, error) {
	history, sandbox := s.agent.History(), "none"
	if s.agent.Gate.Mode() != policy.FullControl {
		sandbox = s.agent.Gate.Box.Describe()
	}
	var running strings.Builder
	for _, task := range runningOf(history.Tasks) {
		running.WriteString(taskLine(task))
	}
	m, err := s.agent.Model()
	model := fmt.Sprintf("%s\n- Reasoning: %s\n- Context: %d of %d tokens", m.Alias, cmp.Or(history.Settings.Effort, m.Effort, "default"), history.Tokens, m.ContextWindow)
	if err != nil {
		model = err.Error()
	}
	return reply{text: fmt.Sprintf("- Session: %s\n- Folder: %s\n- Model: %s\n- Cost: %s\n- Mode: %s\n- Sandbox: %s\n- Last turn: %s\n%s",
		s.id, s.agent.Dir(), model, prices.Dollars(s.agent.Cost().Known()), s.agent.Gate.Mode(), sandbox, cmp.Or(history.State, "none"), running.String())}, nil
}

func compact(ctx context.Context, s *session, note string) (reply, error) {
	done, err := s.agent.Compact(ctx, note)
	if done == nil {
		return reply{text: "There is nothing to compact yet."}, err
	}
	return reply{text: compacted(*done)}, err
}

func btw(ctx context.Context, s *session, question string) (reply, error) {
	if question == "" {
		return reply{}, diag.Hint(errors.New("/btw needs a question"), "write /btw QUESTION")
	}
	answer, err := s.agent.Aside(ctx, question)
	return reply{text: answer, aside: true}, err
}

func fork(_ context.Context, s *session, argument string) (reply, error) {
	if argument != "" {
		return reply{}, errors.New("/fork takes no argument")
	}
	forked, err := s.agent.Log.Fork()
	if err == nil {
		err = s.agent.Gate.Rules.CopyTo(forked)
	}
	return reply{text: fmt.Sprintf("Forked %s into the new session %s.", s.id, forked.ID()), meta: acp.Meta{Fork: forked.ID()}}, err
}
