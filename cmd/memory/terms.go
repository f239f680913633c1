package main

import (
	"slices"
	"strings"
	"unicode"

	"termlings/lib/sys/text"
)

// words splits text into whole words, folded. A script that writes no spaces gives
// each character, and each pair of neighbours.
func words(s string) (all []string) {
	runs := strings.FieldsFunc(text.Fold(s), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r) })
	for _, run := range runs {
		start, previous := 0, "" // of the word under way; the character before, if it is unspaced
		for i, r := range run {
			if !unspaced(r) {
				previous = ""
				continue
			}
			if start < i {
				all = append(all, run[start:i])
			}
			all = append(all, string(r))
			if previous != "" {
				all = append(all, previous+string(r))
			}
			previous = string(r)
			start = i + len(previous)
		}
		if start < len(run) {
			all = append(all, run[start:])
		}
	}
	return all
}

// compounds returns each hyphenated word as one, so that "email" finds "e-mail".
func compounds(s string) (joined []string) {
	for word := range strings.FieldsSeq(s) {
		if strings.Count(word, "-") == 1 && len(words(word)) == 2 {
			joined = append(joined, strings.Join(words(word), ""))
		}
	}
	return joined
}

// Korean has spaces, but joins particles to its words.
func unspaced(r rune) bool {
	return r >= 0xe00 && (r == 'ー' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar))
}

// stopWords make a question of a subject. In few notes they would count as rare.
var stopWords = strings.Fields(`a about an and any are as at be been but by can could did do does for from get had has have how i if in is it its
	many me much must my of on or our s should so t than that the their them then there they this to us was we were what when where which who why will with would you your`)

// queryWords returns the words to look for: stop words only if there are no others.
func queryWords(query string) []string {
	all := words(query)
	if subjects := slices.DeleteFunc(slices.Clone(all), func(word string) bool { return slices.Contains(stopWords, word) }); len(subjects) > 0 {
		return subjects
	}
	return all
}

// The endings that stem takes off, at most one of each group, with what replaces them.
var endings = [][][2]string{
	{{"sses", "ss"}, {"ies", "y"}, {"ss", "ss"}, {"us", "us"}, {"is", "is"}, {"s", ""}},
	{{"ied", "y"}, {"eed", "eed"}, {"ing", ""}, {"ed", ""}, {"ly", ""}},
	{{"ation", "at"}, {"tion", "t"}, {"ment", ""}, {"ility", "l"}, {"ness", ""}},
	{{"e", ""}},
}

// stem makes the common forms of an English word one: retry, retries and retried.
// The result need not be a word.
func stem(word string) string {
	const shortest = 3
	for _, group := range endings {
		for _, ending := range group {
			if root, found := strings.CutSuffix(word, ending[0]); found && len(root+ending[1]) >= shortest && strings.ContainsAny(root+ending[1], "aeiouy") {
				word = root + ending[1]
				break
			}
		}
	}
	if n := len(word); n > shortest && word[n-1] == word[n-2] && word[n-1] >= 'a' && word[n-1] <= 'z' { // stopp(ed), cancell(ed)
		word = word[:n-1]
	}
	return word
}
