package page

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"termlings/lib/proto/cdp"
	"termlings/lib/sys/jsonx"
)

// Roles, with a space on each side.
const (
	controlRoles = " button link textbox searchbox combobox checkbox radio switch slider spinbutton option tab treeitem " +
		"menuitem menuitemcheckbox menuitemradio DisclosureTriangle DisclosureTriangleGrouped "
	groupRoles = " banner navigation main complementary contentinfo search form region dialog alertdialog alert status " +
		"table grid menu menubar listbox tablist tabpanel radiogroup group toolbar tree heading "
	silentRoles = " InlineTextBox ListMarker "
)

const (
	textRole   = "text"
	maxNesting = 1000
)

func isOneOf(roles, role string) bool { return strings.Contains(roles, " "+role+" ") }

type axValue struct{ Value json.RawMessage }

func (v axValue) String() string {
	if v.Value == nil {
		return ""
	}
	return jsonx.Text(v.Value)
}

type axNode struct {
	NodeID            string
	Ignored           bool
	Role, Name, Value axValue
	Properties        []struct {
		Name  string
		Value axValue
	}
	ChildIDs         []string
	BackendDOMNodeID int
}

func (n *axNode) property(name string) string {
	for _, p := range n.Properties {
		if p.Name == name {
			return p.Value.String()
		}
	}
	return ""
}

// An item is a line of a snapshot, with those below it. One without a role only
// keeps two texts from being joined.
type item struct {
	Node
	node     node
	dom      *domNode
	children []*item
}

// A reader turns the accessibility trees of a tab's frames into items.
type reader struct {
	ctx    context.Context
	dom    map[string]map[int]*domNode // by session
	frames int
}

// A document is the accessibility tree of one frame.
type document struct {
	*reader
	frame *frame
	ax    map[string]*axNode
}

func (r *reader) read(ctx context.Context, f *frame) (items []*item, err error) {
	var tree struct{ Nodes []*axNode }
	if err := f.session.Call(ctx, "Accessibility.getFullAXTree", cdp.Params{"frameId": f.id}, &tree); err != nil || len(tree.Nodes) == 0 {
		return nil, err
	}
	if r.dom[f.session.ID] == nil {
		if r.dom[f.session.ID], err = readDOM(ctx, f.session, f.tab.ID); err != nil {
			return nil, err
		}
	}
	d := document{r, f, map[string]*axNode{}}
	for _, n := range tree.Nodes {
		d.ax[n.NodeID] = n
	}
	return tidy(d.below(tree.Nodes[0], 0)), context.Cause(r.ctx)
}

func (d document) below(n *axNode, nesting int) (items []*item) {
	for _, id := range n.ChildIDs {
		if child := d.ax[id]; child != nil && nesting < maxNesting {
			items = append(items, d.items(child, nesting+1)...)
		}
	}
	return items
}

// items returns what a node adds to its parent: itself, or only what it holds.
func (d document) items(n *axNode, nesting int) []*item {
	role, dom := n.Role.String(), d.dom[d.frame.session.ID][n.BackendDOMNodeID]
	if dom == nil {
		dom = &domNode{}
	}
	it := &item{Node: Node{Role: role, Text: n.Name.String(), Tag: dom.tag}, node: node{d.frame, n.BackendDOMNodeID}, dom: dom}
	editable := n.property("editable") != "" && n.property("focusable") == "true"
	switch {
	case isOneOf(silentRoles, role):
		return nil
	case n.Ignored && dom.tag != "input" && dom.tag != "textarea":
		return d.unwrap(it, d.below(n, nesting), false)
	case n.Ignored:
		return nil
	case role == "StaticText":
		it.Role, it.Tag = textRole, "#text"
	case role == "Iframe" || role == "IframePresentational":
		d.enter(it)
	case dom.tag == "input" || dom.tag == "textarea" || dom.tag == "select" || editable && role != "link":
		d.fillField(it, n)
	case isOneOf(controlRoles, role):
		it.Interactive = true
		it.Value = n.Value.String()
		it.States = statesOf(n)
		it.adopt(d.below(n, nesting))
		if strings.HasPrefix(role, "Disclosure") {
			it.Role = "button"
		} else if role == "link" {
			it.Href = n.property("url")
		}
	case role == "row":
		d.fillRow(it, n, nesting)
		if it.Text == "" && len(it.children) == 0 {
			return nil
		}
	case isOneOf(groupRoles, role), role == "image" && it.Text != "":
		it.adopt(d.below(n, nesting))
		it.Interactive = dom.invitesClicks() && !hasControl(it.children)
		if it.Text == "" && len(it.children) == 0 {
			return nil
		}
	default:
		return d.unwrap(it, d.below(n, nesting), true)
	}
	return []*item{it}
}

// unwrap returns the content of an element that has no role worth a line, unless
// it is made to be clicked.
func (d document) unwrap(it *item, content []*item, exposed bool) []*item {
	if it.dom.invitesClicks() && !hasControl(content) && (exposed || len(tidy(slices.Clone(content))) > 0) {
		it.Role, it.Interactive = "clickable", true
		it.adopt(content)
		return []*item{it}
	}
	if it.dom.isBlock() {
		return slices.Concat([]*item{{}}, content, []*item{{}})
	}
	return content
}

