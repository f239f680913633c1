package main

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"

	"termlings/lib/app/records"
	"termlings/lib/sys/diag"
)

// A contact is what one row of a sheet says about a record.
type contact struct {
	line  int
	kind  string
	ref   string // if the row gives a ref or a slug
	name  string
	cells map[string]string // those that are not empty, by field
	// fields are the keys of cells, in the order of the columns.
	fields []string
}

// The columns that may stand in for a name, the likeliest first. They have the
// titles of HubSpot's, Google's and Outlook's exports.
var (
	companyFields = []string{"attrs.company-name", "attrs.organization-name", "attrs.organization-1-name", "attrs.company", "attrs.organization"}
	standInFields = slices.Concat([]string{"attrs.file-as", "attrs.nickname"}, companyFields, []string{"attrs.email", "attrs.e-mail", "attrs.email-address",
		"attrs.e-mail-address", "attrs.e-mail-1-value", "attrs.company-domain-name", "attrs.phone-number", "attrs.phone-1-value", "attrs.record-id"})
)

// holdsNames reports whether a header with this field is enough to name records.
func holdsNames(field string) bool {
	return slices.Contains([]string{"name", "ref", "attrs.last-name", "attrs.family-name", "attrs.company-name", "attrs.deal-name", "attrs.email"}, field)
}

// impliedType returns the type that the titles of a sheet give away, or "".
func impliedType(columns []string) string {
	has := func(field string) bool { return slices.Contains(columns, field) }
	switch {
	case has("attrs.deal-name"):
		return "deal"
	case has("attrs.last-name"), has("attrs.family-name"):
		return "person"
	case has("attrs.company-name") && !has("name"):
		return "org"
	}
	return ""
}

// contacts reads the rows. A column titled "type" may be the exporter's own, as
// HubSpot's is with values such as Prospect. It becomes an attribute if the rows
// have a type without it, and none of its cells is one of knownTypes.
func (s sheet) contacts(source, defaultType string, knownTypes []string) (all []contact, err error) {
	defaultType = cmp.Or(records.Slug(defaultType, typeLength), impliedType(s.columns))
	knownTypes = append([]string{defaultType, "person", "org", "deal"}, knownTypes...)
	if i := slices.Index(s.columns, "type"); i >= 0 && defaultType != "" && !slices.Contains(s.columns, "ref") && !slices.Contains(s.columns, "attrs.type") {
		namesType := func(r row) bool {
			return i < len(r.cells) && slices.Contains(knownTypes, records.Slug(r.cells[i], typeLength))
		}
		if slices.Contains(s.columns, "attrs.record-id") || !slices.ContainsFunc(s.rows, namesType) {
			s.columns[i] = "attrs.type"
		}
	}
	for _, r := range s.rows {
		if isTotal(r.cells) {
			diag.Notef("%s:%d: left out a row of totals", source, r.line)
			continue
		}
		c, err := readContact(s.columns, r, defaultType)
		if err != nil {
			return nil, rowError(source, r.line, err)
		}
		all = append(all, c)
	}
	return all, nil
}

var (
	totalLabel = regexp.MustCompile(`(?i)^((grand |sub-? ?)?totals?|sum|summe|gesamt(summe)?|totale|totaal|合計|合计|总计)\s*(:|\(.*\))?$`)
	figure     = regexp.MustCompile(`^[^\pL]*(\pL{0,3}|(?i:rows?|records?|contacts?))[^\pL]*$`) // with a unit such as EUR
)

// isTotal reports whether a row is a label such as "Total" and figures. A
// company of that name has more to say.
func isTotal(cells []string) bool {
	cells = slices.DeleteFunc(slices.Clone(cells), func(cell string) bool { return cell == "" })
	return totalLabel.MatchString(cells[0]) && !slices.ContainsFunc(cells[1:], func(cell string) bool {
		return !figure.MatchString(cell) || !strings.ContainsAny(cell, "0123456789-")
	})
}

func readContact(columns []string, r row, defaultType string) (c contact, err error) {
	c = contact{line: r.line, cells: map[string]string{}}
	for i, cell := range r.cells {
		if cell != "" && columns[i] != "" {
			c.put(columns[i], cell)
		}
	}
	c.kind = records.Slug(cmp.Or(c.cells["type"], defaultType), typeLength)
	c.findName()
	switch {
	case c.cells["ref"] != "":
		var slug string
		c.kind, slug, err = splitRef(c.cells["ref"])
		c.ref = c.kind + "/" + slug
		c.name = cmp.Or(c.name, slug)
	case c.kind == "":
		err = diag.Hint(errors.New("the row has no type"), "add a column titled type, or give --type")
	case c.cells["slug"] != "":
		c.ref = c.kind + "/" + records.Slug(c.cells["slug"], slugLength)
		c.name = cmp.Or(c.name, c.cells["slug"])
	case c.name == "":
		err = errors.New("the row has no name")
	}
	return c, err
}

func (c *contact) put(field, cell string) {
	if c.cells[field] == "" {
		c.fields = append(c.fields, field)
	}
	c.cells[field] = cell
}

func (c contact) firstOf(fields ...string) string {
	for _, field := range fields {
		if c.cells[field] != "" {
			return c.cells[field]
		}
	}
	return ""
}

// findName makes a whole name one of the cells. Part of a name, or a stand-in,
// names a new record but renames none.
func (c *contact) findName() {
	first, last := c.firstOf("attrs.first-name", "attrs.given-name"), c.firstOf("attrs.last-name", "attrs.family-name")
	whole := c.firstOf("name", "attrs.deal-name")
	if whole == "" && c.kind == "org" {
		whole = c.firstOf(companyFields...)
	}
	if whole == "" && first != "" && last != "" {
		whole = first + " " + last
	}
	if whole != "" {
		c.put("name", whole)
	}
	c.name = cmp.Or(whole, first, last, c.firstOf(standInFields...))
}
