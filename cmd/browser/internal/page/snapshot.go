package page

import (
	"cmp"
	"context"
	"fmt"

	"termlings/lib/sys/text"
)

const (
	maxText    = 140
	maxRow     = 1000
	maxHref    = 2000
	maxOptions = 25
	maxNodes   = 20000
)

// A Node is one line of a snapshot. Those below it follow it, with a greater depth.
type Node struct {
	Ref         string   `json:"ref,omitempty"`
	Role        string   `json:"role"`
	Tag         string   `json:"tag"`
	Text        string   `json:"text"`
	Value       string   `json:"value,omitempty"`
	Href        string   `json:"href,omitempty"`
	States      []string `json:"states,omitempty"`
	Options     []string `json:"options,omitempty"`
	Selector    string   `json:"selector"`
	Interactive bool     `json:"interactive"`
	Depth       int      `json:"depth"`
	Children    int      `json:"children"`
}

// A Shape says how much of a page a snapshot has.
type Shape struct {
	// Depth is the number of levels. What lies deeper moves up to the last.
	Depth int `json:"depth"`
	// Interactive leaves out all that has no ref.
	Interactive bool `json:"interactive"`
}

// Snapshot returns the page's accessibility tree, in reading order. An element
// keeps its ref for as long as it is in every snapshot, and no ref is used twice.
func (t *Tab) Snapshot(ctx context.Context, shape Shape) ([]Node, error) {
	items, err := t.survey(ctx)
	nodes, _ := shape.flatten(nil, items, 0)
	return nodes, err
}

// survey reads the page, and names its controls.
func (t *Tab) survey(ctx context.Context) ([]*item, error) {
	if err := t.arrive(ctx); err != nil {
		return nil, err
	}
	var before, after progress
	t.locked(func() { before = t.progress })
	items, err := (&reader{ctx: ctx, dom: map[string]map[int]*domNode{}}).read(ctx, t.top())
	t.locked(func() {
		after = t.progress
		if err == nil && after.committed == before.committed {
			t.refs = t.name(items)
		}
	})
	if after.committed != before.committed && ctx.Err() == nil {
		return t.survey(ctx) // half of it was of another document
	}
	return items, err
}

// name gives a ref to each control.
func (t *Tab) name(items []*item) map[int]node {
	type identity struct {
		frame   string
		backend int
	}
	known, refs := map[identity]int{}, map[int]node{}
	for number, n := range t.refs {
		known[identity{n.frame.id, n.backend}] = number
	}
	var visit func([]*item)
	visit = func(items []*item) {
		for _, it := range items {
			if it.Interactive {
				number := known[identity{it.node.frame.id, it.node.backend}]
				if number == 0 {
					t.browser.lastRef++
					number = t.browser.lastRef
				}
				it.Ref = fmt.Sprint("r", number)
				refs[number] = it.node
			}
			visit(it.children)
		}
	}
	visit(items)
	return refs
}

// flatten appends items to nodes, and says how many it put at depth.
func (s Shape) flatten(nodes []Node, items []*item, depth int) (_ []Node, count int) {
	for _, it := range items {
		if len(nodes) >= maxNodes {
			break
		}
		nests := depth+1 < s.Depth && !s.Interactive
		listed := it.Interactive || !s.Interactive && (nests || it.Text != "" || len(it.children) == 0)
		if listed {
			nodes = append(nodes, it.line(depth))
			count = count + 1
		}
		var below int
		if nests {
			parent := len(nodes) - 1
			nodes, below = s.flatten(nodes, it.children, depth+1)
			nodes[parent].Children = below
		} else {
			nodes, below = s.flatten(nodes, it.children, depth)
			count += below
		}
	}
	return nodes, count
}

func (it *item) line(depth int) Node {
	short := func(s string) string { return Shorten(squeeze(s), maxText) }
	n := it.Node
	n.Depth = depth
	n.Selector = it.dom.selector()
	n.Options = nil
	n.Role = short(n.Role)
	n.Tag = short(n.Tag)
	n.Text = short(n.Text)
	n.Value = short(n.Value)
	n.Href = Shorten(n.Href, maxHref)
	if n.Role == "row" { // each of its cells has been cut
		n.Text = Shorten(squeeze(it.Text), maxRow)
	} else if n.Interactive && n.Text == "" && n.Href == "" && len(it.children) == 0 { // an icon, or a field without a label
		n.Text = short(cmp.Or(it.dom.attributes["name"], it.dom.attributes["id"]))
	}
	for _, option := range it.Options[:min(len(it.Options), maxOptions)] {
		n.Options = append(n.Options, short(option))
	}
	if more := len(it.Options) - maxOptions; more > 0 {
		n.Options = append(n.Options, "… and "+text.Count(more, "other"))
	}
	return n
}

// Shorten cuts s to at most that many code points, the last then an ellipsis.
// Cutting by width would let text of no width through at any length.
func Shorten(s string, most int) string {
	count, last := 0, 0
	for i := range s {
		count++
		if count > most {
			return s[:last] + "…"
		}
		last = i
	}
	return s
}
