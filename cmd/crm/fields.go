package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/jsonx"
	"termlings/lib/sys/when"
)

var fieldPaths = []string{"name", "owner", "status", "stage", "tags", "attrs", "next", "next.at", "next.text", "next.owner"}

// set gives one path a value, or with nil removes it. It returns the event for
// the timeline, or none if the record was so already.
func (r *record) set(path string, value json.RawMessage) ([]event, error) {
	if string(value) == "null" && !strings.HasPrefix(path, "attrs.") {
		value = nil
	}
	before, _ := jsonx.Marshal(r)
	var old jsonx.Object
	jsonx.Unmarshal(before, &old) // it was just written
	if err := r.assign(path, value); err != nil {
		return nil, err
	}
	if r.Next.At == 0 && r.Next.Text == "" && r.Next.Owner == "" {
		r.Next = followUp{}
	}
	if after, err := jsonx.Marshal(r); err != nil || bytes.Equal(before, after) {
		return nil, err
	}
	e := event{Kind: "field", Field: path, Value: value, Was: replaced(old, strings.Split(path, ".")), Op: "set"}
	if value == nil {
		e.Op = "unset"
	}
	if strings.HasPrefix(path, "next") {
		e.Kind = "followup"
	}
	return []event{e}, nil
}

// replaced returns the value that setting a path does away with: the one there,
// or a parent that is no object.
func replaced(old jsonx.Object, path []string) json.RawMessage {
	for n := len(path); n > 0; n-- {
		if value := old.Lookup(path[:n]); value != nil && (n == len(path) || value[0] != '{') {
			return value
		}
	}
	return nil
}

func checkAttrPath(path string) error {
	const deepest = 16
	if keys := strings.Split(path, "."); keys[0] != "attrs" || slices.Contains(keys, "") || len(keys) > deepest {
		return diag.Unknown("field", path, fieldPaths, "the fields are "+strings.Join(fieldPaths, ", ")+"; your own go under attrs, as in attrs.email")
	}
	return nil
}

func (r *record) assign(path string, value json.RawMessage) (err error) {
	keys := strings.Split(path, ".")
	texts := map[string]*string{"name": &r.Name, "owner": &r.Owner, "status": &r.Status, "stage": &r.Stage, "next.text": &r.Next.Text, "next.owner": &r.Next.Owner}
	switch {
	case path == "name" && value == nil:
		return errors.New("a record must have a name")
	case texts[path] != nil:
		*texts[path] = strings.TrimSpace(jsonx.Text(value))
		if value != nil && (*texts[path] == "" || value[0] == '{' || value[0] == '[') {
			return diag.Hint(fmt.Errorf("%s takes text", path), "'termlings crm unset' removes it")
		}
		return nil
	case path == "next.at":
		r.Next.At, err = parseTime(jsonx.Text(value))
		return err
	case path == "tags":
		r.Tags = nil
		return decode(path, value, &r.Tags)
	case path == "attrs":
		r.Attrs = nil
		return decode(path, value, &r.Attrs)
	case path == "next":
		r.Next = followUp{}
		if err := decode(path, value, &r.Next); err != nil || len(r.Next.Unknown) == 0 {
			return err
		}
		return diag.Unknown("key of next", r.Next.Unknown[0].Key, nil, "its keys are at, text and owner")
	}
	switch err := checkAttrPath(path); {
	case err != nil:
		return err
	case value == nil:
		r.Attrs = r.Attrs.Without(keys[1:])
	default:
		r.Attrs = r.Attrs.With(keys[1:], value)
	}
	return nil
}

func decode(path string, value json.RawMessage, into any) error {
	var bad *jsonx.Error
	if value != nil && errors.As(jsonx.Unmarshal(value, into), &bad) {
		return fmt.Errorf("%s: %s", path, bad.Reason)
	}
	return nil
}

// parseTime takes a date as people type it, or seconds or milliseconds since
// 1970. Empty is no time.
func parseTime(s string) (int64, error) {
	switch n, err := strconv.ParseInt(s, 10, 64); {
	case s == "":
		return 0, nil
	case err == nil && len(s) > 10:
		return n, nil
	case err == nil && len(s) > 8:
		return n * 1000, nil
	}
	now, err := when.Now("")
	var at time.Time
	if err == nil {
		at, err = when.Parse(s, now)
	}
	return at.UnixMilli(), err
}

// follow changes only the parts of the follow-up that are given.
func (r *record) follow(at, what, owner string) ([]event, error) {
	if slices.Contains([]string{"null", "clear", "none", "unset"}, strings.ToLower(at)) {
		return r.set("next", nil)
	}
	ms, err := parseTime(at)
	if err != nil {
		return nil, err
	}
	next := followUp{At: cmp.Or(ms, r.Next.At), Text: cmp.Or(what, r.Next.Text), Owner: cmp.Or(owner, r.Next.Owner, r.Owner), Unknown: r.Next.Unknown}
	if next.At == r.Next.At && next.Text == r.Next.Text && next.Owner == r.Next.Owner {
		return nil, nil
	}
	e := event{Kind: "followup", Text: next.Text, Op: "set"}
	if r.Next.At != 0 || r.Next.Text != "" {
		e.Was, _ = jsonx.Marshal(r.Next) // it was read as JSON
	}
	r.Next = next
	e.Value, err = jsonx.Marshal(next)
	return []event{e}, err
}
