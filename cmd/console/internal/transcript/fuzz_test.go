package transcript

import (
	"slices"
	"strings"
	"testing"
	"unicode"
)

// A diff holds both texts, and its rows fit.
func FuzzDiff(f *testing.F) {
	f.Add("a\nb\r\n\tc\x1b", "b\r\n漢漢漢漢漢漢\na\n")
	f.Fuzz(func(t *testing.T, old, new string) {
		d := compare(slices.Collect(strings.Lines(old)), slices.Collect(strings.Lines(new)))
		without := func(sign byte) (s string) {
			for _, c := range d {
				if c.sign != sign {
					s += c.line
				}
			}
			return s
		}
		if without('+') != old || without('-') != new {
			t.Fatalf("%q to %q gives %q", old, new, d)
		}
		for _, row := range d.draw(10) {
			if row.Width() > 10 || strings.ContainsFunc(row.String(), unicode.IsControl) {
				t.Fatalf("%q to %q gives the row %q", old, new, row)
			}
		}
	})
}
