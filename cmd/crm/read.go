package main

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"termlings/lib/app/records"
	"termlings/lib/sys/cli"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/jsonx"
	"termlings/lib/sys/text"
	"termlings/lib/team/gate"
	"termlings/lib/team/workspace"
)

type filter struct {
	Type     string   `cli:"type" help:"only this type"`
	Owner    string   `cli:"owner" help:"only this owner's"`
	Status   string   `cli:"status" help:"only this status"`
	Stage    string   `cli:"stage" help:"only this stage"`
	Tags     []string `cli:"tags,commas" alias:"tag" value:"A,B" help:"only those with all of these"`
	Query    string   `cli:"query" alias:"search" help:"only those that hold this text, in any case"`
	Archived string   `cli:"archived" choices:"exclude,include,only" default:"exclude" help:"archived records"`
	DueOnly  bool     `cli:"dueOnly" alias:"due" help:"only those whose follow-up is due"`
}

// apply returns the matches: the soonest follow-up first, then the latest change.
func (f filter) apply(ws workspace.Dir) ([]record, error) {
	all, err := readAll(ws, f.Type)
	now, query := records.Now(), strings.ToLower(f.Query)
	var found []*record // records are large, so pointers are sorted
	for i := range all {
		if all[i].matches(f, query, now) {
			found = append(found, &all[i])
		}
	}
	slices.SortFunc(found, func(a, b *record) int {
		if order := cmp.Or(cmp.Compare(cmp.Or(a.Next.At, math.MaxInt64), cmp.Or(b.Next.At, math.MaxInt64)), cmp.Compare(b.UpdatedAt, a.UpdatedAt)); order != 0 {
			return order
		}
		return text.Compare(a.Ref, b.Ref)
	})
	sorted := make([]record, len(found))
	for i, r := range found {
		sorted[i] = *r
	}
	return sorted, err
}

func (r *record) matches(f filter, query string, now int64) bool {
	switch {
	case f.Archived != "include" && (r.ArchivedAt != 0) != (f.Archived == "only"),
		cmp.Or(f.Owner, r.Owner) != r.Owner, cmp.Or(f.Status, r.Status) != r.Status, cmp.Or(f.Stage, r.Stage) != r.Stage,
		f.DueOnly && (r.Next.At == 0 || r.Next.At > now),
		!r.Tags.cover(f.Tags):
		return false
	case query == "":
		return true
	}
	attrs, _ := jsonx.Marshal(r.Attrs)
	words := slices.Concat([]string{r.Ref, r.Name, r.Owner, r.Status, r.Stage}, r.Tags, []string{string(attrs), r.Next.Text})
	return strings.Contains(strings.ToLower(strings.Join(words, " ")), query)
}

// cover reports whether t has all of wanted. The command line is split at commas,
// so a tag that holds one stands for several of wanted in a row.
func (t tags) cover(wanted []string) bool {
	covered := make([]bool, len(wanted)+1) // for each count of the first of wanted
	covered[0] = true
	for i := range wanted {
		for _, tag := range t {
			parts := records.Unique(strings.Split(tag, ","), strings.TrimSpace)
			if end := i + len(parts); covered[i] && end <= len(wanted) && slices.Equal(parts, wanted[i:end]) {
				covered[end] = true
			}
			covered[i+1] = covered[i+1] || covered[i] && tag == wanted[i]
		}
	}
	return covered[len(wanted)]
}

type listInput struct {
	filter
	records.Page
}

func list(c *gate.Call, in listInput) error {
	found, err := in.apply(c.WS)
	if err != nil {
		return err
	}
	return records.Print(c.Call, records.Cut(c.Call, found, in.Page), []string{"REF", "NAME", "STAGE", "OWNER", "NEXT"}, func(r record) []any {
		next := any(text.Cut(r.Next.String(), 50))
		if r.Next.At != 0 && r.Next.At <= records.Now() {
			next = cli.Notice(text.Cut(r.Next.String(), 50))
		}
		return []any{r.Ref, text.Cut(r.Name, 40), cmp.Or(r.Stage, r.Status), r.Owner, next}
	})
}

