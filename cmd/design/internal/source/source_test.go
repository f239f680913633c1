package source

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
	"unicode/utf16"
)

const clean = `/** @jsxImportSource termlings/design */
import { Screen, Frame, Text, Image } from "termlings/design"

export const meta = {
  id: "sale",
  size: { width: 1000, height: 500 },
}

export const props = {
  place: { type: "string", default: "Café \"Quay\" 🌱" },
  tone: { type: "enum", default: "a", options: ["a", "b"] },
}

export default function Sale({ place, tone }) {
  return (
    <Screen id="page" className="p-4 gap-2">
      <Text id="where" fitText={{ min: 20 }}>Seeds &amp; bulbs at {place} today</Text>
      <Frame id="rule" />
      <Image id="logo" src="https://example.com/a?b=1&copy=2" />
    </Screen>
  )
}
`

const formatted = `// A notice.
import {
	Screen,
	Frame, // boxes
	Text,
	Image,
} from 'termlings/design';

export default function ({
	place,
	tone,
},) {
	return <Screen
		id='page' // the root
		className="p-4
			gap-2"
	>
		{/* it's a <comment> */}
		<Text id={"where"} fitText={{ 'min': 20, }}>
			Seeds &#38;
			bulbs at{" "}
			{ place }{' '}
			today
		</Text>{" "}
		<Frame id="rule"></Frame>
		<Image id="logo" src='https://example.com/a?b=1&amp;copy=2'/>
	</Screen>;
};

export const meta = { 'id': 'sale', /* px */ size: { width: 1_000, height: 500 } as const, audience: undefined } as const;
export const props = {
	"place": { type: 'string' as const, default:
		'Caf\u00e9 "Quay" \ud83c\udf31' },
	tone: { type: "enum", default: "\x61", options: ['\u{61}', 'b',] as const },
};`

func parse(content string) *Design { return Parse("x.design.tsx", "x", []byte(content)) }

// outline writes an element without what depends on how it was typed.
func outline(e *Element) string {
	s := fmt.Sprintf("%s#%s[%s]%s%v:", e.Kind, e.ID, e.Class, e.Src.Literal, e.Fit)
	for _, part := range e.Text {
		s += part.Literal + strings.ToUpper(part.Prop)
	}
	for _, child := range e.Children {
		s += "(" + outline(child) + ")"
	}
	return s
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	wide := []byte{0xFF, 0xFE}
	for _, unit := range utf16.Encode([]rune(clean)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	for name, content := range map[string]string{
		"clean": clean, "formatted": formatted, "utf-16": string(wide),
		"windows": "\ufeff" + strings.ReplaceAll(formatted, "\n", "\r\n"), "old mac": strings.ReplaceAll(formatted, "\n", "\r"),
	} {
		d := parse(content)
		if len(d.Issues.Errors)+len(d.Issues.Warnings) > 0 {
			t.Fatalf("%s: %v", name, d.Issues)
		}
		got := fmt.Sprintf("%s %s %dx%d %s %s %v %s", d.ID, d.Title, d.Width, d.Height, d.Props[0].Default, d.Props[1].Default, d.Props[1].Options, outline(d.Root))
		const want = `sale Sale 1000x500 "Café \"Quay\" 🌱" "a" [a b] Screen#page[p-4 gap-2]<nil>:(Text#where[]&{20 0 0}:Seeds & bulbs at PLACE today)` +
			`(Frame#rule[]<nil>:)(Image#logo[]https://example.com/a?b=1&copy=2<nil>:)`
		if got != want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, want)
		}
	}
}

func TestDefaults(t *testing.T) {
	d := Parse("p", "spring_sale-2", []byte(`export default function A() { return <Screen id="a" /> }`))
	if d.ID != "spring_sale-2" || d.Title != "Spring Sale 2" || d.Width != 1200 || d.Height != 630 || d.Root == nil {
		t.Errorf("%+v", d)
	}
}

