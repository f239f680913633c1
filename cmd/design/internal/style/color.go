package style

import (
	"fmt"
	"math"

	"termlings/lib/app/brand"
	"termlings/lib/sys/diag"
)

// A Color is in sRGB. Colours are only ever written from these numbers, so no
// text of a brand or a prop gets into a style.
type Color struct{ R, G, B, A uint8 }

var (
	white = Color{255, 255, 255, 255}
	black = Color{0, 0, 0, 255}
)

// Hex writes the colour without its opacity.
func (c Color) Hex() string { return fmt.Sprintf("#%02X%02X%02X", c.R, c.G, c.B) }

// Opacity is from 0 to 1.
func (c Color) Opacity() float64 { return float64(c.A) / 255 }

func (c Color) css() string { return fmt.Sprintf("%s%02X", c.Hex(), c.A) }

// mix moves a share of the way to another colour.
func (c Color) mix(to Color, share float64) Color {
	step := func(a, b uint8) uint8 { return uint8(math.Round(float64(a) + (float64(b)-float64(a))*share)) }
	return Color{step(c.R, to.R), step(c.G, to.G), step(c.B, to.B), step(c.A, to.A)}
}

// ParseColor is [brand.ParseColor] with an error.
func ParseColor(s string) (Color, error) {
	if c, ok := parseColor(s); ok {
		return c, nil
	}
	return Color{}, diag.Hint(fmt.Errorf("%q is not a colour", s), "write one like #2F6B3C, rgb(47 107 60), hsl(133 39%% 30%%) or oklch(0.47 0.1 148)")
}
func parseColor(s string) (Color, bool) {
	c, ok := brand.ParseColor(s)
	return Color(c), ok
}
