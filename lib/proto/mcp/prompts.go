package mcp

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/jsonx"
)

// A Prompt is a request that a server has written, for a user to choose.
type Prompt struct {
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	Arguments   []struct {
		Name     string       `json:"name"`
		Required bool         `json:"required,omitempty"`
		Unknown  jsonx.Object `json:",unknown"`
	} `json:"arguments,omitempty"`
	Unknown jsonx.Object `json:",unknown"`
}

// A Message is one of a prompt's.
type Message struct {
	Role    string  `json:"role"`
	Content Content `json:"content"`
}

// Usage returns the prompt's name with its arguments, the optional ones in brackets.
func (p Prompt) Usage() string {
	usage := p.Name
	for _, argument := range p.Arguments {
		if argument.Required {
			usage += " " + strings.ToUpper(argument.Name)
		} else {
			usage += " [" + strings.ToUpper(argument.Name) + "]"
		}
	}
	return usage
}

// bind takes words as NAME=VALUE or in order. The last argument gets those left over.
func (p Prompt) bind(words []string) (jsonx.Object, error) {
	values := map[string]string{}
	var names, unnamed []string
	for _, argument := range p.Arguments {
		names = append(names, argument.Name)
	}
	for _, word := range words {
		if name, value, cut := strings.Cut(word, "="); cut && slices.Contains(names, name) {
			values[name] = value
		} else {
			unnamed = append(unnamed, word)
		}
	}
	open := slices.DeleteFunc(names, func(name string) bool { return values[name] != "" })
	if len(open) == 0 && len(unnamed) > 0 {
		return nil, fmt.Errorf("the prompt has no place for %q", unnamed[0])
	}
	for i, word := range unnamed {
		name := open[min(i, len(open)-1)]
		values[name] = strings.TrimPrefix(values[name]+" "+word, " ")
	}
	bound := jsonx.Object{}
	for _, argument := range p.Arguments {
		if value := values[argument.Name]; value != "" {
			bound.Set(argument.Name, jsonx.Quote(value))
		} else if argument.Required {
			return nil, fmt.Errorf("the prompt needs its argument %q", argument.Name)
		}
	}
	return bound, nil
}

// Prompts returns the server's prompts.
func (c *Client) Prompts(ctx context.Context) ([]Prompt, error) {
	if !c.About().HasPrompts {
		return nil, nil
	}
	return listOf[Prompt](ctx, c, "prompts/list", "prompts")
}

// Prompt returns the messages of the named prompt, for the words that a user gave with it.
func (c *Client) Prompt(ctx context.Context, name string, words []string) ([]Message, error) {
	prompts, err := c.Prompts(ctx)
	if err != nil {
		return nil, err
	}
	var names, usages []string
	for _, p := range prompts {
		names = append(names, p.Name)
		usages = append(usages, p.Usage())
	}
	i := slices.Index(names, name)
	switch {
	case len(prompts) == 0:
		return nil, fmt.Errorf("the MCP server %q has no prompts", c.server.Name)
	case name == "":
		return nil, diag.Hint(errors.New("no prompt is named"), "choose from: %s", strings.Join(usages, ", "))
	case i < 0:
		return nil, diag.Unknown("prompt", name, names, "choose from: "+strings.Join(usages, ", "))
	}
	bound, err := prompts[i].bind(words)
	if err != nil {
		return nil, diag.Hint(err, "write %s", usages[i])
	}
	arguments, _ := jsonx.Marshal(bound) // strings
	var answer struct {
		Messages []Message `json:"messages"`
	}
	err = c.calling(ctx, func(ctx context.Context) error {
		return c.converse(ctx, "prompts/get", params{Name: name, Arguments: arguments}, nil, &answer)
	})
	return answer.Messages, err
}
