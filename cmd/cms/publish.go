package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"termlings/lib/app/records"
	"termlings/lib/sys/cli"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/jsonx"
	"termlings/lib/sys/text"
	"termlings/lib/sys/when"
	"termlings/lib/team/due"
	"termlings/lib/team/gate"
	"termlings/lib/team/workspace"
)

// liveSlug returns the slug that the entry's files are up under, or "".
func (e entry) liveSlug() string {
	if e.OutputPath == "" {
		return ""
	}
	return strings.TrimSuffix(filepath.Base(e.OutputPath), ".md")
}

// site returns the published copies of a collection, by slug.
func site(ws workspace.Dir, collection string) records.Folder[entry] {
	return records.Folder[entry]{Dir: storePath(ws, "publish", collection), Noun: "published entry", List: "cms list"}
}

// putUp writes both files, and never over those of another entry.
func (e *entry) putUp(ws workspace.Dir) error {
	copies, old := site(ws, e.Collection), e.liveSlug()
	path, err := disk.Child(copies.Dir, e.Slug, ".md")
	if err != nil {
		return err
	}
	if other, err := copies.Get(e.Slug); err == nil && other.ID != e.ID {
		return diag.Hint(fmt.Errorf("%s is already published as %s/%s", other.ID, e.Collection, e.Slug), "archive that, or use 'termlings cms edit %s --slug'", e.ID)
	}
	live := *e
	live.Status = "published"
	live.PublishedAt = e.UpdatedAt
	live.ScheduledAt = 0
	live.OutputPath = filepath.Join(workspace.Name, strings.TrimPrefix(path, string(ws)))
	if err := copies.Put(e.Slug, live); err != nil {
		return err
	}
	if err := disk.Write(path, live.markdown(), disk.Durable); err != nil {
		return err
	}
	*e = live
	if old != "" && old != e.Slug {
		return e.takeDown(ws, old)
	}
	return nil
}

func (e entry) takeDown(ws workspace.Dir, slug string) error {
	copies := site(ws, e.Collection)
	path, err := disk.Child(copies.Dir, slug, ".md")
	if other, getErr := copies.Get(slug); err != nil || getErr == nil && other.ID != e.ID {
		return nil
	}
	return errors.Join(disk.Remove(path), disk.Remove(strings.TrimSuffix(path, ".md")+".json"))
}

// markdown quotes every value as JSON, which YAML reads as text.
func (e entry) markdown() []byte {
	fields := [][2]string{{"title", e.Title}, {"slug", e.Slug}, {"collection", e.Collection}, {"status", e.Status}, {"publishedAt", records.ISO(e.PublishedAt)}}
	for _, key := range slices.SortedFunc(maps.Keys(e.Fields), text.Compare) {
		if name := fieldKey(key); name != "" && !slices.Contains(ownKeys, name) {
			fields = append(fields, [2]string{name, e.Fields[key]})
		}
	}
	out := []byte("---\n")
	for _, field := range fields {
		out = fmt.Appendf(out, "%s: %s\n", field[0], jsonx.Quote(field[1]))
	}
	return fmt.Appendf(out, "---\n\n%s\n", e.Body)
}

func publish(c *gate.Call, in idInput) error {
	e, err := modify(c, in.ID, func(e *entry) (string, string, error) {
		err := e.putUp(c.WS)
		return "published", e.OutputPath, err
	})
	if err != nil {
		return err
	}
	return c.Done(struct {
		entry
		CreatedAt   string `json:"createdAt"`
		UpdatedAt   string `json:"updatedAt"`
		PublishedAt string `json:"publishedAt"`
	}{e, records.ISO(e.CreatedAt), records.ISO(e.UpdatedAt), records.ISO(e.PublishedAt)}, "%s published as %s", e.ID, e.OutputPath)
}

func archive(c *gate.Call, in idInput) error {
	return apply(c, in.ID, func(e *entry) (string, string, error) {
		err := errors.Join(e.takeDown(c.WS, e.liveSlug()), e.takeDown(c.WS, e.Slug))
		e.Status = "archived"
		e.ScheduledAt = 0
		e.OutputPath = ""
		return "archived", "", err
	})
}

type scheduleInput struct {
	idInput
	At string `cli:"at,rest,required" value:"WHEN" sample:"\"2027-03-05 09:00\"" help:"a date such as 'tomorrow 9:00'"`
}

func schedule(c *gate.Call, in scheduleInput) error {
	at, err := when.Parse(in.At, time.Now())
	if err != nil {
		return err
	}
	return apply(c, in.ID, func(e *entry) (string, string, error) {
		e.Status = "scheduled"
		e.ScheduledAt = at.UnixMilli()
		return "scheduled", records.ISO(e.ScheduledAt), nil
	})
}

func unschedule(c *gate.Call, in idInput) error {
	return apply(c, in.ID, func(e *entry) (string, string, error) {
		if e.Status != "scheduled" && e.Status != "failed" {
			return "", "", disk.ErrUnchanged
		}
		e.Status, e.ScheduledAt = "draft", 0
		if e.OutputPath != "" {
			e.Status = "published"
		}
		return "unscheduled", "", nil
	})
}

type dueResult struct {
	EntryID    string `json:"entryId"`
	Collection string `json:"collection"`
	Slug       string `json:"slug"`
	Success    bool   `json:"success"`
	Error      string `json:"error,omitempty"`
}

func (e entry) due() bool { return e.Status == "scheduled" && e.ScheduledAt <= records.Now() }

func runDue(c *gate.Call, _ cli.None) error {
	all, err := readAll(c.WS, "", "scheduled")
	slices.SortFunc(all, func(a, b entry) int { return cmp.Compare(a.ScheduledAt, b.ScheduledAt) })
	var results []dueResult
	for _, candidate := range slices.DeleteFunc(all, func(e entry) bool { return !e.due() }) {
		_, modifyErr := modify(c, candidate.ID, func(e *entry) (status, detail string, _ error) {
			if !e.due() { // another pass came first
				return "", "", disk.ErrUnchanged
			}
			if err := e.putUp(c.WS); err != nil {
				e.Status = "failed"
				e.LastError = err.Error()
			}
			results = append(results, dueResult{e.ID, e.Collection, e.Slug, e.LastError == "", e.LastError})
			return e.Status, cmp.Or(e.LastError, e.OutputPath), nil
		})
		err = errors.Join(err, modifyErr)
	}
	return errors.Join(err, records.Print(c.Call, results, nil, func(r dueResult) []any {
		return []any{r.EntryID, r.Collection + "/" + r.Slug, cmp.Or(r.Error, "published")}
	}))
}

func nextDue(c *gate.Call, _ cli.None) error {
	all, err := readAll(c.WS, "", "scheduled")
	if err != nil {
		return err
	}
	var next due.Next
	for _, e := range all {
		next.Consider(e.ScheduledAt)
	}
	return next.Print(c.Call)
}
