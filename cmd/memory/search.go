package main

import (
	"termlings/lib/app/records"
	"termlings/lib/sys/cli"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/text"
	"termlings/lib/team/gate"
)

type searchInput struct {
	Query      string `cli:"query,rest,required" help:"the words to look for"`
	Collection string `cli:"collection" help:"only this collection"`
	records.Page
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
	hits := records.CutRanking(c.Call, rank(all, in.Query), in.Page)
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
