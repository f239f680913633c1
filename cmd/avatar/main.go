// Avatar draws an agent's creature as text or SVG.
package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"termlings/lib/sys/cli"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/ids"
	"termlings/lib/team/avatar"
	"termlings/lib/team/gate"
	"termlings/lib/team/roster"
)

type input struct {
	Who      string `cli:"who,rest" value:"SLUG|DNA|TEXT" help:"an agent, a DNA, or any text to hash; by default the calling agent, or a random one"`
	Random   bool   `cli:"random" help:"draw a random one"`
	Info     bool   `cli:"info" help:"also print its DNA and traits"`
	Form     string `cli:"form" choices:"large,small,tiny" default:"large" help:"the size as text"`
	BW       bool   `cli:"bw" help:"use no colour"`
	SVG      bool   `cli:"svg" help:"print an SVG document"`
	Size     int    `cli:"size" default:"10" min:"1" help:"the side of a pixel in the SVG"`
	BG       string `cli:"bg" value:"COLOUR" help:"the SVG's background"`
	Animated bool   `cli:"animated" help:"make the SVG move; it talks unless told otherwise"`
	Talk     bool   `cli:"talk" help:"open its mouth"`
	Walk     bool   `cli:"walk" help:"lift a foot"`
	Wave     bool   `cli:"wave" help:"raise a hand"`
}

type result struct {
	avatar.Traits
	Picture string `json:"picture"`
}

func main() {
	gate.Main(cli.Tool{Name: "avatar", Summary: "draw an agent's avatar", Actions: []cli.Action{{
		Name: "draw", Summary: "draw the creature that a DNA stands for, as text or SVG", Run: cli.Do(draw),
		Examples: []string{"termlings avatar developer", "termlings avatar developer --animated --talk >developer.svg"},
	}}})
}

func draw(c *cli.Call, in input) (err error) {
	if in.Random && in.Who != "" {
		return diag.Hint(errors.New("--random and a name exclude each other"), "leave out one")
	}
	r := result{Traits: avatar.Decode(in.dna(c))}
	pose := avatar.Pose{Talk: in.Talk || in.Animated && !in.Walk && !in.Wave, Step: in.Walk, Wave: in.Wave}
	if in.SVG || in.Animated {
		r.Picture, err = r.SVG(avatar.SVGOptions{Pixel: in.Size, Background: in.BG, Pose: pose, Animated: in.Animated, Gray: in.BW})
	} else {
		r.Picture = asText(r.Cells(avatar.Size(in.Form), pose, cli.Colored() && !in.BW && !c.JSON))
	}
	if err != nil {
		return err
	}
	return c.Print(r, func() {
		io.WriteString(c, r.Picture)
		if in.Info && !in.SVG && !in.Animated {
			c.Printf("dna %s: eyes %d, mouth %d, hat %d, body %d, legs %d, face hue %d, hat hue %d\n", r.DNA, r.Eyes, r.Mouth, r.Hat, r.Body, r.Legs, r.FaceHue, r.HatHue)
		}
	})
}

func (in input) dna(c *cli.Call) string {
	if call, err := gate.Open(c); err == nil && !in.Random {
		if agent, err := roster.Read(call.WS, roster.Agent, cmp.Or(in.Who, call.Caller.Slug)); err == nil {
			return agent.DNA
		}
	}
	return cmp.Or(in.Who, ids.Hex(7))
}

func asText(cells [][]avatar.Cell) string {
	var out strings.Builder
	for _, row := range cells {
		for _, cell := range row {
			for i, c := range []*avatar.Color{cell.Fg, cell.Bg} {
				if c != nil {
					fmt.Fprintf(&out, "\x1b[%d;2;%d;%d;%dm", 38+10*i, c.R, c.G, c.B)
				}
			}
			out.WriteString(cell.Text)
			if cell.Fg != nil {
				out.WriteString("\x1b[m")
			}
		}
		out.WriteString("\n")
	}
	return out.String()
}
