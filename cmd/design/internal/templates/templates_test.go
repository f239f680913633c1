package templates

import (
	"fmt"
	"strings"
	"testing"

	"termlings/cmd/design/internal/scene"
	"termlings/cmd/design/internal/source"
	"termlings/cmd/design/internal/style"
	"termlings/lib/app/brand"
)

func TestSizesAndProps(t *testing.T) {
	var got []string
	for _, template := range All() {
		d := template.Design()
		got = append(got, fmt.Sprintf("%s %dx%d %s", d.ID, d.Width, d.Height, strings.Join(d.PropNames(), " ")))
	}
	const want = `starter 1200x630 eyebrow title subtitle ctaLabel
og-standard 1200x630 eyebrow title subtitle site
og-article 1200x630 category title author site
og-feature 1200x630 title featureOne featureTwo featureThree site
og-pricing 1200x630 headline starterPrice growthPrice scalePrice
og-testimonial 1200x630 quote author company
linkedin-announcement 1200x627 headline subhead cta
quote-card 1080x1080 quote author role
metrics-board 1200x630 headline statOneValue statOneLabel statTwoValue statTwoLabel statThreeValue statThreeLabel`
	if all := strings.Join(got, "\n"); all != want {
		t.Error(all)
	}
}

func TestEachShowsItsPropsLegibly(t *testing.T) {
	for _, colors := range []brand.Colors{
		{Primary: "#FAFAFA", Secondary: "#FFFFFF", Accent: "#FFFFFF", Background: "#FFFFFF", Foreground: "#000000"},
		{Primary: "#101010", Secondary: "#000000", Accent: "#000000", Background: "#000000", Foreground: "#FFFFFF"},
	} {
		palette, _ := style.NewPalette(colors, colors)
		for _, template := range All() {
			d := template.Design()
			given := map[string]string{}
			shown := ""
			for _, name := range d.PropNames() {
				given[name] = "<" + name + ">"
			}
			var check func(n *scene.Node, behind style.Color)
			check = func(n *scene.Node, behind style.Color) {
				if n.Style.Fill.A > 0 {
					behind = n.Style.Fill
				}
				if n.Text != nil {
					shown += *n.Text
					if apart := int(n.Style.Color.G) - int(behind.G); max(apart, -apart) < 125 {
						t.Errorf("%s: %s is %s on %s", d.ID, n.ID, n.Style.Color.Hex(), behind.Hex())
					}
				}
				for _, child := range n.Children {
					check(child, behind)
				}
			}
			check(scene.Build(d, palette, given), style.Color{})
			for _, value := range given {
				if !strings.Contains(shown, value) || d.Issues.Errors != nil || d.Issues.Warnings != nil {
					t.Errorf("%s: %s is not shown, or %v", d.ID, value, d.Issues)
				}
			}
		}
	}
}

func TestCopy(t *testing.T) {
	const site = `a"}, b\`
	for _, template := range All() {
		d := source.Parse("", "", template.Copy("spring-sale", site))
		if d.ID != "spring-sale" || d.Title != "Spring Sale" || d.Issues.Errors != nil {
			t.Errorf("%s: %s, %s, %v", template.ID, d.ID, d.Title, d.Issues)
		}
		if prop, has := d.Prop("site"); has && string(prop.Default) != fmt.Sprintf("%q", site) {
			t.Errorf("%s: the site is %s", template.ID, prop.Default)
		}
	}
}
