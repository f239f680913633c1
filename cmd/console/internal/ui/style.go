// Package ui is styled text that is measured in display cells. Text enters only
// through [Text] and [Paragraphs], which make any escape sequence harmless.
package ui

import (
	"os"
	"strconv"
	"strings"
)

// A Color is a role that each theme fills in, or a fixed [RGB].
type Color uint32

const (
	Default Color = iota
	Accent
	Muted
	Good
	Warn
	Bad
	Code
	Rule    // lines and borders
	Panel   // a background that sets something apart
	Added   // the background of a diff's new lines
	Removed // and of its old ones

	rgbFlag = 1 << 24
)

// RGB returns a colour that is the same in every theme.
func RGB(r, g, b uint8) Color { return rgbFlag | Color(r)<<16 | Color(g)<<8 | Color(b) }

// A Style is how text looks. Nothing may depend on its colours alone.
type Style struct {
	Fg, Bg                                   Color
	Bold, Italic, Underline, Inverse, Strike bool
}

// Fg returns the style that has only that colour.
func Fg(c Color) Style { return Style{Fg: c} }

// Bold returns the bold style of that colour.
func Bold(c Color) Style { return Style{Fg: c, Bold: true} }

// A Theme turns styles into escape sequences.
type Theme struct {
	Light, Plain bool
	trueColor    bool
	// chosen means that the user named it, so the terminal is not asked.
	chosen bool
}

// ThemeFromEnvironment reads NO_COLOR, TERMLINGS_THEME (light or dark) and the
// terminal's own hints.
func ThemeFromEnvironment() Theme {
	name, hint := os.Getenv("TERMLINGS_THEME"), os.Getenv("COLORFGBG")
	t := Theme{Plain: os.Getenv("NO_COLOR") != "", chosen: name == "light" || name == "dark"}
	t.Light = name == "light" || !t.chosen && (strings.HasSuffix(hint, ";15") || strings.HasSuffix(hint, ";7"))
	t.trueColor = os.Getenv("COLORTERM") == "truecolor" || os.Getenv("COLORTERM") == "24bit"
	return t
}

// Settled reports whether the terminal's background would change nothing.
func (t Theme) Settled() bool { return t.chosen || t.Plain }

// The roles in the 256-colour palette, on a dark and on a light background.
var palette = [...][2]int{
	Accent: {75, 25}, Muted: {245, 242}, Good: {114, 28}, Warn: {221, 130}, Bad: {203, 160},
	Code: {180, 94}, Rule: {239, 250}, Panel: {236, 254}, Added: {22, 194}, Removed: {52, 224},
}

// AppendSGR appends the sequence that sets s, whatever was set before.
func (t Theme) AppendSGR(out []byte, s Style) []byte {
	out = append(out, "\x1b[0"...)
	for i, on := range [...]bool{s.Bold, t.Plain && (s.Fg == Muted || s.Fg == Rule), s.Italic, s.Underline, s.Inverse, s.Strike} {
		if on {
			out = append(out, ';', "123479"[i])
		}
	}
	if !t.Plain {
		out = t.appendColor(t.appendColor(out, ";38", s.Fg), ";48", s.Bg)
	}
	return append(out, 'm')
}

func (t Theme) appendColor(out []byte, layer string, c Color) []byte {
	r := int(c >> 16 & 0xff)
	g := int(c >> 8 & 0xff)
	b := int(c & 0xff)
	level := func(v int) int { return max(v-35, 0) / 40 } // the steps of the colour cube
	var numbers []int
	switch {
	case c == Default:
		return out
	case c&rgbFlag == 0 && t.Light:
		numbers = []int{5, palette[c][1]}
	case c&rgbFlag == 0:
		numbers = []int{5, palette[c][0]}
	case t.trueColor:
		numbers = []int{2, r, g, b}
	default:
		numbers = []int{5, 16 + 36*level(r) + 6*level(g) + level(b)}
	}
	out = append(out, layer...)
	for _, n := range numbers {
		out = strconv.AppendInt(append(out, ';'), int64(n), 10)
	}
	return out
}
