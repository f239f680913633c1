package main

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"termlings/lib/app/brand"
	"termlings/lib/app/records"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/jsonx"
	"termlings/lib/team/gate"
)

type extractInput struct {
	profileInput
	From    []string `cli:"from,commas" value:"A,B" help:"some of tailwind, shadcn, css, logos and package; by default all"`
	Write   bool     `cli:"write" help:"store what is found in the profile"`
	Replace bool     `cli:"replace" help:"replace the palette, in place of adding to it"`
}

// A finding is what the project's files say. Only what was found is set.
type finding struct {
	files   []string // of the project
	profile brand.Profile
	sources []string
	notes   []string
	styles  []declaration
}

func extract(c *gate.Call, in extractInput) error {
	kinds := []string{"tailwind", "shadcn", "css", "logos", "package"}
	for _, kind := range in.From {
		if !slices.Contains(kinds, kind) {
			return diag.Unknown("source", kind, kinds, "the sources are: "+strings.Join(kinds, ", "))
		}
	}
	source, err := openProject(c)
	if err != nil {
		return err
	}
	f := finding{files: source.list()}
	for _, kind := range kinds {
		if len(in.From) == 0 || slices.Contains(in.From, kind) {
			f.search(source, kind)
		}
	}
	stock, _ := source.read("node_modules/tailwindcss/theme.css") // for var(--color-indigo-600)
	colors, notes := colorsIn(swatches(f.styles, declarations(stock, false)))
	f.profile.Colors = colors
	f.notes = append(f.notes, notes...)
	for _, note := range f.notes {
		diag.Notef("%s", note)
	}
	if in.Write {
		return in.update(c, "extracted from "+cmp.Or(strings.Join(f.sources, ", "), "nothing"), func(p *brand.Profile, _ brand.Profile, _ bool) error { return f.apply(p, in.Replace) })
	}
	return c.Print(struct {
		Extracted jsonx.Object `json:"extracted"`
		Sources   []string     `json:"sources"`
		Notes     []string     `json:"notes"`
	}{f.values(), f.sources, f.notes}, func() {
		printValues(c, f.values())
		diag.Notef("--write stores these")
	})
}

func (f *finding) search(p project, kind string) {
	var paths []string
	switch kind {
	case "tailwind":
		paths = f.named(`^tailwind\.config\.[cm]?[jt]s$`)
	case "shadcn":
		for _, path := range f.named(`^components\.json$`) {
			paths = append(paths, f.shadcnStyles(p, path))
		}
	case "css":
		paths = slices.Concat(f.named(`^_?(globals?|theme|tokens|variables|app|index|main|styles?)\.(p?css|scss|less)$`),
			f.named(`^[^.]*(\.module)?\.(p?css|scss|less)$`), f.named(`\.(html|vue|svelte|astro)$`))
	case "logos":
		p.findLogos(&f.profile)
		f.sources = records.Unique(append(f.sources, f.profile.Logos.Main, f.profile.Logos.Mark, f.profile.Logos.Favicon), strings.TrimSpace)
	case "package":
		if found, err := p.readPackage(&f.profile); err != nil {
			f.notes = append(f.notes, err.Error())
		} else if found {
			f.sources = append(f.sources, "package.json")
		}
	}
	for _, path := range paths {
		if slices.Contains(f.sources, path) {
			continue
		}
		content, _ := p.read(path)
		if slices.Contains([]string{".html", ".vue", ".svelte", ".astro"}, filepath.Ext(path)) {
			content = embeddedStyles(content)
		}
		found := declarations(content, kind == "tailwind")
		if slices.ContainsFunc(found, func(d declaration) bool { return d.named || literal.MatchString(d.value) }) {
			f.sources = append(f.sources, path)
			f.styles = append(f.styles, found...)
		}
	}
}

// named returns the first files whose names match.
func (f *finding) named(pattern string) (paths []string) {
	const most = 100
	name := regexp.MustCompile(pattern)
	for _, path := range f.files {
		if len(paths) < most && name.MatchString(filepath.Base(path)) {
			paths = append(paths, path)
		}
	}
	return paths
}

func (f *finding) shadcnStyles(p project, path string) string {
	var config struct {
		CSS      string `json:"css"`
		Tailwind struct {
			CSS string `json:"css"`
		} `json:"tailwind"`
	}
	content, found := p.read(path)
	if !found {
		return ""
	}
	if err := disk.DecodeJSON(path, []byte(content), &config); err != nil {
		f.notes = append(f.notes, err.Error())
	}
	return filepath.Join(filepath.Dir(path), cmp.Or(config.Tailwind.CSS, config.CSS))
}

// values returns only what was found.
func (f finding) values() (found jsonx.Object) {
	all := f.profile.Object()
	for _, key := range brand.Keys() {
		path := strings.Split(key, ".")
		if value := all.Lookup(path); !slices.Contains([]string{`""`, "[]", "0"}, string(value)) {
			found = found.With(path, value)
		}
	}
	return found
}

func (f finding) apply(p *brand.Profile, replace bool) error {
	palette := p.Colors.Palette
	for _, m := range f.values() {
		if err := p.Set(m.Key, m.Value); err != nil {
			return err
		}
	}
	if !replace {
		p.Colors.Palette = records.Unique(append(palette, f.profile.Colors.Palette...), strings.TrimSpace)
	}
	p.Sources = records.Unique(append(p.Sources, f.sources...), strings.TrimSpace)
	return nil
}
