package main

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"termlings/lib/app/records"
	"termlings/lib/sys/diag"
)

// An identity is what tells a row or a record from its namesakes.
type identity struct {
	kind, name string
	recordID   string   // HubSpot's, which is never used twice
	ids        []string // as FIELD=VALUE; one may be no more than a row's number
	emails     []string
}

var (
	idField    = regexp.MustCompile(`^attrs\.((contact|customer|lead|user|external)-)?(id|uid|uuid)$|^attrs\.(company-)?domain(-name)?$`)
	emailField = regexp.MustCompile(`(?i)^attrs\.((work|home|personal|business|primary|contact)-)?e?-?mail(-?\d)?(-?(address|adresse|value))?$`)
)

func identify(kind, name string, cells map[string]string) identity {
	who := identity{kind: kind, name: cmp.Or(records.Label(name), name), recordID: cells["attrs.record-id"]}
	for field, cell := range cells {
		if idField.MatchString(field) {
			who.ids = append(who.ids, field+"="+cell)
		} else if emailField.MatchString(field) {
			// Google joins several with " ::: ", and mail programs write Name <address>.
			words := strings.FieldsFunc(strings.ToLower(cell), func(r rune) bool { return strings.ContainsRune(" \n,;:<>[]\"", r) })
			who.emails = append(who.emails, slices.DeleteFunc(words, func(word string) bool { return !strings.Contains(word, "@") })...)
		}
	}
	slices.Sort(who.ids)
	slices.Sort(who.emails)
	return who
}

// clues are the ways to recognise a record, the surest first. Every row is tried
// by one before any by the next, so that people who share an address stay apart.
var clues = []func(identity) []string{
	func(who identity) []string { return records.Unique([]string{who.recordID}, strings.TrimSpace) },
	func(who identity) []string { return pairs(who.ids, who.emails) },
	func(who identity) []string { return pairs(who.emails, []string{who.name}) },
	func(who identity) []string { return pairs(who.ids, []string{who.name}) },
	func(who identity) []string {
		if who.kind == "deal" { // its address is that of a person, who may have many
			return nil
		}
		return who.emails
	},
}

func pairs(lefts, rights []string) (keys []string) {
	for _, left := range lefts {
		for _, right := range rights {
			keys = append(keys, left+"\x00"+right)
		}
	}
	return keys
}

// A candidate is a stored record that one row may claim.
type candidate struct {
	record
	identity identity
	cells    map[string]string
	claimed  bool
}

// match returns the stored record of each contact, or nil. A name alone finds only
// a record that the row would not change, so a second import adds nothing and a
// namesake is never overwritten.
func match(source string, columns []string, contacts []contact, stored []record) ([]*candidate, error) {
	m := matcher{found: make([]*candidate, len(contacts))}
	byRef := map[string]*candidate{}
	for _, r := range stored {
		cells := r.cells()
		byRef[r.Ref] = &candidate{record: r, identity: identify(r.Type, r.Name, cells), cells: cells}
		m.candidates = append(m.candidates, byRef[r.Ref])
	}
	// What was merged away is archived, and its keeper has its address.
	slices.SortStableFunc(m.candidates, func(a, b *candidate) int {
		return cmp.Or(cmp.Compare(min(a.ArchivedAt, 1), min(b.ArchivedAt, 1)), cmp.Compare(len(a.Slug), len(b.Slug)))
	})
	lineOf := map[string]int{}
	for i, c := range contacts {
		m.rows = append(m.rows, candidate{identity: identify(c.kind, c.name, c.cells), cells: c.cells, claimed: c.ref != ""})
		if c.ref == "" {
			continue
		}
		if lineOf[c.ref] != 0 {
			return nil, rowError(source, c.line, fmt.Errorf("an earlier row is %s too", c.ref))
		}
		lineOf[c.ref] = c.line
		if known := byRef[c.ref]; known != nil {
			known.claimed = true
			m.found[i] = known
		}
	}
	for _, clue := range clues {
		m.pair(func(c *candidate) []string { return clue(c.identity) }, func(i int, c *candidate) bool {
			id := m.rows[i].identity.recordID
			return id == "" || c.identity.recordID == "" || id == c.identity.recordID
		})
	}
	changesNothing := func(i int, c *candidate) bool {
		trial := c.record
		events, err := contacts[i].apply(&trial)
		return err == nil && len(events) == 0
	}
	m.pair(func(c *candidate) []string { return []string{c.signature(columns)} }, changesNothing)
	m.pair(func(c *candidate) []string { return []string{c.identity.name} }, changesNothing)
	return m.found, nil
}

// signature is equal for a row and the record that was made of it.
func (c *candidate) signature(columns []string) string {
	parts := []string{c.identity.name}
	for _, field := range columns {
		if strings.HasPrefix(field, "attrs.") || field == "owner" || field == "status" || field == "stage" {
			parts = append(parts, c.cells[field])
		}
	}
	return strings.Join(parts, "\x00")
}

type matcher struct {
	rows       []candidate
	candidates []*candidate
	found      []*candidate // for each row
}

// pair gives each row that still has no record the first free one that shares a
// key with it and fits.
func (m *matcher) pair(keys func(*candidate) []string, fits func(row int, c *candidate) bool) {
	const mostTries = 20 // which keeps thousands of namesakes linear
	index := map[[2]string][]*candidate{}
	for _, c := range m.candidates {
		if c.claimed {
			continue
		}
		for _, key := range keys(c) {
			index[[2]string{c.Type, key}] = append(index[[2]string{c.Type, key}], c)
		}
	}
	for i := range m.rows {
		row := &m.rows[i]
		if row.claimed || len(index) == 0 {
			continue
		}
		for _, key := range keys(row) {
			slot := [2]string{row.identity.kind, key}
			for len(index[slot]) > 0 && index[slot][0].claimed {
				index[slot] = index[slot][1:]
			}
			tried := index[slot][:min(len(index[slot]), mostTries)]
			if n := slices.IndexFunc(tried, func(c *candidate) bool { return !c.claimed && fits(i, c) }); n >= 0 {
				m.found[i] = tried[n]
				tried[n].claimed = true
				row.claimed = true
				break
			}
		}
	}
}

// foldRepeats joins the rows that have the same name and the same id or address.
func foldRepeats(source string, contacts []contact) (folded []contact) {
	first := map[string]int{}
	for _, c := range contacts {
		who := identify(c.kind, c.name, c.cells)
		key := fmt.Sprintf("%q", who)
		i, repeated := first[key]
		if !repeated || c.ref != "" || folded[i].ref != "" || who.recordID == "" && len(who.ids)+len(who.emails) == 0 {
			first[key] = len(folded)
			folded = append(folded, c)
			continue
		}
		for _, field := range c.fields {
			if earlier := folded[i].cells[field]; earlier != "" && !strings.EqualFold(earlier, c.cells[field]) {
				diag.Warnf("%s:%d: this row repeats line %d, and its %s replaces %q", source, c.line, folded[i].line, field, earlier)
			}
			folded[i].put(field, c.cells[field])
		}
	}
	return folded
}
