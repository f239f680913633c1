package hire

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/text"
	"termlings/lib/team/apps"
	"termlings/lib/team/roster"
)

const (
	maxSlug   = 64
	maxDetail = 500 // characters
)

// Details are the flags that describe one new agent.
type Details struct {
	Name       string    `cli:"name" help:"its name, in any script"`
	Title      string    `cli:"title" help:"its job title"`
	TitleShort string    `cli:"titleShort" value:"TITLE" help:"a short title, for narrow places"`
	Role       string    `cli:"role" help:"its duty, in one line"`
	Team       string    `cli:"team" help:"the team it belongs to"`
	ReportsTo  string    `cli:"reportsTo" value:"WHO" names:"agent" help:"its manager: a slug, a name or human:default"`
	Apps       *[]string `cli:"apps,commas" value:"A,B" help:"the only apps it may use, besides messaging"`
}

// Describe returns base with the details that were given. Its slug comes from
// typedSlug, or else is that of base, or else comes from its name. A manager in
// base who is not on the team is dropped.
func (d *Desk) Describe(base roster.Member, typedSlug string, details Details) (roster.Member, error) {
	m := base
	if !d.roster.Has(m.ReportsTo) {
		m.ReportsTo = ""
	}
	for _, field := range []struct {
		flag, given string
		value       *string
	}{
		{"name", details.Name, &m.Name}, {"title", details.Title, &m.Title}, {"title-short", details.TitleShort, &m.TitleShort},
		{"role", details.Role, &m.Role}, {"team", details.Team, &m.Team}, {"reports-to", details.ReportsTo, &m.ReportsTo},
	} {
		*field.value = text.Line(cmp.Or(field.given, *field.value))
		if utf8.RuneCountInString(*field.value) > maxDetail {
			return m, diag.Hint(fmt.Errorf("--%s is longer than %d characters", field.flag, maxDetail), "long text belongs in the body of SOUL.md")
		}
	}
	if manager := d.roster.Manager(m); manager != "" && !d.roster.Has(manager) {
		diag.Warnf("%q is nobody on the team; until there is such a member, the agent reports to the operator", m.ReportsTo)
	}
	m.Name = cmp.Or(m.Name, nameFrom(typedSlug))
	if typedSlug != "" || m.Slug == "" {
		m.Name = cmp.Or(m.Name, d.freeName())
		m.Slug = d.slugFor(cmp.Or(typedSlug, m.Name), m.Name)
	}
	if len(m.Slug) > maxSlug {
		return m, diag.Hint(fmt.Errorf("the slug %s is longer than %d characters", text.Cut(m.Slug, 30), maxSlug), "give a shorter one with --slug")
	}
	if details.Apps == nil {
		return m, nil
	}
	m.Apps = []string{}
	for _, key := range *details.Apps {
		id, err := apps.Find(d.ws, key)
		if err != nil {
			return m, err
		}
		if !slices.Contains(m.Apps, id) {
			m.Apps = append(m.Apps, id)
		}
	}
	return m, nil
}

// nameFrom keeps what was typed, of which the slug may keep nothing.
func nameFrom(typedSlug string) string {
	name := text.Cut(text.Line(typedSlug), maxDetail)
	_, first := utf8.DecodeRuneInString(name)
	return strings.ToUpper(name[:first]) + name[first:]
}

// A Summary is what tools print about an agent that they added.
type Summary struct {
	Slug      string `json:"slug"`
	Name      string `json:"name"`
	Title     string `json:"title"`
	DNA       string `json:"dna"`
	ReportsTo string `json:"reportsTo"`
	// Apps is the list in its SOUL.md, if there is one.
	Apps []string `json:"apps,omitzero"`
}

// Summarise returns the summary of an agent.
func Summarise(m roster.Member) Summary {
	return Summary{m.Slug, m.Name, m.Title, m.DNA, m.ReportsTo, m.Apps}
}
