// Package roster reads and writes a workspace's members: the SOUL.md files of
// its agents and humans.
package roster

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"slices"
	"strconv"
	"strings"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/frontmatter"
	"termlings/lib/sys/text"
)

// A Kind says whether a member is an agent or a person.
type Kind string

const (
	Agent Kind = "agent"
	Human Kind = "human"
)

// OperatorAddress is the address of the person who runs the team, and
// OperatorDNA stands in for a DNA in their records.
const (
	OperatorAddress = "human:default"
	OperatorDNA     = "0000000"
)

// A Member is one SOUL.md.
type Member struct {
	Kind       Kind
	Slug       string
	Name       string
	DNA        string // agents only
	Title      string
	TitleShort string
	Role       string
	Team       string
	ReportsTo  string // as written; [Roster.Manager] resolves it
	SortOrder  int
	Manages    bool // manage_agents
	// Apps is the allowlist as written. Nil means that there is none.
	Apps []string
	Body string
}

// Address returns "agent:SLUG" or "human:SLUG".
func (m Member) Address() string { return string(m.Kind) + ":" + m.Slug }

// Parse reads the content of the SOUL.md at path.
func Parse(path string, data []byte, kind Kind, slug string) (Member, error) {
	doc, err := frontmatter.Parse(path, data)
	if err != nil {
		return Member{}, err
	}
	if !doc.Found {
		return Member{}, diag.At(path, 1, "the file must start with front matter between two --- lines")
	}
	word := func(key string) (string, int) { f, _ := doc.Get(key); return f.Word(), f.Line }
	m := Member{
		Kind: kind, Slug: slug, Name: cmp.Or(doc.Text("name"), slug), Title: doc.Text("title"),
		TitleShort: doc.Text("title_short"), Role: doc.Text("role"), Team: doc.Text("team"), Body: doc.Body,
	}
	m.ReportsTo, _ = word("reports_to")
	if kind == Human {
		return m, nil
	}
	m.DNA, _ = word("dna")
	if m.DNA == "" {
		m.DNA = DNAFor(slug)
	}
	if order, line := word("sort_order"); order != "" {
		if m.SortOrder, err = strconv.Atoi(order); err != nil {
			diag.Warnf("%s:%d: ignoring sort_order, which is not a whole number", path, line)
		}
	}
	manages, _ := word("manage_agents")
	m.Manages = slices.Contains([]string{"true", "yes", "1", "on"}, strings.ToLower(manages))
	m.Apps, err = allowlist(path, doc)
	return m, err
}

// allowlist refuses to overlook a list, since no list means every app.
func allowlist(path string, doc frontmatter.Document) (apps []string, err error) {
	for _, f := range doc.Fields {
		for i, line := range f.Below {
			key, _, ok := frontmatter.SplitLine(line)
			isKey := key == "apps" && strings.Contains(line, ":") // even as "- apps: ..."
			if (isKey || ok && f.Key == "apps") && line[0] != '#' {
				return nil, diag.At(path, f.Line+1+i, `"apps:" must start its line and be followed by a list of names`)
			}
		}
		switch {
		case f.Key == "apps" && apps == nil:
			apps = f.List()
			if slices.ContainsFunc(apps, func(app string) bool { return strings.ContainsAny(app, ":{}") }) {
				return nil, diag.At(path, f.Line, `"apps:" takes a list of names, such as [task, brief]`)
			}
		case f.Key == "apps":
			return nil, diag.Hint(diag.At(path, f.Line, "there is a second apps list"), "make one list of the two")
		case meansApps(f.Key):
			return nil, diag.Hint(diag.At(path, f.Line, "unknown key %q", f.Key), `did you mean "apps"?`)
		}
	}
	return apps, nil
}

// meansApps takes "app", "aps", "allowed_apps" and the like for a misspelt list.
func meansApps(key string) bool {
	word := strings.ReplaceAll(key, "_", "")
	for _, qualifier := range []string{"allowed", "allow", "enabled", "only", "list"} {
		word = strings.ReplaceAll(word, qualifier, "")
	}
	return text.Nearest(word, []string{"apps", "applications"}) != "" || slices.Contains(strings.Split(key, "_"), "apps")
}

// Markdown returns m as a SOUL.md.
func (m Member) Markdown() []byte {
	var order, manages, apps string
	if m.SortOrder != 0 {
		order = strconv.Itoa(m.SortOrder)
	}
	if m.Manages {
		manages = "true"
	}
	if m.Apps != nil {
		apps = "[" + strings.Join(m.Apps, ", ") + "]"
	}
	out := "---\n"
	for _, field := range [][2]string{
		{"name", m.Name}, {"title", m.Title}, {"title_short", m.TitleShort}, {"role", m.Role}, {"team", m.Team},
		{"reports_to", m.ReportsTo}, {"sort_order", order}, {"manage_agents", manages}, {"dna", m.DNA}, {"apps", apps},
	} {
		out += frontmatter.Line(field[0], field[1])
	}
	out += "---\n"
	if m.Body != "" {
		out += "\n" + m.Body + "\n"
	}
	return []byte(out)
}

// DNAFor returns the DNA that stands for any text. An agent whose SOUL.md gives
// none has that of its slug.
func DNAFor(s string) string {
	hash := fnv.New32a()
	hash.Write([]byte(s))
	return fmt.Sprintf("%07x", hash.Sum32()%0xfffffff+1)
}
