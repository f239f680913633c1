package lsp

import (
	"net/url"
	"path/filepath"
	"unicode/utf16"
	"unicode/utf8"
)

// A Place is a point in a file. Lines and columns count from 1, and columns in
// characters.
type Place struct {
	Path         string
	Line, Column int
	Source       string // that line, if it can be read
}

// A position counts from 0, in the units of the server's encoding.
type position struct {
	Line      int `json:"line"`
	Character int `json:"character"`
}

type span struct {
	Start position `json:"start"`
}

// An encoding is utf-8, utf-32, or else UTF-16.
type encoding string

func (e encoding) width(r rune) int {
	switch e {
	case "utf-8":
		return utf8.RuneLen(r)
	case "utf-32":
		return 1
	}
	return utf16.RuneLen(r)
}

// units returns the offset in line of a column.
func (e encoding) units(line string, column int) (units int) {
	for _, r := range line {
		column--
		if column <= 0 {
			break
		}
		units += e.width(r)
	}
	return units
}

// column is the inverse of units. Past the end of line, a unit is a character.
func (e encoding) column(line string, units int) int {
	column := 1
	for _, r := range line {
		units -= e.width(r)
		if units < 0 {
			return column
		}
		column++
	}
	return column + max(units, 0)
}

func uriOf(path string) string { return (&url.URL{Scheme: "file", Path: path}).String() }

// pathOf returns a URI that names no file as it is.
func pathOf(uri string) string {
	if parsed, err := url.Parse(uri); err == nil && parsed.Scheme == "file" {
		return filepath.Clean(parsed.Path)
	}
	return uri
}
