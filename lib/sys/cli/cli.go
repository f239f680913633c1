// Package cli is the command-line contract that every tool keeps.
//
// A tool declares its actions once, each with a struct of inputs. Flags,
// positional words, --params, --stdin-json, --help and schema all derive from
// that struct's tags:
//
//	type noteInput struct {
//		ID    string `cli:"id,arg,required" help:"the task"`
//		Text  string `cli:"text,rest,required,text" help:"what happened"`
//		Limit int    `cli:"limit" default:"25" min:"1" help:"how many to show"`
//	}
//
// The first word of the cli tag is the key in --params and --stdin-json; its
// flag is that key with dashes (fromRef is --from-ref). The other words are:
//
//	arg       may also be given as a positional word, in field order
//	rest      takes all remaining words; a string joins them with spaces
//	tail      takes the words after --, a command to run; in an action with no
//	          other positional input, it starts at the first word
//	required  must be given and not blank
//	text      a lone - reads it from standard input; it is never trimmed
//	commas    a list that is also split at commas
//
// Further tags are help, default, min, choices and alias (both lists with
// commas), value (the placeholder in usage), sample (JSON, for schema) and names
// (for completion: a kind that cmd/complete can list, such as agent or task).
// A field may be a string, bool, integer, float64, json.Number, time.Duration,
// []string, map[string]string (given as KEY=VALUE), json.RawMessage, a pointer to one of
// these (nil when not given), or any JSON type (given as JSON). Embedded
// structs add their fields. A string type with a Choices method needs no choices tag.
package cli

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"reflect"
	"strings"

	"termlings/lib/sys/diag"
)

// A Tool is one command.
type Tool struct {
	Name    string
	Summary string
	Actions []Action
	// Default names the action that runs when the first word names none. A
	// tool with one action needs no Default and takes no action word.
	Default string
	Notes   []string
	Related []string // other commands, for schema
	// App is set by tools whose schema describes --params and --stdin-json.
	// It is the id of the app, and Env lists the variables that it reads.
	App string
	Env []string
	// FailStatus replaces exit status 1, for a tool that passes on another
	// program's status.
	FailStatus int
	// Guard may refuse the caller. It runs before help and schema with a nil
	// action, and before an action's input is read.
	Guard func(*Action) error
	// Relay is set if another process passes the caller's streams on.
	Relay *Relay
}

// A Relay describes a caller whose streams arrive through another process.
type Relay struct {
	// Terminal is whether the caller's standard input is one.
	Terminal bool
	// RequestInput makes the caller start to send its standard input.
	RequestInput func()
}

// relay is that of the running tool.
var relay *Relay

// An Action is one thing that a tool does.
type Action struct {
	Name    string // dotted if it takes two words: "step.done"
	Aliases []string
	Summary string
	Who     Audience
	// Body makes schema show the inputs under stdinJson, not params.
	Body     bool
	Notes    []string
	Examples []string
	Run      Handler
}

// An Audience says who, besides the operator, may run an action.
type Audience int

const (
	Operator Audience = iota // nobody else
	Manager                  // agents with manage_agents
	Agent                    // any agent that has the app
	Inside                   // any agent that has the app, within its own sandbox
)

func (a Audience) String() string { return [...]string{"operator", "manager", "agent", "inside"}[a] }

// A Handler is the function behind an action. [Do] makes one.
type Handler struct {
	input reflect.Type
	run   func(*Call, any) error
}

// Do makes a handler of a function that takes the action's inputs.
func Do[In any](run func(*Call, In) error) Handler {
	return Handler{reflect.TypeFor[In](), func(c *Call, in any) error { return run(c, *in.(*In)) }}
}

// Skipped returns a handler with the same inputs that reads none and does nothing.
func (h Handler) Skipped() Handler { return Handler{input: h.input} }

// None is the input of an action that takes none.
type None struct{}

// Exit is an error that ends the tool with that status and no message.
type Exit int

func (e Exit) Error() string { return fmt.Sprintf("exit status %d", int(e)) }

type failure struct {
	error
	status int
}

func (f failure) Unwrap() error { return f.error }

// WithStatus makes err, which is still printed, end the tool with status.
func WithStatus(err error, status int) error { return failure{err, status} }

// Main runs the tool on the process's arguments and exits.
func Main(t Tool) {
	diag.SetProgram(t.command())
	relay = t.Relay
	c := &Call{out: bufio.NewWriterSize(os.Stdout, 32<<10)}
	err := t.run(c, os.Args[1:])
	flushErr := c.Flush()
	if err == nil {
		err = flushErr
	}
	os.Exit(t.status(err))
}

