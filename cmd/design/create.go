package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"termlings/cmd/design/internal/templates"
	"termlings/lib/app/brand"
	"termlings/lib/app/records"
	"termlings/lib/sys/cli"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/team/activity"
	"termlings/lib/team/gate"
)

type described struct {
	ID      string `json:"id"`
	Title   string `json:"title"`
	Summary string `json:"summary"`
	Intent  string `json:"intent"`
	size
	Props []string `json:"props"`
}

func describe(t templates.Template) described {
	d := t.Design()
	return described{t.ID, d.Title, t.Summary, d.Intent, sizeOf(d), d.PropNames()}
}

func listTemplates(c *gate.Call, _ cli.None) error {
	var all []described
	for _, t := range templates.All() {
		all = append(all, describe(t))
	}
	return records.Print(c.Call, all, []string{"ID", "SIZE", "SUMMARY"}, func(t described) []any { return []any{t.ID, t.size.String(), t.Summary} })
}

type templateInput struct {
	ID string `cli:"id,arg,required" names:"design-template" help:"the template"`
}

func showTemplate(c *gate.Call, in templateInput) error {
	found, err := templates.Find(in.ID)
	if err != nil {
		return err
	}
	t := describe(found)
	return answer(c, t, func() {
		records.Fields(c.Call, "id", t.ID, "title", t.Title, "summary", t.Summary, "intent", t.Intent, "size", t.size.String(), "props", strings.Join(t.Props, ", "))
	})
}

type initInput struct {
	ID       string `cli:"id,arg,required" help:"a new name, of letters, digits, _ and -"`
	Template string `cli:"template" value:"ID" default:"starter" names:"design-template" help:"what to start from"`
}

func create(c *gate.Call, in initInput) error {
	if len(in.ID) > 100 || strings.Trim(in.ID, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-") != "" {
		return diag.Hint(fmt.Errorf("%q cannot name a design", in.ID), "use up to 100 of the letters A to Z, digits, _ and -")
	}
	t, err := templates.Find(in.Template)
	if err != nil {
		return err
	}
	look, _, err := brand.Load(c.WS, brand.DefaultID, brand.Stock(c.WS))
	if err != nil {
		return err
	}
	at, err := addDesign(c, in.ID, t.Copy(in.ID, look.Identity.Domain.Primary))
	if err != nil {
		return err
	}
	type made struct {
		ID       string `json:"id"`
		Template string `json:"template"`
		Path     string `json:"path"`
	}
	meta := made{in.ID, t.ID, at.Path}
	record(c, activity.Entry{Kind: "init", Text: "started the design " + in.ID + " from " + t.ID, Meta: meta})
	return answer(c, struct {
		made
		File string `json:"file"`
	}{meta, at.File}, func() { c.Printf("%s\n", at.File) })
}

func addDesign(c *gate.Call, id string, content []byte) (place, error) {
	if err := os.MkdirAll(c.WS.Path("design"), 0o777); err != nil {
		return place{}, err
	}
	f, err := openFolder(c)
	if err != nil {
		return place{}, err
	}
	file, err := disk.Child(f.dir(), id, suffix)
	if err != nil {
		return place{}, err
	}
	if other, unused := f.find(id); unused == nil {
		file, err = other.file, fs.ErrExist
	} else {
		err = f.own.Create(file, content)
	}
	if errors.Is(err, fs.ErrExist) {
		err = diag.Hint(fmt.Errorf("the design %s exists", id), "edit %s, or choose another name", f.shown(file))
	}
	return f.place(file), err
}

// record adds a finished deed to the activity feed.
func record(c *gate.Call, entry activity.Entry) {
	entry.App = "design"
	entry.Result = "success"
	activity.Log(c.WS, c.Caller, entry)
}
