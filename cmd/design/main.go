// Design draws graphics from .design.tsx files, in the colours of the brand.
package main

import (
	"termlings/lib/sys/cli"
	"termlings/lib/team/gate"
)

func main() {
	gate.Main(cli.Tool{
		Name: "design", App: "design", Summary: "render graphics from .design.tsx files", Default: "list", Related: []string{"brand", "image"},
		Notes: []string{
			"A design is a file in .termlings/design that you edit. It is read and never run: no conditions, loops, components or style.",
			`Its elements are Screen (the root), Frame, Text and Image (src="a path, address or image job" or src={prop}). Each needs an id.`,
			"Layout is a column, even with flex, unless it says flex-row. Also flex-col flex-1 flex-wrap shrink-0 items-* self-* justify-* overflow-hidden object-cover; gap-4 p-4 mt-4 (steps of 4 px); w-64 w-[300px] w-1/2 h-full.",
			"Type: text-xs to text-9xl, font-bold, uppercase, text-center, tracking-wide, leading-tight; fitText={{ min: 24 }} shrinks a Text until it fits.",
			"Paint: border, rounded-xl, shadow; bg-, text- or border- with primary, secondary, accent, card or muted (each also with -foreground), background, foreground, border or [#2F6B3C].",
		},
		Actions: []cli.Action{
			{Name: "list", Summary: "list designs", Who: cli.Agent, Run: gate.Do(list)},
			{Name: "templates.list", Aliases: []string{"templates"}, Summary: "list templates", Who: cli.Agent, Run: gate.Do(listTemplates)},
			{Name: "templates.show", Summary: "describe a template", Who: cli.Agent, Run: gate.Do(showTemplate)},
			{Name: "init", Summary: "start a design from a template", Who: cli.Agent, Body: true, Run: gate.Do(create),
				Examples: []string{"termlings design init launch --template og-standard"}},
			{Name: "brief", Summary: "say what a design is for, and what is wrong with it", Who: cli.Agent, Run: gate.Do(brief)},
			{Name: "props", Summary: "list the values that a render may replace", Who: cli.Agent, Run: gate.Do(props)},
			{Name: "tree", Summary: "print a design's elements", Who: cli.Agent, Run: gate.Do(tree)},
			{Name: "inspect", Summary: "print one element", Who: cli.Agent, Run: gate.Do(inspect)},
			{Name: "validate", Summary: "report a design's faults by line", Who: cli.Agent, Run: gate.Do(validate)},
			{Name: "render", Summary: "draw a design as SVG or PNG", Who: cli.Agent, Body: true, Run: gate.Do(render),
				Notes:    []string{"It needs Chrome or Chromium. Read the warnings, and look at the picture that 'file' names."},
				Examples: []string{"termlings design render launch --format png --set title='Doors open at nine'"}},
		},
	})
}
