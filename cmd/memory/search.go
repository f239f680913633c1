package main

import (
	"cmp"
	"slices"
	"strings"

	"termlings/lib/app/records"
	"termlings/lib/sys/cli"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/text"
	"termlings/lib/team/gate"
)

type searchInput struct {
	Query      string `cli:"query,rest,required" help:"the words to look for"`
	Collection string `cli:"collection" help:"only this collection"`
	records.ShortPage
}

type hit struct {
	ID         string   `json:"id"`
	Collection string   `json:"collection"`
	Slug       string   `json:"slug"`
	Title      string   `json:"title,omitempty"`
	Score      int      `json:"score"`
	Snippet    string   `json:"snippet"`
	Tags       []string `json:"tags"`
}

func search(c *gate.Call, in searchInput) error {
	all, err := readAll(c.WS, in.Collection)
	if err != nil {
		return err
	}
	words := strings.Fields(strings.ToLower(in.Query))
	var hits []hit
	for _, m := range all {
		if points := score(m, words); points > 0 {
			hits = append(hits, hit{m.ID, m.Collection, m.Slug, m.Title, points, m.Text, m.Tags})
		}
	}
	slices.SortFunc(hits, func(a, b hit) int {
		if a.Score != b.Score {
			return cmp.Compare(b.Score, a.Score)
		}
		return text.Compare(a.Slug, b.Slug)
	})
	hits = records.Cut(hits, records.Page(in.ShortPage))
	for i := range hits {
		hits[i].Snippet = records.Excerpt(hits[i].Snippet, 160)
	}
	return c.Print(hits, func() {
		if len(hits) == 0 {
			diag.Notef("nothing matches")
		}
		for _, h := range hits {
			c.Printf("%s  %s  %s\n  %s\n", h.ID, cli.Dim(h.Collection), cli.Bold(text.Line(h.Title)), text.Line(h.Snippet))
		}
	})
}

// score matches parts of words, so it works in scripts that write no spaces.
func score(m memory, words []string) (points int) {
	const inTitle, inTag, anywhere = 5, 4, 2
	title := strings.ToLower(m.Title)
	tags := strings.ToLower(strings.Join(m.Tags, " "))
	body := strings.ToLower(m.Text)
	for _, word := range words {
		before := points
		if strings.Contains(title, word) {
			points += inTitle
		}
		if strings.Contains(tags, word) {
			points += inTag
		}
		if points > before || strings.Contains(body, word) {
			points += anywhere
		}
	}
	return points
}
