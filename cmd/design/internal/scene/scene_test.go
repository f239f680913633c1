package scene

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"termlings/cmd/design/internal/source"
	"termlings/cmd/design/internal/style"
)

func card() *source.Design {
	return source.Parse("card", "card", []byte(`export const props = {
  title: { type: "string", default: "Hello" }, tint: { type: "color", default: "#f00" }, photo: { type: "image", default: "a.png" },
  tone: { type: "enum", options: ["a", "b"] }, on: { type: "boolean", default: true },
}
export default function Card({ title, photo, extra }) {
  return <Screen id="page" className="text-tint text-xl p-4" lang="de"><Text id="title"> {title}! </Text><Image id="photo" src={photo} /></Screen>
}`))
}

func TestValuesAndInheritance(t *testing.T) {
	for _, c := range []struct {
		given map[string]string
		want  string
	}{
		{nil, `"Hello!" #FF0000 20 de a.png false`},
		{map[string]string{"title": "a\r\nb\x00\x1b\t{tone}&amp;\xff", "tint": "#00f", "photo": "b.png"}, "\"a\\nb {tone}&amp;\ufffd!\" #0000FF 20 de b.png true"},
	} {
		d := card()
		nodes := slices.Collect(Build(d, style.Palette{"background": {}}, c.given).All())
		title, photo := nodes[1], nodes[2]
		got := fmt.Sprintf("%q %s %g %s %s %t", *title.Text, title.Style.Color.Hex(), title.Style.Size, title.Lang, photo.Src, photo.SrcGiven)
		if got != c.want || d.Issues.Errors != nil || strings.Contains(title.Style.CSS(), "padding") {
			t.Errorf("got %s, %v, %s; want %s", got, d.Issues, title.Style.CSS(), c.want)
		}
	}
}

func TestValuesMustSuitTheirProps(t *testing.T) {
	for pair, want := range map[string]string{
		"titel=x": `no prop named "titel"`, "tint=red;x:y": "not a colour", "tone=c": "none of a, b", "on=yes": "neither true nor false",
		"tone=b": "<nil>", "extra=x": "<nil>",
	} {
		name, value, _ := strings.Cut(pair, "=")
		if err := CheckValues(card(), map[string]string{name: value}); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v, want %s", pair, err, want)
		}
	}
}

func TestTextHasALimit(t *testing.T) {
	d := card()
	Build(d, style.Palette{"background": {}}, map[string]string{"title": strings.Repeat("x", maxText)})
	if !strings.Contains(fmt.Sprint(d.Issues.Errors), "more than 32 KiB") {
		t.Error(d.Issues)
	}
}
