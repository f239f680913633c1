package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"termlings/lib/app/records"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/jsonx"
	"termlings/lib/sys/text"
	"termlings/lib/team/activity"
	"termlings/lib/team/gate"
	"termlings/lib/team/workspace"
)

type entry struct {
	ID          string            `json:"id"`
	Collection  string            `json:"collection"`
	Title       string            `json:"title"`
	Slug        string            `json:"slug"`
	Status      string            `json:"status"`
	Body        string            `json:"body"`
	Fields      map[string]string `json:"fields"`
	CreatedAt   int64             `json:"createdAt" jsonx:"truncate"`
	CreatedBy   string            `json:"createdBy"`
	UpdatedAt   int64             `json:"updatedAt" jsonx:"truncate"`
	ScheduledAt int64             `json:"scheduledAt,omitempty" jsonx:"truncate"`
	PublishedAt int64             `json:"publishedAt,omitempty" jsonx:"truncate"`
	LastError   string            `json:"lastError,omitempty"`
	// ScheduledBy is the address of the member whose copy of the project gets the page.
	ScheduledBy string `json:"scheduledBy,omitempty"`
	// OutputPath is the entry's file, from the project's top, for as long as it is up.
	OutputPath string       `json:"outputPath,omitempty"`
	Unknown    jsonx.Object `json:",unknown"`
}

type collection struct {
	ID          string       `json:"id"`
	Title       string       `json:"title"`
	Description string       `json:"description,omitempty"`
	Folder      string       `json:"folder,omitempty"`
	Format      string       `json:"format"`
	CreatedAt   int64        `json:"createdAt" jsonx:"truncate"`
	UpdatedAt   int64        `json:"updatedAt" jsonx:"truncate"`
	Unknown     jsonx.Object `json:",unknown"`
}

type change struct {
	TS         int64        `json:"ts" jsonx:"truncate"`
	EntryID    string       `json:"entryId"`
	Collection string       `json:"collection"`
	Slug       string       `json:"slug"`
	Status     string       `json:"status"`
	Detail     string       `json:"detail,omitempty"`
	Unknown    jsonx.Object `json:",unknown"`
}

func storePath(ws workspace.Dir, names ...string) string {
	return ws.Path(append([]string{"store", "cms"}, names...)...)
}

func folder(ws workspace.Dir, id string) records.Folder[entry] {
	return records.Folder[entry]{Dir: storePath(ws, "entries", id), Noun: "entry", List: "cms list",
		Complete: func(e *entry, name string) { e.ID, e.Collection = name, id }}
}

func folders(ws workspace.Dir) ([]records.Folder[entry], error) {
	return records.Groups(storePath(ws, "entries"), func(id string) records.Folder[entry] { return folder(ws, id) })
}

// get takes an id, the start of one, or COLLECTION/SLUG.
func get(ws workspace.Dir, id string) (entry, error) {
	all, err := folders(ws)
	if err != nil {
		return entry{}, err
	}
	if collection, slug, ok := strings.Cut(id, "/"); ok {
		home, _ := findCollection(ws, collection)
		entries, _ := folder(ws, cmp.Or(home.ID, slugOf(collection, slugLength))).All()
		if e, found := bySlug(entries, slug); found {
			return e, nil
		}
	}
	f, id, err := records.Locate(all, id)
	if err != nil {
		return entry{}, err
	}
	return f.Get(id)
}

func defaultCollections() (all []collection) {
	for id := range strings.FieldsSeq("blog pages docs changelog") {
		all = append(all, collection{ID: id, Title: strings.ToUpper(id[:1]) + id[1:], Format: "markdown", CreatedAt: records.Now(), UpdatedAt: records.Now()})
	}
	return all
}

func collections(ws workspace.Dir) (all []collection, err error) {
	_, err = disk.ReadJSON(storePath(ws, "collections.json"), &all)
	if len(all) == 0 {
		all = defaultCollections()
	}
	slices.SortFunc(all, func(a, b collection) int { return text.Compare(a.ID, b.ID) })
	return all, err
}

