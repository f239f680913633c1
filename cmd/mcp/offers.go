package main

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"strings"

	"termlings/lib/proto/mcp"
	"termlings/lib/sys/cli"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/text"
)

type serverInput struct {
	Server string `cli:"server,arg,required" help:"a name in the config, or a URL"`
	visit
}

type readInput struct {
	Server string `cli:"server,arg,required" help:"a name in the config, or a URL"`
	URI    string `cli:"uri,arg,required" help:"the resource, as resources names it"`
	visit
}

type promptInput struct {
	Server    string   `cli:"server,arg,required" help:"a name in the config, or a URL"`
	Prompt    string   `cli:"prompt,arg,required" help:"the prompt, as prompts names it"`
	Arguments []string `cli:"arguments,rest" help:"its arguments, in order or as NAME=VALUE"`
	visit
}

func resources(c *cli.Call, in serverInput) error {
	listed, err := ask(in.visit, in.Server, false, (*mcp.Client).Resources)
	if err != nil {
		return err
	}
	var rows [][]any
	for _, r := range listed {
		rows = append(rows, []any{cmp.Or(r.URI, r.Template), text.Cut(text.Line(cmp.Or(r.Description, r.Name)), 80)})
	}
	return c.Print(listed, func() { table(c, "RESOURCE", rows) })
}

func prompts(c *cli.Call, in serverInput) error {
	listed, err := ask(in.visit, in.Server, false, (*mcp.Client).Prompts)
	if err != nil {
		return err
	}
	var rows [][]any
	for _, p := range listed {
		rows = append(rows, []any{p.Usage(), text.Cut(text.Line(p.Description), 80)})
	}
	return c.Print(listed, func() { table(c, "PROMPT", rows) })
}

func table(c *cli.Call, kind string, rows [][]any) {
	if rows == nil {
		diag.Notef("it has no %ss", strings.ToLower(kind))
		return
	}
	c.Table([]string{kind, "DESCRIPTION"}, rows)
}

func read(c *cli.Call, in readInput) error {
	contents, err := ask(in.visit, in.Server, false, func(client *mcp.Client, ctx context.Context) ([]mcp.Content, error) {
		return client.Read(ctx, in.URI)
	})
	if err != nil {
		return err
	}
	if c.JSON {
		return c.PrintJSON(contents)
	}
	for _, content := range contents {
		data, err := base64.StdEncoding.DecodeString(content.Blob)
		switch {
		case content.Text != nil:
			printText(c, *content.Text)
		case err != nil:
			return fmt.Errorf("the resource is not valid base64: %w", err)
		case cli.IsTerminal(os.Stdout):
			return diag.Hint(errors.New("the resource is not text"), "send the output to a file")
		default:
			c.Write(data)
		}
	}
	return nil
}

func prompt(c *cli.Call, in promptInput) error {
	messages, err := ask(in.visit, in.Server, false, func(client *mcp.Client, ctx context.Context) ([]mcp.Message, error) {
		return client.Prompt(ctx, in.Prompt, in.Arguments)
	})
	if err != nil {
		return err
	}
	return c.Print(messages, func() {
		for _, message := range messages {
			printText(c, mcp.Result{Content: []mcp.Content{message.Content}}.Text())
		}
	})
}
