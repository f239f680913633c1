package records

import (
	"cmp"
	"math"
	"slices"
	"time"

	"termlings/lib/sys/cli"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
)

// A Page is the inputs by which every list is paged.
type Page struct {
	Limit  int  `cli:"limit" min:"1" help:"how many to show; without it, --json gives all"`
	Offset int  `cli:"offset" min:"0" help:"how many to pass over first"`
	All    bool `cli:"all" help:"show the whole list"`
}

const listSize, rankingSize = 25, 10

// size never cuts JSON unasked, since a bare array cannot say that there is more.
func (p Page) size(c *cli.Call, usual int) int {
	if c.JSON || p.All {
		usual = math.MaxInt
	}
	return cmp.Or(p.Limit, usual)
}

// Cut returns one page of all, and says on standard error if that is not all.
func Cut[T any](c *cli.Call, all []T, p Page) []T {
	from := min(p.Offset, len(all))
	to := from + min(p.size(c, listSize), len(all)-from)
	if to < len(all) {
		diag.Notef("showing %d to %d of %d; --offset %[2]d shows the next, and --all every one", from+1, to, len(all))
	} else if from == len(all) && from > 0 {
		diag.Notef("there are only %d", len(all))
	}
	return all[from:to]
}

// CutRanking is [Cut] with the shorter pages of a ranking.
func CutRanking[T any](c *cli.Call, all []T, p Page) []T {
	p.Limit = p.size(c, rankingSize)
	return Cut(c, all, p)
}

// Newest returns one page of the log at path, newest first, reading only its end.
func Newest[T any](c *cli.Call, path string, p Page) (page []T, err error) {
	passed := 0
	for entry, err := range disk.ReadLogBackward[T](path) {
		switch {
		case err != nil:
			return nil, err
		case passed < p.Offset:
			passed++
		case len(page) == p.size(c, listSize):
			diag.Notef("there are more; --offset %d shows the next", p.Offset+len(page))
			return page, nil
		default:
			page = append(page, entry)
		}
	}
	return page, nil
}

// Print prints a list as JSON, or for people as a table with row for each item.
func Print[T any](c *cli.Call, items []T, header []string, row func(T) []any) error {
	return c.Print(items, func() {
		if len(items) == 0 {
			diag.Notef("nothing to show")
		}
		rows := make([][]any, len(items))
		for i, item := range items {
			rows[i] = row(item)
		}
		c.Table(header, rows)
	})
}

// Fields prints the pairs of labels and values whose value is not empty.
func Fields(c *cli.Call, pairs ...string) {
	var rows [][]any
	for pair := range slices.Chunk(pairs, 2) {
		if pair[1] != "" {
			rows = append(rows, []any{cli.Dim(pair[0]), pair[1]})
		}
	}
	c.Table(nil, rows)
}

// Clock is cli.Clock that gives "" for a time that is not set.
func Clock(ms int64) string {
	if ms == 0 {
		return ""
	}
	return cli.Clock(ms)
}

// ISO writes a stored time as JavaScript does.
func ISO(ms int64) string { return time.UnixMilli(ms).UTC().Format("2006-01-02T15:04:05.000Z") }

// Now returns the present as records hold it.
func Now() int64 { return time.Now().UnixMilli() }
