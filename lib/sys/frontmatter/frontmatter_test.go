package frontmatter

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"termlings/lib/sys/text"
)

func parse(t *testing.T, content string) Document {
	t.Helper()
	doc, err := Parse("f.md", []byte(content))
	if err != nil {
		t.Fatalf("%q: %v", content, err)
	}
	return doc
}

func TestListsAsPeopleWriteThem(t *testing.T) {
	for _, list := range []string{
		"apps: task, crm", "apps: [task, crm]", `Apps : ["task", 'crm'] # two`, "apps:task;crm", "apps: [\n  task,\n  crm\n  ]",
		"apps:\n- task\n- crm", "APPS: # few\n  - task # first\n\n# - ads\n\t- \"crm\"", `"apps": “task”, “crm”`, "apps: [\n  task,\n  crm,\n]",
	} {
		for _, wrap := range []string{"---\n%\nname: A\n---\nbody", "\ufeff\n--- \r\n%\r\nname: A\r\n---\r\n\r\nbody\r\n"} {
			doc := parse(t, strings.Replace(wrap, "%", list, 1))
			if f, _ := doc.Get("apps"); !slices.Equal(f.List(), []string{"task", "crm"}) || doc.Text("name") != "A" || doc.Body != "body" {
				t.Errorf("%q gave %q in %+v", list, f.List(), doc)
			}
		}
	}
}

func TestText(t *testing.T) {
	for value, want := range map[string]string{
		"Deploy steps: build, then ship": "Deploy steps: build, then ship",
		"C# and #1 fan":                  "C# and #1 fan",
		`"Say \"hi\"" # greeting`:        `Say "hi"`,
		`"Ada" Lovelace`:                 `"Ada" Lovelace`,
		">-\n  folded\n  lines":          "folded lines",
		"|\n  two\n  lines":              "two\nlines",
		"carries\n  on":                  "carries on",
		"":                               "",
	} {
		if got := parse(t, "---\nrole: "+value+"\nnext: x\n---").Text("role"); got != want {
			t.Errorf("%q gave %q", value, got)
		}
	}
}

func TestErrorsNameTheLine(t *testing.T) {
	for content, want := range map[string]string{"---\nname: A\napps task\n---": "f.md:3:", "\n---\nname: A\n": "f.md:2:"} {
		if _, err := Parse("f.md", []byte(content)); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: %v", content, err)
		}
	}
}

func TestLineReadsBackAndAddsNoKey(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	parts := []string{"a", " ", "\n", `"`, "'", `\`, "#", ": ", "---", "|", ">", "apps: crm", "“", "”"}
	for range 5000 {
		var value string
		for range r.IntN(6) {
			value += parts[r.IntN(len(parts))]
		}
		doc := parse(t, "---\n"+Line("role", value)+"---")
		if got := doc.Text("role"); got != text.Line(value) || len(doc.Fields) > 1 {
			t.Fatalf("%q came back as %q", value, got)
		}
	}
}

func TestSet(t *testing.T) {
	for before, want := range map[string]string{
		"---\r\nx: 1\r\nName: >\r\n  old\r\n# why\r\ny: 2\r\n---\r\nname: body\r\n": "---\nx: 1\nname: new\n# why\ny: 2\n---\nname: body\n",
		"---\n  x: 1\n---\n": "---\n  name: new\n  x: 1\n---\n",
		"---\n---\nbody":     "---\nname: new\n---\n\nbody\n",
	} {
		if got, err := Set("f", []byte(before), "name", "new"); err != nil || string(got) != want {
			t.Errorf("%q became %q, %v; want %q", before, got, err, want)
		}
	}
}
