package server

import "testing"

func TestFill(t *testing.T) {
	for given, want := range map[[2]string]string{
		{"Fix $ARGUMENTS now", "a $1 b"}:    "Fix a $1 b now",
		{"$2 before $1", `one "two words"`}: "two words before one",
		{"only $1", "one two"}:              "only one\n\none two",
		{"costs $100", "it's"}:              "costs $100\n\nit's",
		{"awk '{print $1}'", ""}:            "awk '{print $1}'",
	} {
		if got := fill(given[0], given[1]); got != want {
			t.Errorf("%q gave %q", given, got)
		}
	}
}
