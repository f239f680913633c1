package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"termlings/lib/app/records"
	"termlings/lib/sys/cli"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/ids"
	"termlings/lib/sys/text"
	"termlings/lib/team/gate"
)

const slugLength = 80

type idInput struct {
	ID string `cli:"id,arg,required" help:"the note, or the start of its id"`
}

type addInput struct {
	Collection string   `cli:"collection,arg,required" sample:"\"project\"" help:"project, shared, agent-SLUG or one of your own"`
	Text       string   `cli:"text,rest,required,text" help:"the note"`
	Title      string   `cli:"title" help:"its title"`
	Tags       []string `cli:"tags,commas" alias:"tag" value:"A,B" help:"its tags"`
}

func add(c *gate.Call, in addInput) error {
	collection, err := findCollection(c.WS, in.Collection)
	if err != nil {
		return err
	}
	now := records.Now()
	m := memory{ID: "mem_" + ids.Hex(12), Collection: collection.ID, Title: in.Title, Text: in.Text, Tags: in.Tags, CreatedAt: now, UpdatedAt: now, CreatedBy: c.Caller.Address()}
	if err := m.tidy(); err != nil {
		return err
	}
	if err := folder(c.WS, m.Collection).Create(m.ID, m); err != nil {
		return err
	}
	return errors.Join(note(c, m, "created"), c.Done(m, "%s added to %s", m.ID, m.Collection))
}

func (m *memory) tidy() error {
	m.Text = strings.TrimSpace(m.Text)
	m.Tags = records.Unique(m.Tags, records.Label)
	if m.Text == "" {
		return diag.Hint(errors.New("the text is empty"), "'termlings memory delete' removes a note")
	}
	start := []rune(m.Text[:min(len(m.Text), 200)])
	m.Slug = records.Slug(cmp.Or(m.Title, string(start[:min(len(start), 48)])), slugLength)
	return errors.Join(text.Limit("title", m.Title, text.MaxTitle), text.Limit("text", m.Text, text.MaxBody),
		text.Limit("list of tags", strings.Join(m.Tags, ","), text.MaxBody))
}

type editInput struct {
	idInput
	Text  *string   `cli:"text,rest,text" help:"the new text"`
	Title *string   `cli:"title" help:"the new title; empty removes it"`
	Tags  *[]string `cli:"tags,commas" alias:"tag" value:"A,B" help:"the new tags"`
}

func edit(c *gate.Call, in editInput) error {
	if in.Text == nil && in.Title == nil && in.Tags == nil {
		return diag.Hint(errors.New("nothing to change"), "give a text, --title or --tags")
	}
	f, id, err := locate(c.WS, in.ID)
	if err != nil {
		return err
	}
	m, err := f.Update(id, func(m *memory) error {
		was := *m
		if err := m.mayChange(c); err != nil {
			return err
		}
		m.Text = *cmp.Or(in.Text, &m.Text)
		m.Title = *cmp.Or(in.Title, &m.Title)
		m.Tags = *cmp.Or(in.Tags, &m.Tags)
		m.UpdatedAt = records.Now()
		if err := m.tidy(); err != nil {
			return err
		}
		return records.Keep(c.WS, c.Caller, "memory", was)
	})
	if err != nil {
		return err
	}
	return errors.Join(note(c, m, "updated"), c.Done(m, "%s updated", m.ID))
}

// mayChange admits a note's author, and the agent whose collection it is in.
func (m memory) mayChange(c *gate.Call) error {
	owners := []string{m.CreatedBy}
	if slug, own := strings.CutPrefix(m.Collection, "agent-"); own {
		owners = append(owners, "agent:"+slug)
	}
	return c.Caller.May("change a note that another wrote", owners...)
}

func remove(c *gate.Call, in idInput) error {
	f, id, err := locate(c.WS, in.ID)
	if err != nil {
		return err
	}
	m, err := f.Delete(id, func(m memory) error {
		if err := m.mayChange(c); err != nil {
			return err
		}
		return records.Keep(c.WS, c.Caller, "memory", m)
	})
	if err != nil {
		return err
	}
	return errors.Join(note(c, m, "deleted"), c.Done(m, "%s deleted", m.ID))
}

func show(c *gate.Call, in idInput) error {
	f, id, err := locate(c.WS, in.ID)
	if err != nil {
		return err
	}
	m, err := f.Get(id)
	if err != nil {
		return err
	}
	return c.Print(m, func() {
		records.Fields(c.Call, "id", m.ID, "title", m.Title, "collection", m.Collection, "tags", strings.Join(m.Tags, ", "), "by", m.CreatedBy, "changed", records.Clock(m.UpdatedAt))
		c.Printf("\n%s\n", m.Text)
	})
}

type listInput struct {
	Collection string `cli:"collection,arg" help:"only this collection"`
	records.Page
}

func list(c *gate.Call, in listInput) error {
	all, err := readAll(c.WS, in.Collection)
	if err != nil {
		return err
	}
	slices.SortFunc(all, func(a, b memory) int {
		if a.UpdatedAt != b.UpdatedAt {
			return cmp.Compare(b.UpdatedAt, a.UpdatedAt)
		}
		return text.Compare(a.Slug, b.Slug)
	})
	return records.Print(c.Call, records.Cut(c.Call, all, in.Page), []string{"ID", "COLLECTION", "CHANGED", "NOTE"}, func(m memory) []any {
		return []any{m.ID, m.Collection, cli.Dim(records.Clock(m.UpdatedAt)), text.Cut(text.Line(cmp.Or(m.Title, m.Text)), 60)}
	})
}

func history(c *gate.Call, in records.Page) error {
	changes, err := records.Newest[change](c.Call, storePath(c.WS, "history.jsonl"), in)
	if err != nil {
		return err
	}
	return records.Print(c.Call, changes, nil, func(h change) []any {
		return []any{cli.Dim(records.Clock(h.TS)), h.Status, h.MemoryID, h.Collection + "/" + h.Slug}
	})
}

func listCollections(c *gate.Call, _ cli.None) error {
	all, err := collections(c.WS)
	if err != nil {
		return err
	}
	return records.Print(c.Call, all, []string{"ID", "TITLE"}, func(c collection) []any { return []any{c.ID, c.Title} })
}

type collectionInput struct {
	ID    string `cli:"id,arg,required" help:"its name"`
	Title string `cli:"title,rest,required" help:"what it holds"`
}

func createCollection(c *gate.Call, in collectionInput) error {
	fresh := collection{ID: records.Slug(in.ID, slugLength), Title: in.Title, Scope: "custom", Source: "custom"}
	err := disk.UpdateJSON(storePath(c.WS, "collections.json"), disk.Durable, func(custom *[]collection, _ bool) error {
		if slices.ContainsFunc(append(builtIn(c.WS), *custom...), func(other collection) bool { return other.ID == fresh.ID }) {
			return fmt.Errorf("the collection %s already exists", fresh.ID)
		}
		*custom = append(*custom, fresh)
		return text.Limit("title", fresh.Title, text.MaxTitle)
	})
	if err != nil {
		return err
	}
	return c.Done(fresh, "%s created", fresh.ID)
}
