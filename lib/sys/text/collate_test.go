package text

import (
	"cmp"
	"testing"
)

func TestCompare(t *testing.T) {
	sorted := []string{"", "_a", "-a", ".a", "10", "9", "a", "A", "a b", "ab", "Åse", "bob", "Bob", "E\u0301lan", "emile", "Émile", "eve",
		"Łukasz", "Maße", "Mast", "Zoë", "Ёж", "Жук", "設計"}
	for i, a := range sorted {
		for j, b := range sorted {
			if got := Compare(a, b); got != cmp.Compare(i, j) {
				t.Errorf("Compare(%q, %q) = %d", a, b, got)
			}
		}
	}
}
