package main

import (
	"bytes"
	"encoding/json"
	"strings"

	"termlings/lib/app/brand"
	"termlings/lib/app/records"
	"termlings/lib/sys/cli"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/jsonx"
	"termlings/lib/team/gate"
)

// A change is one line of the history. A profile belongs to the whole team, so this
// is what says who replaced a value, and what it was.
type change struct {
	TS      int64           `json:"ts"`
	By      string          `json:"by"`
	Profile string          `json:"profile"`
	Key     string          `json:"key"`
	Was     json.RawMessage `json:"was"`
	Now     json.RawMessage `json:"now"`
}

func historyPath(c *gate.Call) string { return c.WS.Path("store", "brand", "history.jsonl") }

// keep logs each value that differs. It comes first: a change must not outrun its copy.
func keep(c *gate.Call, profile string, before, after jsonx.Object) error {
	var changes []change
	for _, key := range brand.Keys() {
		path := strings.Split(key, ".")
		was, now := before.Lookup(path), after.Lookup(path)
		if key != "updatedAt" && !bytes.Equal(was, now) {
			changes = append(changes, change{records.Now(), c.Caller.Address(), profile, key, was, now})
		}
	}
	if changes == nil {
		return nil
	}
	return disk.Append(historyPath(c), changes...)
}

func history(c *gate.Call, page records.Page) error {
	changes, err := records.Newest[change](c.Call, historyPath(c), page)
	if err != nil {
		return err
	}
	return records.Print(c.Call, changes, []string{"WHEN", "BY", "PROFILE", "KEY", "WAS", "NOW"}, func(h change) []any {
		return []any{cli.Dim(records.Clock(h.TS)), h.By, h.Profile, h.Key, jsonx.Text(h.Was), jsonx.Text(h.Now)}
	})
}
