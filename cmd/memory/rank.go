package main

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"termlings/lib/app/records"
	"termlings/lib/sys/text"
)

// BM25's usual constants: how soon repeats stop counting, and how much length does.
const saturation, lengthEffect = 1.2, 0.75

// What a word counts for in each part of a note.
const titleWeight, tagWeight, textWeight = 3, 2, 1

// An index says how often each stem is in each note.
type index struct {
	counts  map[string]map[int]float64
	lengths []float64
}

func newIndex(notes []memory) index {
	x := index{map[string]map[int]float64{}, make([]float64, len(notes))}
	for i, m := range notes {
		x.add(i, m.Title, titleWeight)
		x.add(i, strings.Join(m.Tags, " "), tagWeight)
		x.add(i, m.Text, textWeight)
	}
	return x
}

func (x index) add(note int, part string, weight float64) {
	for _, word := range append(words(part), compounds(part)...) {
		term := stem(word)
		if x.counts[term] == nil {
			x.counts[term] = map[int]float64{}
		}
		x.counts[term][note] += weight
		x.lengths[note] += weight
	}
}

// matches returns how often each note has term. If none has, a word that it
// starts, or that starts it, counts for a part: "postgr" finds "postgres".
func (x index) matches(term string) map[int]float64 {
	const shortest, part = 4, 0.5
	if x.counts[term] != nil || utf8.RuneCountInString(term) < shortest {
		return x.counts[term]
	}
	near := map[int]float64{}
	for other, counts := range x.counts {
		if strings.HasPrefix(other, term) || strings.HasPrefix(term, other) && utf8.RuneCountInString(other) > shortest {
			for note, count := range counts {
				near[note] += part * count
			}
		}
	}
	return near
}

// scores returns the BM25 score of each note.
func (x index) scores(terms []string) []float64 {
	notes, total := float64(len(x.lengths)), 0.0
	for _, length := range x.lengths {
		total += length
	}
	scores := make([]float64, len(x.lengths))
	for _, term := range terms {
		counts := x.matches(term)
		rarity := math.Log(1 + (notes-float64(len(counts))+0.5)/(float64(len(counts))+0.5))
		for note, count := range counts {
			damping := saturation * (1 - lengthEffect + lengthEffect*x.lengths[note]*notes/total)
			scores[note] += rarity * count * (saturation + 1) / (count + damping)
		}
	}
	return scores
}

// rank returns the notes that have any word of the query, the best first.
func rank(notes []memory, query string) (hits []hit) {
	x := newIndex(notes)
	terms := queryWords(query)
	typed := words(query)
	for i := 1; i < len(typed); i++ {
		if joined := typed[i-1] + typed[i]; x.counts[stem(joined)] != nil { // "log in" finds "login"
			terms = append(terms, joined)
		}
	}
	for i, score := range x.scores(records.Unique(terms, stem)) {
		if m := notes[i]; score > 0 {
			hits = append(hits, hit{m.ID, m.Collection, m.Slug, m.Title, int(math.Ceil(100 * score)), m.Text, m.Tags})
		}
	}
	slices.SortFunc(hits, func(a, b hit) int {
		if a.Score != b.Score {
			return cmp.Compare(b.Score, a.Score)
		}
		return text.Compare(a.Slug, b.Slug)
	})
	return hits
}
