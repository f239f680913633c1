package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/gitdir"
	"termlings/lib/team/workspace"
)

// locate returns the workspace that this folder has, or else where to make one.
func locate() (ws workspace.Dir, exists bool, err error) {
	here, err := disk.Physical(".")
	if err != nil {
		return "", false, err
	}
	fresh := workspace.Dir(filepath.Join(here, workspace.Name))
	found, err := workspace.Find()
	named := os.Getenv("TERMLINGS_IPC_DIR")
	if named != "" && (err == nil || !isIn(named, here)) {
		return found, true, err
	}
	repo, inRepo := gitdir.Find(here)
	top := repo.Top
	if main, linked := repo.MainTop(); linked {
		top = main
	}
	if err == nil && (found == fresh || inRepo && (contains(top, found) || contains(repo.Top, found))) {
		return found, true, nil
	}
	if other := search(top); other != "" {
		return "", false, diag.Hint(fmt.Errorf("this repository already has a workspace: %s", other),
			"work in %s, or move its %s to the top of the repository to use it from everywhere", filepath.Dir(other), workspace.Name)
	}
	if err == nil {
		diag.Notef("in this folder and below, the new workspace takes the place of %s", found)
	}
	if home, _ := disk.Physical(os.Getenv("HOME")); here == home && os.Getenv("HOME") != "" {
		diag.Warnf("this is your home folder, and agents may change the files of the folder that has the workspace; a project's folder is safer")
	}
	return fresh, false, nil
}

// isIn reports whether path, which need not exist, is the workspace of project.
func isIn(path, project string) bool {
	parent, err := disk.Physical(filepath.Dir(filepath.Clean(path)))
	return err == nil && parent == project && filepath.Base(path) == workspace.Name
}

func contains(top string, ws workspace.Dir) bool {
	return strings.HasPrefix(string(ws), strings.TrimSuffix(top, "/")+"/")
}

// search returns a workspace with agents anywhere in the working tree at top,
// or "". It looks at the shallowest folders first, and gives up on a huge tree.
func search(top string) string {
	const most = 20000
	if top == "" {
		return ""
	}
	folders := []string{top}
	for i := 0; i < min(len(folders), most); i++ {
		if _, nested := gitdir.At(folders[i]); nested && i > 0 {
			continue
		}
		entries, _ := os.ReadDir(folders[i])
		for _, entry := range entries {
			switch name, path := entry.Name(), filepath.Join(folders[i], entry.Name()); {
			case name == workspace.Name && disk.Exists(filepath.Join(path, "agents")):
				return path
			case entry.IsDir() && name[0] != '.' && name != "node_modules":
				folders = append(folders, path)
			}
		}
	}
	return ""
}
