package main

import (
	"regexp"
	"strings"
	"testing"
)

var primaries = map[string]string{
	`:root { --error: #e5484d; --primary: oklch(0.623 0.214 259.815) }`:                                        "#2B7FFF",
	`@layer base { .dark { --primary: 0 0% 98% } :root { --primary: 262.1 83.3% 57.8%; } }`:                    "#7C3AED",
	`@theme inline { --color-primary: var(--primary); } :root { --primary: rgb(1 2 3 / 100%); }`:               "#010203",
	`@media (prefers-color-scheme: dark) { :root { --brand: #fff } } :root:not(.dark) { --brand: teal }`:       "#008080",
	"$blue: #0d6efd !default; // was: #000;\n$primary: $blue;":                                                 "#0D6EFD",
	`:root { --color-brand-100: #eef; --color-brand-500: #44f; --text-primary: #111 }`:                         "#4444FF",
	`a { background: url(//x/a;b#fff) } a { color: #2a6 } b { color: #f80 } i { border: 1px solid #f80 }`:      "#FF8800",
	`:root { --primary: var(--missing, #123456) }`:                                                             "#123456",
	`:root { --danger: #f00; --link: #00f; --primary: color-mix(in oklab, red, blue) }`:                        "",
	`:root { --a: var(--b) var(--b); --b: var(--a) var(--a); --primary: var(--a) }`:                            "",
	`export default make({ theme: { colors: { ink: '#111', primary: { 50: '#eef', DEFAULT: "#4f46e5" } } } })`: "#4F46E5",
}

func TestPrimaryColor(t *testing.T) {
	for source, want := range primaries {
		if c, _ := colorsIn(swatches(declarations(source, strings.HasPrefix(source, "export")), nil)); c.Primary != want {
			t.Errorf("%s: got %q, want %q", source, c.Primary, want)
		}
	}
}

// Nothing but colours comes out of a style sheet.
func FuzzStyles(f *testing.F) {
	for source := range primaries {
		f.Add(source, strings.HasPrefix(source, "export"))
	}
	onlyHex := regexp.MustCompile(`^(#[0-9A-F]{6})*$`)
	f.Fuzz(func(t *testing.T, source string, script bool) {
		c, _ := colorsIn(swatches(declarations(source, script), nil))
		if all := c.Primary + c.Secondary + c.Accent + c.Background + c.Foreground + strings.Join(c.Palette, ""); !onlyHex.MatchString(all) {
			t.Errorf("%q gives %+v", source, c)
		}
	})
}
