package main

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"termlings/lib/app/records"
	"termlings/lib/sys/text"
)

const slugLength = 120

// slugOf returns the name of a page or a collection, of at most limit bytes. Latin
// letters lose their accents, and other scripts stay as they are written.
func slugOf(title string, limit int) string {
	var letters strings.Builder
	keepsMarks := false
	for _, r := range title {
		switch {
		case !unicode.IsMark(r):
			keepsMarks = unicode.IsLetter(r) && !unicode.Is(unicode.Latin, r)
			if keepsMarks {
				letters.WriteRune(r)
			} else {
				letters.WriteString(text.Fold(string(r)))
			}
		case keepsMarks && !unicode.Is(unicode.Variation_Selector, r):
			letters.WriteRune(r)
		}
	}
	slug := records.Label(letters.String())
	slug = strings.ToValidUTF8(slug[:min(len(slug), limit)], "")
	return cmp.Or(strings.TrimRight(slug, "-"), records.Slug(title, limit))
}

// bySlug takes a title in place of a slug too, and then never gives the entry of
// another title that has the same slug.
func bySlug(entries []entry, name string) (entry, bool) {
	slug := slugOf(name, slugLength)
	hasTitle := func(e entry) bool { return records.SpeltOut(name) && records.SameName(e.Title, name) }
	for _, matches := range []func(entry) bool{
		func(e entry) bool { return e.Slug == name },
		func(e entry) bool { return e.Slug == slug && hasTitle(e) },
		hasTitle,
		func(e entry) bool {
			return e.Slug == slug && (!records.SpeltOut(name) || slugOf(e.Title, slugLength) != slug)
		},
	} {
		if i := slices.IndexFunc(entries, matches); i >= 0 {
			return entries[i], true
		}
	}
	return entry{}, false
}
