package main

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"termlings/lib/app/records"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/text"
)

// A sheet is a CSV file from its header row on.
type sheet struct {
	columns []string // each one's field, or "" if it has no title
	rows    []row
	above   []row // titles and the like
}

type row struct {
	line  int
	cells []string
}

const maxColumns, maxRows, maxCells = 1000, 200_000, 5_000_000

// The titles that stand for a field of their own. Any other names an attribute.
var knownColumns = map[string]string{
	"ref": "ref", "type": "type", "slug": "slug", "name": "name", "full-name": "name", "owner": "owner", "status": "status", "stage": "stage",
	"tags": "tags", "links": "links", "archived": "archived", "next-at": "next.at", "next-text": "next.text", "next-owner": "next.owner",
}

func fieldOf(title string) string {
	if path, explicit := strings.CutPrefix(title, "attrs."); explicit {
		return "attrs." + path
	}
	label := records.Label(title)
	if label == "" && strings.ContainsFunc(title, func(r rune) bool { return r == '%' || unicode.Is(unicode.Sc, r) }) {
		label = strings.ReplaceAll(title, ".", "") // a unit, such as €
	}
	if field := knownColumns[label]; field != "" || label == "" {
		return field
	}
	return "attrs." + label
}

// readSheet takes the separator that gives the widest header. The header is the
// widest of the first rows that have a column of names, so titles above it are
// passed over.
func readSheet(source string, data []byte, nameColumn string) (sheet, error) {
	const titleRows = 30
	if bytes.HasPrefix(data, []byte("PK\x03\x04")) || bytes.HasPrefix(data, []byte("\xd0\xcf\x11\xe0")) { // .xlsx and .ods, .xls
		return sheet{}, diag.Hint(fmt.Errorf("%s is not text", source), "save the spreadsheet as CSV")
	}
	content, err := text.Decode(source, data)
	if err != nil {
		return sheet{}, diag.Hint(err, "or save the spreadsheet as CSV UTF-8")
	}
	var best sheet
	var bestErr, tooWide error
	widest := 0
	for _, separator := range ",;\t|" {
		if strings.Count(content, string(separator)) > maxCells {
			return sheet{}, errTooMany(source, maxCells, "cells")
		}
		rows, err := splitRows(source, content, separator)
		for i, r := range rows[:min(len(rows), titleRows)] {
			if len(r.cells) > maxColumns {
				tooWide = errTooMany(source, maxColumns, "columns")
				continue
			}
			columns, named := header(r.cells, nameColumn)
			width := len(records.Unique(columns, strings.TrimSpace))
			if named && width > widest {
				best = sheet{columns, rows[i+1:], rows[:i]}
				bestErr = err
				widest = width
			}
			if named && width > 1 {
				break
			}
		}
	}
	if widest == 0 && tooWide != nil {
		return best, tooWide
	} else if widest == 0 {
		return best, diag.Hint(fmt.Errorf("%s has no column titled %q", source, cmp.Or(nameColumn, "name")), "--name-column says which holds the names")
	}
	return best, cmp.Or(bestErr, best.unfence(source), best.check(source))
}

// unfence ends the sheet at the fence that closes a Markdown code block. Like the
// opening fence, any prose around the block is no part of the table.
func (s *sheet) unfence(source string) error {
	isFence := func(r row) bool {
		return strings.Join(r.cells[1:], "") == "" && (strings.HasPrefix(r.cells[0], "```") || strings.HasPrefix(r.cells[0], "~~~"))
	}
	end := slices.IndexFunc(s.rows, isFence)
	if end < 0 {
		return nil
	}
	rest := s.rows[end+1:]
	if len(rest) > 0 && (!slices.ContainsFunc(s.above, isFence) || slices.ContainsFunc(rest, isFence)) {
		return diag.Hint(diag.At(source, s.rows[end].line, "a Markdown fence is in the middle of the rows"), "give each table a file of its own, without fences")
	}
	s.rows = s.rows[:end]
	return nil
}

func errTooMany(source string, most int, what string) error {
	return diag.Hint(fmt.Errorf("%s has more %s than the limit of %d", source, what, most), "split it and import each part; nothing was imported")
}

