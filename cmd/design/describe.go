package main

import (
	"cmp"
	"fmt"
	"os"
	"strings"

	"termlings/cmd/design/internal/scene"
	"termlings/cmd/design/internal/source"
	"termlings/cmd/design/internal/style"
	"termlings/lib/app/brand"
	"termlings/lib/app/records"
	"termlings/lib/sys/cli"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/jsonx"
	"termlings/lib/sys/text"
	"termlings/lib/team/gate"
)

// answer prints JSON unless a person is reading. Termlings 0.3.19 prints it
// without --json for all but the two lists, and scripts rely on that.
func answer(c *gate.Call, v any, forPeople func()) error {
	c.JSON = c.JSON || !cli.IsTerminal(os.Stdout)
	return c.Print(v, forPeople)
}

type size struct {
	Width  int `json:"width"`
	Height int `json:"height"`
}

func sizeOf(d *source.Design) size { return size{d.Width, d.Height} }

func (s size) String() string { return fmt.Sprintf("%dx%d", s.Width, s.Height) }

// A place is where a file is: from the project, and from anywhere.
type place struct {
	Path string `json:"path"`
	File string `json:"file"`
}

func (f folder) place(file string) place { return place{f.shown(file), file} }

type listed struct {
	ID     string `json:"id"`
	Title  string `json:"title"`
	Intent string `json:"intent,omitempty"`
	place
	size
}

func list(c *gate.Call, _ cli.None) error {
	f, err := openFolder(c)
	if err != nil {
		return err
	}
	files, err := f.files()
	if err != nil {
		return err
	}
	var all []listed
	first := map[string]string{}
	for _, file := range files {
		d, err := f.read(f.shared, file)
		if err != nil {
			diag.Warnf("%v", err)
			continue
		}
		if len(d.Issues.Errors) > 0 {
			diag.Warnf("%s", d.Issues.Errors[0])
		}
		if d.Root == nil {
			continue
		}
		if other, taken := first[d.ID]; taken {
			diag.Warnf("%s and %s have the same id, so their renders replace each other; change one meta.id", other, d.Issues.Path)
		}
		first[d.ID] = d.Issues.Path
		all = append(all, listed{d.ID, d.Title, d.Intent, f.place(file), sizeOf(d.Design)})
	}
	return records.Print(c.Call, all, []string{"ID", "SIZE", "TITLE", "PATH"}, func(l listed) []any { return []any{l.ID, l.size.String(), l.Title, l.Path} })
}

type designInput struct {
	ID string `cli:"id,arg,required" help:"a design's file name or meta.id, or a path that ends in .design.tsx"`
}

// A draft is a design that has been filled in.
type draft struct {
	design
	folder folder
	root   *scene.Node // nil if the file could not be read to its end
}

func (in designInput) open(c *gate.Call, profile string, values map[string]string) (d draft, err error) {
	if d.folder, err = openFolder(c); err != nil {
		return d, err
	}
	if d.design, err = d.folder.find(in.ID); err != nil {
		return d, err
	}
	stock := brand.Stock(c.WS)
	look, found, err := brand.Load(c.WS, cmp.Or(profile, brand.DefaultID), stock)
	if err == nil && !found && profile != "" && profile != brand.DefaultID {
		err = diag.Hint(fmt.Errorf("there is no brand profile %q", profile), "list them with 'termlings brand profiles'")
	}
	if err != nil || d.Root == nil {
		return d, err
	}
	palette, unread := style.NewPalette(look.Colors, stock.Colors)
	for _, err := range unread {
		d.Issues.Warnf(d.Root.Line, "%v; change it with 'termlings brand set'", err)
	}
	if err = scene.CheckValues(d.Design, values); err == nil {
		d.root = scene.Build(d.Design, palette, values)
	}
	return d, err
}

// readable is open for the actions that can show nothing of a broken file.
func (in designInput) readable(c *gate.Call) (draft, error) {
	d, err := in.open(c, "", nil)
	if err != nil {
		return d, err
	}
	if d.root == nil {
		return d, d.refusal()
	}
	for _, issue := range d.Issues.Errors {
		diag.Warnf("%s", issue)
	}
	return d, nil
}

// checked is open with the images looked at too, though none is fetched.
func (in designInput) checked(c *gate.Call) (draft, error) {
	d, err := in.open(c, "", nil)
	if err == nil {
		loadImages(c, d, false)
	}
	return d, err
}

