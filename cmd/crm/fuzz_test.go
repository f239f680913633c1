package main

import (
	"slices"
	"strings"
	"testing"

	"termlings/lib/sys/text"
)

// A row that is exported is imported as it was, and holds no formula.
func FuzzRow(f *testing.F) {
	f.Add(`Acme; "Big", Co`, "=1+1\nsecond | line")
	f.Fuzz(func(t *testing.T, name, note string) {
		name = "x" + strings.TrimSpace(text.Safe(name))
		note = strings.TrimSpace(text.Safe(note))
		if strings.ContainsAny(name+note, "\u200b\ufeff") {
			return
		}
		var file strings.Builder
		writeRow(&file, []string{"ref", "name", "attrs.note"})
		writeRow(&file, []string{"org/a", name, note})
		s, err := readSheet("f", []byte(file.String()), "")
		if err != nil || len(s.rows) != 1 || !slices.Equal(s.rows[0].cells, []string{"org/a", name, note}) {
			t.Fatalf("%q reads as %v, %v", file.String(), s, err)
		}
		if cell := guard(note); strings.IndexAny(cell, "=+-@") == 0 {
			t.Fatalf("%q is a formula", cell)
		}
	})
}

// In a sheet that is taken, every cell has a field of its own.
func FuzzSheet(f *testing.F) {
	f.Add([]byte("# note\nLeads\n;Name;€\r\n1;\"a;b\";=\"007\"\n"))
	f.Fuzz(func(t *testing.T, data []byte) {
		s, err := readSheet("f", data, "")
		for _, r := range s.rows {
			for i, cell := range r.cells {
				if err == nil && cell != "" && i > 0 && (i >= len(s.columns) || s.columns[i] == "" || slices.Index(s.columns, s.columns[i]) != i) {
					t.Fatalf("%q: %q has no field of its own in %q", data, cell, s.columns)
				}
			}
		}
	})
}
