package frontmatter

import (
	"slices"
	"testing"

	"termlings/lib/sys/text"
)

// Whatever the file, a value that is set reads back, and nothing else changes.
func FuzzSet(f *testing.F) {
	f.Add("---\nname: Ada\napps:\n  - task\n# note\nrole: |\n  a\n\n  b\n---\nBody\n", "Grace")
	f.Add("\ufeff---\r\n  title: 'x' # y\r\n...\r\n", `"quoted" # \"`)
	f.Add("no front matter", "|")
	f.Fuzz(func(t *testing.T, file, value string) {
		before, err := Parse("f", []byte(file))
		value = text.Line(value)
		if err != nil || value == "" {
			return
		}
		changed, _ := Set("f", []byte(file), "name", value)
		after, err := Parse("f", changed)
		if err != nil || after.Text("name") != value || after.Body != before.Body {
			t.Fatalf("%q became %q: name %q, body %q, %v", file, changed, after.Text("name"), after.Body, err)
		}
		for _, field := range before.Fields {
			old, _ := before.Get(field.Key)
			if now, _ := after.Get(field.Key); field.Key != "name" && (now.Text() != old.Text() || !slices.Equal(now.List(), old.List())) {
				t.Fatalf("%q became %q, which changes %s", file, changed, field.Key)
			}
		}
	})
}