// fillRow makes a row one line with a place for each cell, so that columns can be
// counted, and keeps its controls below. A cell that holds more than a line's
// worth of parts makes it an ordinary group.
func (d document) fillRow(it *item, n *axNode, nesting int) {
	const mostParts = 6
	var cells []string
	var content, controls []*item
	plain := true
	for _, id := range n.ChildIDs {
		cell := d.ax[id]
		if cell == nil || nesting >= maxNesting {
			continue
		}
		parts := tidy(d.items(cell, nesting+1))
		if cell.Ignored && len(parts) == 0 {
			continue
		}
		var texts []string
		for _, part := range parts {
			texts = append(texts, cmp.Or(part.Value, part.Text))
			if part.Interactive {
				controls = append(controls, part)
			}
			plain = plain && len(part.children) == 0 && len(parts) <= mostParts
		}
		cells = append(cells, Shorten(squeeze(strings.Join(texts, " ")), maxText))
		content = append(content, parts...)
	}
	it.children = content
	if plain && len(content) > 0 {
		it.Text = strings.Join(cells, " | ")
		it.children = controls
	}
	it.Interactive = it.dom.invitesClicks()
}

func (d document) enter(it *item) {
	it.Role = "iframe"
	d.frames++
	if d.frames <= maxFrames {
		if read, _ := briefly(d.ctx, func(ctx context.Context) error {
			inner, err := d.frame.inner(ctx, cdp.Params{"backendNodeId": it.node.backend})
			if inner != nil {
				it.children, err = d.read(ctx, inner)
			}
			return err
		}); read {
			return
		}
	}
	it.States = []string{"unread"}
}

// fillField never looks inside a field for text, where a password would be.
func (d document) fillField(it *item, n *axNode) {
	it.Interactive = true
	it.Value = n.Value.String()
	it.States = statesOf(n)
	if kind := strings.ToLower(it.dom.attributes["type"]); it.Tag == "input" && (kind == "file" || !isOneOf(controlRoles, it.Role)) {
		it.Role = kind
	} else if !isOneOf(controlRoles+"listbox ", it.Role) {
		it.Role = "textbox"
	}
	if it.dom.holdsSecret() && it.Role == "textbox" {
		it.Role = "password"
	}
	if it.dom.holdsSecret() && it.Value != "" {
		it.Value = ""
		it.States = append(it.States, "filled")
	}
	if it.Tag == "select" {
		d.listOptions(it, n)
	}
}

func (d document) listOptions(it *item, n *axNode) {
	for _, id := range n.ChildIDs {
		switch child := d.ax[id]; {
		case child == nil:
		case child.Role.String() != "option":
			d.listOptions(it, child)
		case child.property("disabled") != "true":
			it.Options = append(it.Options, child.Name.String())
			if it.Role == "listbox" && child.property("selected") == "true" {
				it.Value = strings.TrimPrefix(it.Value+", "+child.Name.String(), ", ")
			}
		}
	}
}

func statesOf(n *axNode) (states []string) {
	for _, name := range []string{"checked", "pressed", "selected", "expanded", "required", "invalid", "readonly", "disabled", "focused"} {
		switch value := n.property(name); {
		case value == "true":
			states = append(states, name)
		case value == "mixed":
			states = append(states, value)
		case value == "false" && name == "checked":
			states = append(states, "unchecked")
		}
	}
	return states
}

func hasControl(items []*item) bool {
	return slices.ContainsFunc(items, func(it *item) bool { return it.Interactive || hasControl(it.children) })
}

func isText(it *item) bool { return it.Role == textRole }

// adopt makes content the item's children, less what its own text says already.
// A nameless control that holds only text becomes that text.
func (it *item) adopt(content []*item) {
	content = tidy(content)
	onlyText := !slices.ContainsFunc(content, func(child *item) bool { return !isText(child) })
	if onlyText && it.Text == "" && (it.Interactive || it.Role == "alert" || it.Role == "status") {
		var texts []string
		for _, child := range content {
			texts = append(texts, child.Text)
		}
		it.Text = strings.Join(texts, " | ")
		return
	}
	name := squeeze(it.Text + " " + it.Value)
	it.children = slices.DeleteFunc(content, func(child *item) bool {
		return !child.Interactive && len(child.children) == 0 && child.Role != "row" && strings.Contains(name, squeeze(child.Text)) && name != ""
	})
}

func squeeze(s string) string { return strings.Join(strings.Fields(s), " ") }

// tidy joins neighbouring texts, and drops those that only repeat the name of the
// control beside them.
func tidy(items []*item) (kept []*item) {
	var joined []*item
	for start, end := 0, 0; start < len(items); start = max(end, start+1) {
		var run strings.Builder
		for end = start; end < len(items) && isText(items[end]); end++ {
			run.WriteString(items[end].Text)
		}
		it := *items[start]
		if isText(&it) {
			it.Text = squeeze(run.String())
		}
		if it.Role != "" && (it.Text != "" || !isText(&it)) {
			joined = append(joined, &it)
		}
	}
	for i, it := range joined {
		labels := func(j int) bool {
			return j >= 0 && j < len(joined) && joined[j].Interactive && squeeze(joined[j].Text) == it.Text
		}
		if !isText(it) || !labels(i-1) && !labels(i+1) {
			kept = append(kept, it)
		}
	}
	return kept
}
