package draw

import (
	"bytes"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"

	"termlings/cmd/design/internal/scene"
	"termlings/cmd/design/internal/style"
)

// SVG returns the sheet as shapes, text and its own images.
func (s *Sheet) SVG() []byte {
	w := &svgWriter{measures: s.measures}
	w.line(`<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d"`+
		` font-family="%s" text-rendering="geometricPrecision">`, s.design.Width, s.design.Height, style.Fonts)
	w.line("<title>%s</title>", escape(s.design.Title))
	w.node(s.root)
	w.line("</svg>")
	return w.Bytes()
}

type svgWriter struct {
	bytes.Buffer
	measures    map[*scene.Node]measure
	definitions int
}

func (w *svgWriter) line(format string, args ...any) { fmt.Fprintf(w, format+"\n", args...) }

// define writes a clip path or a filter, and returns how to refer to it.
func (w *svgWriter) define(element, attributes, content string) string {
	w.definitions++
	w.line(`<defs><%s id="d%d"%s>%s</%[1]s></defs>`, element, w.definitions, attributes, content)
	return fmt.Sprintf("url(#d%d)", w.definitions)
}

func (w *svgWriter) clip(to shape) string {
	return w.define("clipPath", "", "<rect "+to.rect()+"/>")
}

// node paints in the order of CSS: shadow, background, border, content.
func (w *svgWriter) node(n *scene.Node) {
	m, s := w.measures[n], n.Style
	outer := newShape(m.Box, s.Radius)
	inner := outer.inset(s.Border)
	w.line(`<g data-id="%s">`, escape(n.ID))
	if s.Shadow != (style.Shadow{}) {
		w.shadow(outer, s.Shadow)
	}
	if s.Fill.A > 0 {
		w.line("<rect %s %s/>", outer.rect(), fill(s.Fill))
	}
	if s.Border > 0 && s.BorderColor.A > 0 {
		w.line(`<path d="%s%s" fill-rule="evenodd" %s/>`, outer.path(), inner.path(), fill(s.BorderColor))
	}
	if n.Data != "" {
		w.image(n, m.Ratio, newShape(m.Content, outer.radius-(m.Content.Left-m.Box.Left)))
	}
	if s.Clip {
		w.line(`<g clip-path="%s">`, w.clip(inner))
	}
	for _, r := range m.Runs {
		w.text(n, m.Size, r)
	}
	for _, child := range n.Children {
		w.node(child)
	}
	if s.Clip {
		w.line("</g>")
	}
	w.line("</g>")
}

// shadow is cut out under its box, so that it does not show through.
func (w *svgWriter) shadow(under shape, s style.Shadow) {
	reach := shape{box: under.inset(-2*s.Blur - s.Y).box}
	blur := w.define("filter", ` filterUnits="userSpaceOnUse" color-interpolation-filters="sRGB" `+reach.rect(), `<feGaussianBlur stdDeviation="`+number(s.Blur/2)+`"/>`)
	outside := w.define("clipPath", "", `<path d="`+reach.path()+under.path()+`" clip-rule="evenodd"/>`)
	under.Top, under.Bottom = under.Top+s.Y, under.Bottom+s.Y
	w.line(`<rect %s %s filter="%s" clip-path="%s"/>`, under.rect(), fill(s.Color), blur, outside)
}

// image covers by its size and a clip, since viewers disagree on what
// preserveAspectRatio does to an image that is itself an SVG.
func (w *svgWriter) image(n *scene.Node, ratio float64, in shape) {
	at := in.box
	if n.Style.Cover && ratio > 0 {
		width, height := in.Right-in.Left, in.Bottom-in.Top
		dx, dy := max(0, height*ratio-width)/2, max(0, width/ratio-height)/2
		at = box{in.Left - dx, in.Top - dy, in.Right + dx, in.Bottom + dy}
	}
	attributes := shape{box: at}.rect()
	if in.radius > 0 || at != in.box {
		attributes += ` clip-path="` + w.clip(in) + `"`
	}
	if n.Alt != "" {
		attributes += ` aria-label="` + escape(n.Alt) + `"`
	}
	w.line(`<image %s xlink:href="%s"/>`, attributes, escape(n.Data))
}

