package avatar

import (
	"encoding/xml"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"termlings/lib/sys/text"
)

func TestDecode(t *testing.T) {
	if got, want := Decode("0A3F201"), (Traits{"0a3f201", 30, 120, 5, 0, 13, 0, 4}); got != want {
		t.Errorf("got %+v", got)
	}
}

func TestEveryVariantIsItsOwn(t *testing.T) {
	for parts, want := range map[string]int{hats: 22, eyes: 11, mouths: 7, bodies: 6, legs: 6} {
		if got := len(slices.Compact(slices.Sorted(strings.FieldsSeq(parts)))); got != want {
			t.Errorf("%d variants, not %d: %s", got, want, parts)
		}
	}
}

func TestEverySizeHasItsShapeAndMoves(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 500 {
		traits := Decode(fmt.Sprintf("%07x", r.IntN(1<<28)))
		for size, want := range map[Size][2]int{Large: {9, 6}, Small: {9, 3}, Tiny: {5, 1}} {
			colored := r.IntN(2) == 0
			cells := traits.Cells(size, Pose{}, colored)
			for _, row := range cells {
				width := 0
				for _, cell := range row {
					width += text.Width(cell.Text)
				}
				if [2]int{width, len(cells)} != want || reflect.DeepEqual(cells, traits.Cells(size, Pose{Talk: true}, colored)) {
					t.Fatalf("%s %s: %v", traits.DNA, size, cells)
				}
			}
		}
	}
}

func TestSVGIsWellFormedAndTakesNoMarkup(t *testing.T) {
	svg, err := Decode("x").SVG(SVGOptions{Pixel: 4, Background: "#fff", Animated: true, Pose: Pose{Talk: true}})
	var parsed struct {
		Frames []struct{} `xml:"g"`
	}
	if err != nil || xml.Unmarshal([]byte(svg), &parsed) != nil || len(parsed.Frames) != 2 {
		t.Errorf("%s, %v", svg, err)
	}
	if _, err := Decode("x").SVG(SVGOptions{Background: `red"/><script>x</script><a b="c`}); err == nil {
		t.Error("markup passed for a colour")
	}
}
