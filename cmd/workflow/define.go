package main

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"termlings/lib/app/workflows"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/jsonx"
	"termlings/lib/sys/text"
	"termlings/lib/team/gate"
)

// A body is a workflow as one JSON argument gives it.
type body struct {
	Title   string           `json:"title"`
	Steps   []workflows.Step `json:"steps"`
	Scope   string           `json:"scope"`
	Owner   string           `json:"owner"`
	Unknown jsonx.Object     `json:",unknown"`
}

// content is the inputs of both create and edit.
type content struct {
	Title string           `cli:"title,arg,text" value:"TITLE|JSON" help:"its title, or all of it as {\"title\", \"steps\"}"`
	Words []string         `cli:"step,rest" help:"the steps, in order"`
	Steps []workflows.Step `cli:"steps" value:"JSON" sample:"[\"Run the tests\"]" help:"the steps as a JSON array"`
}

func (in content) body() (b body, err error) {
	b.Title = strings.TrimSpace(in.Title)
	if strings.HasPrefix(b.Title, "{") {
		b.Title = ""
		if err := jsonx.Unmarshal([]byte(in.Title), &b); err != nil {
			return b, fmt.Errorf("the workflow's JSON: %w", err)
		}
	}
	if len(b.Unknown) > 0 {
		return b, diag.Unknown("key", b.Unknown[0].Key, []string{"title", "steps", "scope", "owner"}, "the keys are title, steps, scope and owner")
	}
	if in.Steps != nil || in.Words != nil {
		b.Steps = append(in.Steps, stepsOf(in.Words)...)
	}
	return b, nil
}

func stepsOf(words []string) (steps []workflows.Step) {
	for _, word := range words {
		steps = append(steps, workflows.Step{Text: word})
	}
	return steps
}

type createInput struct {
	content
	Scope string `cli:"scope" choices:"org,agent" help:"for everyone or for one agent; by default, an agent's is its own"`
	Org   bool   `cli:"org" help:"the same as --scope org"`
	Agent string `cli:"agent" alias:"owner" names:"agent" help:"the agent that owns it"`
}

func (in createInput) owner(c *gate.Call, b body) (string, error) {
	switch scope := cmp.Or(in.Scope, b.Scope); {
	case in.Org || scope == "org":
		return "", nil
	case scope != "" && scope != "agent":
		return "", fmt.Errorf("the scope must be org or agent, not %q", scope)
	default:
		owner, err := target(c, cmp.Or(in.Agent, b.Owner))
		if err == nil && owner == "" && scope == "agent" {
			err = diag.Hint(errors.New("an agent's workflow needs an owner"), "name one with --agent")
		}
		return owner, err
	}
}

func create(c *gate.Call, in createInput) error {
	b, err := in.body()
	if err != nil {
		return err
	}
	owner, err := in.owner(c, b)
	if err != nil {
		return err
	}
	d, err := workflows.Create(c.WS, c.Caller, owner, b.Title, b.Steps)
	return defined(c, "created", d, err)
}

func defined(c *gate.Call, deed string, d workflows.Definition, err error) error {
	if err != nil {
		return err
	}
	return c.Done(view{Ref: d.Ref().String(), Definition: d}, "%s is %s: %s, %s", d.Ref(), deed, text.Line(d.Title), text.Count(len(d.Steps), "step"))
}

type editInput struct {
	refInput
	content
	Add []string `cli:"add" value:"STEP" help:"a step to append"`
}

func edit(c *gate.Call, in editInput) error {
	r, err := in.resolve(c)
	b, bodyErr := in.body()
	switch err = cmp.Or(err, bodyErr); {
	case err != nil:
		return err
	case b.Scope != "" || b.Owner != "":
		return diag.Hint(errors.New("a workflow's scope and owner cannot change"), "create another, and delete this one")
	case b.Title == "" && b.Steps == nil && in.Add == nil:
		return diag.Hint(errors.New("nothing to change"), "give --title, --add, or --step once for each step")
	}
	d, err := workflows.Edit{Title: b.Title, Steps: b.Steps, Add: stepsOf(in.Add)}.Apply(c.WS, c.Caller, r.Ref)
	return defined(c, "edited", d, err)
}

type deleteInput struct {
	refInput
	Force bool `cli:"force" help:"even while a run is unfinished"`
}

func remove(c *gate.Call, in deleteInput) error {
	r, err := in.resolve(c)
	if err != nil {
		return err
	}
	d, err := workflows.Delete(c.WS, c.Caller, r.Ref, in.Force)
	return defined(c, "deleted", d, err)
}
