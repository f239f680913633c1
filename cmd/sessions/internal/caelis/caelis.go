// Package caelis reads the files of caelis 0.0.25, and stores what they hold as
// our own. It changes none of them, and overwrites nothing of ours.
package caelis

import (
	"errors"
	"io/fs"
	"path/filepath"

	"termlings/lib/model/sessionlog"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
)

// The outcomes of an [Item].
const (
	Imported = "imported"
	Kept     = "kept" // we have one of that name
	Failed   = "failed"
)

// An Item is a session or a model, and what became of it.
type Item struct {
	Kind    string `json:"kind"`
	Name    string `json:"name"`
	Outcome string `json:"outcome"`
	Detail  string `json:"detail,omitempty"`
}

func itemOf(kind, name, detail string, err error) Item {
	switch {
	case err == nil:
		return Item{kind, name, Imported, detail}
	case errors.Is(err, fs.ErrExist):
		return Item{kind, name, Kept, "one of this name is here already"}
	case diag.HintOf(err) != "":
		return Item{kind, name, Failed, err.Error() + "; " + diag.HintOf(err)}
	}
	return Item{kind, name, Failed, err.Error()}
}

// Import takes what dir holds. Sessions whose working folder is unknown or
// missing go to fallback, unless that is empty.
func Import(dir string, store sessionlog.Store, fallback string) ([]Item, error) {
	items := importModels(dir)
	if disk.Exists(filepath.Join(dir, "sessions")) {
		dir = filepath.Join(dir, "sessions")
	}
	keys, err := disk.Folders(dir)
	for _, key := range keys {
		items = append(items, shelf(filepath.Join(dir, key)).importAll(store, fallback)...)
	}
	return items, err
}
