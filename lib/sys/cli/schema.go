package cli

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"termlings/lib/sys/jsonx"
)

// A Schema is what "schema" prints for a whole tool.
type Schema struct {
	Command string         `json:"command"`
	App     string         `json:"app,omitempty"`
	Title   string         `json:"title"`
	Summary string         `json:"summary"`
	Related []string       `json:"relatedCommands"`
	Actions []ActionSchema `json:"actions"`
	Env     []string       `json:"env"`
	Notes   []string       `json:"notes"`
}

// An ActionSchema describes one action.
type ActionSchema struct {
	Name      string        `json:"name"`
	Path      []string      `json:"path"`
	Invoke    []string      `json:"invoke"`
	Summary   string        `json:"summary"`
	Usage     string        `json:"usage"`
	Who       string        `json:"who"`
	Aliases   []string      `json:"aliases"`
	Options   *jsonx.Object `json:"options"`
	Params    *jsonx.Object `json:"params"`
	StdinJSON *jsonx.Object `json:"stdinJson"`
	Inputs    []InputSchema `json:"inputs"`
	Notes     []string      `json:"notes"`
	Examples  []string      `json:"examples"`
}

// An InputSchema describes one input of an action.
type InputSchema struct {
	Key        string   `json:"key"`
	Flag       string   `json:"flag"`
	Type       string   `json:"type"`
	Value      string   `json:"value,omitempty"`
	Positional bool     `json:"positional,omitempty"`
	Required   bool     `json:"required,omitempty"`
	Choices    []string `json:"choices,omitempty"`
	// Names is the kind of thing that a value names, such as agent or task.
	Names string `json:"names,omitempty"`
	Help  string `json:"help"`
	// Aliases are the input's other names, as flags and as keys.
	Aliases []string `json:"aliases,omitempty"`
}

// Flags returns the input's flag and then its aliases, all without the leading dashes.
func (in InputSchema) Flags() []string {
	flags := []string{dashed(in.Key)}
	for _, alias := range in.Aliases {
		flags = append(flags, dashed(alias))
	}
	return flags
}

// Accepts reports whether a tool reads name, as a flag or a key, as this input.
func (in InputSchema) Accepts(name string) bool { return spells(name, in.Flags()) }

func (t *Tool) schema(action *Action) any {
	title := strings.ToUpper(t.Name[:1]) + t.Name[1:]
	if action != nil {
		return struct {
			Command string `json:"command"`
			App     string `json:"app,omitempty"`
			Title   string `json:"title"`
			Action  string `json:"action"`
			ActionSchema
		}{t.Name, t.App, title, action.Name, t.actionSchema(action)}
	}
	s := Schema{Command: t.Name, App: t.App, Title: title, Summary: t.Summary, Related: t.Related, Env: t.Env, Notes: t.Notes}
	for i := range t.Actions {
		s.Actions = append(s.Actions, t.actionSchema(&t.Actions[i]))
	}
	slices.SortStableFunc(s.Actions, func(a, b ActionSchema) int { return cmp.Compare(a.Name, b.Name) })
	return s
}

func (t *Tool) actionSchema(action *Action) ActionSchema {
	s := ActionSchema{
		Name: action.Name, Path: t.path(action), Invoke: append([]string{t.Name}, t.path(action)...),
		Summary: action.Summary, Usage: t.usage(action), Who: action.Who.String(),
		Aliases: action.Aliases, Notes: action.Notes, Examples: action.Examples,
	}
	var options, samples jsonx.Object
	for _, in := range inputsOf(action) {
		entry := InputSchema{in.key, "--" + in.flag(), in.typeName(), in.placeholder(), in.isPositional() || in.is("tail"), in.is("required"), in.choices(), in.tag.Get("names"), in.tag.Get("help"), in.aliases()}
		if in.isSwitch() {
			entry.Value = ""
		}
		s.Inputs = append(s.Inputs, entry)
		options.Set(entry.Flag, jsonx.Quote(in.description()))
		samples.Set(in.key, in.sample())
	}
	switch {
	case options == nil:
	case t.App == "":
		s.Options = &options
	case action.Body:
		s.Options, s.StdinJSON = &options, &samples
	default:
		s.Options, s.Params = &options, &samples
	}
	return s
}

// sample is a value of the right shape for the input.
func (in *input) sample() json.RawMessage {
	word := in.tag.Get("default")
	if choices := in.choices(); word == "" && len(choices) > 0 {
		word = choices[0]
	}
	switch kind := in.typeName(); {
	case in.tag.Get("sample") != "":
		return json.RawMessage(in.tag.Get("sample"))
	case word != "" && (kind == "number" || kind == "boolean"):
		return json.RawMessage(word)
	case kind == "number":
		return json.RawMessage("1")
	case kind == "boolean":
		return json.RawMessage("false")
	case kind == "json":
		return json.RawMessage("{}")
	case kind == "list":
		return json.RawMessage("[]")
	case word != "":
		return jsonx.Quote(word)
	}
	return jsonx.Quote(in.placeholder())
}
