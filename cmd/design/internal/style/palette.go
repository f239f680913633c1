package style

import (
	"fmt"

	"termlings/lib/app/brand"
)

// A Palette gives the colour that each token stands for in classes.
type Palette map[string]Color

// NewPalette derives the tokens from a brand. A colour that is not set is taken
// from stock, as is one that cannot be read, for which there is also an error.
func NewPalette(colors, stock brand.Colors) (p Palette, unread []error) {
	p = Palette{"white": white, "black": black, "transparent": {}}
	read := func(token, value, fallback string) Color {
		c, err := ParseColor(value)
		if err != nil {
			c, _ = ParseColor(fallback)
			if value != "" {
				unread = append(unread, fmt.Errorf("the brand's colors.%s is drawn as %s, since %w", token, fallback, err))
			}
		}
		p[token] = c
		return c
	}
	p["primary-foreground"] = legibleOn(read("primary", colors.Primary, stock.Primary))
	p["secondary-foreground"] = legibleOn(read("secondary", colors.Secondary, stock.Secondary))
	p["accent-foreground"] = legibleOn(read("accent", colors.Accent, stock.Accent))
	background := read("background", colors.Background, stock.Background)
	foreground := read("foreground", colors.Foreground, stock.Foreground)
	p["card"], p["card-foreground"] = background, foreground
	if brightness(background) <= 240 {
		p["card"] = background.mix(white, 0.35)
	}
	p["muted"] = background.mix(foreground, 0.06)
	p["muted-foreground"] = foreground.mix(background, 0.42)
	p["border"] = foreground.mix(background, 0.82)
	return p, unread
}

func brightness(c Color) int {
	level, _ := brand.Brightness(c.Hex())
	return level
}

func legibleOn(c Color) Color {
	if brightness(c) >= 160 {
		return Color{0x09, 0x09, 0x0B, 255}
	}
	return white
}
