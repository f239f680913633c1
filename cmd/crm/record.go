package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"strconv"
	"strings"
	"time"

	"termlings/lib/app/records"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/ids"
	"termlings/lib/sys/jsonx"
	"termlings/lib/sys/text"
	"termlings/lib/team/activity"
	"termlings/lib/team/gate"
	"termlings/lib/team/roster"
	"termlings/lib/team/workspace"
)

const typeLength, slugLength = 80, 120

type record struct {
	Ref            string       `json:"ref"`
	Type           string       `json:"type"`
	Slug           string       `json:"slug"`
	Name           string       `json:"name"`
	Owner          string       `json:"owner,omitempty"`
	Status         string       `json:"status,omitempty"`
	Stage          string       `json:"stage,omitempty"`
	Tags           tags         `json:"tags"`
	Attrs          jsonx.Object `json:"attrs"`
	Links          []link       `json:"links"`
	Next           followUp     `json:"next,omitzero"`
	RemindedOf     int64        `json:"remindedOf,omitempty"` // the Next.At whose reminder has been sent
	ArchivedAt     int64        `json:"archivedAt,omitempty" jsonx:"truncate"`
	CreatedAt      int64        `json:"createdAt" jsonx:"truncate"`
	CreatedBy      string       `json:"createdBy"`
	CreatedByName  string       `json:"createdByName,omitempty"`
	UpdatedAt      int64        `json:"updatedAt" jsonx:"truncate"`
	LastActivityAt int64        `json:"lastActivityAt" jsonx:"truncate"`
	Version        int          `json:"version"`
	Unknown        jsonx.Object `json:",unknown"`
}

type link struct {
	Rel           string       `json:"rel"`
	To            string       `json:"to"`
	CreatedAt     int64        `json:"createdAt" jsonx:"truncate"`
	CreatedBy     string       `json:"createdBy,omitempty"`
	CreatedByName string       `json:"createdByName,omitempty"`
	Unknown       jsonx.Object `json:",unknown"`
}

type followUp struct {
	At      int64        `json:"at,omitempty" jsonx:"truncate"`
	Text    string       `json:"text,omitempty"`
	Owner   string       `json:"owner,omitempty"`
	Unknown jsonx.Object `json:",unknown"`
}

// An event is one line of a record's timeline.
type event struct {
	ID      string          `json:"id"`
	Ref     string          `json:"ref"`
	Kind    string          `json:"kind"`
	TS      int64           `json:"ts" jsonx:"truncate"`
	By      string          `json:"by"`
	ByName  string          `json:"byName,omitempty"`
	Text    string          `json:"text,omitempty"`
	Field   string          `json:"field,omitempty"`
	Value   json.RawMessage `json:"value,omitempty"`
	Was     json.RawMessage `json:"was,omitempty"` // what Value replaced
	Rel     string          `json:"rel,omitempty"`
	To      string          `json:"to,omitempty"`
	Op      string          `json:"op,omitempty"`
	Unknown jsonx.Object    `json:",unknown"`
}

// tags are a list, or one string with commas.
type tags []string

func (t *tags) UnmarshalJSON(data []byte) error {
	var list []string
	if data[0] == '"' || data[0] >= '0' && data[0] <= '9' { // a lone tag such as 2027 reads as a number
		list = strings.Split(jsonx.Text(data), ",")
	} else if jsonx.Unmarshal(data, &list) != nil {
		return errors.New("expected a list of tags")
	}
	*t = records.Unique(list, strings.TrimSpace)
	return nil
}

func folder(ws workspace.Dir, kind string) records.Folder[record] {
	return records.Folder[record]{Dir: ws.Path("store", "crm", "records", kind), Noun: kind + " record", List: "crm list",
		Complete: func(r *record, slug string) {
			r.Type = kind
			r.Slug = slug
			r.Ref = kind + "/" + slug
			r.Name = cmp.Or(r.Name, slug)
			r.CreatedBy = cmp.Or(r.CreatedBy, roster.OperatorAddress)
			r.Version = max(r.Version, 1)
			r.UpdatedAt = cmp.Or(r.UpdatedAt, r.CreatedAt)
			r.LastActivityAt = cmp.Or(r.LastActivityAt, r.UpdatedAt)
		}}
}

// readAll returns the records of one type, or of all if it is empty.
func readAll(ws workspace.Dir, kind string) ([]record, error) {
	if kind != "" {
		return folder(ws, records.Slug(kind, typeLength)).All()
	}
	folders, err := records.Groups(ws.Path("store", "crm", "records"), func(kind string) records.Folder[record] { return folder(ws, kind) })
	if err != nil {
		return nil, err
	}
	return records.AllOf(folders)
}

func splitRef(ref string) (kind, slug string, err error) {
	kind, slug, _ = strings.Cut(ref, "/")
	kind = records.Slug(kind, typeLength)
	slug = records.Slug(slug, slugLength)
	if kind == "" || slug == "" {
		return "", "", diag.Hint(fmt.Errorf("%q is not a ref", ref), "a ref is TYPE/SLUG, such as org/acme")
	}
	return kind, slug, nil
}

