// Package avatar draws the small creature that an agent's DNA stands for.
package avatar

import (
	"bytes"
	"math"
	"slices"
	"strconv"
	"strings"

	"termlings/lib/team/roster"
)

// Traits are what a DNA decodes to. Hues are in degrees, and the rest number the
// variants of each part.
type Traits struct {
	DNA     string `json:"dna"`
	HatHue  int    `json:"hatHue"`
	FaceHue int    `json:"faceHue"`
	Legs    int    `json:"legs"`
	Body    int    `json:"body"`
	Hat     int    `json:"hat"`
	Mouth   int    `json:"mouth"`
	Eyes    int    `json:"eyes"`
}

// Decode reads six or seven hex digits as one mixed-radix number. Any other text
// is hashed to a DNA first.
func Decode(dna string) Traits {
	n, err := strconv.ParseUint(dna, 16, 32)
	if err != nil || len(dna) < 6 || len(dna) > 7 {
		return Decode(roster.DNAFor(dna))
	}
	digit := func(radix, variants uint64) int {
		d := n % radix % variants
		n /= radix
		return int(d)
	}
	return Traits{strings.ToLower(dna), 30 * digit(12, 12), 30 * digit(12, 12), digit(8, 6), digit(8, 6), digit(24, 22), digit(12, 7), digit(12, 11)}
}

// A Size is one of workspace.json's avatarSize values.
type Size string

const (
	Large Size = "large" // 9 cells by 6 rows
	Small Size = "small" // the head: 9 by 3
	Tiny  Size = "tiny"  // a face of 5 characters
)

// A Pose is one frame of an animation. The zero Pose stands still.
type Pose struct{ Talk, Step, Wave bool }

// A Color is red, green and blue.
type Color struct{ R, G, B uint8 }

// FaceColor returns the colour that stands for the agent. It can be read on
// light and dark backgrounds.
func (t Traits) FaceColor() Color { return hsl(t.FaceHue, 0.55, 0.55) }

func (t Traits) color(pixel byte) *Color {
	var c Color
	switch pixel {
	case 'f':
		c = t.FaceColor()
	case 'h':
		c = hsl(t.HatHue, 0.65, 0.48)
	case 'b':
		c = hsl(t.FaceHue, 0.40, 0.38)
	case 'e':
		c = Color{28, 28, 36}
	case 'w':
		c = Color{228, 228, 220}
	default:
		return nil
	}
	return &c
}

func hsl(hue int, saturation, lightness float64) Color {
	channel := func(n float64) uint8 {
		k := math.Mod(n+float64(hue)/30, 12)
		return uint8(255*(lightness-saturation*min(lightness, 1-lightness)*max(-1, min(k-3, 9-k, 1))) + 0.5)
	}
	return Color{channel(0), channel(8), channel(4)}
}

// pixels returns twelve rows of nine.
func (t Traits) pixels(pose Pose) (rows [][]byte) {
	const shoulder, foot = 8, 11
	mouth := variant(mouths, t.Mouth)
	if pose.Talk {
		mouth = variant(talking, 0)
	}
	for _, half := range slices.Concat(variant(hats, t.Hat), variant(eyes, t.Eyes), mouth, []string{"...ff"}, variant(bodies, t.Body), variant(legs, t.Legs)) {
		rows = append(rows, mirror(half))
	}
	if pose.Wave {
		rows[shoulder-1][8] = 'f'
		rows[shoulder][7] = 'b'
		rows[shoulder][8] = 'b'
		rows[shoulder+1][8] = '.'
	}
	if pose.Step {
		copy(rows[foot], "....")
	}
	return rows
}

// A Cell is one character of the picture. A nil colour is the terminal's own.
type Cell struct {
	Text   string
	Fg, Bg *Color
}

// Cells returns the picture for a terminal, two pixels to a cell. Without
// colour, eyes and mouth are holes. An unknown size is [Small].
func (t Traits) Cells(size Size, pose Pose, colored bool) (cells [][]Cell) {
	if size == Tiny {
		return [][]Cell{t.line(pose, colored)}
	}
	rows := t.pixels(pose)
	if size != Large {
		rows = rows[1:7]
	}
	for y := 0; y < len(rows); y += 2 {
		row := make([]Cell, len(rows[y]))
		for x := range row {
			row[x] = t.cell(rows[y][x], rows[y+1][x], colored)
		}
		cells = append(cells, row)
	}
	return cells
}

func (t Traits) cell(upper, lower byte, colored bool) Cell {
	top, bottom := t.color(upper), t.color(lower)
	if !colored {
		shape := 0
		for i, pixel := range []byte{upper, lower} {
			if !bytes.ContainsRune([]byte(".e"), rune(pixel)) {
				shape |= 1 << i
			}
		}
		return Cell{Text: []string{" ", "▀", "▄", "█"}[shape]}
	}
	switch {
	case top != nil:
		return Cell{"▀", top, bottom}
	case bottom != nil:
		return Cell{Text: "▄", Fg: bottom}
	}
	return Cell{Text: " "}
}

func (t Traits) line(pose Pose, colored bool) (cells []Cell) {
	eye, mouth := []rune(lineEyes)[t.Eyes], []rune(lineMouths)[t.Mouth]
	if pose.Talk {
		mouth = '○'
	}
	for i, r := range []rune{'(', eye, mouth, eye, ')'} {
		cells = append(cells, Cell{Text: string(r)})
		if colored {
			cells[i].Fg = t.color("hfffh"[i])
		}
	}
	return cells
}
