package sandbox

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"
)

// Among many versions of a file, the search comes in time to a merge that gives git's result.
func TestACleanMergeIsFound(t *testing.T) {
	p, err := NewPolicy(Defaults{SetAside: t.TempDir()}, Options{Dir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	g := &guard{policy: p}
	random := rand.New(rand.NewPCG(1, 2))
	block := func() string { return fmt.Sprintf("{\n  \"key%d\": %d\n},\n", random.Int(), random.IntN(3)) }
	edit := func(text string) string {
		blocks := strings.SplitAfter(text, "},\n")
		at := random.IntN(len(blocks))
		blocks[at] = []string{"", block(), block() + blocks[at]}[random.IntN(3)]
		return strings.Join(blocks, "")
	}
	deadline := time.Now().Add(time.Hour)
	clean := 0
	for range 40 {
		var first string
		for range 20 {
			first += block()
		}
		versions := []string{first}
		for range 30 {
			versions = append(versions, edit(versions[len(versions)-1]))
		}
		base := versions[len(versions)-1]
		common := []string{base, edit(base)}[random.IntN(2)] // a change that both sides have made
		made := merge{edit(common), base, edit(edit(common))}
		result, isClean := g.merge(made, deadline)
		versions = append(versions, made.ours, made.theirs)
		if !isClean || slices.Contains(versions, result) {
			continue
		}
		clean++
		slices.Reverse(versions)
		found, tries := false, 0
		for m := range plausibleMerges(slices.Compact(versions), result, deadline) {
			merged, isClean := g.merge(m, deadline)
			tries++
			if found = isClean && merged == result; found || tries == mostMergesTried {
				break
			}
		}
		if !found {
			t.Fatalf("%d tries did not find %q", tries, made)
		}
	}
	if clean < 10 {
		t.Fatalf("only %d merges were clean", clean)
	}
}
