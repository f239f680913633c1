package main

import (
	"fmt"
	"slices"
	"strings"

	"termlings/lib/app/records"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/jsonx"
	"termlings/lib/sys/text"
	"termlings/lib/team/activity"
	"termlings/lib/team/gate"
	"termlings/lib/team/roster"
	"termlings/lib/team/workspace"
)

type memory struct {
	ID         string       `json:"id"`
	Collection string       `json:"collection"`
	Slug       string       `json:"slug"`
	Title      string       `json:"title,omitempty"`
	Text       string       `json:"text"`
	Tags       []string     `json:"tags"`
	CreatedAt  int64        `json:"createdAt" jsonx:"truncate"`
	UpdatedAt  int64        `json:"updatedAt" jsonx:"truncate"`
	CreatedBy  string       `json:"createdBy"`
	Unknown    jsonx.Object `json:",unknown"`
}

type collection struct {
	ID      string       `json:"id"`
	Title   string       `json:"title"`
	Scope   string       `json:"scope"`
	Target  string       `json:"target,omitempty"`
	Source  string       `json:"source"`
	Unknown jsonx.Object `json:",unknown"`
}

type change struct {
	TS         int64        `json:"ts" jsonx:"truncate"`
	MemoryID   string       `json:"memoryId"`
	Collection string       `json:"collection"`
	Slug       string       `json:"slug"`
	Status     string       `json:"status"`
	Unknown    jsonx.Object `json:",unknown"`
}

func storePath(ws workspace.Dir, names ...string) string {
	return ws.Path(append([]string{"store", "memory"}, names...)...)
}

func folder(ws workspace.Dir, id string) records.Folder[memory] {
	return records.Folder[memory]{Dir: storePath(ws, "records", id), Noun: "memory", List: "memory list"}
}

// folders returns the one collection that name stands for, or all if it is empty.
func folders(ws workspace.Dir, name string) ([]records.Folder[memory], error) {
	existing, err := disk.Folders(storePath(ws, "records"))
	if name == "" || err != nil {
		return records.Groups(storePath(ws, "records"), func(id string) records.Folder[memory] { return folder(ws, id) })
	}
	if !slices.Contains(existing, name) { // records outlast their agent
		c, err := findCollection(ws, name)
		name = c.ID
		if err != nil {
			return nil, err
		}
	}
	return []records.Folder[memory]{folder(ws, name)}, nil
}

func readAll(ws workspace.Dir, collection string) ([]memory, error) {
	selected, err := folders(ws, collection)
	if err != nil {
		return nil, err
	}
	return records.AllOf(selected)
}

func locate(ws workspace.Dir, id string) (records.Folder[memory], string, error) {
	all, err := folders(ws, "")
	if err != nil {
		return records.Folder[memory]{}, "", err
	}
	return records.Locate(all, id)
}

func collections(ws workspace.Dir) (all []collection, err error) {
	if _, err := disk.ReadJSON(storePath(ws, "collections.json"), &all); err != nil {
		return nil, err
	}
	all = append(all, builtIn(ws)...)
	slices.SortStableFunc(all, func(a, b collection) int { return text.Compare(a.ID, b.ID) })
	return all, nil
}

func builtIn(ws workspace.Dir) []collection {
	all := []collection{{ID: "project", Title: "Project Memory", Scope: "project", Source: "implicit"}, {ID: "shared", Title: "Shared Memory", Scope: "shared", Source: "implicit"}}
	slugs, _ := roster.Slugs(ws, roster.Agent)
	for _, slug := range slugs {
		all = append(all, collection{ID: "agent-" + slug, Title: slug + " Memory", Scope: "agent", Target: slug, Source: "implicit"})
	}
	return all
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
	i := slices.Index(ids, name)
	if i < 0 {
		i = slices.IndexFunc(ids, func(id string) bool { return records.Slug(id, slugLength) == records.Slug(name, slugLength) })
	}
	if i < 0 {
		return collection{}, diag.Unknown("collection", name, ids, "the collections are: "+strings.Join(ids, ", "))
	}
	if _, err := disk.Child("", ids[i], ""); err != nil {
		return collection{}, fmt.Errorf("%s: %w", storePath(ws, "collections.json"), err)
	}
	return all[i], nil
}

// note adds what happened to a memory to history and to the feed.
func note(c *gate.Call, m memory, status string) error {
	activity.Log(c.WS, c.Caller, activity.Entry{App: "memory", Kind: "record." + status, Text: fmt.Sprintf("%s memory %s in %s", status, m.Slug, m.Collection),
		Meta: struct {
			MemoryID   string   `json:"memoryId"`
			Collection string   `json:"collection"`
			Slug       string   `json:"slug"`
			Tags       []string `json:"tags"`
		}{m.ID, m.Collection, m.Slug, m.Tags}})
	return disk.Append(storePath(c.WS, "history.jsonl"), change{TS: records.Now(), MemoryID: m.ID, Collection: m.Collection, Slug: m.Slug, Status: status})
}
