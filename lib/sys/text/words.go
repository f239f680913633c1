package text

import (
	"errors"
	"fmt"
	"strings"
)

// Slug lower-cases s and turns each run of characters outside a-z, 0-9 and
// keep into one dash, with no dash at either end. Stored names follow this
// rule, so it cannot change.
func Slug(s, keep string) string {
	return strings.Trim(strings.Join(strings.FieldsFunc(strings.ToLower(s), func(r rune) bool {
		return !isAlnum(r) && !strings.ContainsRune(keep, r)
	}), "-"), "-")
}

// Some joins the first few items with commas, and counts the rest.
func Some(items []string, most int) string {
	if len(items) <= most {
		return strings.Join(items, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(items[:most], ", "), len(items)-most)
}

// Count writes n with its noun: "1 message", "2 messages".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Fields splits s at white space as a POSIX shell would, honouring quotes and
// backslashes, and expands nothing.
func Fields(s string) ([]string, error) {
	var words []string
	var word []rune
	var quote rune
	var inWord, escaped bool
	for _, r := range s {
		switch {
		case escaped:
			if quote == '"' && !strings.ContainsRune("\"\\$`", r) {
				word = append(word, '\\')
			}
			word = append(word, r)
			escaped = false
		case r == '\\' && quote != '\'':
			escaped, inWord = true, true
		case quote != 0 && r == quote:
			quote = 0
		case quote == 0 && (r == '\'' || r == '"'):
			quote, inWord = r, true
		case quote == 0 && strings.ContainsRune(" \t\r\n", r):
			if inWord {
				words = append(words, string(word))
			}
			word, inWord = word[:0], false
		default:
			word = append(word, r)
			inWord = true
		}
	}
	if quote != 0 || escaped {
		return nil, errors.New("a quote or backslash is left open")
	}
	if inWord {
		words = append(words, string(word))
	}
	return words, nil
}

// Nearest returns the choice that word is most likely a misspelling of, or "".
func Nearest(word string, choices []string) string {
	typed := []rune(strings.ToLower(word))
	best, bestDistance := "", min(len(typed)/3, 2)+1
	for _, choice := range choices {
		letters := []rune(strings.ToLower(choice))
		if max(len(typed)-len(letters), len(letters)-len(typed)) >= bestDistance {
			continue
		}
		if d := editDistance(typed, letters); d < bestDistance {
			best, bestDistance = choice, d
		}
	}
	return best
}

// editDistance counts a swap of two neighbours as one edit.
func editDistance(a, b []rune) int {
	older := make([]int, len(b)+1)
	old := make([]int, len(b)+1)
	row := make([]int, len(b)+1)
	for j := range old {
		old[j] = j
	}
	for i := 1; i <= len(a); i++ {
		row[0] = i
		for j := 1; j <= len(b); j++ {
			row[j] = min(old[j], row[j-1], old[j-1]) + 1
			if a[i-1] == b[j-1] {
				row[j] = min(row[j], old[j-1])
			}
			if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				row[j] = min(row[j], older[j-2]+1)
			}
		}
		older, old, row = old, row, older
	}
	return old[len(b)]
}
