package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"strings"

	"termlings/lib/app/records"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/jsonx"
	"termlings/lib/sys/text"
	"termlings/lib/team/gate"
)

type refInput struct {
	Ref string `cli:"ref,arg,required" sample:"\"org/acme\"" help:"the record, as TYPE/SLUG"`
}

type createInput struct {
	Type   string       `cli:"type,arg,required" sample:"\"org\"" help:"such as person, org or deal"`
	Name   string       `cli:"name,rest,required" help:"its name, in any script"`
	Slug   string       `cli:"slug" help:"the second half of its ref; by default from the name"`
	Owner  string       `cli:"owner" help:"who looks after it"`
	Status string       `cli:"status" help:"any word"`
	Stage  string       `cli:"stage" help:"any word"`
	Tags   []string     `cli:"tags,commas" alias:"tag" value:"A,B" help:"its tags"`
	Attrs  jsonx.Object `cli:"attrs" value:"JSON" help:"fields of your own, as an object"`
}

func create(c *gate.Call, in createInput) error {
	r, err := insert(c, record{
		Type: records.Slug(in.Type, typeLength), Slug: records.Slug(cmp.Or(in.Slug, in.Name), slugLength), Name: in.Name,
		Owner: in.Owner, Status: in.Status, Stage: in.Stage, Tags: records.Unique(in.Tags, strings.TrimSpace), Attrs: in.Attrs,
	})
	if err != nil {
		return err
	}
	logActivity(c, "record.created", r.Ref, "created "+r.Ref)
	return c.Done(r, "%s created", r.Ref)
}

// apply is the whole of an action that changes one record.
func apply(c *gate.Call, ref, kind, did string, change func(*record) ([]event, error)) error {
	o, err := modify(c, ref, change)
	if err != nil {
		return err
	}
	if !o.Changed {
		return c.Done(o, "%s was so already", o.Record.Ref)
	}
	logActivity(c, "record."+kind, o.Record.Ref, o.Record.Ref+": "+did)
	return c.Done(o, "%s: %s", o.Record.Ref, did)
}

type pathInput struct {
	refInput
	Path string `cli:"path,arg,required" sample:"\"attrs.email\"" help:"name, owner, status, stage, tags, next.at, next.text, next.owner or attrs.KEY"`
}

type setInput struct {
	pathInput
	Value json.RawMessage `cli:"value,rest,required" sample:"\"text\"" help:"JSON, or else text"`
}

func set(c *gate.Call, in setInput) error {
	return apply(c, in.Ref, "updated", "set "+in.Path, func(r *record) ([]event, error) { return r.set(in.Path, in.Value) })
}

func unset(c *gate.Call, in pathInput) error {
	return apply(c, in.Ref, "updated", "removed "+in.Path, func(r *record) ([]event, error) { return r.set(in.Path, nil) })
}

type noteInput struct {
	refInput
	Text string `cli:"text,rest,required,text" help:"the note"`
}

func note(c *gate.Call, in noteInput) error {
	return apply(c, in.Ref, "noted", "added a note", func(*record) ([]event, error) {
		return []event{{Kind: "note", Text: strings.TrimSpace(in.Text)}}, text.Limit("note", in.Text, text.MaxBody)
	})
}

type followupInput struct {
	refInput
	At    json.RawMessage `cli:"at,arg" value:"WHEN" sample:"\"2027-03-05 09:00\"" help:"a date such as 'tomorrow 9:00', or 'clear'"`
	Text  string          `cli:"text,rest" help:"what to do"`
	Owner string          `cli:"owner" help:"who does it"`
}

func followup(c *gate.Call, in followupInput) error {
	at := strings.TrimSpace(jsonx.Text(in.At))
	if at+in.Text+in.Owner == "" {
		return diag.Hint(errors.New("nothing to change"), "give a time, a text or an owner, or the time 'clear'")
	}
	return apply(c, in.Ref, "followup", "changed the follow-up", func(r *record) ([]event, error) { return r.follow(at, in.Text, in.Owner) })
}

func archive(c *gate.Call, in refInput) error {
	return apply(c, in.Ref, "archived", "archived", (*record).archive)
}

func (r *record) archive() ([]event, error) {
	if r.ArchivedAt != 0 {
		return nil, nil
	}
	r.ArchivedAt = records.Now()
	return []event{{Kind: "archive"}}, nil
}

func restore(c *gate.Call, in refInput) error {
	return apply(c, in.Ref, "restored", "restored", func(r *record) ([]event, error) {
		if r.ArchivedAt == 0 {
			return nil, nil
		}
		r.ArchivedAt = 0
		return []event{{Kind: "restore"}}, nil
	})
}
