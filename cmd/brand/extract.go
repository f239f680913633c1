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

const paletteSize = 24

type extractInput struct {
	profileInput
	From    []string `cli:"from,commas" value:"A,B" help:"some of tailwind, shadcn, css, logos and package; by default all"`
	Write   bool     `cli:"write" help:"store what is found in the profile"`
	Replace bool     `cli:"replace" help:"replace the palette, in place of adding to it"`
}

// A finding is what the project's files say. Only what was found is set.
type finding struct {
	profile brand.Profile
	sources []string
	notes   []string
	styles  string // the text of every file that may hold colours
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
	var f finding
	for _, kind := range kinds {
		if len(in.From) == 0 || slices.Contains(in.From, kind) {
			f.search(source, kind)
		}
	}
	f.profile.Colors = colorsIn(f.styles)
	if len(f.profile.Colors.Palette) == 0 {
		f.notes = append(f.notes, "no hex colours were found")
	}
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
		for ending := range strings.FieldsSeq("js cjs mjs ts") {
			paths = append(paths, "tailwind.config."+ending, "web/tailwind.config."+ending)
		}
	case "shadcn":
		paths = append(f.shadcnStyles(p, "."), f.shadcnStyles(p, "web")...)
	case "css":
		paths = strings.Fields("app/globals.css src/app/globals.css src/styles/globals.css styles/globals.css src/styles.css web/src/app.css web/src/styles.css web/src/lib/styles.css")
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
		if content, found := p.read(path); found && !slices.Contains(f.sources, path) {
			f.sources = append(f.sources, path)
			f.styles = f.styles + content + "\n"
		}
	}
}

func (f *finding) shadcnStyles(p project, dir string) []string {
	var config struct {
		CSS      string `json:"css"`
		Tailwind struct {
			CSS string `json:"css"`
		} `json:"tailwind"`
	}
	path := filepath.Join(dir, "components.json")
	content, found := p.read(path)
	if !found {
		return nil
	}
	if err := disk.DecodeJSON(path, []byte(content), &config); err != nil {
		f.notes = append(f.notes, err.Error())
	}
	return []string{path, filepath.Join(dir, cmp.Or(config.Tailwind.CSS, config.CSS))}
}

// colorsIn takes roles from the names of variables and keys, and else from the
// palette. It gives text and background only as a pair that can be read.
func colorsIn(styles string) (c brand.Colors) {
	const leastContrast = 100
	var names, values []string
	styles = regexp.MustCompile(`(?s)/\*.*?\*/`).ReplaceAllString(styles, "")
	for _, m := range regexp.MustCompile(`(?:([\w-]+)["']?\s*:\s*["']?)?#([[:xdigit:]]{6}|[[:xdigit:]]{3})\b(-|\s*\{)?`).FindAllStringSubmatch(styles, -1) {
		hex := strings.ToUpper(m[2])
		if len(hex) == 3 {
			hex = string([]byte{hex[0], hex[0], hex[1], hex[1], hex[2], hex[2]})
		}
		if m[3] == "" { // or it is a selector, such as #add
			names = append(names, strings.ToLower(strings.TrimLeft(m[1], "-")))
			values = append(values, "#"+hex)
		}
	}
	c.Palette = records.Unique(values, strings.TrimSpace)
	if len(values) == 0 {
		return c
	}
	c.Palette = c.Palette[:min(len(c.Palette), paletteSize)]
	role := func(fallback string, words ...string) string {
		for _, ending := range []func(name, word string) bool{func(a, b string) bool { return a == b }, strings.HasSuffix} {
			for i, name := range names {
				if slices.ContainsFunc(words, func(word string) bool { return ending(name, word) }) {
					return values[i]
				}
			}
		}
		return fallback
	}
	brightness := func(hex string) int { level, _ := brand.Brightness(hex); return level }
	byBrightness := func(a, b string) int { return cmp.Compare(brightness(a), brightness(b)) }
	first := append(slices.Clone(c.Palette), "", "")
	c.Primary = role(first[0], "primary")
	c.Secondary = role(first[1], "secondary")
	c.Accent = role(first[2], "accent")
	background := role(slices.MaxFunc(c.Palette, byBrightness), "background", "bg")
	foreground := role(slices.MinFunc(c.Palette, byBrightness), "foreground", "fg")
	if gap := brightness(background) - brightness(foreground); max(gap, -gap) >= leastContrast {
		c.Background, c.Foreground = background, foreground
	}
	return c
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
