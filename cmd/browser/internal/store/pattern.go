package store

import (
	"fmt"
	"strings"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/jsonx"
	"termlings/lib/team/workspace"
)

// A Pattern is a saved way to get data from a site.
type Pattern struct {
	ID          string       `json:"id"`
	Name        string       `json:"name"`
	Sites       []string     `json:"sites"`
	Description string       `json:"description"`
	Steps       Steps        `json:"pattern"`
	Usage       string       `json:"usage,omitempty"`
	AddedBy     string       `json:"added_by"`
	CreatedAt   string       `json:"created_at"`
	Unknown     jsonx.Object `json:",unknown"`
}

// Steps are what running a pattern does.
type Steps struct {
	Navigate string           `json:"navigate"`
	WaitMS   int64            `json:"wait_ms" jsonx:"truncate"`
	Snapshot *SnapshotOptions `json:"snapshot_options,omitempty"`
	Filters  []Filter         `json:"filters"`
	Unknown  jsonx.Object     `json:",unknown"`
}

// SnapshotOptions are the flags of snapshot.
type SnapshotOptions struct {
	Compact     bool         `json:"compact,omitempty"`
	Interactive bool         `json:"interactive,omitempty"`
	Depth       int          `json:"depth,omitempty"`
	MaxTokens   int          `json:"maxTokens,omitempty"`
	Unknown     jsonx.Object `json:",unknown"`
}

// A Filter is a jq program that is run on the snapshot.
type Filter struct {
	Name    string       `json:"name"`
	JQ      string       `json:"jq"`
	Unknown jsonx.Object `json:",unknown"`
}

func patternFolder(ws workspace.Dir) string { return Path(ws, "query-patterns") }

// Patterns returns the saved patterns. A damaged one costs a warning.
func Patterns(ws workspace.Dir) (patterns []Pattern, err error) {
	names, err := disk.Files(patternFolder(ws), ".json")
	for _, name := range names {
		if p, err := ReadPattern(ws, name); err != nil {
			diag.Warnf("skipped %v", err)
		} else {
			patterns = append(patterns, p)
		}
	}
	return patterns, err
}

// ReadPattern returns the pattern with that id, which is the name of its file.
func ReadPattern(ws workspace.Dir, id string) (Pattern, error) {
	p := Pattern{Steps: Steps{WaitMS: 2000}}
	path, err := disk.Child(patternFolder(ws), id, ".json")
	if err != nil {
		return p, err
	}
	switch found, err := disk.ReadJSON(path, &p); {
	case err != nil:
		return p, err
	case !found:
		names, _ := disk.Files(patternFolder(ws), ".json")
		return p, diag.Unknown("pattern", id, names, "list them with 'termlings browser patterns list'")
	case strings.TrimSpace(p.Steps.Navigate) == "":
		return p, fmt.Errorf("%s: pattern.navigate is missing or empty", path)
	}
	p.ID = id
	return p, nil
}

// UpdatePattern makes or changes a pattern.
func UpdatePattern(ws workspace.Dir, id string, change func(p *Pattern, found bool) error) error {
	path, err := disk.Child(patternFolder(ws), id, ".json")
	if err != nil {
		return err
	}
	return disk.UpdateJSON(path, disk.Durable, change)
}
