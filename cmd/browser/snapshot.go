package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"sort"
	"strings"
	"unicode/utf8"

	"termlings/cmd/browser/internal/holder"
	"termlings/cmd/browser/internal/page"
	"termlings/cmd/browser/internal/store"
	"termlings/lib/sys/cli"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/jsonx"
	"termlings/lib/sys/text"
)

const (
	defaultDepth, maxDepth = 3, 10
	// treeTokens is the default size of a tree, which a model reads. JSON is for
	// programs, and is whole unless a size is given.
	treeTokens = 4000
	minTokens  = 200
	bodyText   = 5000
)

type snapshotInput struct {
	Tree        bool `cli:"tree" help:"print a tree, the fewest tokens, even into a pipe or a file"`
	Interactive bool `cli:"interactive" help:"only what has a ref"`
	Compact     bool `cli:"compact" help:"one level, as --depth 1"`
	Depth       int  `cli:"depth" min:"1" help:"how many levels: 3, and at most 10; what lies deeper moves up"`
	MaxTokens   int  `cli:"maxTokens" min:"200" help:"about how many tokens to print at most: 4000, and no limit for JSON"`
	Offset      int  `cli:"offset" min:"0" help:"skip this many nodes, to go on where a snapshot was cut"`
	outInput
	onTab
}

// A view is a snapshot, or the part of it that fits.
type view struct {
	Title       string      `json:"title"`
	URL         string      `json:"url"`
	Text        string      `json:"text"`
	Interactive []control   `json:"interactive"`
	Nodes       []page.Node `json:"nodes"`
	// Omitted counts the nodes after these, which start at the offset Next.
	Omitted int `json:"omitted,omitempty"`
	Next    int `json:"next,omitempty"`
	// Errors are the first of the page's, which may say why it is empty.
	Errors []page.Message `json:"errors,omitempty"`
}

type control struct {
	Ref      string `json:"ref"`
	Tag      string `json:"tag"`
	Text     string `json:"text"`
	Selector string `json:"selector"`
	Href     string `json:"href,omitempty"`
}

func (c *call) snapshot(on onTab, o store.SnapshotOptions) (view, error) {
	shape := page.Shape{Depth: min(max(cmp.Or(o.Depth, defaultDepth), 1), maxDepth), Interactive: o.Interactive}
	if o.Compact {
		shape.Depth = 1
	}
	reply, err := c.ask(on, holder.Request{Op: holder.Snapshot, Shape: shape})
	if !c.JSON {
		for _, line := range errorLines(reply.Place) {
			diag.Notef("%s", line)
		}
	}
	return view{Errors: reply.Errors, Title: reply.Title, URL: reply.URL, Text: page.Shorten(reply.Content.Text, bodyText), Nodes: reply.Nodes}, err
}

func snapshot(c *call, in snapshotInput) error {
	if in.Tree && c.JSON {
		return errors.New("give --tree or --json, not both")
	}
	c.deed = deed{command: "snapshot", text: "took a snapshot", quiet: true}
	whole, err := c.snapshot(in.onTab, store.SnapshotOptions{Compact: in.Compact, Interactive: in.Interactive, Depth: in.Depth})
	// Termlings 0.3.19 prints JSON without --json, and scripts rely on that.
	isTree := in.Tree || !c.JSON && in.Out == "" && cli.IsTerminal(os.Stdout)
	render, budget := view.json, in.MaxTokens
	if isTree {
		render = view.tree
		budget = cmp.Or(budget, treeTokens)
	}
	switch part := whole.fit(in.Offset, budget, render); {
	case err != nil:
		return err
	case in.Out != "":
		return c.save(in.Out, []byte(render(part)))
	case !isTree:
		if !c.JSON && c.actor.IsAgent() && tokens(render(part)) > treeTokens {
			diag.Notef("to read the page yourself, --tree takes far fewer tokens")
		}
		return c.PrintJSON(part)
	default:
		c.Printf("%s", render(part))
		return nil
	}
}

// tokens takes four ASCII characters, or any one other, for a token.
func tokens(s string) int {
	quarters := 0
	for _, r := range s {
		quarters++
		if r >= utf8.RuneSelf {
			quarters += 3
		}
	}
	return (quarters + 3) / 4
}

// fit returns the most nodes from offset on that render within budget, where 0
// is no limit.
func (v view) fit(offset, budget int, render func(view) string) view {
	offset = min(offset, len(v.Nodes))
	rest := v.Nodes[offset:]
	if budget == 0 {
		return v.with(rest, len(rest), offset)
	}
	fits := func(count int) bool { return tokens(render(v.with(rest, count, offset))) <= budget }
	// The nodes matter most, so the head gives way until it takes half.
	for most := bodyText; most > 1 && tokens(render(v.with(rest, 0, offset))) > budget/2 && !fits(len(rest)); most /= 2 {
		v.Errors = nil
		v.Text = page.Shorten(v.Text, most)
		v.Title = page.Shorten(v.Title, most)
		v.URL = page.Shorten(v.URL, most)
	}
	if fits(len(rest)) {
		return v.with(rest, len(rest), offset)
	}
	count := max(0, sort.Search(len(rest), func(count int) bool { return !fits(count) })-1)
	// A node that is too large by itself is cut down, or nothing would get past it.
	for most := 64; count == 0 && most > 0 && len(rest) > 0; most /= 2 {
		n := rest[0]
		n.Text = page.Shorten(n.Text, most)
		n.Value = page.Shorten(n.Value, most)
		n.Options = nil
		n.Selector = ""
		n.Href = ""
		rest = slices.Concat([]page.Node{n}, rest[1:])
		if fits(1) {
			count = 1
		}
	}
	return v.with(rest, count, offset)
}

func (v view) with(nodes []page.Node, count, offset int) view {
	v.Nodes = nodes[:count]
	v.Omitted = len(nodes) - count
	if v.Omitted > 0 {
		v.Next = offset + count
	}
	for _, n := range v.Nodes {
		if n.Interactive {
			v.Interactive = append(v.Interactive, control{n.Ref, n.Tag, n.Text, n.Selector, n.Href})
		}
	}
	return v
}

func (v view) json() string {
	data, _ := jsonx.Indent(v) // it holds nothing that can fail
	return string(data)
}

// tree quotes all that a page wrote, so that none of it can pass for a ref or a line.
func (v view) tree() string {
	var out strings.Builder
	fmt.Fprintf(&out, "page %s <%s>\n", quote(v.Title), page.Shorten(v.URL, 300))
	for _, n := range v.Nodes {
		var words []string
		add := func(word string, wanted bool) {
			if wanted {
				words = append(words, word)
			}
		}
		add(n.Ref, n.Ref != "")
		add(n.Role, n.Role != "text")
		add(quote(n.Text), n.Text != "")
		add("to "+quote(page.Shorten(n.Href, 100)), n.Href != "" && n.Text == "")
		add("= "+quote(n.Value), n.Value != "")
		add("("+strings.Join(n.States, ", ")+")", len(n.States) > 0)
		for i, option := range n.Options {
			add("options:", i == 0)
			add(quote(option), true)
		}
		fmt.Fprintf(&out, "%s%s\n", strings.Repeat("  ", n.Depth), strings.Join(words, " "))
	}
	if v.Omitted > 0 {
		fmt.Fprintf(&out, "… %d more: --offset %d\n", v.Omitted, v.Next)
	}
	return text.Safe(out.String())
}

func quote(s string) string {
	return `"` + strings.ReplaceAll(strings.ReplaceAll(text.Line(s), `\`, `\\`), `"`, `\"`) + `"`
}
