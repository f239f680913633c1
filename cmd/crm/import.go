package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"termlings/lib/app/records"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/jsonx"
	"termlings/lib/sys/text"
	"termlings/lib/team/confine"
	"termlings/lib/team/gate"
	"termlings/lib/team/workspace"
)

type importInput struct {
	File       string `cli:"file,arg,required" help:"the CSV file; - reads standard input"`
	Type       string `cli:"type" help:"the type of rows that give none"`
	NameColumn string `cli:"nameColumn" value:"TITLE" help:"the column of names, if it is not titled name"`
	DryRun     bool   `cli:"dryRun" help:"say what would happen, and change nothing"`
}

type importResult struct {
	Created   int      `json:"created"`
	Updated   int      `json:"updated"`
	Unchanged int      `json:"unchanged"`
	Refs      []string `json:"refs"`
	// Namesakes are the new records that have the name of an older one.
	Namesakes []string `json:"namesakes"`
}

// An entry is one row, matched to a record.
type entry struct {
	contact
	record record // as it will be
	isNew  bool
	stored *candidate // unless it is new
}

// importCSV checks every row before it writes any.
func importCSV(c *gate.Call, in importInput) error {
	data, err := confine.ReadInput(c.WS, c.Caller, in.File)
	if err != nil {
		return err
	}
	s, err := readSheet(in.File, data, in.NameColumn)
	if err != nil {
		return err
	}
	entries, result, err := plan(c.WS, s, in)
	if err != nil {
		return err
	}
	for _, e := range entries {
		if e.isNew {
			continue
		}
		if err := e.stored.mayChange(c); err != nil {
			return rowError(in.File, e.line, err)
		}
	}
	summary := fmt.Sprintf("%d created, %d updated, %d unchanged", result.Created, result.Updated, result.Unchanged)
	if in.DryRun {
		return c.Done(result, "%s (a dry run: nothing was written)", summary)
	}
	if err := store(c, entries); err != nil {
		return diag.Hint(err, "importing the file again is safe, and does the rest")
	}
	logActivity(c, "import", "", "imported records: "+summary)
	return c.Done(result, "%s", summary)
}

// plan returns the rows that add or change a record.
func plan(ws workspace.Dir, s sheet, in importInput) (entries []entry, result importResult, err error) {
	stored, err := readAll(ws, "")
	if err != nil {
		return nil, result, err
	}
	free := slugs{taken: map[string]bool{}, last: map[string]int{}}
	names := map[[2]string]bool{}
	var types []string
	for _, r := range stored {
		names[[2]string{r.Type, records.Label(r.Name)}] = true
		types = append(types, r.Type)
	}
	contacts, err := s.contacts(in.File, in.Type, slices.Compact(types))
	if err != nil {
		return nil, result, err
	}
	contacts = foldRepeats(in.File, contacts)
	found, err := match(in.File, s.columns, contacts, stored)
	if err != nil {
		return nil, result, err
	}
	for _, row := range contacts {
		free.taken[row.ref] = true
	}
	for i, row := range contacts {
		e := entry{contact: row, isNew: found[i] == nil, stored: found[i]}
		if e.isNew {
			e.record, err = free.newRecord(ws, row)
		} else {
			e.record = found[i].record
		}
		events, applyErr := row.apply(&e.record)
		if err := cmp.Or(err, applyErr, e.record.checkSize()); err != nil {
			return nil, result, rowError(in.File, row.line, err)
		}
		result.Refs = append(result.Refs, e.record.Ref)
		switch {
		case e.isNew:
			result.Created++
		case len(events) > 0:
			result.Updated++
		default:
			result.Unchanged++
			continue
		}
		if e.isNew && row.ref == "" && names[[2]string{row.kind, records.Label(row.name)}] {
			result.Namesakes = append(result.Namesakes, e.record.Ref)
		}
		entries = append(entries, e)
	}
	if len(result.Namesakes) > 0 {
		diag.Notef("%s, such as %s, share a name but no id or address with a stored one; 'termlings crm merge' joins two that are the same",
			text.Count(len(result.Namesakes), "new record"), result.Namesakes[0])
	}
	return entries, result, nil
}

func rowError(source string, line int, err error) error {
	return diag.Hint(fmt.Errorf("%s:%d: %w", source, line, err), "%s; nothing was imported", cmp.Or(diag.HintOf(err), "mend that row"))
}

// slugs hands out the refs of new records.
type slugs struct {
	taken map[string]bool // by rows
	last  map[string]int  // the number that each ref got last
}

