// Package templates holds the designs that new ones start from. They put text
// only on the colour that it is made for, so that they read well in any brand.
package templates

import (
	"cmp"
	"embed"
	"strings"

	"termlings/cmd/design/internal/source"
	"termlings/lib/app/brand"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/jsonx"
)

//go:embed *.design.tsx
var files embed.FS

// A Template is one of them.
type Template struct{ ID, Summary string }

// All returns the templates, the plainest first.
func All() []Template {
	return []Template{
		{"starter", "a label, a title, a line of text and a button"},
		{"og-standard", "a page's title and summary beside a pattern"},
		{"og-article", "an article's category, title and author"},
		{"og-feature", "a title beside three numbered points"},
		{"og-pricing", "a headline over three prices"},
		{"og-testimonial", "a customer's words in a speech bubble"},
		{"linkedin-announcement", "news and a call to act, on the main colour"},
		{"quote-card", "a square with one large quotation"},
		{"metrics-board", "a headline over three figures"},
	}
}

// Find returns the template with that id.
func Find(id string) (Template, error) {
	var ids []string
	for _, t := range All() {
		ids = append(ids, t.ID)
		if t.ID == id {
			return t, nil
		}
	}
	return Template{}, diag.Unknown("template", id, ids, "the templates are: "+strings.Join(ids, ", "))
}

func (t Template) content() []byte {
	data, _ := files.ReadFile(t.ID + ".design.tsx")
	return data
}

// Design returns the template as it is.
func (t Template) Design() *source.Design { return source.Parse(t.ID, t.ID, t.content()) }

// Copy returns the file of a new design. Site, if set, replaces the sample address.
func (t Template) Copy(id, site string) []byte {
	const sample = "example.com"
	member := func(key, value string) string { return key + ": " + string(jsonx.Quote(value)) }
	return []byte(strings.NewReplacer(
		member("id", t.ID), member("id", id),
		member("title", t.Design().Title), member("title", brand.Title(id)),
		member("default", sample), member("default", cmp.Or(site, sample)),
	).Replace(string(t.content())))
}