func (t *Tool) status(err error) int {
	var exit Exit
	var failed failure
	switch {
	case err == nil:
		return 0
	case errors.As(err, &exit):
		return int(exit)
	}
	diag.Report(err)
	if errors.As(err, &failed) {
		return failed.status
	}
	return max(t.FailStatus, 1)
}

func (t *Tool) command() string { return "termlings " + t.Name }

func (t *Tool) guard(action *Action) error {
	if t.Guard == nil {
		return nil
	}
	return t.Guard(action)
}

func (t *Tool) run(c *Call, args []string) error {
	words, positions := t.leadingWords(args)
	if len(words) > 0 && (words[0] == "help" || words[0] == "schema") {
		return t.describe(c, words[0], words[1:], args)
	}
	action, used := t.match(words)
	if action == nil {
		return t.describe(c, "help", words, args)
	}
	for i := used - 1; i >= 0; i-- {
		args = append(args[:positions[i]:positions[i]], args[positions[i]+1:]...)
	}
	line, err := scan(inputsOf(action), args)
	if line.help {
		return t.describe(c, "help", words[:used], args)
	}
	if guardErr := t.guard(action); guardErr != nil || action.Run.run == nil {
		return guardErr
	}
	c.JSON = line.json
	input := reflect.New(action.Run.input)
	if err == nil {
		err = line.fill(input.Elem())
	}
	if err != nil {
		if diag.HintOf(err) == "" {
			err = diag.Hint(err, "usage: %s", t.usage(action))
		}
		return err
	}
	return action.Run.run(c, input.Interface())
}

// leadingWords returns the first words of args that are neither flags nor
// their values, and where they stand.
func (t *Tool) leadingWords(args []string) (words []string, positions []int) {
	const most = 3 // "schema" and a two-word action
	for i := 0; i < len(args) && args[i] != "--" && len(words) < most; i++ {
		name, _, joined, isFlag := splitFlag(args[i])
		if !isFlag {
			words = append(words, args[i])
			positions = append(positions, i)
		} else if !joined && t.takesValue(name) {
			i++
		}
	}
	return words, positions
}

func (t *Tool) takesValue(flag string) bool {
	if flag == "json" {
		return false
	}
	for i := range t.Actions {
		if in := findInput(inputsOf(&t.Actions[i]), flag); in != nil {
			return !in.isSwitch()
		}
	}
	return flag == "params"
}

// match returns the action that words select and how many of them it used.
func (t *Tool) match(words []string) (*Action, int) {
	if len(t.Actions) == 1 {
		return &t.Actions[0], 0
	}
	for n := min(len(words), 2); n > 0; n-- {
		action := t.find(strings.Join(words[:n], "."))
		if action == nil {
			continue
		}
		if n == 1 && len(words) > 1 && t.group(words[0]) != nil && !hasPositional(inputsOf(action)) {
			return nil, 0 // the second word was meant as an action of the group
		}
		return action, n
	}
	if action := t.find(t.Default); action != nil && (len(words) == 0 || hasPositional(inputsOf(action))) {
		return action, 0
	}
	return nil, 0
}

func (t *Tool) find(name string) *Action {
	for i, action := range t.Actions {
		for _, known := range append([]string{action.Name}, action.Aliases...) {
			if known == name {
				return &t.Actions[i]
			}
		}
	}
	return nil
}

// group returns the second words of the actions whose first is word.
func (t *Tool) group(word string) (members []string) {
	for _, action := range t.Actions {
		for _, known := range append([]string{action.Name}, action.Aliases...) {
			if member, found := strings.CutPrefix(known, word+"."); found {
				members = append(members, member)
				break
			}
		}
	}
	return members
}

func (t *Tool) unknownAction(words []string) error {
	if members := t.group(words[0]); members != nil {
		all := "the actions of " + words[0] + " are: " + strings.Join(members, ", ")
		if len(words) == 1 {
			return diag.Hint(errors.New(words[0]+" needs an action"), "%s", all)
		}
		return diag.Unknown(words[0]+" action", words[1], members, all)
	}
	var names []string
	for _, action := range t.Actions {
		names = append(names, strings.ReplaceAll(action.Name, ".", " "))
	}
	return diag.Unknown("action", words[0], names, "the actions are: "+strings.Join(names, ", "))
}

// describe answers "help" and "schema", for one action if words name one.
// Help under --json is the schema.
func (t *Tool) describe(c *Call, form string, words, args []string) error {
	if err := t.guard(nil); err != nil {
		return err
	}
	action := t.find(strings.Join(words, "."))
	if len(words) > 0 && action == nil {
		return t.unknownAction(words)
	}
	if line, _ := scan(nil, args); form == "help" && !line.json {
		return t.printHelp(c, action)
	}
	return c.PrintJSON(t.schema(action))
}
