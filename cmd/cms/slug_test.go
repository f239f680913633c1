package main

import (
	"strings"
	"testing"
	"unicode/utf8"
)

func TestASlugKeepsTheLettersOfItsTitle(t *testing.T) {
	for title, want := range map[string]string{
		"Über uns":              "uber-uns",
		"U\u0308ber uns":        "uber-uns",
		"Новый год: ёлки!":      "новый-год-ёлки",
		"会社概要・ガイド":              "会社概要-ガイド",
		"Ｇｏ入門　２":                "go入門-2",
		"Καλός λόγος":           "καλός-λόγος",
		"हिन्दी समाचार":         "हिन्दी-समाचार",
		"\u2764\ufe0f ../Love":  "love",
		strings.Repeat("語", 50): strings.Repeat("語", 13),
		" ":                     "",
	} {
		if got := slugOf(title, 40); got != want {
			t.Errorf("%q gave %q, not %q", title, got, want)
		}
	}
}

func FuzzSlug(f *testing.F) {
	f.Add("🎉")
	f.Add("Итоги/2027 \u202e.")
	f.Fuzz(func(t *testing.T, title string) {
		slug := slugOf(title, 40)
		if len(slug) > 40 || !utf8.ValidString(slug) || strings.ContainsAny(slug, "/. \x00\u202e") || (slug == "") != (strings.TrimSpace(title) == "") {
			t.Errorf("%q gave %q", title, slug)
		}
	})
}
