package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"termlings/cmd/init/internal/survey"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/team/hire"
	"termlings/lib/team/roster"
	"termlings/lib/team/spawnfile"
	"termlings/lib/team/workspace"
)

const (
	maxFiles = 10000
	maxBytes = 64 << 20
)

// A source is a template that has been read and checked whole, before anything
// is written.
type source struct {
	template hire.Template // if it is built in
	files    []file        // of a repository
	size     int64
}

// A file has a path relative to the workspace.
type file struct {
	path string
	data []byte
}

// soul returns whose SOUL.md f is, if anyone's.
func (f file) soul() (kind roster.Kind, slug string, ok bool) {
	parts := strings.Split(f.path, "/")
	if len(parts) != 3 || parts[2] != "SOUL.md" || parts[1][0] == '.' {
		return "", "", false
	}
	return roster.Kind(strings.TrimSuffix(parts[0], "s")), parts[1], parts[0] == "agents" || parts[0] == "humans"
}

func (s source) routes() bool {
	return slices.ContainsFunc(s.files, func(f file) bool { return f.path == "spawn.json" })
}

func builtIn(name string) (hire.Template, error) {
	var ids []string
	for _, t := range hire.Templates() {
		ids = append(ids, t.ID)
		if name == "" || strings.EqualFold(name, t.ID) {
			return t, nil
		}
	}
	return hire.Template{}, diag.Unknown("template", name, ids,
		"use "+strings.Join(ids, ", ")+", or a git URL such as https://HOST/REPO or file:///PATH")
}

// defaultTemplate keeps to the team that ws has, if it has one.
func defaultTemplate(ws workspace.Dir, project *survey.Project) string {
	slugs, _ := roster.Slugs(ws, roster.Agent)
	for _, t := range hire.Templates() {
		if slices.Contains(slugs, t.Agents()[0].Slug) {
			return t.ID
		}
	}
	if project != nil && project.HasSource() {
		return hire.Code
	}
	return hire.Templates()[0].ID
}

func checkTemplate(name string) error {
	if isGitURL(name) {
		return nil
	}
	_, err := builtIn(name)
	return err
}

func load(name string) (source, error) {
	if !isGitURL(name) {
		t, err := builtIn(name)
		return source{template: t}, err
	}
	dir, err := os.MkdirTemp("", "termlings-template-")
	if err != nil {
		return source{}, err
	}
	defer os.RemoveAll(dir)
	if err := clone(name, dir); err != nil {
		return source{}, err
	}
	root := dir
	if info, err := os.Lstat(filepath.Join(dir, workspace.Name)); err == nil && info.IsDir() {
		root = filepath.Join(dir, workspace.Name)
	}
	var s source
	if err := cmp.Or(s.read(root), s.check(root)); err != nil {
		return source{}, diag.Hint(errors.New("in the template: "+strings.ReplaceAll(err.Error(), root+"/", "")),
			"nothing was written; termlings-init(1) says what a template holds")
	}
	return s, nil
}

// read takes the regular files that a template may bring. It follows no link,
// which could copy the operator's own files to where agents read them.
func (s *source) read(root string) error {
	copied := []string{"agents/", "humans/", "store/", "brand/", "GOAL.md", "README.md", "spawn.json"}
	ofOneMachine := []string{"store/sessions", "store/presence", "store/runtime-processes.json"}
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == root {
			return err
		}
		name := strings.TrimPrefix(path, root+"/")
		first, _, nested := strings.Cut(name, "/")
		if nested || entry.IsDir() {
			first += "/"
		}
		switch wanted := slices.Contains(copied, first) && !slices.Contains(ofOneMachine, name); {
		case entry.Type()&fs.ModeSymlink != 0:
			diag.Warnf("leaving out the template's %s, which is a symbolic link", name)
			return nil
		case entry.IsDir() && !wanted:
			return filepath.SkipDir
		case entry.IsDir() || !wanted:
			return nil
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		s.size += info.Size()
		if s.size > maxBytes || len(s.files) == maxFiles {
			return fmt.Errorf("there are more than %d files or %d MiB", maxFiles, maxBytes>>20)
		}
		data, err := disk.Read(path)
		s.files = append(s.files, file{name, data})
		return err
	})
}

func (s *source) check(root string) error {
	hasAgent := false
	for _, f := range s.files {
		if kind, slug, ok := f.soul(); ok {
			if _, err := roster.Parse(filepath.Join(root, f.path), f.data, kind, slug); err != nil {
				return err
			}
			hasAgent = hasAgent || kind == roster.Agent
		}
	}
	if !hasAgent {
		return errors.New("there is no agents/SLUG/SOUL.md")
	}
	if s.routes() {
		_, err := spawnfile.Load(workspace.Dir(root))
		return err
	}
	return nil
}
