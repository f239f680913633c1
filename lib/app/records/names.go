package records

import (
	"cmp"
	"strings"
	"unicode"

	"termlings/lib/sys/text"
	"termlings/lib/team/roster"
)

// Slug returns a name of at most limit bytes for a file or an address. It has
// only a-z, 0-9 and hyphens, so text with none of them is named by a hash. The
// same text always gives the same slug, and blank text none.
func Slug(s string, limit int) string {
	// A letter with a separate accent, as macOS writes it, counts as the accented one.
	letters := []rune(s)
	for i := 1; i < len(letters); i++ {
		if unicode.Is(unicode.Mn, letters[i]) {
			letters[i-1] = '-'
		}
	}
	slug := text.Slug(string(letters), "")
	if slug == "" && strings.TrimSpace(s) != "" {
		slug = "n" + roster.DNAFor(cmp.Or(Label(s), strings.TrimSpace(s)))
	}
	return strings.TrimRight(slug[:min(len(slug), limit)], "-")
}

// SpeltOut reports whether s has letters that its slug leaves out. Such a name
// can share its slug with another, as Müller does with Möller.
func SpeltOut(s string) bool {
	return strings.ContainsFunc(Label(s), func(r rune) bool { return r > unicode.MaxASCII })
}

// SameName reports whether two names differ only in letter case and punctuation.
// A separate accent counts as any accented letter.
func SameName(a, b string) bool {
	if separate := func(r rune) bool { return r >= 0x300 && r <= 0x36f }; strings.ContainsFunc(a, separate) != strings.ContainsFunc(b, separate) {
		return Slug(a, len(a)+8) == Slug(b, len(b)+8)
	}
	return Label(a) == Label(b)
}

// Label is a slug that keeps the letters of every script, for tags and keys.
func Label(s string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(s), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r)
	}), "-")
}

// Unique returns each of items, as clean gives it, once, and none that is empty.
func Unique(items []string, clean func(string) string) []string {
	out, seen := []string{}, map[string]bool{}
	for _, item := range items {
		item = clean(item)
		if item != "" && !seen[item] {
			out = append(out, item)
			seen[item] = true
		}
	}
	return out
}

// Excerpt returns s, or its start and "..." if it is over limit characters.
func Excerpt(s string, limit int) string {
	if runes := []rune(s[:min(len(s), 4*limit+4)]); len(runes) > limit {
		return string(runes[:limit-3]) + "..."
	}
	return s
}
