package main

import (
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"termlings/lib/app/brand"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/text"
	"termlings/lib/team/confine"
	"termlings/lib/team/gate"
	"termlings/lib/team/workspace"
)

// A project is the caller's copy of the project, as far as they can read it.
type project struct {
	ws    workspace.Dir
	files confine.Files
}

func openProject(c *gate.Call) (project, error) {
	files, err := confine.CallerFiles(c.WS, c.Caller)
	return project{c.WS, files}, err
}

func (p project) abs(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(p.files.Tree(p.ws), path)
}

func (p project) read(path string) (string, bool) {
	data, err := p.files.Read(p.abs(path))
	if err != nil {
		return "", false
	}
	content, err := text.Decode(path, data)
	if err != nil {
		diag.Warnf("skipped %v", err)
	}
	return content, err == nil
}

func (p project) has(path string) bool {
	if strings.HasPrefix(filepath.Clean(path), workspace.Name+"/brand/") { // no agent can write there
		_, err := os.Stat(filepath.Join(p.ws.Project(), path))
		return err == nil
	}
	file, err := p.files.Open(p.abs(path))
	if err == nil {
		file.Close()
	}
	return err == nil
}

// firstOf returns the first file that exists of each stem with each ending.
func (p project) firstOf(stems []string, endings ...string) string {
	for _, stem := range stems {
		for _, ending := range endings {
			if p.has(stem + ending) {
				return stem + ending
			}
		}
	}
	return ""
}

func (p project) findLogos(into *brand.Profile) {
	in := func(name string) (stems []string) {
		for dir := range strings.FieldsSeq(workspace.Name + "/brand public static assets src/assets src/lib/assets public/images app src/app web/public web/static") {
			stems = append(stems, dir+"/"+name)
		}
		return stems
	}
	into.Logos.Main = p.firstOf(in("logo"), ".svg", ".png")
	into.Logos.Mark = p.firstOf(in("mark"), ".svg", ".png")
	into.Logos.Favicon = p.firstOf(in("favicon"), ".svg", ".png", ".ico")
}

// list returns the paths of the project's own files, the shallowest first.
func (p project) list() (paths []string) {
	const mostFolders = 2000
	generated := strings.Fields("node_modules vendor dist build out target coverage testdata fixtures venv")
	folders := []string{"."}
	for i := 0; i < min(len(folders), mostFolders); i++ {
		entries, _ := os.ReadDir(p.abs(folders[i])) // names only; read checks the caller's reach
		for _, entry := range entries {
			path := filepath.Join(folders[i], entry.Name())
			if !entry.IsDir() {
				paths = append(paths, path)
			} else if !strings.HasPrefix(entry.Name(), ".") && !slices.Contains(generated, entry.Name()) {
				folders = append(folders, path)
			}
		}
	}
	return paths
}

func (p project) readPackage(into *brand.Profile) (found bool, err error) {
	var manifest struct {
		Name     string `json:"name"`
		Homepage string `json:"homepage"`
	}
	content, found := p.read("package.json")
	if !found {
		return false, nil
	}
	err = disk.DecodeJSON("package.json", []byte(content), &manifest)
	if name := brand.Title(manifest.Name); name != "" {
		into.Name, into.Identity.Email.FromName = name, name
	}
	if home, err := url.Parse(manifest.Homepage); err == nil && home.Host != "" {
		into.Identity.Domain.Primary = strings.TrimPrefix(home.Hostname(), "www.")
		into.Identity.Domain.Website = home.Scheme + "://" + home.Host
	}
	return true, err
}

func (p project) defaults() brand.Profile {
	profile := brand.Stock(p.ws)
	p.findLogos(&profile)
	p.readPackage(&profile) // a damaged one gives no defaults, and extract reports it
	return profile
}
