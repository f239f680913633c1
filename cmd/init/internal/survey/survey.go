// Package survey reads a project's files for the commands that test it and set it
// up. It runs none of them.
package survey

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/git"
)

const sourceExtensions = ".go .rs .py .js .jsx .mjs .cjs .ts .tsx .vue .svelte .astro .java .kt .scala .clj .c .h .cc .cpp .cxx " +
	".cs .fs .swift .m .rb .php .ex .erl .hs .ml .lua .pl .r .jl .dart .zig .nim .sh .tf"

// A Project is a directory, and those of its files that a clone would have.
type Project struct {
	dir   string
	files []string
}

// Of lists the files that git tracks in dir. Where none is source code yet, it adds
// those that git would take.
func Of(dir string) (Project, error) {
	repo := git.Repo{Dir: dir}
	tracked, err := repo.Run("ls-files", "-z")
	p := Project{dir, git.Records(tracked)}
	if err != nil || p.HasSource() {
		return p, err
	}
	untracked, err := repo.Run("ls-files", "-z", "--others", "--exclude-standard")
	p.files = append(p.files, git.Records(untracked)...)
	return p, err
}

// HasSource reports whether there is source code outside hidden directories.
func (p Project) HasSource() bool {
	extensions := strings.Fields(sourceExtensions)
	return slices.ContainsFunc(p.files, func(file string) bool {
		return !strings.Contains("/"+file, "/.") && slices.Contains(extensions, strings.ToLower(path.Ext(file)))
	})
}

// first returns the first of names that the project has, or "".
func (p Project) first(names ...string) string {
	for _, name := range names {
		if slices.Contains(p.files, name) {
			return name
		}
	}
	return ""
}

func (p Project) has(names ...string) bool { return p.first(names...) != "" }

// hasNamed reports whether the name of a file, at any depth, matches pattern.
func (p Project) hasNamed(pattern string) bool {
	return slices.ContainsFunc(p.files, func(file string) bool {
		matches, _ := path.Match(pattern, path.Base(file))
		return matches
	})
}

// read returns the text of a file, or "" if the project has none that can be read.
func (p Project) read(name string) string {
	if !p.has(name) {
		return ""
	}
	content, err := disk.Document.ReadText(filepath.Join(p.dir, name))
	if err != nil {
		diag.Warnf("proposing nothing from %v", err)
	}
	return content
}