func header(titles []string, nameColumn string) (columns []string, named bool) {
	for _, title := range titles {
		field := fieldOf(title)
		if nameColumn != "" && field == fieldOf(nameColumn) {
			field = "name"
		} else if nameColumn != "" && field == "name" {
			field = "attrs.name"
		}
		columns = append(columns, field)
	}
	if nameColumn != "" {
		return columns, slices.Contains(columns, "name")
	}
	return columns, slices.ContainsFunc(columns, holdsNames)
}

// splitRows leaves out rows that are blank, and comments above the header.
func splitRows(source, content string, separator rune) (rows []row, err error) {
	reader := csv.NewReader(strings.NewReader(content))
	reader.Comma = separator
	reader.FieldsPerRecord = -1
	reader.LazyQuotes = true
	reader.TrimLeadingSpace = separator != '\t'
	for {
		from := reader.InputOffset()
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return rows, nil
		} else if err != nil {
			return rows, fmt.Errorf("%s: %w", source, err)
		} else if len(rows) > maxRows {
			return rows, errTooMany(source, maxRows, "rows")
		}
		line, _ := reader.FieldPos(0)
		// A stray quote within a cell is text, but one that swallows rows is a mistake.
		if raw := strings.TrimSpace(content[from:reader.InputOffset()]); strings.Contains(raw, "\n") && strings.Count(raw, `"`)%2 == 1 || runsOn(raw, separator) {
			return rows, diag.At(source, line, "a quote is not closed where its cell ends")
		}
		for i, cell := range cells {
			cells[i] = unguard(strings.TrimSpace(strings.Trim(cell, "\u200b\ufeff")))
		}
		if strings.Join(cells, "") != "" && (len(rows) > 0 || !strings.HasPrefix(cells[0], "# ")) {
			rows = append(rows, row{line, cells})
		}
	}
}

// runsOn reports whether a quoted cell has taken in a separator or a row after a
// quote that should have ended it, as in: "Big" Co,Rome
func runsOn(raw string, separator rune) bool {
	if !strings.Contains(raw, `"`) {
		return false
	}
	strict := csv.NewReader(strings.NewReader(raw))
	strict.Comma, strict.TrimLeadingSpace = separator, separator != '\t'
	_, err := strict.Read()
	return errors.Is(err, csv.ErrQuote) && (strings.Contains(raw, "\n") || !strings.HasSuffix(raw, `"`) && !strings.Contains(raw, `"`+string(separator)))
}

func (s *sheet) check(source string) error {
	// Files that were joined repeat their header.
	s.rows = slices.DeleteFunc(s.rows, func(r row) bool {
		return len(s.columns) > 1 && slices.EqualFunc(r.cells, s.columns, func(cell, field string) bool { return fieldOf(cell) == field })
	})
	// HubSpot gives some properties the same title.
	seen := map[string]int{}
	for i, field := range s.columns {
		if field != "" && seen[field] > 0 && !strings.HasPrefix(field, "attrs.") {
			return diag.Hint(fmt.Errorf("%s has two columns for %s", source, field), "rename or remove one")
		}
		for field != "" && seen[s.columns[i]] > 0 {
			seen[field]++
			s.columns[i] = fmt.Sprintf("%s-%d", field, seen[field])
		}
		seen[s.columns[i]]++
	}
	for _, r := range s.rows {
		for i, cell := range r.cells {
			if cell != "" && (i >= len(s.columns) || i > 0 && s.columns[i] == "") { // an untitled first column numbers the rows
				return diag.At(source, r.line, "%q is in column %d, which has no title", text.Cut(cell, 30), i+1)
			}
		}
	}
	return nil
}

// guard keeps a spreadsheet from running a cell as a formula.
func guard(cell string) string {
	if start := []rune(strings.TrimLeft(cell, "' \t\r\n\u00a0") + " ")[0]; strings.ContainsRune("=+-@＝＋－＠", start) {
		return "'" + cell
	}
	return cell
}

// unguard undoes guard, and Excel's ="007" for text that looks like a number.
func unguard(cell string) string {
	if rest, quoted := strings.CutPrefix(cell, "'"); quoted && guard(rest) == cell {
		return rest
	}
	if len(cell) > 3 && strings.HasPrefix(cell, `="`) && strings.Index(cell[2:], `"`) == len(cell)-3 {
		return cell[2 : len(cell)-1]
	}
	return cell
}
