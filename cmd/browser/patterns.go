package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"termlings/cmd/browser/internal/holder"
	"termlings/cmd/browser/internal/page"
	"termlings/cmd/browser/internal/store"
	"termlings/lib/sys/cli"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/jsonx"
	"termlings/lib/sys/text"
)

const (
	mostFilters = 20
	longestWait = 60_000
)

func listPatterns(c *call, _ cli.None) error {
	patterns, err := store.Patterns(c.WS)
	if err != nil {
		return err
	}
	return c.Print(patterns, func() {
		if len(patterns) == 0 {
			c.Printf("No pattern is saved.\n")
			return
		}
		var rows [][]any
		for _, p := range patterns {
			rows = append(rows, []any{p.ID, text.Cut(p.Steps.Navigate, 60), text.Cut(text.Line(cmp.Or(p.Description, p.Name)), 60)})
		}
		c.Table([]string{"PATTERN", "ADDRESS", "DESCRIPTION"}, rows)
	})
}

type patternInput struct {
	ID string `cli:"id,arg,required" help:"the pattern"`
}

func viewPattern(c *call, in patternInput) error {
	p, err := store.ReadPattern(c.WS, in.ID)
	if err != nil {
		return err
	}
	return c.PrintJSON(p)
}

type saveInput struct {
	patternInput
	Navigate    string                 `cli:"navigate,required" value:"URL" help:"the address, in which {KEY} stands for a parameter"`
	Name        string                 `cli:"name" help:"a name for people"`
	Description string                 `cli:"description" help:"what it gets"`
	Sites       []string               `cli:"sites,commas" help:"the sites that it is for"`
	WaitMS      int64                  `cli:"waitMs" default:"2000" min:"0" help:"how long to wait once the page has loaded"`
	Filters     []store.Filter         `cli:"filters" sample:"[{\"name\": \"title\", \"jq\": \".title\"}]" help:"jq programs to run on the snapshot"`
	Snapshot    *store.SnapshotOptions `cli:"snapshotOptions" sample:"{\"interactive\": true}" help:"compact, interactive, depth and maxTokens"`
	Usage       string                 `cli:"usage" help:"an example call"`
}

func savePattern(c *call, in saveInput) error {
	steps := store.Steps{Navigate: in.Navigate, WaitMS: in.WaitMS, Snapshot: in.Snapshot, Filters: in.Filters}
	given, _ := jsonx.Marshal([]any{steps, in.Name, in.Description, in.Sites, in.Usage})
	if err := cmp.Or(text.Limit("the pattern", string(given), text.MaxBody), checkSteps(steps)); err != nil {
		return err
	}
	if !strings.HasPrefix(in.Navigate, "{") {
		sample, _ := fill(in.Navigate, func(string) (string, bool) { return "1.1", true })
		if _, err := page.Address(strings.Replace(sample, ":1.1", ":1", 1), true); err != nil {
			return err
		}
	}
	for _, filter := range in.Filters {
		if err := checkFilter(filter.JQ); err != nil {
			return fmt.Errorf("the filter %q: %w", filter.Name, err)
		}
	}
	var saved store.Pattern
	if err := store.UpdatePattern(c.WS, in.ID, func(p *store.Pattern, found bool) error {
		if err := c.Caller.May("replace a pattern of "+cmp.Or(p.AddedBy, "the operator"), p.AddedBy, "agent:"+p.AddedBy); found && err != nil {
			return err
		}
		steps.Unknown = p.Steps.Unknown
		p.ID = in.ID
		p.Name = cmp.Or(in.Name, in.ID)
		p.Sites = in.Sites
		p.Description = in.Description
		p.Steps = steps
		p.Usage = in.Usage
		p.AddedBy = cmp.Or(p.AddedBy, c.actor.Address())
		p.CreatedAt = cmp.Or(p.CreatedAt, time.Now().UTC().Format("2006-01-02T15:04:05.000Z"))
		saved = *p
		return nil
	}); err != nil {
		return err
	}
	return c.Done(saved, "saved the pattern %s", in.ID)
}

