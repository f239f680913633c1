package main

import (
	"cmp"
	"fmt"
	"image/color"
	"regexp"
	"slices"
	"strings"

	"termlings/lib/app/brand"
)

const paletteSize = 24

// A swatch is one use of a colour.
type swatch struct {
	declaration
	hex   string // or "" if the value is no colour that can be read
	vivid bool
}

var (
	reference = regexp.MustCompile(`var\(\s*--([\w-]+)\s*(?:,((?:[^()]|\([^()]*\))*))?\)|[$@]([\w-]+)`)
	literal   = regexp.MustCompile(`url\([^)]*\)|#[[:xdigit:]]+\b|\b(rgba?|hsla?|oklch|oklab)\([^()]*\)`)
	// shadcn and Tailwind 3 keep a colour's channels in a variable, and its function elsewhere.
	bareHSL = regexp.MustCompile(`^[\d.]+(deg)?[ ,]+[\d.]+%[ ,]+[\d.]+%$`)
	bareRGB = regexp.MustCompile(`^\d+[ ,]+\d+[ ,]+\d+$`)
	// The colours of states and details are not the brand's.
	incidental = regexp.MustCompile(`error|danger|destructive|invalid|warn|success|info|alert|chart|shadow`)
)

// swatches returns the opaque colours of the light theme, or of the dark one if
// there is no other. Library holds variables that the project may refer to.
func swatches(all, library []declaration) (found []swatch) {
	if light := slices.DeleteFunc(slices.Clone(all), func(d declaration) bool { return d.dark }); len(light) > 0 {
		all = light
	}
	variables := map[string]string{}
	for _, d := range slices.Backward(slices.Concat(all, library)) { // the first wins
		if d.named && !strings.Contains(d.value, "--"+d.name+")") {
			variables[d.name] = d.value
		}
	}
	for _, d := range all {
		value := strings.ReplaceAll(expand(d.value, variables), "<alpha-value>", "1")
		if bareHSL.MatchString(value) && d.named {
			value = "hsl(" + value + ")"
		} else if bareRGB.MatchString(value) && d.named {
			value = "rgb(" + value + ")"
		}
		if c, ok := brand.ParseColor(value); ok && d.named {
			found = append(found, swatchOf(d, c))
			continue
		}
		if d.named {
			found = append(found, swatch{declaration: d})
			d.named = false // a colour within a gradient or shadow has no role
		}
		for _, written := range literal.FindAllString(value, -1) {
			if c, ok := brand.ParseColor(written); ok {
				found = append(found, swatchOf(d, c))
			}
		}
	}
	return found
}

func swatchOf(d declaration, c color.NRGBA) swatch {
	const leastOpacity, leastChroma = 230, 48
	if c.A < leastOpacity {
		return swatch{declaration: d}
	}
	return swatch{d, fmt.Sprintf("#%02X%02X%02X", c.R, c.G, c.B), max(c.R, c.G, c.B)-min(c.R, c.G, c.B) >= leastChroma}
}

// expand puts variables' values in their place, to a depth that ends a cycle.
func expand(value string, variables map[string]string) string {
	const deepest, longest = 8, 400
	for i := 0; i < deepest && len(value) < longest && reference.MatchString(value); i++ {
		value = reference.ReplaceAllStringFunc(value, func(written string) string {
			m := reference.FindStringSubmatch(written)
			return cmp.Or(variables[strings.ToLower(m[1]+m[3])], strings.TrimSpace(m[2]), "unknown")
		})
	}
	return value
}

// role returns the colour whose name is, or ends in, one of words. If only values
// that cannot be read have such a name, it returns one of those.
func role(all []swatch, words ...string) (unreadable swatch) {
	for _, form := range []string{`^(colou?r-)?(%s)(-colou?r|-default|-base|-main)?$`, `^(colou?r-)?(%s)-[56]00$`, `-(%s)(-colou?r|-[56]00)?$`} {
		for _, word := range words {
			name := regexp.MustCompile(fmt.Sprintf(form, word))
			for _, s := range all {
				if !s.named || !name.MatchString(s.name) || form[0] == '-' && partOfAnother.MatchString(s.name) {
					continue
				}
				if s.hex != "" {
					return s
				}
				unreadable = cmp.Or(unreadable, s)
			}
		}
		if unreadable.name != "" {
			break
		}
	}
	return unreadable
}

// partOfAnother matches names such as text-primary and card-foreground.
var partOfAnother = regexp.MustCompile(`(^|-)(text|font|bg|on|border|btn|button|card|popover|muted|sidebar|primary|secondary|accent|error|danger|destructive|warning|success)-`)

// colorsIn takes roles from names, and else from the vivid colours that are used
// most. It gives text and background only as a pair that can be read.
func colorsIn(all []swatch) (c brand.Colors, notes []string) {
	const leastContrast = 100
	uses := map[string]int{}
	var palette, spare []string
	for _, s := range all {
		if s.hex != "" && uses[s.hex] == 0 {
			palette = append(palette, s.hex)
			if s.vivid && !incidental.MatchString(s.name) {
				spare = append(spare, s.hex)
			}
		}
		uses[s.hex]++
	}
	slices.SortStableFunc(spare, func(a, b string) int { return cmp.Compare(uses[b], uses[a]) })
	roles := []*string{&c.Primary, &c.Secondary, &c.Accent}
	named := []swatch{role(all, "primary", "brand"), role(all, "secondary"), role(all, "accent")}
	if named[0].name == "" && named[2].vivid {
		named[0] = named[2] // many sites have an accent and no other colour
	}
	spare = slices.DeleteFunc(spare, func(hex string) bool { return slices.ContainsFunc(named, func(s swatch) bool { return s.hex == hex }) })
	for i, s := range named {
		*roles[i] = s.hex
		if s.name != "" && s.hex == "" {
			notes = append(notes, fmt.Sprintf("%s is %.60q, which cannot be read as a colour; 'termlings brand set' stores one", s.name, s.value))
		} else if s.name == "" && len(spare) > 0 {
			*roles[i] = spare[0]
			spare = spare[1:]
		}
	}
	if len(palette) == 0 {
		return c, append(notes, "no colours were found")
	}
	c.Palette = palette[:min(len(palette), paletteSize)]
	brightness := func(hex string) int {
		level, _ := brand.Brightness(hex)
		return level
	}
	byBrightness := func(a, b string) int { return cmp.Compare(brightness(a), brightness(b)) }
	background := cmp.Or(role(all, "background", "bg").hex, slices.MaxFunc(c.Palette, byBrightness))
	foreground := cmp.Or(role(all, "foreground", "fg", "text").hex, slices.MinFunc(c.Palette, byBrightness))
	if gap := brightness(background) - brightness(foreground); max(gap, -gap) >= leastContrast {
		c.Background, c.Foreground = background, foreground
	}
	return c, notes
}
