package style

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/text"
)

const (
	maxLength  = 8192
	maxUnknown = 10
	pill       = 2 * maxLength
)

type builder struct {
	Style
	palette Palette
}

func (b *builder) apply(class string) bool {
	if set, ok := fixedClasses()[class]; ok {
		set(&b.Style)
		return true
	}
	for _, prefix := range []string{"min-w", "max-w", "min-h", "max-h"} {
		if value, ok := strings.CutPrefix(class, prefix+"-"); ok {
			return b.size(prefix[:4]+map[byte]string{'w': "width", 'h': "height"}[prefix[4]], value)
		}
	}
	prefix, value, _ := strings.Cut(class, "-")
	switch prefix {
	case "w":
		return b.size("width", value)
	case "h":
		return b.size("height", value)
	case "bg":
		return b.color(&b.Fill, value)
	case "text":
		return b.color(&b.Color, value) || pixels(&b.Size, value) && b.Size > 0
	case "rounded":
		return pixels(&b.Radius, value)
	case "border":
		return b.border(value)
	}
	return b.space(prefix, value)
}

func (b *builder) border(value string) bool {
	if b.color(&b.BorderColor, value) {
		b.Border = max(b.Border, 1)
		return true
	}
	width, ok := number(value)
	b.Border = width
	return ok && width == math.Trunc(width)
}

// color reads a token or [#hex], and an optional /PERCENT of opacity.
func (b *builder) color(into *Color, value string) bool {
	name, percent, faded := strings.Cut(value, "/")
	c, ok := b.palette[name]
	if digits, isHex := between(name, "[#", "]"); isHex {
		c, ok = parseColor("#" + digits)
	}
	if faded {
		n, isNumber := number(percent)
		c.A = uint8(math.Round(float64(c.A) * min(n, 100) / 100))
		ok = ok && isNumber && n <= 100
	}
	if ok {
		*into = c
	}
	return ok
}

func (b *builder) size(property, value string) bool {
	css, ok := length(value)
	if value == "full" {
		css, ok = "100%", true
	} else if top, bottom, isFraction := strings.Cut(value, "/"); isFraction {
		part, _ := number(top)
		whole, _ := number(bottom)
		css = fmt.Sprintf("%.4f%%", 100*part/whole)
		ok = part > 0 && part <= whole
	}
	if ok {
		b.layout[property] = css
	}
	return ok
}

// space reads gaps, padding and margins. Each side is set by itself, so that the
// later class wins.
func (b *builder) space(prefix, value string) bool {
	css, ok := length(value)
	if prefix == "gap" && ok {
		b.layout["gap"] = css
		return true
	}
	if prefix == "" {
		return false
	}
	property := map[byte]string{'p': "padding-", 'm': "margin-"}[prefix[0]]
	sides := map[string]string{"": "top right bottom left", "x": "left right", "y": "top bottom", "t": "top", "r": "right", "b": "bottom", "l": "left"}[prefix[1:]]
	if value == "auto" && prefix[0] == 'm' {
		css, ok = value, true
	}
	if !ok || property == "" || sides == "" {
		return false
	}
	for side := range strings.FieldsSeq(sides) {
		b.layout[property+side] = css
	}
	return true
}

// length reads steps of four pixels, by halves, or [Npx].
func length(value string) (css string, ok bool) {
	var n float64
	if pixels(&n, value) {
		return px(n), true
	}
	n, ok = number(value)
	return px(4 * n), ok && 4*n <= maxLength && 2*n == math.Trunc(2*n)
}

func pixels(into *float64, value string) bool {
	digits, bracketed := between(value, "[", "px]")
	n, ok := number(digits)
	if ok && bracketed {
		*into = n
	}
	return ok && bracketed
}

func number(digits string) (float64, bool) {
	n, err := strconv.ParseFloat(digits, 64)
	if err != nil || strings.Trim(digits, "0123456789.") != "" || strings.ContainsAny(digits, "eExX_") || n > maxLength {
		return 0, false
	}
	return n, true
}

func between(s, prefix, suffix string) (string, bool) {
	s, starts := strings.CutPrefix(s, prefix)
	s, ends := strings.CutSuffix(s, suffix)
	return s, starts && ends
}

// substitutes say what does the job of Tailwind's classes, by their first word.
const substitutes = `absolute relative fixed top bottom left right inset z:only flex layout exists, so place things with justify-, items-, self- and margins
grid col:use flex-row, with flex-1 or w-1/3 on each column
space gap:use gap-4, which parts rows and columns alike
grow:use flex-1
size:use w-12 h-12
opacity:fade a colour, as in text-foreground/60
from via to:there are no gradients, so use one colour or an SVG image
bg:a colour is written like bg-primary or bg-[#2F6B3C], and there are no gradients
text:a colour is written like text-primary or text-[#2F6B3C], and a size like text-5xl or text-[80px]
border:a border has all four sides, as in border-2 border-primary or border-[#2F6B3C]; for a rule use a Frame with h-[1px] bg-border`

