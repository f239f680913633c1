package screen

import (
	"fmt"
	"math/bits"
)

// A Color is the terminal's default (the zero value), paletteColor or directColor.
type Color uint32

const (
	indexed Color = 1 << 24
	direct  Color = 1 << 25
)

// paletteColor returns a colour of the palette: 0 to 7 are the basic ones, 8 to 15
// their bright forms.
func paletteColor(n uint8) Color { return indexed | Color(n) }

// directColor returns a true colour.
func directColor(r, g, b uint8) Color { return direct | Color(r)<<16 | Color(g)<<8 | Color(b) }

// String returns "default", the index, or "#rrggbb".
func (c Color) String() string {
	switch {
	case c&indexed != 0:
		return fmt.Sprint(uint8(c))
	case c&direct != 0:
		return fmt.Sprintf("#%06x", uint32(c&^direct))
	}
	return "default"
}

// A Style is how a cell looks. The zero value is plain.
type Style struct {
	Foreground, Background Color

	Bold, Dim, Italic, Underline, Blink, Inverse, Hidden, Strike bool
}

// A pen is a Style packed for a cell.
type pen struct {
	foreground, background Color
	attributes             uint16 // bit n is set by SGR n
	underline              uint16 // the kind: 1 is single, 3 curly
}

const (
	bold    = 1 << 1
	dim     = 1 << 2
	italic  = 1 << 3
	blink   = 1 << 5
	inverse = 1 << 7
	hidden  = 1 << 8
	strike  = 1 << 9
)

func (p pen) style() Style {
	has := func(attribute uint16) bool { return p.attributes&attribute != 0 }
	return Style{
		Foreground: p.foreground, Background: p.background,
		Bold: has(bold), Dim: has(dim), Italic: has(italic), Underline: p.underline != 0,
		Blink: has(blink), Inverse: has(inverse), Hidden: has(hidden), Strike: has(strike),
	}
}

// apply carries out SGR.
func (p *pen) apply(c *csi) {
	for i := 0; i < c.count; {
		n, colons := c.values[i], bits.TrailingZeros64(^(c.afterColon >> (i + 1)))
		i++
		switch {
		case n == 38 || n == 48 || n == 58:
			color, used := readColor(c.values[i:c.count], colons)
			i += used
			if n == 38 {
				p.foreground = color
			} else if n == 48 {
				p.background = color
			}
			continue
		case n == 4 && colons > 0:
			p.underline = uint16(c.values[i])
		default:
			p.set(n)
		}
		i += colons
	}
}

func (p *pen) set(n int) {
	switch n {
	case 0:
		*p = pen{}
	case 1, 2, 3, 5, 7, 8, 9:
		p.attributes |= 1 << n
	case 22:
		p.attributes &^= bold | dim
	case 23, 25, 27, 28, 29:
		p.attributes &^= 1 << (n - 20)
	case 4:
		p.underline = 1
	case 21:
		p.underline = 2
	case 24:
		p.underline = 0
	case 30, 31, 32, 33, 34, 35, 36, 37:
		p.foreground = paletteColor(uint8(n - 30))
	case 90, 91, 92, 93, 94, 95, 96, 97:
		p.foreground = paletteColor(uint8(n - 90 + 8))
	case 39:
		p.foreground = 0
	case 40, 41, 42, 43, 44, 45, 46, 47:
		p.background = paletteColor(uint8(n - 40))
	case 100, 101, 102, 103, 104, 105, 106, 107:
		p.background = paletteColor(uint8(n - 100 + 8))
	case 49:
		p.background = 0
	}
}

// readColor reads the values after 38, 48 or 58, of which the given number were
// joined to it by colons.
func readColor(values []int, colons int) (color Color, used int) {
	if colons > 0 {
		values = values[:colons]
	}
	switch {
	case len(values) >= 2 && values[0] == 5:
		return paletteColor(uint8(values[1])), max(colons, 2)
	case len(values) >= 4 && values[0] == 2:
		if colons > 4 { // a colour space comes first
			values = values[1:]
		}
		return directColor(uint8(values[1]), uint8(values[2]), uint8(values[3])), max(colons, 4)
	}
	return 0, len(values)
}

// append adds the SGR sequence that selects p, whatever came before.
func (p pen) append(out []byte) []byte {
	out = append(out, "\x1b[0"...)
	for n := 1; n <= 9; n++ {
		if p.attributes&(1<<n) != 0 {
			out = append(out, ';', '0'+byte(n))
		}
	}
	if p.underline == 1 {
		out = append(out, ";4"...)
	} else if p.underline > 1 {
		out = fmt.Appendf(out, ";4:%d", p.underline)
	}
	return append(p.background.append(p.foreground.append(out, 30), 40), 'm')
}

func (c Color) append(out []byte, base int) []byte {
	switch n := int(uint8(c)); {
	case c == 0:
		return out
	case c&direct != 0:
		return fmt.Appendf(out, ";%d;2;%d;%d;%d", base+8, uint8(c>>16), uint8(c>>8), n)
	case n < 8:
		return fmt.Appendf(out, ";%d", base+n)
	case n < 16:
		return fmt.Appendf(out, ";%d", base+60+n-8)
	default:
		return fmt.Appendf(out, ";%d;5;%d", base+8, n)
	}
}