// Each case changes the clean file in one place.
var faults = []struct{ old, new, want string }{
	{`"termlings/design"`, `"./parts"`, `error 2 "./parts" cannot be imported`},
	{`import {`, `import React, {`, `error 2 write import { Screen`},
	{`export const meta`, `const gap = 4; export const meta`, `error 4 a design holds only`},
	{`export const meta`, `export function Badge() {} export const meta`, `error 4 the export of 'function Badge`},
	{`export const meta`, `export const props = {}; export const meta`, `error 9 more than one export of props`},
	{`meta =`, `meta: Meta =`, `error 4 types are not supported`},
	{`500 },`, `500 } satisfies Size,`, `error 6 types are not supported`},
	{`"sale"`, "`sale`", `error 5 write a string in quotes`},
	{`"sale"`, `"sa" + "le"`, `error 5 write the value itself`},
	{`"sale"`, `process.env.ID`, `error 5 write the value itself`},
	{`"sale"`, `“sale”`, `error 5 a quoted string`},
	{`"sale"`, `"sale`, `error 5 no closing "`},
	{`"sale"`, `"\u12"`, `error 5 escape is not complete`},
	{`"sale"`, `"../sale"`, `error 5 cannot name a file`},
	{`id: "sale",`, `...base,`, `error 5 key: value`},
	{`id: "sale",`, `id: "a", id: "b",`, `error 5 given twice`},
	{`id: "sale",`, `width: 3,`, `warning 5 "width" is ignored`},
	{`1000`, `"1000"`, `error 6 whole number`},
	{`1000`, `8193`, `error 6 from 1 to 8192`},
	{`1000`, `-1`, `error 6 from 1 to 8192`},
	{`"enum"`, `"number"`, `warning 11 "tone" is dropped`},
	{`["a", "b"]`, `"a"`, `error 11 must be a list`},
	{`{ type: "enum", default: "a", options: ["a", "b"] }`, `"a"`, `error 11 write the prop as`},
	{`default function Sale(`, `default (`, `error 14 write export default function`},
	{`{ place, tone }`, `props`, `error 14 take props by name`},
	{`{ place, tone }`, `{ place = "x" }`, `error 14 defaults go in`},
	{`tone })`, `tone }: Props)`, `error 14 with no types`},
	{`  return (`, `  const n = 1; return (`, `error 15 only returns one <Screen>`},
	{`{place}`, `{town}`, `error 17 town is not defined`},
	{`{place}`, `{place.toUpperCase()}`, `error 17 only one prop's name`},
	{`{place}`, `{tone ? "a" : "b"}`, `error 17 a design for each case`},
	{`{place}`, "{`at ${place}`}", `error 17 side by side`},
	{`{place}`, `a < 5`, `error 17 &lt;`},
	{`{place}`, `<Text id="b">x</Text>`, `warning 17 inside <Text> is left out`},
	{`today</Text>`, `today`, `error 20 does not close the <Text> of line 17`},
	{`min: 20`, `min: 20, max: 10`, `error 17 above its max`},
	{`<Frame id="rule" />`, `{[1].map(n => <Text id={n}>it's {n}</Text>)}`, `error 18 write each element out`},
	{`<Frame id="rule" />`, `loose`, `warning 18 put it in a <Text>`},
	{`<Frame id="rule" />`, `<></>`, `error 18 <> is not supported`},
	{`<Frame id="rule" />`, `<br/>`, `error 18 write {"\n"}`},
	{`<Frame id="rule" />`, `<!-- old -->`, `error 18 starts no element`},
	{`<Frame`, `<Instance`, `error 18 <Instance> is not supported`},
	{`<Frame`, `<Screen`, `error 18 make this a <Frame>`},
	{`id="rule"`, ``, `error 18 has no id`},
	{`id="rule"`, `id="where"`, `error 18 already used on line 17`},
	{`id="rule"`, `id="rule" style={{ width: 3 }}`, `error 18 use classes`},
	{`id="rule"`, `id="rule" {...rest}`, `error 18 spread`},
	{`id="rule"`, `id="rule" className={tone}`, `error 18 cannot come from a prop`},
	{`src=`, `alt=`, `error 19 has no src`},
	{`/** @jsxImportSource termlings/design */`, `/*`, `error 1 comment has no end`},
}