func findCollection(ws workspace.Dir, name string) (collection, error) {
	all, err := collections(ws)
	if err != nil {
		return collection{}, err
	}
	var ids []string
	for _, c := range all {
		ids = append(ids, c.ID)
	}
	// A stored id may have been made of the name's ASCII alone.
	for _, id := range []string{slugOf(name, slugLength), records.Slug(name, slugLength)} {
		if i := slices.Index(ids, id); i >= 0 {
			return all[i], nil
		}
	}
	return collection{}, diag.Unknown("collection", name, ids, "the collections are: "+strings.Join(ids, ", "))
}

// modify lets edit change an entry, and records what it says that it did. The
// whole collection is held, since slugs and published files are shared in it.
func modify(c *gate.Call, id string, edit func(*entry) (status, detail string, err error)) (entry, error) {
	e, err := get(c.WS, id)
	if err != nil {
		return e, err
	}
	release, err := hold(c.WS, e.Collection)
	if err != nil {
		return e, err
	}
	defer release()
	var status, detail string
	e, err = folder(c.WS, e.Collection).Update(e.ID, func(e *entry) (err error) {
		if err := c.Caller.May("change an entry that another wrote", e.CreatedBy); err != nil {
			return err
		}
		was := *e
		was.Fields = maps.Clone(e.Fields)
		e.UpdatedAt = records.Now()
		e.LastError = ""
		status, detail, err = edit(e)
		if err = cmp.Or(err, e.checkSize()); err != nil || status != "updated" {
			return err
		}
		return records.Keep(c.WS, c.Caller, "cms", was)
	})
	if err != nil || status == "" {
		return e, err
	}
	return e, note(c, e, status, detail)
}

func hold(ws workspace.Dir, collection string) (release func(), err error) {
	return folder(ws, collection).Hold("collection")
}

func (e entry) checkSize() error {
	const longestBody = 4 << 20
	fields, err := jsonx.Marshal(e.Fields)
	return errors.Join(err, text.Limit("title", e.Title, text.MaxTitle), text.Limit("body", e.Body, longestBody), text.Limit("set of fields", string(fields), text.MaxBody))
}

// freeSlug numbers a slug that comes from a title, and refuses one that was asked
// for. The collection must be held.
func freeSlug(ws workspace.Dir, e entry, wanted string, asked bool) (string, error) {
	others, err := folder(ws, e.Collection).All()
	taken := map[string]bool{}
	for _, other := range others {
		if other.ID != e.ID {
			taken[other.Slug], taken[other.liveSlug()] = true, true
		}
	}
	base := slugOf(wanted, slugLength-8)
	slug := base
	for n := 2; taken[slug] && !asked; n++ {
		slug = fmt.Sprint(base, "-", n)
	}
	if taken[slug] || slug == "" {
		return "", diag.Hint(fmt.Errorf("the slug %q is not free in %s", slug, e.Collection), "choose another")
	}
	return slug, err
}

func note(c *gate.Call, e entry, status, detail string) error {
	meta := struct {
		EntryID     string `json:"entryId"`
		Collection  string `json:"collection"`
		Slug        string `json:"slug"`
		Field       string `json:"field,omitempty"`
		ScheduledAt int64  `json:"scheduledAt,omitempty" jsonx:"truncate"`
		OutputPath  string `json:"outputPath,omitempty"`
		Error       string `json:"error,omitempty"`
	}{e.ID, e.Collection, e.Slug, "", e.ScheduledAt, e.OutputPath, e.LastError}
	if status == "updated" {
		meta.Field = detail
	}
	activity.Log(c.WS, c.Caller, activity.Entry{App: "cms", Kind: "entry." + status, Text: fmt.Sprintf("%s/%s %s", e.Collection, e.Slug, status), Meta: meta})
	return disk.Append(storePath(c.WS, "history.jsonl"), change{TS: records.Now(), EntryID: e.ID, Collection: e.Collection, Slug: e.Slug, Status: status, Detail: detail})
}
