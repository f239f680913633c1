// Package skills finds skills: folders whose SKILL.md teaches an agent a job.
package skills

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/frontmatter"
	"termlings/lib/sys/text"
	"termlings/lib/sys/xdg"
)

// A Folder holds skills, each in a subfolder, which may be in folders of categories.
type Folder struct {
	Path   string
	Scope  string // project, personal or configured
	Source string // whose convention it is: agents or claude
}

// A Skill is what a SKILL.md says about itself.
type Skill struct {
	ID          string `json:"id"`   // SCOPE:SLUG
	Slug        string `json:"slug"` // its path within the folder
	Name        string `json:"name"`
	Description string `json:"description"`
	Scope       string `json:"scope"`
	Source      string `json:"source"`
	Path        string `json:"skillPath"`
	// Manual is set for a skill that only the user may call for.
	Manual bool `json:"manual,omitempty"`
}

// Conventional returns the usual folders of each project, then the user's own.
func Conventional(projects ...string) (folders []Folder) {
	add := func(dir, scope string) {
		for _, source := range []string{"agents", "claude"} {
			folders = append(folders, Folder{filepath.Join(dir, "."+source, "skills"), scope, source})
		}
	}
	for _, project := range projects {
		add(project, "project")
	}
	add(xdg.Home(), "personal")
	return folders
}

// Find returns the skills of each folder in turn, sorted by slug. The first of a
// slug wins. Links are followed, and a skill that cannot be read costs a warning.
func Find(folders []Folder) (found []Skill) {
	taken := map[string]bool{}
	for _, folder := range folders {
		slugs := explore(folder.Path)
		for _, slug := range slugs {
			if taken[slug] {
				continue
			}
			if skill, err := read(folder, slug); err == nil {
				found = append(found, skill)
				taken[slug] = true
			} else if !errors.Is(err, fs.ErrNotExist) {
				diag.Warnf("skipped a skill: %v", err)
			}
		}
	}
	return found
}

// explore returns the paths within dir of its skills.
func explore(dir string) (slugs []string) {
	const deepest = 4
	left := 20_000 // a link may lead to a whole disk
	seen := map[string]bool{}
	var visit func(within string, depth int)
	visit = func(within string, depth int) {
		physical := disk.Resolve(filepath.Join(dir, within))
		if seen[physical] {
			return
		}
		seen[physical] = true
		names, _ := disk.Folders(physical) // most of the usual folders do not exist
		for _, name := range names {
			slug := filepath.Join(within, name)
			left--
			switch {
			case left < 0:
				return
			case disk.Exists(filepath.Join(dir, slug, "SKILL.md")):
				slugs = append(slugs, slug)
			case depth < deepest && name != "node_modules":
				visit(slug, depth+1)
			}
		}
	}
	visit("", 1)
	return slugs
}

func read(folder Folder, slug string) (Skill, error) {
	path := filepath.Join(folder.Path, slug, "SKILL.md")
	data, err := disk.Settings.Read(path)
	if err != nil {
		return Skill{}, err
	}
	document, err := frontmatter.Parse(path, data)
	if err != nil {
		return Skill{}, err
	}
	const nameWidth, descriptionWidth = 100, 1024
	return Skill{
		ID: folder.Scope + ":" + slug, Slug: slug, Scope: folder.Scope, Source: folder.Source, Path: path,
		Name:        text.Cut(text.Line(cmp.Or(document.Text("name"), filepath.Base(slug))), nameWidth),
		Description: text.Cut(text.Line(cmp.Or(document.Text("description"), firstParagraph(document.Body))), descriptionWidth),
		Manual:      isManual(document, filepath.Dir(path)),
	}, nil
}

// isManual reads Claude Code's key, and Codex's in a file of its own.
func isManual(document frontmatter.Document, dir string) bool {
	field, _ := document.Get("disable_model_invocation")
	if slices.Contains([]string{"true", "yes", "on", "1"}, strings.ToLower(field.Word())) {
		return true
	}
	settings, _ := disk.Settings.ReadText(filepath.Join(dir, "agents", "openai.yaml"))
	for line := range strings.Lines(settings) {
		if words := strings.Fields(line); len(words) > 1 && words[0] == "allow_implicit_invocation:" {
			return words[1] == "false"
		}
	}
	return false
}

func firstParagraph(markdown string) string {
	var paragraph []string
	for line := range strings.Lines(markdown) {
		line = strings.TrimSpace(line)
		if line != "" && line[0] != '#' {
			paragraph = append(paragraph, line)
		} else if paragraph != nil {
			break
		}
	}
	return strings.Join(paragraph, " ")
}

// UserPaths returns the user's own folders of skills, and where each skill that is
// a symbolic link leads, for a sandbox to show.
func UserPaths() (paths []string) {
	for _, source := range []string{".agents", ".claude"} {
		if folder := filepath.Join(xdg.Home(), source, "skills"); disk.Exists(folder) {
			paths = append(paths, disk.WithLinks(folder)...)
			slugs := explore(folder)
			for _, slug := range slugs {
				if link := filepath.Join(folder, slug); strings.Contains(slug, "/") && isLink(link) {
					paths = append(paths, link)
				}
			}
		}
	}
	return paths
}

func isLink(path string) bool {
	_, err := os.Readlink(path)
	return err == nil
}