// resolve is splitRef for a ref that may have a name in place of its slug. It
// passes over the records of other names that took that slug first.
func resolve(ws workspace.Dir, ref string) (kind, slug string, err error) {
	_, name, _ := strings.Cut(ref, "/")
	if kind, slug, err = splitRef(ref); err != nil || !records.SpeltOut(name) {
		return kind, slug, err
	}
	for n, renamed := 1, false; ; n++ {
		r, err := folder(ws, kind).Get(numbered(slug, n))
		switch missing := errors.Is(err, records.ErrNotFound); {
		case missing && renamed:
			return kind, slug, nil
		case missing:
			return "", "", diag.Hint(fmt.Errorf("the %s record %q was %w", kind, name, records.ErrNotFound), "'termlings crm list' lists them")
		case err != nil || records.SameName(r.Name, name):
			return kind, numbered(slug, n), err
		case n == 1:
			renamed = records.Slug(r.Name, slugLength) != slug
		}
	}
}

func get(ws workspace.Dir, ref string) (record, error) {
	kind, slug, err := resolve(ws, ref)
	if err != nil {
		return record{}, err
	}
	return folder(ws, kind).Get(slug)
}

func (r record) timelinePath(ws workspace.Dir) string {
	return ws.Path("store", "crm", "activity", r.Type, r.Slug+".jsonl")
}

// numbered returns the nth slug to try for a name.
func numbered(slug string, n int) string {
	if n == 1 {
		return slug
	}
	suffix := "-" + strconv.Itoa(n)
	return strings.TrimRight(slug[:min(len(slug), slugLength-len(suffix))], "-") + suffix
}

// insert stores a new record under the first free slug.
func insert(c *gate.Call, r record) (record, error) {
	now, base := records.Now(), r.Slug
	r.CreatedAt = now
	r.UpdatedAt = now
	r.LastActivityAt = now
	r.Version = 1
	r.CreatedBy = c.Caller.Address()
	r.CreatedByName = c.Caller.Name
	if err := r.checkSize(); err != nil {
		return r, err
	}
	for n := 1; ; n++ {
		r.Slug = numbered(base, n)
		r.Ref = r.Type + "/" + r.Slug
		if err := folder(c.WS, r.Type).Create(r.Slug, r); err == nil {
			return r, appendEvents(c, r, event{Kind: "create", Text: "Created " + r.Ref})
		} else if !errors.Is(err, fs.ErrExist) {
			return r, err
		}
	}
}

func (r record) checkSize() error {
	attrs, err := jsonx.Marshal(r.Attrs)
	return errors.Join(err, text.Limit("name", r.Name, text.MaxTitle), text.Limit("stage", r.Stage, text.MaxTitle),
		text.Limit("status", r.Status, text.MaxTitle), text.Limit("owner", r.Owner, text.MaxTitle),
		text.Limit("follow-up's owner", r.Next.Owner, text.MaxTitle), text.Limit("follow-up", r.Next.Text, text.MaxBody),
		text.Limit("list of tags", strings.Join(r.Tags, ","), text.MaxBody), text.Limit("attrs object", string(attrs), text.MaxBody))
}

type outcome struct {
	Record  record `json:"record"`
	Changed bool   `json:"changed"`
}

// modify lets change edit a record under its lock. Change returns what it did;
// if that is nothing, nothing is written.
func modify(c *gate.Call, ref string, change func(*record) ([]event, error)) (o outcome, err error) {
	kind, slug, err := resolve(c.WS, ref)
	if err != nil {
		return o, err
	}
	o.Record, err = folder(c.WS, kind).Update(slug, func(r *record) error {
		was := *r
		events, err := change(r)
		if err = cmp.Or(err, r.checkSize()); err != nil || len(events) == 0 {
			return cmp.Or(err, disk.ErrUnchanged)
		}
		if err := was.permits(c, events); err != nil {
			return err
		}
		o.Changed = true
		r.Version = r.Version + 1
		r.UpdatedAt = records.Now()
		r.LastActivityAt = records.Now()
		return appendEvents(c, *r, events...) // first, since a note lives only there
	})
	return o, err
}

func appendEvents(c *gate.Call, r record, events ...event) error {
	now := time.Now()
	for i := range events {
		if e := &events[i]; e.ID == "" {
			e.ID = ids.Stamped("activity", now, 6)
			e.TS = now.UnixMilli()
			e.By = c.Caller.Address()
			e.ByName = c.Caller.Name
		}
		events[i].Ref = r.Ref
	}
	return disk.Append(r.timelinePath(c.WS), events...)
}

// logActivity also wakes the scheduler, which cannot watch the records' subfolders.
func logActivity(c *gate.Call, kind, ref, what string) {
	if err := disk.Write(c.WS.Path("store", "crm", "changed"), nil, disk.Disposable); err != nil {
		diag.Warnf("the scheduler may miss a new follow-up: %v", err)
	}
	activity.Log(c.WS, c.Caller, activity.Entry{App: "crm", Kind: kind, Text: what, Meta: struct {
		Ref string `json:"ref,omitempty"`
	}{ref}})
}
