package page

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"termlings/lib/proto/cdp"
)

// A domNode is what the accessibility tree does not say about a node.
type domNode struct {
	parent     *domNode
	tag        string // "" for anything but an element
	attributes map[string]string
	nth        int // among the siblings with its tag
	// plain is whether a selector on the tab's document can reach it.
	plain, uniqueID bool
	display, cursor string
	// layer is above 0 within what is fixed to the window, and greater nearer the eye.
	layer   int
	listens bool // to clicks
}

type domSnapshot struct {
	Strings   []string
	Documents []domDocument
}

type domDocument struct {
	FrameID int
	Nodes   struct {
		ParentIndex, NodeType, NodeName, BackendNodeID []int
		Attributes                                     [][]int
		ShadowRootType, IsClickable                    struct{ Index []int }
	}
	Layout struct {
		NodeIndex, PaintOrders []int
		Styles                 [][]int
	}
}

// readDOM returns the nodes of all the documents of a session, by backend id.
func readDOM(ctx context.Context, session cdp.Session, topFrame string) (map[int]*domNode, error) {
	var s domSnapshot
	err := session.Call(ctx, "DOMSnapshot.captureSnapshot", cdp.Params{"computedStyles": []string{"display", "cursor", "position"}, "includePaintOrder": true}, &s)
	nodes := map[int]*domNode{}
	for _, document := range s.Documents {
		for i, n := range s.nodes(document, s.text(document.FrameID) == topFrame) {
			nodes[document.Nodes.BackendNodeID[i]] = n
		}
	}
	return nodes, err
}

func (s domSnapshot) text(index int) string {
	if index < 0 || index >= len(s.Strings) {
		return ""
	}
	return s.Strings[index]
}

func (s domSnapshot) nodes(d domDocument, top bool) []*domNode {
	const elementType = 1
	type kin struct {
		parent int
		tag    string
	}
	nodes := make([]*domNode, len(d.Nodes.BackendNodeID))
	siblings := map[kin]int{}
	ids := map[string]int{}
	for i := range nodes {
		n := &domNode{plain: top}
		if parent := d.Nodes.ParentIndex[i]; parent >= 0 {
			n.parent = nodes[parent]
		}
		nodes[i] = n
		if d.Nodes.NodeType[i] != elementType {
			continue
		}
		n.tag = strings.ToLower(s.text(d.Nodes.NodeName[i]))
		n.attributes = map[string]string{}
		for pair := range slices.Chunk(d.Nodes.Attributes[i], 2) {
			n.attributes[s.text(pair[0])] = s.text(pair[1])
		}
		siblings[kin{d.Nodes.ParentIndex[i], n.tag}]++
		n.nth = siblings[kin{d.Nodes.ParentIndex[i], n.tag}]
		ids[n.attributes["id"]]++
	}
	for _, n := range nodes {
		n.uniqueID = ids[n.attributes["id"]] == 1 && isIdentifier(n.attributes["id"])
	}
	for _, i := range d.Nodes.ShadowRootType.Index {
		nodes[i].plain = false
	}
	for _, i := range d.Nodes.IsClickable.Index {
		nodes[i].listens = true
	}
	for box, i := range d.Layout.NodeIndex {
		if styles := d.Layout.Styles[box]; len(styles) == 3 {
			nodes[i].display = s.text(styles[0])
			nodes[i].cursor = s.text(styles[1])
			if s.text(styles[2]) == "fixed" && box < len(d.Layout.PaintOrders) {
				nodes[i].layer = 1 + d.Layout.PaintOrders[box]
			}
		}
	}
	for _, n := range nodes { // parents come first
		if n.parent != nil {
			n.layer = max(n.layer, n.parent.layer)
		}
	}
	return nodes
}

// isIdentifier reports whether CSS takes a name without escapes.
func isIdentifier(name string) bool {
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"
	return name != "" && len(name) <= maxText && strings.Contains(letters, name[:1]) && strings.Trim(name, letters+"0123456789-") == ""
}

// selector returns CSS that finds the element, or "" if that is in a frame or a
// shadow tree, or too deep.
func (n *domNode) selector() string {
	const longest = 30
	var steps []string
	for n.tag == "" && n.parent != nil {
		n = n.parent
	}
	for ; n != nil && n.plain && isIdentifier(n.tag) && len(steps) < longest; n = n.parent {
		switch {
		case n.uniqueID:
			return strings.Join(slices.Insert(steps, 0, "#"+n.attributes["id"]), ">")
		case n.tag == "body" || n.tag == "html":
			return strings.Join(slices.Insert(steps, 0, n.tag), ">")
		}
		steps = slices.Insert(steps, 0, fmt.Sprintf("%s:nth-of-type(%d)", n.tag, n.nth))
	}
	return ""
}

func (n *domNode) isBlock() bool {
	return n.tag == "br" || n.tag != "" && n.display != "" && n.display != "inline"
}

// invitesClicks reports whether an element without a role seems made for them.
func (n *domNode) invitesClicks() bool {
	if n.tag == "" || n.tag == "html" || n.tag == "body" || n.tag == "label" || strings.HasPrefix(n.tag, ":") {
		return false
	}
	return n.listens || n.cursor == "pointer" && n.parent != nil && n.parent.cursor != "pointer"
}

// holdsSecret also holds for a password that the page has been asked to show.
func (n *domNode) holdsSecret() bool {
	purpose := strings.ToLower(n.attributes["type"] + " " + n.attributes["autocomplete"] + " " + n.attributes["name"] + " " + n.attributes["id"])
	return n.tag == "input" && strings.Contains(purpose, "passw")
}
