package main

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"termlings/lib/sys/diag"
	"termlings/lib/team/hire"
	"termlings/lib/team/trust"
	"termlings/lib/team/workspace"
)

// buildAndTrust trusts what init itself writes. What a repository's template brings,
// or was there before, waits for the operator's yes.
func buildAndTrust(ws workspace.Dir, s source, in input, asking bool) (batch hire.Batch, err error) {
	isOwn := isEmpty(ws) && !isGitURL(in.Template)
	if isGitURL(in.Template) { // or its files would pass for edits by hand
		if err := trust.Revoke(ws); err != nil {
			return batch, err
		}
	}
	err = trust.Editing(ws, func() (err error) {
		batch, err = build(ws, s, in)
		return err
	})
	if err != nil {
		return batch, err
	}
	ws.KeepPrivate()
	if trust.Waived() && !isOwn {
		return batch, nil
	}
	// The workspace is made either way, and can be trusted later.
	if err := settleTrust(ws, isOwn, asking); err != nil {
		diag.Notef("%v; %s", err, diag.HintOf(err))
	}
	return batch, nil
}

func settleTrust(ws workspace.Dir, isOwn, asking bool) error {
	status, err := trust.Inspect(ws)
	if err != nil || status.Trusted {
		return err
	}
	var found []string
	for _, c := range status.Pending {
		if !strings.HasPrefix(c.File, workspace.Name+"/") && !slices.Contains(found, c.File) {
			found = append(found, c.File)
		}
	}
	switch {
	case asking && (!isOwn || len(found) > 0):
		return status.Ask()
	case !isOwn:
		return status.Err()
	case len(found) > 0:
		diag.Notef("agents will also obey the project's %s; 'termlings trust status' shows what that runs", strings.Join(found, ", "))
	}
	return status.Accept()
}

// isEmpty reports whether ws is missing, or holds only directories.
func isEmpty(ws workspace.Dir) bool {
	return filepath.WalkDir(string(ws), func(_ string, entry fs.DirEntry, err error) error {
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil
		case err == nil && !entry.IsDir():
			return fs.ErrExist
		}
		return err
	}) == nil
}
