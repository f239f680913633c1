// Usage shows what agents' model requests have cost, and sets the budget.
package main

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"termlings/lib/model/prices"
	"termlings/lib/sys/cli"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/text"
	"termlings/lib/sys/when"
	"termlings/lib/team/gate"
	"termlings/lib/team/usage"
)

func main() {
	gate.Main(cli.Tool{Name: "usage", Summary: "the tokens and money that the team has spent", Default: "show", Related: []string{"brief", "proxy"}, Actions: []cli.Action{
		{Name: "show", Summary: "sum tokens and cost by agent, model, task or day", Run: gate.Do(show),
			Examples: []string{"termlings usage", "termlings usage developer --since today --by task"}},
		{Name: "budget", Summary: "show today's caps, or set one", Run: gate.Do(budget),
			Examples: []string{"termlings usage budget --usd 20", "termlings usage budget developer --tokens 5e6"}},
	}})
}

type showInput struct {
	Agent string `cli:"agent,arg" names:"agent" help:"only that agent"`
	Since string `cli:"since" value:"WHEN" default:"7d" help:"a length of time, such as 12h, or a date"`
	By    string `cli:"by" default:"agent" choices:"agent,model,task,day" help:"what a row stands for"`
}

// A group is what a row stands for. Agent is empty if the row has several.
type group struct {
	Agent string `json:"agent"`
	Model string `json:"model,omitempty"`
	Task  string `json:"task,omitempty"`
	Day   string `json:"day,omitempty"`
}

// sparkWidth is how many parts of the period a sparkline has.
const sparkWidth = 14

type row struct {
	group
	usage.Total

	// course has the tokens of each part of the period.
	course [sparkWidth]int64
}

func (in showInput) groupOf(r usage.Record) group {
	switch in.By {
	case "model":
		return group{Agent: in.Agent, Model: r.Model}
	case "task":
		return group{Agent: in.Agent, Task: r.Task}
	case "day":
		return group{Agent: in.Agent, Day: time.UnixMilli(r.TS).Format(time.DateOnly)}
	}
	return group{Agent: r.Agent}
}

func show(c *gate.Call, in showInput) error {
	if in.Agent != "" {
		agent, err := c.Agent(in.Agent)
		if err != nil {
			return err
		}
		if err := c.Caller.May("read another's usage", agent.Address()); err != nil {
			return err
		}
		in.Agent = agent.Slug
	}
	now := time.Now()
	since, err := when.Since(in.Since, now)
	if err != nil {
		return err
	}
	table, err := prices.Load()
	if err != nil {
		return err
	}
	charge := c.Caller.Charge()
	groups := map[group]*row{}
	all := &row{Total: usage.NewTotal()}
	for r, err := range usage.Since(c.WS, since) {
		if err != nil {
			return err
		}
		if in.Agent != "" && r.Agent != in.Agent || !charge.Has("agent:"+r.Agent) {
			continue
		}
		key := in.groupOf(r)
		if groups[key] == nil {
			groups[key] = &row{group: key}
		}
		part := min(sparkWidth*(r.TS-since.UnixMilli())/max(now.Sub(since).Milliseconds(), 1), sparkWidth-1)
		for _, sum := range []*row{groups[key], all} {
			sum.Total = sum.Plus(r, table)
			sum.course[part] += r.Total()
		}
	}
	rows := slices.SortedFunc(maps.Values(groups), func(a, b *row) int {
		return cmp.Or(cmp.Compare(a.Day, b.Day), cmp.Compare(b.PricedUSD, a.PricedUSD), cmp.Compare(b.Tokens.Total(), a.Tokens.Total()), cmp.Compare(a.label(), b.label()))
	})
	return c.Print(rows, func() { printRows(c, in.By, rows, all, since) })
}

func (g group) label() string { return cmp.Or(g.Day, g.Model, g.Task, g.Agent) }

func printRows(c *gate.Call, by string, rows []*row, all *row, since time.Time) {
	if len(rows) == 0 {
		diag.Notef("no model request is on record since %s", cli.Clock(since.UnixMilli()))
		return
	}
	line := func(label any, r *row) []any {
		count := func(n int64) any { return cli.Right(usage.Short(n)) }
		return []any{label, r.Requests, count(r.Input), count(r.Output), count(r.CacheRead), count(r.CacheWrite), cli.Right(r.Cost()), sparkline(r.course[:])}
	}
	var cells [][]any
	for _, r := range rows {
		label := r.label()
		if by == "task" {
			label = cmp.Or(r.Task, "no task")
		}
		cells = append(cells, line(label, r))
	}
	if len(rows) > 1 {
		cells = append(cells, line(cli.Bold("total"), all))
	}
	c.Table([]string{strings.ToUpper(by), "REQUESTS", "INPUT", "OUTPUT", "CACHE READ", "CACHE WRITE", "COST", "SINCE " + cli.Clock(since.UnixMilli())}, cells)
	if gauges, _ := visibleGauges(c); len(gauges) > 0 {
		c.Printf("\n")
		printGauges(c, gauges)
	}
	c.Flush()
	if slices.Contains(all.Estimated, usage.Transcript) {
		diag.Notef("~ is an estimate at list prices, from the transcripts of an agent that uses a subscription or has no sandbox")
	}
	if slices.Contains(all.Estimated, usage.Uncounted) {
		diag.Notef("~ includes answers that were cut or came with no count, whose tokens are estimated from their size")
	}
	if len(all.Unpriced) > 0 {
		diag.Notef("there is no price for %s: %s", text.Some(all.Unpriced, 5), prices.HowToPrice(all.Unpriced[0]))
	}
}

func sparkline(values []int64) string {
	bars := []rune("▁▂▃▄▅▆▇█")
	var line strings.Builder
	for _, value := range values {
		if value <= 0 {
			line.WriteRune('·')
		} else {
			line.WriteRune(bars[value*int64(len(bars)-1)/slices.Max(values)])
		}
	}
	return line.String()
}
