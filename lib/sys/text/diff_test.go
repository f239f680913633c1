package text

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestADiffHoldsBothListsInTheFewestEdits(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	random := func() (pieces []string) {
		for range r.IntN(12) {
			pieces = append(pieces, string(rune('a'+r.IntN(4))))
		}
		return pieces
	}
	for range 5000 {
		old, new := random(), random()
		var gotOld, gotNew []string
		edits := Diff(old, new)
		for _, edit := range edits {
			if edit.Old != len(gotOld)+1 || edit.New != len(gotNew)+1 {
				t.Fatalf("%q to %q has the places %v", old, new, edits)
			}
			if edit.Sign != '+' {
				gotOld = append(gotOld, edit.Text)
			}
			if edit.Sign != '-' {
				gotNew = append(gotNew, edit.Text)
			}
		}
		if !slices.Equal(gotOld, old) || !slices.Equal(gotNew, new) || len(edits) != len(old)+len(new)-mostInCommon(old, new) {
			t.Fatalf("%q to %q gave %v", old, new, edits)
		}
	}
}

func mostInCommon(a, b []string) int {
	row := make([]int, len(b)+1)
	for _, piece := range a {
		above := slices.Clone(row)
		for j := range b {
			row[j+1] = max(row[j], above[j+1])
			if piece == b[j] {
				row[j+1] = above[j] + 1
			}
		}
	}
	return row[len(b)]
}

func FuzzDiff(f *testing.F) {
	f.Add("abc", "cab")
	f.Fuzz(func(t *testing.T, old, new string) {
		var gotOld, gotNew string
		for _, edit := range Diff(strings.Split(old, ""), strings.Split(new, "")) {
			if edit.Sign != '+' {
				gotOld += edit.Text
			}
			if edit.Sign != '-' {
				gotNew += edit.Text
			}
		}
		if gotOld != old || gotNew != new {
			t.Fatalf("%q to %q gave %q to %q", old, new, gotOld, gotNew)
		}
	})
}
