package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/team/checkout"
	"termlings/lib/team/confine"
	"termlings/lib/team/gate"
	"termlings/lib/team/workspace"
)

// A site is one member's copy of the project, which their entries are published into.
type site struct {
	ws    workspace.Dir
	files confine.Files
	dir   string
}

func callerSite(c *gate.Call) (site, error) {
	files, err := confine.CallerFiles(c.WS, c.Caller)
	if err != nil {
		return site{}, err
	}
	return newSite(c.WS, c.Caller.Address(), files)
}

// authorSite is for work that the member at address asked for earlier.
func authorSite(ws workspace.Dir, address string) (site, error) {
	files, err := confine.AuthorFiles(ws, address)
	if err != nil {
		return site{}, err
	}
	return newSite(ws, address, files)
}

func newSite(ws workspace.Dir, address string, files confine.Files) (site, error) {
	s := site{ws, files, files.Tree(ws)}
	slug, isAgent := strings.CutPrefix(address, "agent:")
	if !isAgent || s.dir != ws.Project() {
		return s, nil
	}
	own, err := checkout.InUse(ws, slug) // an agent without a sandbox may have one too
	if own != nil && own.Made {
		s.dir = own.Dir()
	}
	return s, err
}

// folder returns where in the project the collection is published.
func (c collection) folder() string { return cmp.Or(c.Folder, "content/"+c.ID) }

// checkFolder keeps pages out of the places where tools look for instructions.
func checkFolder(folder string) error {
	if folder != "" && (!filepath.IsLocal(folder) || strings.Contains("/"+filepath.Clean(folder), "/.")) {
		return diag.Hint(fmt.Errorf("%q is not a visible folder within the project", folder), "give a path from the project's top, such as src/content/blog")
	}
	return nil
}

// liveSlug returns the slug that the entry's file is up under, or "".
func (e entry) liveSlug() string {
	if e.OutputPath == "" {
		return ""
	}
	return strings.TrimSuffix(filepath.Base(e.OutputPath), ".md")
}

// putUp writes an entry's file, and never over a page that is not its own.
func (s site) putUp(e *entry) error {
	c, err := findCollection(s.ws, e.Collection)
	if err != nil {
		return err
	}
	live := *e
	live.Status = "published"
	live.PublishedAt = e.UpdatedAt
	live.ScheduledAt = 0
	live.ScheduledBy = ""
	if live.OutputPath, err = disk.Child(c.folder(), e.Slug, ".md"); err != nil {
		return err
	}
	if err := cmp.Or(checkFolder(c.folder()), s.checkFree(live, e.OutputPath)); err != nil {
		return err
	}
	if err := s.files.Write(filepath.Join(s.dir, live.OutputPath), live.markdown()); err != nil {
		return err
	}
	if e.OutputPath != live.OutputPath {
		err = s.takeDown(*e)
	}
	*e = live
	return err
}

func (s site) checkFree(e entry, oldPath string) error {
	if e.OutputPath == oldPath {
		return nil
	}
	others, err := folder(s.ws, e.Collection).All()
	if err != nil {
		return err
	}
	advice := fmt.Sprintf("remove that, or use 'termlings cms edit %s --slug'", e.ID)
	for _, other := range others {
		if other.ID != e.ID && other.OutputPath == e.OutputPath {
			return diag.Hint(fmt.Errorf("%s is already published as %s", other.ID, e.OutputPath), "%s", advice)
		}
	}
	page, err := s.files.Read(filepath.Join(s.dir, e.OutputPath))
	if errors.Is(err, fs.ErrNotExist) || bytes.Contains(page, e.signature()) { // an earlier try wrote it
		return nil
	}
	return cmp.Or(err, diag.Hint(fmt.Errorf("the project has a page of its own at %s", e.OutputPath), "%s", advice))
}

// takeDown removes the entry's file, if this copy of the project has it.
func (s site) takeDown(e entry) error {
	if strings.HasPrefix(e.OutputPath, workspace.Name+"/") { // earlier versions published into the store
		path, err := disk.Child(storePath(s.ws, "publish", e.Collection), e.liveSlug(), "")
		if err != nil {
			return err
		}
		return errors.Join(disk.Remove(path+".md"), disk.Remove(path+".json"))
	}
	if !filepath.IsLocal(e.OutputPath) {
		return nil
	}
	err := s.files.Remove(filepath.Join(s.dir, e.OutputPath))
	if errors.Is(err, fs.ErrNotExist) {
		diag.Warnf("%s is not in %s; if another checkout has it, remove it there", e.OutputPath, s.dir)
		return nil
	}
	return err
}