// refusal prints the design's errors, and returns one that sums them up.
func (d draft) refusal() error {
	for _, issue := range d.Issues.Errors {
		diag.Notef("%s", issue)
	}
	return fmt.Errorf("%s has %s", d.ID, text.Count(len(d.Issues.Errors), "error"))
}

func printIssues(c *gate.Call, issues source.Issues) {
	for _, issue := range issues.Errors {
		c.Printf("%s:%d: %s: %s\n", issue.Path, issue.Line, cli.Bad(issue.Level), issue.Message)
	}
	for _, issue := range issues.Warnings {
		c.Printf("%s:%d: %s: %s\n", issue.Path, issue.Line, cli.Notice(issue.Level), issue.Message)
	}
}

func brief(c *gate.Call, in designInput) error {
	d, err := in.checked(c)
	if err != nil {
		return err
	}
	return answer(c, struct {
		ID       string  `json:"id"`
		Title    string  `json:"title"`
		Intent   *string `json:"intent"`
		Audience *string `json:"audience"`
		place
		Size  size     `json:"size"`
		Props []string `json:"props"`
		source.Issues
	}{d.ID, d.Title, orNull(d.Intent), orNull(d.Audience), d.folder.place(d.file), sizeOf(d.Design), d.PropNames(), d.Issues}, func() {
		records.Fields(c.Call, "id", d.ID, "title", d.Title, "intent", d.Intent, "audience", d.Audience, "file", d.file,
			"size", sizeOf(d.Design).String(), "props", strings.Join(d.PropNames(), ", "))
		printIssues(c, d.Issues)
	})
}

func orNull(s string) *string {
	if s == "" {
		return nil
	}
	return &s
}

type validateInput struct {
	designInput
	Strict bool `cli:"strict" help:"exit 1 on a warning too"`
}

func validate(c *gate.Call, in validateInput) error {
	d, err := in.checked(c)
	if err != nil {
		return err
	}
	clean := len(d.Issues.Errors)+len(d.Issues.Warnings) == 0
	err = answer(c, struct {
		OK bool `json:"ok"`
		source.Issues
	}{len(d.Issues.Errors) == 0, d.Issues}, func() {
		printIssues(c, d.Issues)
		if clean {
			c.Printf("%s: %s\n", d.Issues.Path, cli.Good("ok"))
		}
	})
	if err == nil && (len(d.Issues.Errors) > 0 || in.Strict && !clean) {
		return cli.Exit(1)
	}
	return err
}

func props(c *gate.Call, in designInput) error {
	d, err := in.readable(c)
	if err != nil {
		return err
	}
	definitions := jsonx.Object{}
	var rows [][]any
	for _, p := range d.Props {
		definition, err := jsonx.Marshal(p)
		if err != nil {
			return err
		}
		definitions.Set(p.Name, definition)
		rows = append(rows, []any{p.Name, cmp.Or(strings.Join(p.Options, "|"), p.Type), records.Excerpt(jsonx.Text(p.Default), 80)})
	}
	return answer(c, definitions, func() { c.Table([]string{"PROP", "TYPE", "DEFAULT"}, rows) })
}

func tree(c *gate.Call, in designInput) error {
	d, err := in.readable(c)
	if err != nil {
		return err
	}
	return answer(c, d.root, func() { printNode(c, d.root, "") })
}

type inspectInput struct {
	designInput
	Node string `cli:"node,arg,required" help:"the element's id"`
}

func inspect(c *gate.Call, in inspectInput) error {
	d, err := in.readable(c)
	if err != nil {
		return err
	}
	var ids []string
	for n := range d.root.All() {
		ids = append(ids, n.ID)
		if n.ID == in.Node {
			return answer(c, n, func() { printNode(c, n, "") })
		}
	}
	return diag.Unknown("node", in.Node, ids, "see them all with 'termlings design tree'")
}

func printNode(c *gate.Call, n *scene.Node, indent string) {
	c.Printf("%s%s %s  %s\n", indent, n.Type, cli.Bold(text.Line(n.ID)), cli.Dim(n.Class))
	if content := *cmp.Or(n.Text, &n.Src); content != "" {
		c.Printf("%s  %s\n", indent, records.Excerpt(text.Line(content), 100))
	}
	for _, child := range n.Children {
		printNode(c, child, indent+"  ")
	}
}
