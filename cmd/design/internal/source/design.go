// Package source reads a .design.tsx file as data. It knows the small part of
// TSX that termlings-design(5) describes, and runs nothing.
package source

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"termlings/lib/app/brand"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/text"
)

// The limits of a design.
const (
	MaxBytes      = 1 << 20
	MaxSide       = 8192
	maxDepth      = 32
	maxElements   = 2000
	maxProps      = 200
	maxAttributes = 32
	maxIssues     = 50
)

// A Kind is the name of an element.
type Kind string

// The elements.
const (
	Screen Kind = "Screen"
	Frame  Kind = "Frame"
	Text   Kind = "Text"
	Image  Kind = "Image"
)

// A Design is what a file says, as far as it could be read.
type Design struct {
	ID, Title, Intent, Audience string
	Width, Height               int
	Props                       []Prop
	// Params are the names that the function takes from its props.
	Params []string
	// Root is nil unless every export could be read.
	Root   *Element
	Issues Issues
}

// A Prop is a value that a render may replace.
type Prop struct {
	Name    string          `json:"-"`
	Line    int             `json:"-"`
	Type    string          `json:"type"`
	Default json.RawMessage `json:"default,omitempty"`
	Options []string        `json:"options,omitempty"`
}

// An Element is a box, a text or an image.
type Element struct {
	Kind                       Kind
	Line, ClassLine            int
	ID, Class, Bind, Alt, Lang string
	Src                        Part
	Fit                        *Fit
	Text                       []Part
	Children                   []*Element
}

// A Part is literal text, or else the name of a prop.
type Part struct{ Literal, Prop string }

// A Fit lets a text shrink until it fits. Sizes are in pixels, and 0 is unset.
type Fit struct {
	Min      int `json:"min,omitempty"`
	Max      int `json:"max,omitempty"`
	MaxLines int `json:"maxLines,omitempty"`
}

// An Issue is one thing that is wrong with a design.
type Issue struct {
	Level   string `json:"level"`
	Path    string `json:"path"`
	Line    int    `json:"line"`
	Message string `json:"message"`
}

func (i Issue) String() string { return fmt.Sprintf("%s:%d: %s", i.Path, i.Line, i.Message) }

// Issues are those of one file, in the order of its lines.
type Issues struct {
	Path     string  `json:"-"`
	Warnings []Issue `json:"warnings"`
	Errors   []Issue `json:"errors"`
}

// Warnf records a fault that a render works around.
func (s *Issues) Warnf(line int, format string, args ...any) {
	s.add(&s.Warnings, Issue{"warning", s.Path, line, fmt.Sprintf(format, args...)})
}

// Errorf records a fault that stops a render.
func (s *Issues) Errorf(line int, format string, args ...any) {
	s.add(&s.Errors, Issue{"error", s.Path, line, fmt.Sprintf(format, args...)})
}

// Fail is Errorf for an error and its hint.
func (s *Issues) Fail(line int, err error) {
	if hint := diag.HintOf(err); hint != "" {
		s.Errorf(line, "%v; %s", err, hint)
	} else {
		s.Errorf(line, "%v", err)
	}
}

func (*Issues) add(list *[]Issue, issue Issue) {
	issue.Message = text.Cut(issue.Message, 400)
	if len(*list) < maxIssues && !slices.Contains(*list, issue) {
		*list = append(*list, issue)
		slices.SortStableFunc(*list, func(a, b Issue) int { return cmp.Compare(a.Line, b.Line) })
	}
}

// Parse reads the content of the file at path. Name is its id unless it gives
// one. Whatever is wrong with it is in the result's Issues.
func Parse(path, name string, data []byte) *Design {
	d := &Design{ID: name, Width: 1200, Height: 630, Issues: Issues{Path: path}}
	content, err := text.Decode(path, data)
	var encoding *text.EncodingError
	if len(data) > MaxBytes {
		d.Issues.Errorf(1, "the file is larger than 1 MiB; keep images in files of their own")
	} else if errors.As(err, &encoding) {
		d.Issues.Errorf(encoding.Line, "%s", encoding.Reason())
	} else {
		p := &parser{scanner: scanner{rest: content, line: 1}, design: d, Issues: &d.Issues, ids: map[string]int{}}
		p.file()
	}
	d.Title = cmp.Or(d.Title, brand.Title(d.ID))
	return d
}

// Prop returns the prop of that name.
func (d *Design) Prop(name string) (Prop, bool) {
	i := slices.IndexFunc(d.Props, func(p Prop) bool { return p.Name == name })
	if i < 0 {
		return Prop{}, false
	}
	return d.Props[i], true
}

// PropNames returns the names of the props, in the file's order.
func (d *Design) PropNames() (names []string) {
	for _, p := range d.Props {
		names = append(names, p.Name)
	}
	return names
}
