// Package style turns the classes of a design into layout and paint.
package style

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Fonts is the list of families that text is drawn in. The system adds those
// that other scripts need.
const Fonts = `Inter, 'Noto Sans', 'Helvetica Neue', Arial, sans-serif`

// A Style is what an element's classes come to.
type Style struct {
	Type
	Fill, BorderColor Color
	Border, Radius    float64
	Shadow            Shadow
	Clip              bool
	// Cover crops an image to fill its box, which otherwise shows all of it.
	Cover bool
	// layout holds the CSS that only the browser needs.
	layout map[string]string
}

// Type is the part of a style that an element hands down to its children.
type Type struct {
	Color             Color
	Size              float64
	Weight            int
	Leading, Tracking float64 // as multiples of Size
	Italic, Uppercase bool
	// Align is left, center, right, or start to follow the text's direction.
	Align string
}

// A Shadow lies below its box. The zero value is none.
type Shadow struct {
	Y, Blur float64
	Color   Color
}

// Base returns the type of text that has no class.
func Base(p Palette) Type {
	return Type{Color: p["foreground"], Size: 16, Leading: 1.5, Weight: 400, Align: "start"}
}

// Parse applies classes, from left to right, to an element whose parent has that
// type. There is an error for each class that it does not know.
func Parse(classes string, parent Type, p Palette) (Style, []error) {
	b := builder{Style: Style{Type: parent, BorderColor: p["border"], layout: map[string]string{}}, palette: p}
	var errs []error
	for class := range strings.FieldsSeq(classes) {
		if !b.apply(class) && len(errs) < maxUnknown {
			errs = append(errs, unknownClass(class, p))
		}
	}
	return b.Style, errs
}

// CSS returns the style's declarations. They hold only numbers and our own words.
func (s Style) CSS() string {
	var b strings.Builder
	if s.layout["width"] == "" { // so that a long word breaks, and does not widen its box
		b.WriteString("max-width:100%;")
	}
	if s.layout["flex-grow"] != "" { // so that columns stay equal
		b.WriteString("min-width:0;")
	}
	for _, property := range slices.Sorted(maps.Keys(s.layout)) {
		fmt.Fprintf(&b, "%s:%s;", property, s.layout[property])
	}
	fmt.Fprintf(&b, "color:%s;font-size:%s;font-weight:%d;line-height:%g;letter-spacing:%gem;text-align:%s;",
		s.Color.css(), px(s.Size), s.Weight, s.Leading, s.Tracking, s.Align)
	fmt.Fprintf(&b, "font-style:%s;background:%s;border:%s solid %s;border-radius:%s;",
		map[bool]string{false: "normal", true: "italic"}[s.Italic], s.Fill.css(), px(s.Border), s.BorderColor.css(), px(s.Radius))
	if s.Shadow != (Shadow{}) {
		fmt.Fprintf(&b, "box-shadow:0 %s %s %s;", px(s.Shadow.Y), px(s.Shadow.Blur), s.Shadow.Color.css())
	}
	if s.Clip {
		b.WriteString("overflow:hidden;")
	}
	if s.Cover {
		b.WriteString("object-fit:cover;")
	}
	return b.String()
}

// ImageCSS is CSS for an image. One that is shown whole, and has only its width or
// its height set, keeps its shape where its parent would stretch it.
func (s Style) ImageCSS() string {
	if s.Cover || (s.layout["width"] == "") == (s.layout["height"] == "") {
		return s.CSS()
	}
	return "width:fit-content;height:fit-content;" + s.CSS()
}

func px(n float64) string { return strconv.FormatFloat(n, 'f', -1, 64) + "px" }
