package main

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"termlings/lib/team/workspace"
)

// Whatever the mix of namesakes and shared addresses, a file that is imported
// again in another order changes nothing.
func TestSecondImportChangesNothing(t *testing.T) {
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 1))
		pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
		var rows []string
		for i := range 8 {
			name := pick("Ann", "Bob", "山田")
			email := pick("", "info@x.example", fmt.Sprint(i, "@x.example"))
			row := name + "," + email + ","
			if email == "" || !slices.ContainsFunc(rows, func(other string) bool { return strings.HasPrefix(other, row) }) {
				rows = append(rows, row+pick("", "Rome", "Oslo"))
			}
		}
		ws := workspace.Dir(t.TempDir())
		for round := range 2 {
			s, err := readSheet("f", []byte("name,email,city\n"+strings.Join(rows, "\n")), "")
			if err != nil {
				t.Fatal(err)
			}
			entries, result, err := plan(ws, s, importInput{Type: "person"})
			if want := len(rows) * (1 - round); err != nil || result.Created != want || result.Updated != 0 {
				t.Fatalf("seed %d, import %d of %q: %+v, %v", seed, round+1, rows, result, err)
			}
			for _, e := range entries {
				if err := folder(ws, "person").Create(e.record.Slug, e.record); err != nil {
					t.Fatal(err)
				}
			}
			random.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
		}
	}
}