func (f followUp) String() string { return text.Line(records.Clock(f.At) + " " + f.Text) }

func show(c *gate.Call, in refInput) error {
	r, err := get(c.WS, in.Ref)
	if err != nil {
		return err
	}
	if c.JSON {
		return c.PrintJSON(r)
	}
	pairs := []string{"ref", r.Ref, "name", r.Name, "owner", r.Owner, "status", r.Status, "stage", r.Stage, "tags", strings.Join(r.Tags, ", "),
		"next", r.Next.String(), "next by", r.Next.Owner, "archived", records.Clock(r.ArchivedAt), "changed", records.Clock(r.UpdatedAt)}
	for _, attr := range flatten("attrs", r.Attrs) {
		pairs = append(pairs, attr.Key, jsonx.Text(attr.Value))
	}
	for _, l := range r.Links {
		pairs = append(pairs, l.Rel+" →", l.To)
	}
	incoming, err := linksTo(c.WS, r.Ref)
	for _, b := range incoming {
		pairs = append(pairs, b.Rel+" ←", b.From)
	}
	records.Fields(c.Call, pairs...)
	return err
}

// flatten gives each value in nested objects under its dotted path.
func flatten(prefix string, object jsonx.Object) (leaves jsonx.Object) {
	for _, m := range object {
		var nested jsonx.Object
		if path := prefix + "." + m.Key; m.Value[0] == '{' && jsonx.Unmarshal(m.Value, &nested) == nil && len(path) < 200 {
			leaves = append(leaves, flatten(path, nested)...)
		} else {
			leaves = append(leaves, jsonx.Member{Key: path, Value: m.Value})
		}
	}
	return leaves
}

func readEvents(path string, keep func(event) bool) (events []event, err error) {
	for e, err := range disk.ReadLog[event](path) {
		if err != nil {
			return nil, err
		}
		if keep(e) {
			events = append(events, e)
		}
	}
	return events, nil
}

func printEvents(c *gate.Call, events []event, page records.Page) error {
	slices.SortStableFunc(events, func(a, b event) int { return cmp.Compare(b.TS, a.TS) })
	return records.Print(c.Call, records.Cut(c.Call, events, page), nil, func(e event) []any {
		what := strings.Join([]string{e.Op, e.Field, e.Rel, e.To, cmp.Or(e.Text, jsonx.Text(e.Value))}, " ")
		if e.Was != nil {
			what += " (was " + jsonx.Text(e.Was) + ")"
		}
		return []any{cli.Dim(records.Clock(e.TS)), e.Ref, cmp.Or(e.ByName, e.By), e.Kind, what}
	})
}

func timeline(c *gate.Call, in pagedRef) error {
	r, err := get(c.WS, in.Ref)
	if err != nil {
		return err
	}
	events, err := readEvents(r.timelinePath(c.WS), func(event) bool { return true })
	if err != nil {
		return err
	}
	return printEvents(c, events, in.Page)
}

type searchInput struct {
	Query string `cli:"query,rest,required" help:"the words that a note must hold"`
	records.Page
}

func search(c *gate.Call, in searchInput) error {
	words := strings.Fields(strings.ToLower(in.Query))
	var paths []string
	kinds, err := disk.Folders(c.WS.Path("store", "crm", "activity"))
	for _, kind := range kinds {
		slugs, listErr := disk.Files(c.WS.Path("store", "crm", "activity", kind), ".jsonl")
		for _, slug := range slugs {
			paths = append(paths, record{Type: kind, Slug: slug}.timelinePath(c.WS))
		}
		err = cmp.Or(err, listErr)
	}
	found, errs := records.Each(paths, func(path string) ([]event, error) {
		return readEvents(path, func(e event) bool {
			note := strings.ToLower(e.Text)
			return e.Kind == "note" && !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(note, word) })
		})
	})
	if err = cmp.Or(append(errs, err)...); err != nil {
		return err
	}
	return printEvents(c, slices.Concat(found...), in.Page)
}