func (s slugs) newRecord(ws workspace.Dir, row contact) (record, error) {
	r := record{Ref: row.ref, Type: row.kind, Name: row.name}
	if row.ref != "" {
		r.Slug = strings.TrimPrefix(row.ref, row.kind+"/")
		if _, err := folder(ws, r.Type).Get(r.Slug); !errors.Is(err, records.ErrNotFound) {
			return r, err // a damaged file has that ref
		}
		return r, nil
	}
	slug := records.Slug(row.name, slugLength)
	base := row.kind + "/" + slug
	for r.Ref == "" || s.taken[r.Ref] || disk.Exists(filepath.Join(folder(ws, r.Type).Dir, r.Slug+".json")) {
		s.last[base]++
		r.Slug = numbered(slug, s.last[base])
		r.Ref = r.Type + "/" + r.Slug
	}
	s.taken[r.Ref] = true
	return r, nil
}

func store(c *gate.Call, entries []entry) (err error) {
	for _, e := range entries {
		if e.isNew {
			_, err = insert(c, e.record)
		} else {
			_, err = modify(c, e.record.Ref, e.apply)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// apply sets the cells that differ from what export would write, so that a round
// trip keeps numbers numbers.
func (c contact) apply(r *record) (all []event, err error) {
	r.Links = slices.Clone(r.Links) // r may be a copy, for a trial
	current := r.cells()
	var attrs jsonx.Object
	for _, field := range c.fields {
		var events []event
		switch cell := c.cells[field]; {
		case cell == strings.TrimSpace(current[field]), slices.Contains([]string{"ref", "type", "slug"}, field):
		case field == "archived" && slices.Contains([]string{"yes", "true", "1", "x"}, strings.ToLower(cell)):
			events, err = r.archive()
		case field == "archived":
		case field == "links":
			events, err = r.addLinks(cell)
		case field == "tags" && strings.HasPrefix(cell, `["`):
			events, err = r.set(field, json.RawMessage(cell))
		case field == "tags":
			events, err = r.set(field, jsonx.Quote(strings.ReplaceAll(cell, ";", ",")))
		case strings.HasPrefix(field, "attrs."):
			err = checkAttrPath(field)
			attrs = append(attrs, jsonx.Member{Key: field, Value: jsonx.Quote(cell)})
		default:
			events, err = r.set(field, jsonx.Quote(cell))
		}
		all = append(all, events...)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", field, err)
		}
	}
	var events []event
	r.Attrs, events = withAttrs(r.Attrs, "attrs.", attrs)
	return append(all, events...), nil
}

// withAttrs is record.set for many attributes at once, in time that is linear in
// their number. The keys of values are whole paths, which start with prefix.
func withAttrs(attrs jsonx.Object, prefix string, values jsonx.Object) (_ jsonx.Object, events []event) {
	attrs = slices.Clone(attrs)
	place := map[string]int{}
	for i, m := range attrs {
		place[m.Key] = i
	}
	nested := map[string]jsonx.Object{}
	for _, v := range values {
		key, _, isNested := strings.Cut(v.Key[len(prefix):], ".")
		if _, found := place[key]; !found {
			place[key] = len(attrs)
			attrs = append(attrs, jsonx.Member{Key: key})
		}
		if isNested {
			nested[key] = append(nested[key], v)
			continue
		}
		events = append(events, event{Kind: "field", Field: v.Key, Value: v.Value, Was: attrs[place[key]].Value, Op: "set"})
		attrs[place[key]].Value = v.Value
	}
	for _, key := range slices.Sorted(maps.Keys(nested)) {
		parent := &attrs[place[key]]
		var child jsonx.Object
		if parent.Value != nil && jsonx.Unmarshal(parent.Value, &child) != nil {
			events = append(events, event{Kind: "field", Field: prefix + key, Was: parent.Value, Op: "unset"})
		}
		child, inner := withAttrs(child, prefix+key+".", nested[key])
		parent.Value, _ = jsonx.Marshal(child) // its parts are valid
		events = append(events, inner...)
	}
	return attrs, events
}

// addLinks reads "REL TYPE/SLUG, ...". A target may come later in the file.
func (r *record) addLinks(cell string) (events []event, err error) {
	if err := text.Limit("cell", cell, text.MaxBody); err != nil {
		return nil, err
	}
	for _, item := range records.Unique(strings.Split(cell, ","), strings.TrimSpace) {
		rel, to, _ := strings.Cut(item, " ")
		kind, slug, err := splitRef(to)
		if err != nil {
			return nil, diag.Hint(err, "write each link as in 'works-at org/acme'")
		}
		events = append(events, r.addLink(link{Rel: records.Slug(rel, typeLength), To: kind + "/" + slug, CreatedAt: records.Now()})...)
	}
	return events, nil
}
