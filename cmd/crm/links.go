package main

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"termlings/lib/app/records"
	"termlings/lib/sys/disk"
	"termlings/lib/team/gate"
	"termlings/lib/team/workspace"
)

type linkInput struct {
	From string `cli:"fromRef,arg,required" value:"FROM" sample:"\"person/ada\"" help:"the record that holds the link"`
	Rel  string `cli:"rel,arg,required" sample:"\"works-at\"" help:"what the link means"`
	To   string `cli:"toRef,arg,required" value:"TO" sample:"\"org/acme\"" help:"the other record"`
}

func (r *record) addLink(l link) []event {
	if slices.ContainsFunc(r.Links, func(other link) bool { return other.Rel == l.Rel && other.To == l.To }) {
		return nil
	}
	r.Links = append(r.Links, l)
	return []event{{Kind: "link", Rel: l.Rel, To: l.To}}
}

func (r *record) removeLink(rel, to string) []event {
	before := len(r.Links)
	r.Links = slices.DeleteFunc(r.Links, func(l link) bool { return l.Rel == rel && l.To == to })
	if len(r.Links) == before {
		return nil
	}
	return []event{{Kind: "link", Rel: rel, To: to, Op: "unset"}}
}

func addLink(c *gate.Call, in linkInput) error {
	target, err := get(c.WS, in.To)
	if err != nil {
		return err
	}
	l := link{Rel: records.Slug(in.Rel, typeLength), To: target.Ref, CreatedAt: records.Now(), CreatedBy: c.Caller.Address(), CreatedByName: c.Caller.Name}
	return apply(c, in.From, "linked", l.Rel+" "+l.To, func(r *record) ([]event, error) { return r.addLink(l), nil })
}

func removeLink(c *gate.Call, in linkInput) error {
	kind, slug, err := resolve(c.WS, in.To)
	rel, to := records.Slug(in.Rel, typeLength), kind+"/"+slug
	return apply(c, in.From, "unlinked", "no longer "+rel+" "+to, func(r *record) ([]event, error) { return r.removeLink(rel, to), err })
}

type backlink struct {
	From string `json:"from"`
	Name string `json:"name"`
	Rel  string `json:"rel"`
	To   string `json:"to"`
}

func linksTo(ws workspace.Dir, ref string) (found []backlink, err error) {
	all, err := readAll(ws, "")
	for _, r := range all {
		for _, l := range r.Links {
			if l.To == ref {
				found = append(found, backlink{r.Ref, r.Name, l.Rel, l.To})
			}
		}
	}
	return found, err
}

type pagedRef struct {
	refInput
	records.Page
}

func backlinks(c *gate.Call, in pagedRef) error {
	target, err := get(c.WS, in.Ref)
	if err != nil {
		return err
	}
	found, err := linksTo(c.WS, target.Ref)
	if err != nil {
		return err
	}
	return records.Print(c.Call, records.Cut(c.Call, found, in.Page), []string{"FROM", "NAME", "LINK"}, func(b backlink) []any { return []any{b.From, b.Name, b.Rel} })
}

type mergeInput struct {
	From string `cli:"fromRef,arg,required" value:"DUPLICATE" help:"the record to give up"`
	To   string `cli:"toRef,arg,required" value:"KEEPER" help:"the record to keep; its own values win"`
}

// merge only adds, and archives the duplicate last, so an interrupted one can be
// run again and nothing is lost.
func merge(c *gate.Call, in mergeInput) error {
	duplicate, duplicateErr := get(c.WS, in.From)
	keeper, err := get(c.WS, in.To)
	if err = cmp.Or(duplicateErr, err); err != nil {
		return err
	}
	if duplicate.Ref == keeper.Ref {
		return errors.New("a record cannot be merged into itself")
	}
	incoming, err := linksTo(c.WS, duplicate.Ref)
	if err = cmp.Or(err, duplicate.mayChange(c), keeper.mayChange(c)); err != nil {
		return err
	}
	for _, b := range incoming {
		_, linkErr := modify(c, b.From, func(r *record) (events []event, _ error) {
			if r.Ref != keeper.Ref {
				events = r.addLink(link{Rel: b.Rel, To: keeper.Ref, CreatedAt: records.Now(), CreatedBy: c.Caller.Address()})
			}
			return append(events, r.removeLink(b.Rel, duplicate.Ref)...), nil
		})
		err = errors.Join(err, linkErr)
	}
	if err != nil {
		return err
	}
	err = apply(c, keeper.Ref, "merged", "took over "+duplicate.Ref, func(r *record) ([]event, error) {
		r.absorb(duplicate)
		notes, err := missingNotes(c.WS, duplicate, *r)
		return append(notes, event{Kind: "note", Text: "Merged from " + duplicate.Ref}), err
	})
	if err == nil {
		_, err = modify(c, duplicate.Ref, (*record).archive)
	}
	return err
}

func (r *record) absorb(other record) {
	r.Owner = cmp.Or(r.Owner, other.Owner)
	r.Status = cmp.Or(r.Status, other.Status)
	r.Stage = cmp.Or(r.Stage, other.Stage)
	r.Tags = records.Unique(append(r.Tags, other.Tags...), strings.TrimSpace)
	if r.Next.At == 0 && r.Next.Text == "" {
		r.Next = other.Next
	}
	for _, attr := range other.Attrs {
		if r.Attrs.Get(attr.Key) == nil {
			r.Attrs.Set(attr.Key, attr.Value)
		}
	}
	for _, l := range other.Links {
		if l.To != r.Ref {
			r.addLink(l)
		}
	}
}

func missingNotes(ws workspace.Dir, from, into record) (notes []event, err error) {
	has := map[string]bool{}
	for i, r := range []record{into, from} {
		for e, err := range disk.ReadLog[event](r.timelinePath(ws)) {
			if err != nil {
				return nil, err
			}
			if i == 1 && e.Kind == "note" && !has[e.ID] {
				notes = append(notes, e)
			}
			has[e.ID] = true
		}
	}
	return notes, nil
}