func TestOnePassReportsEveryFault(t *testing.T) {
	d := parse(`"use client";
import React from "react";
interface Props {
  title: string;
}
const GAP = 4;
export const meta = { id: "kept" };
export default function A({ title = "x" }: Props): JSX.Element {
  const loud = title.toUpperCase();
  return (
    <Screen id="s"><Text>{title}</Text></Screen>
  );
}`)
	var lines []int
	for _, issue := range d.Issues.Errors {
		lines = append(lines, issue.Line)
	}
	if fmt.Sprint(lines) != "[1 2 3 6 8 8 8 9 11]" || d.ID != "kept" || d.Root == nil {
		t.Errorf("%+v", d)
	}
}

func TestFaultsAreReportedByLine(t *testing.T) {
	for _, c := range faults {
		d := parse(strings.Replace(clean, c.old, c.new, 1))
		want := strings.SplitN(c.want, " ", 3)
		all := append(d.Issues.Errors, d.Issues.Warnings...)
		if len(all) != 1 || all[0].Level != want[0] || fmt.Sprint(all[0].Line) != want[1] || !strings.Contains(all[0].Message, want[2]) {
			t.Errorf("%s: got %v, want %s", c.new, all, c.want)
		}
	}
}

func TestReadingGoesOnAfterCode(t *testing.T) {
	d := parse(strings.NewReplacer(`{place}`, `{a + b}`, `id="rule"`, `style={{}}`).Replace(clean))
	var lines []int
	for _, issue := range d.Issues.Errors {
		lines = append(lines, issue.Line)
	}
	if !reflect.DeepEqual(lines, []int{17, 18, 18}) || len(d.Root.Children) != 3 {
		t.Error(d.Issues)
	}
}

func TestLimits(t *testing.T) {
	screen := func(content string) string {
		return `export default function A() { return <Screen id="a">` + content + `</Screen> }`
	}
	frames := func(count int, end string) (s string) {
		for i := range count {
			s += fmt.Sprintf(`<Frame id="%d"%s>`, i, end)
		}
		return s
	}
	nested := func(depth int) string { return screen(frames(depth, "") + strings.Repeat("</Frame>", depth)) }
	for _, c := range []struct{ content, want string }{
		{nested(maxDepth - 1), ""},
		{nested(maxDepth), "nested more than 32"},
		{screen(frames(maxElements-1, "/")), ""},
		{screen(frames(maxElements, "/")), "at most 2000 elements"},
		{"export const meta = " + strings.Repeat("[", 1e5), "nested more than 32"},
		{screen(strings.Repeat(" ", MaxBytes)), "larger than 1 MiB"},
		{"", "draws nothing"},
	} {
		if errs := parse(c.content).Issues.Errors; (c.want == "") != (errs == nil) || !strings.Contains(fmt.Sprint(errs), c.want) {
			t.Errorf("got %v, want %q", errs, c.want)
		}
	}
	if errs := parse(screen(strings.Repeat("{a.b}\n", 1000))).Issues.Errors; len(errs) != maxIssues {
		t.Errorf("%d errors", len(errs))
	}
}

func TestAFileCutAnywhereIsAnError(t *testing.T) {
	for end := range len(strings.TrimSpace(clean)) {
		if d := parse(clean[:end]); d.Root != nil || d.Issues.Errors == nil {
			t.Fatalf("no error for %q", clean[:end])
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(clean)
	f.Add(formatted)
	for _, c := range faults {
		f.Add(strings.Replace(clean, c.old, c.new, 1))
	}
	f.Fuzz(func(t *testing.T, content string) {
		d := parse(content)
		if d.Root == nil && d.Issues.Errors == nil {
			t.Error("neither a tree nor an error")
		}
		if min(d.Width, d.Height) < 1 || max(d.Width, d.Height) > MaxSide {
			t.Errorf("the size is %dx%d", d.Width, d.Height)
		}
		for _, issue := range append(d.Issues.Errors, d.Issues.Warnings...) {
			if issue.Line < 1 || issue.Line > 1+strings.Count(content, "\n")+strings.Count(content, "\r") {
				t.Errorf("no such line: %v", issue)
			}
		}
	})
}
