package avatar

import (
	"fmt"
	"strings"
)

// SVGOptions shape a picture for the web.
type SVGOptions struct {
	Pixel int // the side of one pixel
	// Background is a colour's name or # and hex digits, or empty for none.
	Background string
	Pose       Pose
	// Animated moves between standing still and Pose, by CSS alone.
	Animated bool
	Gray     bool
}

// The class "still" on the svg element, or on anything around it, stops it.
const animation = `<style>.tl-a,.tl-b{animation:tl-swap .5s step-end infinite}.tl-b{animation-delay:-.25s}` +
	`@keyframes tl-swap{0%{opacity:1}50%{opacity:0}}.still .tl-a,.still .tl-b{animation:none}` +
	`@media(prefers-reduced-motion:reduce){.tl-a,.tl-b{animation:none}}</style>`

// SVG returns the whole creature as a document.
func (t Traits) SVG(o SVGOptions) (string, error) {
	const width, height = 11, 14 // with a margin of one
	if strings.Trim(strings.TrimPrefix(strings.ToLower(o.Background), "#"), "abcdefghijklmnopqrstuvwxyz0123456789") != "" {
		return "", fmt.Errorf("%q is not a colour such as white or #1e1e2e", o.Background)
	}
	var out strings.Builder
	fmt.Fprintf(&out, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="-1 -1 %d %d" shape-rendering="crispEdges">`+"\n",
		width*o.Pixel, height*o.Pixel, width, height)
	if o.Background != "" {
		fmt.Fprintf(&out, `<rect x="-1" y="-1" width="%d" height="%d" fill="%s"/>`+"\n", width, height, o.Background)
	}
	if o.Animated {
		fmt.Fprintf(&out, "%s\n<g class=\"tl-a\">%s</g>\n<g class=\"tl-b\" opacity=\"0\">%s</g>\n", animation, t.rects(Pose{}, o.Gray), t.rects(o.Pose, o.Gray))
	} else {
		out.WriteString(t.rects(o.Pose, o.Gray) + "\n")
	}
	return out.String() + "</svg>\n", nil
}

func (t Traits) rects(pose Pose, gray bool) string {
	var out strings.Builder
	for y, row := range t.pixels(pose) {
		for x, length := 0, 0; x < len(row); x += length {
			length = len(row) - x - len(strings.TrimLeft(string(row[x:]), string(row[x])))
			c := t.color(row[x])
			if c == nil {
				continue
			}
			if gray {
				level := uint8((299*int(c.R) + 587*int(c.G) + 114*int(c.B)) / 1000)
				c = &Color{level, level, level}
			}
			fmt.Fprintf(&out, `<rect x="%d" y="%d" width="%d" height="1" fill="#%02x%02x%02x"/>`, x, y, length, c.R, c.G, c.B)
		}
	}
	return out.String()
}
