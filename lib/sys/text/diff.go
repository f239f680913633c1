package text

import "slices"

// An Edit is a piece that is added (+), removed (-) or kept (a space).
type Edit struct {
	Sign byte
	Text string
	// Old and New are its places in the two lists, from 1. In a list that lacks it,
	// that is the place of the next piece.
	Old, New int
}

// Diff returns the fewest edits that make new of old, with what is removed ahead of
// what takes its place. Lists that differ in thousands of pieces get one replacement.
func Diff(old, new []string) []Edit {
	head := 0
	for head < min(len(old), len(new)) && old[head] == new[head] {
		head++
	}
	tail := 0
	for head+tail < min(len(old), len(new)) && old[len(old)-1-tail] == new[len(new)-1-tail] {
		tail++
	}
	edits, i, j := make([]Edit, 0, len(new)), 0, 0
	keep := func(m match) {
		for ; i < m.old; i++ {
			edits = append(edits, Edit{'-', old[i], i + 1, j + 1})
		}
		for ; j < m.new; j++ {
			edits = append(edits, Edit{'+', new[j], i + 1, j + 1})
		}
		for range m.length {
			edits = append(edits, Edit{' ', old[i], i + 1, j + 1})
			i, j = i+1, j+1
		}
	}
	keep(match{0, 0, head})
	for _, m := range slices.Backward(matches(old[head:len(old)-tail], new[head:len(new)-tail])) {
		keep(match{head + m.old, head + m.new, m.length})
	}
	keep(match{len(old) - tail, len(new) - tail, tail})
	return edits
}

// A match is a run of pieces that both lists have.
type match struct{ old, new, length int }

// matches returns the longest common subsequence, last run first, by Myers's algorithm.
func matches(old, new []string) (found []match) {
	const mostEdits = 2000
	// reach[d][n] is how far into old d edits get, of which n are removals.
	var reach [][]int
	start := func(d, n int) (at, earlierN int) {
		switch {
		case d == 0:
			return 0, 0
		case n == 0 || n < d && reach[d-1][n-1] < reach[d-1][n]:
			return reach[d-1][n], n
		}
		return reach[d-1][n-1] + 1, n - 1
	}
	for d := 0; d <= mostEdits && len(old) > 0 && len(new) > 0; d++ {
		reach = append(reach, make([]int, d+1))
		for n := range d + 1 {
			i, _ := start(d, n)
			j := i - (2*n - d)
			for i < len(old) && j < len(new) && old[i] == new[j] {
				i, j = i+1, j+1
			}
			reach[d][n] = i
			if i < len(old) || j < len(new) {
				continue
			}
			for ; d >= 0; d-- {
				at, earlierN := start(d, n)
				if length := reach[d][n] - at; length > 0 {
					found = append(found, match{at, at - (2*n - d), length})
				}
				n = earlierN
			}
			return found
		}
	}
	return nil
}

// Hunks returns the runs of edits that have changes, each with up to context kept
// pieces around them.
func Hunks(edits []Edit, context int) (hunks [][]Edit) {
	from, to := 0, 0
	for i, edit := range edits {
		if edit.Sign == ' ' {
			continue
		}
		if to == 0 || i-context > to {
			from = max(i-context, 0)
			hunks = append(hunks, nil)
		}
		to = min(i+context+1, len(edits))
		hunks[len(hunks)-1] = edits[from:to]
	}
	return hunks
}