// text gives each run its width, so that the layout holds where the fonts
// differ. The anchor is for viewers that ignore that width.
func (w *svgWriter) text(n *scene.Node, size float64, r run) {
	s := n.Style
	x, attributes := r.Left, ""
	switch right := s.Align == "right" || r.RTL && s.Align == "start"; {
	case s.Align == "center":
		x, attributes = (r.Left+r.Right)/2, ` text-anchor="middle"`
	case right && r.RTL:
		x = r.Right
	case right:
		x, attributes = r.Right, ` text-anchor="end"`
	case r.RTL:
		attributes = ` text-anchor="end"`
	}
	if r.RTL {
		attributes += ` direction="rtl"`
	}
	if s.Italic {
		attributes += ` font-style="italic"`
	}
	if s.Tracking != 0 && !strings.ContainsFunc(r.Text, joins) {
		attributes += ` letter-spacing="` + number(s.Tracking*size) + `"`
	}
	if n.Lang != "" {
		attributes += ` xml:lang="` + escape(n.Lang) + `"`
	}
	w.line(`<text x="%s" y="%s" font-size="%s" font-weight="%d" %s%s textLength="%s" lengthAdjust="spacingAndGlyphs" xml:space="preserve">%s</text>`,
		number(x), number(math.Round(r.Baseline)), number(size), s.Weight, fill(s.Color), attributes, number(r.Right-r.Left), escape(r.Text))
}

// joins reports whether r is of a script whose letters the browser never spaces out.
func joins(r rune) bool {
	return unicode.In(r, unicode.Arabic, unicode.Syriac, unicode.Nko, unicode.Mongolian)
}

func fill(c style.Color) string {
	if c.A == math.MaxUint8 {
		return `fill="` + c.Hex() + `"`
	}
	return `fill="` + c.Hex() + `" fill-opacity="` + number(c.Opacity()) + `"`
}

func number(n float64) string { return strconv.FormatFloat(math.Round(n*1000)/1000, 'f', -1, 64) }

// A shape is a box with round corners.
type shape struct {
	box
	radius float64
}

// newShape moves the edges to whole pixels, as the browser does when it paints.
func newShape(b box, radius float64) shape {
	b = box{math.Round(b.Left), math.Round(b.Top), math.Round(b.Right), math.Round(b.Bottom)}
	return shape{b, max(0, min(radius, (b.Right-b.Left)/2, (b.Bottom-b.Top)/2))}
}

func (s shape) inset(by float64) shape {
	return shape{box{s.Left + by, s.Top + by, s.Right - by, s.Bottom - by}, max(0, s.radius-by)}
}

func (s shape) rect() string {
	attributes := fmt.Sprintf(`x="%s" y="%s" width="%s" height="%s"`, number(s.Left), number(s.Top), number(max(0, s.Right-s.Left)), number(max(0, s.Bottom-s.Top)))
	if s.radius > 0 {
		attributes += ` rx="` + number(s.radius) + `"`
	}
	return attributes
}

func (s shape) path() string {
	r := s.radius
	corner := func(dx, dy float64) string {
		if r == 0 {
			return ""
		}
		return fmt.Sprintf("a%s %[1]s 0 0 1 %s %s", number(r), number(dx), number(dy))
	}
	return "M" + number(s.Left+r) + " " + number(s.Top) + "H" + number(s.Right-r) + corner(r, r) + "V" + number(s.Bottom-r) + corner(-r, r) +
		"H" + number(s.Left+r) + corner(-r, -r) + "V" + number(s.Top+r) + corner(r, -r) + "Z"
}