func checkSteps(steps store.Steps) error {
	switch {
	case len(steps.Filters) > mostFilters:
		return fmt.Errorf("a pattern may have %d filters, not %d", mostFilters, len(steps.Filters))
	case steps.WaitMS < 0 || steps.WaitMS > longestWait:
		return fmt.Errorf("a pattern may wait from 0 to %d milliseconds, not %d", longestWait, steps.WaitMS)
	}
	return nil
}

// fill puts values for the {KEY}s of an address. One at the very start is an
// address itself. Any other is escaped, and cannot add a parameter or a fragment.
func fill(address string, value func(key string) (string, bool)) (string, error) {
	const keyLetters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
	parts := strings.Split(address, "{")
	filled := parts[0]
	for i, part := range parts[1:] {
		key, after, closed := strings.Cut(part, "}")
		if !closed || key == "" || strings.Trim(key, keyLetters) != "" {
			filled += "{" + part
			continue
		}
		given, found := value(key)
		if !found {
			return "", diag.Hint(fmt.Errorf("the pattern needs a value for {%s}", key), "add %s=VALUE", key)
		}
		if i > 0 || parts[0] != "" {
			given = strings.NewReplacer("+", "%20", "%2F", "/", "%3A", ":").Replace(url.QueryEscape(given))
		}
		filled += given + after
		if len(filled) > text.MaxBody {
			return "", errors.New("the address is too long")
		}
	}
	return filled, nil
}

type executeInput struct {
	patternInput
	Values map[string]string `cli:"values,rest" help:"a value for each {KEY} of the address"`
	outInput
	onTab
}

type execution struct {
	Pattern     string            `json:"pattern"`
	ResolvedURL string            `json:"resolvedUrl"`
	Params      map[string]string `json:"params"`
	Snapshot    view              `json:"snapshot"`
	Filters     []filtered        `json:"filters"`
}

type filtered struct {
	Name   string          `json:"name"`
	JQ     string          `json:"jq"`
	Output json.RawMessage `json:"output,omitempty"`
	Error  string          `json:"error,omitempty"`
}

func executePattern(c *call, in executeInput) error {
	p, err := store.ReadPattern(c.WS, in.ID)
	if err = cmp.Or(err, checkSteps(p.Steps)); err != nil {
		return err
	}
	c.deed = deed{command: "patterns-execute", text: "ran the pattern " + p.ID, args: []string{p.ID}}
	result := execution{Pattern: p.ID, Params: in.Values}
	if result.ResolvedURL, err = fill(p.Steps.Navigate, func(key string) (string, bool) { value, found := in.Values[key]; return value, found }); err != nil {
		return err
	}
	// For the operator too, since an agent may have written the pattern.
	if result.ResolvedURL, err = page.Address(result.ResolvedURL, true); err != nil {
		return err
	}
	if result.Snapshot, err = c.visit(in.onTab, result.ResolvedURL, p.Steps); err != nil {
		return err
	}
	input := result.Snapshot.json()
	for _, filter := range p.Steps.Filters {
		outcome := filtered{Name: filter.Name, JQ: filter.JQ}
		if outcome.Output, err = c.runFilter(filter.JQ, input); err != nil {
			outcome.Error = err.Error()
			diag.Warnf("the filter %q failed: %v", filter.Name, err)
		}
		result.Filters = append(result.Filters, outcome)
	}
	if in.Out == "" {
		return c.PrintJSON(result)
	}
	data, err := jsonx.Indent(result)
	if err != nil {
		return err
	}
	return c.save(in.Out, data)
}

func (c *call) visit(on onTab, address string, steps store.Steps) (view, error) {
	reply, err := c.ask(on, holder.Request{Op: holder.Navigate, Target: address})
	if err != nil {
		return view{}, err
	}
	time.Sleep(time.Duration(steps.WaitMS) * time.Millisecond)
	options := *cmp.Or(steps.Snapshot, &store.SnapshotOptions{})
	on.Tab = reply.TabID
	if options.MaxTokens != 0 {
		options.MaxTokens = max(options.MaxTokens, minTokens)
	}
	whole, err := c.snapshot(on, options)
	return whole.fit(0, options.MaxTokens, view.json), err
}
