// Package scene fills a design in: props become text, and classes become styles.
package scene

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"termlings/cmd/design/internal/source"
	"termlings/cmd/design/internal/style"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/jsonx"
	"termlings/lib/sys/text"
)

// maxText is how many bytes of text a whole design may show.
const maxText = 32 << 10

// A Node is an element that is ready to be drawn.
type Node struct {
	ID       string      `json:"id"`
	Type     string      `json:"type"`
	Class    string      `json:"className"`
	Bind     string      `json:"bind,omitempty"`
	Fit      *source.Fit `json:"fitText,omitempty"`
	Text     *string     `json:"text,omitempty"`
	Src      string      `json:"src,omitempty"`
	Alt      string      `json:"alt,omitempty"`
	Lang     string      `json:"lang,omitempty"`
	Children []*Node     `json:"children"`

	Line  int         `json:"-"`
	Style style.Style `json:"-"`
	// SrcGiven is whether Src comes from the caller and not from the file.
	SrcGiven bool `json:"-"`
	// Data is the image as a data: address, once somebody has loaded it.
	Data string `json:"-"`
}

// All yields n and everything in it, parents first.
func (n *Node) All() iter.Seq[*Node] {
	return func(yield func(*Node) bool) { n.walk(yield) }
}

func (n *Node) walk(yield func(*Node) bool) bool {
	return n == nil || yield(n) && !slices.ContainsFunc(n.Children, func(child *Node) bool { return !child.walk(yield) })
}

// CheckValues returns an error unless the design can take all these values.
func CheckValues(d *source.Design, given map[string]string) error {
	for _, name := range slices.Sorted(maps.Keys(given)) {
		prop, defined := d.Prop(name)
		if !defined && !slices.Contains(d.Params, name) {
			return diag.Unknown("prop", name, d.PropNames(), "its props are: "+cmp.Or(strings.Join(d.PropNames(), ", "), "none"))
		}
		if err := check(prop, given[name]); err != nil {
			return err
		}
	}
	return nil
}

func check(prop source.Prop, value string) (err error) {
	switch {
	case prop.Type == "color":
		_, err = style.ParseColor(value)
	case prop.Type == "boolean" && value != "true" && value != "false":
		err = fmt.Errorf("%q is neither true nor false", value)
	case prop.Type == "enum" && prop.Options == nil:
		err = diag.Hint(errors.New("an enum needs options"), `add them, as in options: ["light", "dark"]`)
	case prop.Type == "enum" && !slices.Contains(prop.Options, value):
		err = fmt.Errorf("%q is none of %s", value, strings.Join(prop.Options, ", "))
	}
	if err != nil {
		return fmt.Errorf("the prop %s: %w", prop.Name, err)
	}
	return nil
}

// Build returns the tree of a design, with the given values in place of its
// defaults, and adds what is wrong to the design's Issues. A design that could
// not be read to its end has no tree.
func Build(d *source.Design, palette style.Palette, given map[string]string) *Node {
	if d.Root == nil {
		return nil
	}
	b := &builder{design: d, given: given, values: map[string]string{}, palette: maps.Clone(palette)}
	maps.Copy(b.values, given)
	for _, prop := range d.Props {
		if _, isGiven := given[prop.Name]; !isGiven && prop.Default != nil {
			b.values[prop.Name] = jsonx.Text(prop.Default)
			if err := check(prop, b.values[prop.Name]); err != nil {
				d.Issues.Fail(prop.Line, err)
			}
		}
		// One with no value is transparent, unless the brand has a colour of its name.
		if c, err := style.ParseColor(b.values[prop.Name]); prop.Type == "color" && err == nil {
			b.palette[prop.Name] = c
		} else if prop.Type == "color" {
			b.palette[prop.Name] = palette[prop.Name]
		}
	}
	return b.node(d.Root, style.Base(b.palette), "")
}

type builder struct {
	design        *source.Design
	given, values map[string]string
	palette       style.Palette
	shown         int // bytes of text so far
}

func (b *builder) node(e *source.Element, parent style.Type, lang string) *Node {
	n := &Node{ID: e.ID, Type: strings.ToLower(string(e.Kind)), Class: e.Class, Bind: e.Bind, Fit: e.Fit, Alt: e.Alt, Lang: cmp.Or(e.Lang, lang), Line: e.Line}
	classes := e.Class
	if e.Kind == source.Screen {
		classes = "bg-background " + classes
	}
	var errs []error
	n.Style, errs = style.Parse(classes, parent, b.palette)
	for _, err := range errs {
		b.design.Issues.Fail(e.ClassLine, err)
	}
	switch e.Kind {
	case source.Text:
		content := b.text(e)
		n.Text = &content
	case source.Image:
		n.Src = strings.TrimSpace(b.value(e, e.Src))
		_, n.SrcGiven = b.given[e.Src.Prop]
	}
	for _, child := range e.Children {
		n.Children = append(n.Children, b.node(child, n.Style.Type, n.Lang))
	}
	return n
}

func (b *builder) text(e *source.Element) string {
	var content strings.Builder
	for _, part := range e.Text {
		value := b.value(e, part)
		b.shown += len(value)
		if b.shown > maxText {
			b.design.Issues.Errorf(b.design.Root.Line, "the design shows more than 32 KiB of text; shorten it")
			break
		}
		content.WriteString(value)
	}
	return strings.Trim(Printable(content.String()), " ")
}

func (b *builder) value(e *source.Element, part source.Part) string {
	if part.Prop == "" {
		return part.Literal
	}
	value, has := b.values[part.Prop]
	if prop, _ := b.design.Prop(part.Prop); prop.Type == "boolean" {
		b.design.Issues.Warnf(e.Line, "%s is a boolean, which shows nothing; use a string or an enum", part.Prop)
		return ""
	}
	if !has {
		b.design.Issues.Warnf(e.Line, "%s has no value; give it a default in 'export const props'", part.Prop)
	}
	return value
}

// Printable returns s with every kind of line end as LF, and without the
// characters that XML cannot hold.
func Printable(s string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\t':
			return ' '
		case r == '\r' || r == '\u0085' || r == '\u2028' || r == '\u2029':
			return '\n'
		case text.IsControl(r) || r == 0xFFFE || r == 0xFFFF:
			return -1
		}
		return r
	}, strings.ReplaceAll(s, "\r\n", "\n"))
}