func unknownClass(class string, p Palette) error {
	fixed := slices.Sorted(maps.Keys(fixedClasses()))
	known := slices.Clone(fixed)
	for _, token := range slices.Sorted(maps.Keys(p)) {
		known = append(known, "bg-"+token, "text-"+token, "border-"+token)
	}
	prefix, _, _ := strings.Cut(class, "-")
	advice := "'termlings design --help' lists the classes"
	if kin := slices.DeleteFunc(fixed, func(name string) bool { return !strings.HasPrefix(name+"-", prefix+"-") }); len(kin) > 1 {
		advice = "use one of " + strings.Join(kin, ", ")
	}
	for line := range strings.SplitSeq(substitutes, "\n") {
		if words, substitute, _ := strings.Cut(line, ":"); slices.Contains(strings.Fields(words), prefix) {
			advice = substitute
		}
	}
	if near := text.Nearest(class, known); near != "" {
		advice += "; the nearest name is " + near
	}
	return diag.Hint(fmt.Errorf("no class named %q", text.Cut(class, 60)), "%s", advice)
}

// fixedClasses returns the classes that take no value.
var fixedClasses = sync.OnceValue(func() map[string]func(*Style) {
	classes := map[string]func(*Style){
		"flex":        func(*Style) {},
		"inline-flex": func(*Style) {},
		"flex-1": func(s *Style) {
			s.layout["flex-grow"] = "1"
			s.layout["flex-shrink"] = "1"
			s.layout["flex-basis"] = "0%"
		},
		"overflow-hidden": func(s *Style) { s.Clip = true },
		"uppercase":       func(s *Style) { s.Uppercase = true },
		"italic":          func(s *Style) { s.Italic = true },
		"border":          func(s *Style) { s.Border = 1 },
	}
	family(classes, "flex-", map[string]string{"row": "row", "col": "column"}, sets("flex-direction"))
	family(classes, "flex-", map[string]string{"wrap": "wrap"}, sets("flex-wrap"))
	family(classes, "shrink-", map[string]string{"0": "0"}, sets("flex-shrink"))
	aligns := map[string]string{"start": "flex-start", "center": "center", "end": "flex-end", "stretch": "stretch"}
	family(classes, "items-", aligns, sets("align-items"))
	family(classes, "self-", aligns, sets("align-self"))
	family(classes, "justify-", map[string]string{"start": "flex-start", "center": "center", "end": "flex-end", "between": "space-between"}, sets("justify-content"))
	family(classes, "object-", map[string]bool{"contain": false, "cover": true}, func(s *Style, cover bool) { s.Cover = cover })
	family(classes, "text-", map[string]string{"left": "left", "center": "center", "right": "right"}, func(s *Style, side string) { s.Align = side })
	family(classes, "text-", map[string][2]float64{
		"xs": {12, 16}, "sm": {14, 20}, "base": {16, 24}, "lg": {18, 28}, "xl": {20, 28}, "2xl": {24, 32}, "3xl": {30, 36},
		"4xl": {36, 40}, "5xl": {48, 52}, "6xl": {60, 64}, "7xl": {72, 76}, "8xl": {96, 100}, "9xl": {128, 132},
	}, func(s *Style, v [2]float64) { s.Size, s.Leading = v[0], v[1]/v[0] })
	family(classes, "font-", map[string]int{"normal": 400, "medium": 500, "semibold": 600, "bold": 700}, func(s *Style, n int) { s.Weight = n })
	family(classes, "tracking-", map[string]float64{"tight": -0.025, "normal": 0, "wide": 0.04, "widest": 0.12}, func(s *Style, n float64) { s.Tracking = n })
	family(classes, "leading-", map[string]float64{"none": 1, "tight": 1.1, "snug": 1.35, "normal": 1.5}, func(s *Style, n float64) { s.Leading = n })
	family(classes, "rounded", map[string]float64{"": 4, "-none": 0, "-md": 6, "-lg": 8, "-xl": 12, "-2xl": 16, "-3xl": 24, "-full": pill}, func(s *Style, n float64) { s.Radius = n })
	family(classes, "shadow", map[string]Shadow{"-sm": {8, 24, Color{0x0F, 0x17, 0x2A, 26}}, "": {12, 32, Color{0x0F, 0x17, 0x2A, 41}}}, func(s *Style, v Shadow) { s.Shadow = v })
	return classes
})

func family[V any](classes map[string]func(*Style), prefix string, values map[string]V, set func(*Style, V)) {
	for name, v := range values {
		classes[prefix+name] = func(s *Style) { set(s, v) }
	}
}

func sets(property string) func(*Style, string) {
	return func(s *Style, value string) { s.layout[property] = value }
}
