package main

import (
	"slices"
	"strings"

	"termlings/lib/sys/cli"
	"termlings/lib/sys/jsonx"
)

// candidates returns what could stand where typed does, after those words.
func candidates(before []string, typed string) []candidate {
	if len(before) == 0 && strings.HasPrefix(typed, "-") {
		return prefixed(dashes(typed), []candidate{{"help", "list the commands"}, {"version", "print the version"},
			{"exec-path", "print the tools' folder"}, {"spawn", "start the team, and open the console"}})
	} else if len(before) == 0 {
		return append(names("command"), candidate{"help", "open a command's manual"})
	}
	if strings.TrimLeft(before[0], "-") == "spawn" && before[0] != "spawn" {
		before = append([]string{"console"}, before...)
	}
	var schema cli.Schema
	if slices.Contains(before, "--") || jsonx.Unmarshal(ask(before[0], "schema"), &schema) != nil {
		return nil
	}
	l := read(schema, before[1:])
	if flag, _, joined := strings.Cut(typed, "="); joined && strings.HasPrefix(flag, "-") {
		return prefixed(flag+"=", values(l.input(flag), typed[len(flag)+1:]))
	}
	switch {
	case l.awaiting != nil:
		return values(l.awaiting, typed)
	case strings.HasPrefix(typed, "-"):
		return prefixed(dashes(typed), l.flags(strings.TrimLeft(typed, "-")))
	}
	return append(l.actionWords(), values(l.positional(), typed)...)
}

// dashes returns two dashes, unless a flag has been begun with one.
func dashes(typed string) string {
	if typed == "-" || strings.HasPrefix(typed, "--") {
		return "--"
	}
	return "-"
}

// A line is the words after a tool's name, as that tool would read them.
type line struct {
	schema   cli.Schema
	action   *cli.ActionSchema
	words    []string         // all but flags and their values
	used     int              // how many of words select the action
	given    []string         // the keys of the flags
	awaiting *cli.InputSchema // a flag whose value comes next
}

func read(schema cli.Schema, args []string) *line {
	l := &line{schema: schema}
	l.choose()
	for _, arg := range args {
		switch in := l.input(arg); {
		case l.awaiting != nil:
			l.awaiting = nil
		case !strings.HasPrefix(arg, "-") || arg == "-":
			l.words = append(l.words, arg)
			l.choose()
		case in != nil:
			l.given = append(l.given, in.Key)
			if in.Type != "boolean" && !strings.Contains(arg, "=") {
				l.awaiting = in
			}
		}
	}
	return l
}

// choose picks the action that the most words select.
func (l *line) choose() {
	for i, action := range l.schema.Actions {
		for _, path := range append([][]string{action.Path}, aliasPaths(action)...) {
			if len(path) <= len(l.words) && slices.Equal(path, l.words[:len(path)]) && (l.action == nil || len(path) > l.used) {
				l.action = &l.schema.Actions[i]
				l.used = len(path)
			}
		}
	}
}

func aliasPaths(action cli.ActionSchema) (paths [][]string) {
	for _, alias := range action.Aliases {
		paths = append(paths, strings.Split(alias, "."))
	}
	return paths
}

func (l *line) input(flag string) *cli.InputSchema {
	if l.action == nil || !strings.HasPrefix(flag, "-") {
		return nil
	}
	name, _, _ := strings.Cut(strings.TrimLeft(flag, "-"), "=")
	for i, in := range l.action.Inputs {
		if in.Accepts(name) {
			return &l.action.Inputs[i]
		}
	}
	return nil
}

// flags returns, without dashes, the first spelling of each flag that starts as
// typed. That of a positional word is offered only once it has been begun.
func (l *line) flags(typed string) []candidate {
	flags := []candidate{{"help", "describe this command"}, {"json", "print the result as JSON"}}
	if l.action == nil {
		return flags
	}
	for _, in := range l.action.Inputs {
		spellings := in.Flags()
		i := slices.IndexFunc(spellings, func(flag string) bool { return strings.HasPrefix(flag, typed) })
		if i >= 0 && (!in.Positional || typed != "") {
			flags = append(flags, candidate{spellings[i], in.Help})
		}
	}
	return flags
}

func (l *line) actionWords() (words []candidate) {
	for _, action := range l.schema.Actions {
		n := len(l.words)
		if len(action.Path) > n && slices.Equal(action.Path[:n], l.words) &&
			!slices.ContainsFunc(words, func(c candidate) bool { return c.Word == action.Path[n] }) {
			words = append(words, candidate{action.Path[n], action.Summary})
		}
	}
	return words
}

// positional returns the input that the next word would go to.
func (l *line) positional() *cli.InputSchema {
	if l.action == nil {
		return nil
	}
	skip := len(l.words) - l.used
	for i, in := range l.action.Inputs {
		if in.Positional && (in.Type == "list" || !slices.Contains(l.given, in.Key)) {
			skip--
			if skip < 0 || in.Type == "list" {
				return &l.action.Inputs[i]
			}
		}
	}
	return nil
}

func values(in *cli.InputSchema, typed string) (all []candidate) {
	if in == nil {
		return nil
	}
	for _, choice := range in.Choices {
		all = append(all, candidate{Word: choice})
	}
	earlier := ""
	if in.Type == "list" {
		earlier = typed[:strings.LastIndex(typed, ",")+1]
	}
	switch kind := in.Names; {
	case (kind == "agent" || kind == "target") && strings.HasPrefix(typed[len(earlier):], "agent:"):
		all = append(all, prefixed("agent:", names("agent"))...)
	case kind == "ready-made":
		all = append(all, readyMade(strings.Contains(typed, ":"))...)
	default:
		all = append(all, names(kind)...)
	}
	return prefixed(earlier, all)
}

func prefixed(prefix string, all []candidate) []candidate {
	for i := range all {
		all[i].Word = prefix + all[i].Word
	}
	return all
}
