package main

import (
	"cmp"
	"maps"
	"slices"

	"termlings/lib/app/records"
	"termlings/lib/sys/cli"
	"termlings/lib/sys/text"
	"termlings/lib/team/gate"
	"termlings/lib/team/workspace"
)

type listInput struct {
	Collection string `cli:"collection,arg" help:"only this collection"`
	Status     string `cli:"status" choices:"all,draft,scheduled,published,archived,failed" default:"all" help:"only this status"`
	records.Page
}

func readAll(ws workspace.Dir, collection, status string) ([]entry, error) {
	selected, err := folders(ws)
	if collection != "" && err == nil {
		c, err := findCollection(ws, collection)
		if err != nil {
			return nil, err
		}
		selected = []records.Folder[entry]{folder(ws, c.ID)}
	}
	if err != nil {
		return nil, err
	}
	all, err := records.AllOf(selected)
	return slices.DeleteFunc(all, func(e entry) bool { return status != "all" && e.Status != status }), err
}

func list(c *gate.Call, in listInput) error {
	all, err := readAll(c.WS, in.Collection, in.Status)
	if err != nil {
		return err
	}
	slices.SortFunc(all, func(a, b entry) int {
		if a.UpdatedAt != b.UpdatedAt {
			return cmp.Compare(b.UpdatedAt, a.UpdatedAt)
		}
		return text.Compare(a.Slug, b.Slug)
	})
	return records.Print(c.Call, records.Cut(c.Call, all, in.Page), []string{"ID", "ENTRY", "STATUS", "TITLE"}, func(e entry) []any {
		return []any{e.ID, e.Collection + "/" + e.Slug, e.Status + " " + records.Clock(e.ScheduledAt), text.Cut(e.Title, 50)}
	})
}

func show(c *gate.Call, in idInput) error {
	e, err := get(c.WS, in.ID)
	if err != nil {
		return err
	}
	return c.Print(e, func() {
		pairs := []string{"id", e.ID, "entry", e.Collection + "/" + e.Slug, "title", e.Title, "status", e.Status, "error", e.LastError,
			"scheduled", records.Clock(e.ScheduledAt), "published", records.Clock(e.PublishedAt), "file", e.OutputPath}
		for _, key := range slices.Sorted(maps.Keys(e.Fields)) {
			pairs = append(pairs, key, e.Fields[key])
		}
		records.Fields(c.Call, pairs...)
		c.Printf("\n%s\n", e.Body)
	})
}

func history(c *gate.Call, in records.Page) error {
	changes, err := records.Newest[change](c.Call, storePath(c.WS, "history.jsonl"), in)
	if err != nil {
		return err
	}
	return records.Print(c.Call, changes, nil, func(h change) []any {
		return []any{cli.Dim(records.Clock(h.TS)), h.Status, h.Collection + "/" + h.Slug, cli.Dim(h.Detail)}
	})
}

func listCollections(c *gate.Call, _ cli.None) error {
	all, err := collections(c.WS)
	if err != nil {
		return err
	}
	return records.Print(c.Call, all, []string{"ID", "TITLE", "FOLDER", ""}, func(c collection) []any { return []any{c.ID, c.Title, c.folder(), cli.Dim(c.Description)} })
}
