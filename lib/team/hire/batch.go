package hire

import (
	"errors"

	"termlings/lib/sys/cli"
	"termlings/lib/team/roster"
)

// A Batch is the outcome of adding several agents.
type Batch struct {
	Added []Summary `json:"added"`
	// Skipped are the slugs that were taken.
	Skipped []string `json:"skipped"`
}

// Note records the result of adding one agent. It returns any error but that of
// a slug that is taken.
func (b *Batch) Note(m roster.Member, err error) error {
	var taken exists
	switch {
	case errors.As(err, &taken):
		b.Skipped = append(b.Skipped, taken.slug)
	case err != nil:
		return err
	default:
		b.Added = append(b.Added, Summarise(m))
	}
	return nil
}

// Print lists the batch for people.
func (b Batch) Print(c *cli.Call) {
	var rows [][]any
	for _, agent := range b.Added {
		rows = append(rows, []any{"", cli.Bold(agent.Slug), agent.Name, agent.Title})
	}
	for _, slug := range b.Skipped {
		rows = append(rows, []any{"", slug, "", cli.Dim("already there, left as it is")})
	}
	c.Table(nil, rows)
}
