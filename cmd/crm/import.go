package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"termlings/lib/app/records"
	"termlings/lib/sys/cli"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/jsonx"
	"termlings/lib/sys/text"
	"termlings/lib/team/confine"
	"termlings/lib/team/gate"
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
}

// An entry is one row, matched to a record.
type entry struct {
	record record // as it will be, if it is new
	isNew  bool
	fields [][2]string
}

// claims are the records that earlier rows have taken.
type claims struct {
	refs map[string]bool
	last map[[2]string]int // the number that the latest row of a slug and name got
}

// importCSV checks every row before it writes any.
func importCSV(c *gate.Call, in importInput) error {
	data, err := readFile(c, in.File)
	if err != nil {
		return err
	}
	s, err := readSheet(in.File, data, in.NameColumn)
	if err != nil {
		return err
	}
	var result importResult
	entries := make([]entry, 0, len(s.rows))
	claimed := claims{map[string]bool{}, map[[2]string]int{}}
	for _, r := range s.rows {
		e, err := match(c, s.columns, r, in.Type, claimed)
		var events []event
		if err == nil {
			events, err = e.apply(&e.record)
		}
		if err = cmp.Or(err, e.record.checkSize()); err != nil {
			return diag.Hint(fmt.Errorf("%s:%d: %w", in.File, r.line, err), "%s; nothing was imported", cmp.Or(diag.HintOf(err), "mend that row"))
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
		entries = append(entries, e)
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

func readFile(c *gate.Call, path string) ([]byte, error) {
	if path == "-" {
		return cli.ReadStdin()
	}
	files, err := confine.CallerFiles(c.WS, c.Caller)
	if err != nil {
		return nil, err
	}
	return files.Read(path)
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

// match finds a row's record by its ref or slug. A row with only a name belongs
// to a record of that name which no earlier row has taken, so that namesakes
// stay apart and a second import changes nothing.
func match(c *gate.Call, columns []string, r row, defaultType string, claimed claims) (e entry, err error) {
	cells := map[string]string{}
	for i, cell := range r.cells {
		if cell != "" && columns[i] != "" {
			cells[columns[i]] = cell
			e.fields = append(e.fields, [2]string{columns[i], cell})
		}
	}
	name := cmp.Or(cells["name"], strings.TrimSpace(cells["attrs.first-name"]+" "+cells["attrs.last-name"]))
	kind, slug := records.Slug(cmp.Or(cells["type"], defaultType), typeLength), records.Slug(cmp.Or(cells["slug"], name), slugLength)
	switch {
	case cells["ref"] != "":
		if kind, slug, err = splitRef(cells["ref"]); err != nil {
			return e, err
		}
	case kind == "":
		return e, diag.Hint(errors.New("the row has no type"), "add a column titled type, or give --type")
	case slug == "":
		return e, errors.New("the row has no name")
	}
	exact := cells["ref"]+cells["slug"] != ""
	namesakes := [2]string{kind + "/" + slug, name}
	n := 1
	if !exact {
		n += claimed.last[namesakes]
	}
	for ; ; n++ {
		ref := kind + "/" + numbered(slug, n)
		e.record, err = get(c.WS, ref)
		e.isNew = errors.Is(err, records.ErrNotFound)
		switch {
		case err != nil && !e.isNew:
			return e, err
		case claimed.refs[ref] && exact:
			return e, fmt.Errorf("an earlier row is %s too", ref)
		case claimed.refs[ref], !e.isNew && !exact && !strings.EqualFold(e.record.Name, name):
			continue
		case e.isNew:
			e.record = record{Ref: ref, Type: kind, Slug: numbered(slug, n), Name: cmp.Or(name, slug)}
		}
		claimed.refs[ref] = true
		if !exact {
			claimed.last[namesakes] = n
		}
		return e, nil
	}
}

// apply sets the cells that are not empty and differ from what export would
// write, so that a round trip keeps numbers numbers.
func (e entry) apply(r *record) (all []event, err error) {
	current, set := r.cells(), r.set
	if e.isNew { // it needs no events, and finding each takes encoding the whole record
		set = func(path string, value json.RawMessage) ([]event, error) { return nil, r.assign(path, value) }
	}
	for _, pair := range e.fields {
		var events []event
		switch field, cell := pair[0], pair[1]; {
		case cell == strings.TrimSpace(current[field]), slices.Contains([]string{"ref", "type", "slug"}, field):
		case field == "archived" && slices.Contains([]string{"yes", "true", "1", "x"}, strings.ToLower(cell)):
			events, err = r.archive()
		case field == "archived":
		case field == "links":
			events, err = r.addLinks(cell)
		case field == "tags":
			events, err = set(field, jsonx.Quote(strings.ReplaceAll(cell, ";", ",")))
		default:
			events, err = set(field, jsonx.Quote(cell))
		}
		all = append(all, events...)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", pair[0], err)
		}
	}
	return all, nil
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
