package transcript

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"termlings/cmd/console/internal/code"
	"termlings/cmd/console/internal/markdown"
	"termlings/cmd/console/internal/ui"
	"termlings/lib/proto/acp"
	"termlings/lib/sys/jsonx"
	"termlings/lib/sys/text"
	"termlings/lib/team/runtimes"
)

// An input is what matters to a person in the arguments of a call, by the
// names that agents give it.
type input struct {
	Command     json.RawMessage `json:"command"` // a line, or a list of words
	Cwd         string          `json:"cwd"`
	Reason      string          `json:"reason"`
	Description string          `json:"description"`
	Plan        string          `json:"plan"` // of a call that ends plan mode
}

func inputOf(call acp.ToolCall) (in input) {
	jsonx.Unmarshal(call.RawInput, &in) // whatever does not fit is left out
	return in
}

// line returns the command as it would be typed, or "".
func (in input) line() (line string) {
	var words []string
	if jsonx.Unmarshal(in.Command, &line) == nil || jsonx.Unmarshal(in.Command, &words) != nil {
		return line
	}
	shells := []string{"sh", "bash", "zsh"}
	if len(words) == 3 && slices.Contains(shells, strings.TrimPrefix(strings.TrimPrefix(words[0], "/usr"), "/bin/")) && (words[1] == "-c" || words[1] == "-lc") {
		return words[2]
	}
	for i, word := range words {
		words[i] = text.Quote(word)
	}
	return strings.Join(words, " ")
}

// Title returns a call's heading, with a prompt sign before a command.
func Title(call acp.ToolCall) string {
	if call.Kind != "execute" {
		return cmp.Or(call.Title, call.Name, "A tool call")
	}
	return "$ " + cmp.Or(commandTitle(call), call.Name)
}

// commandTitle drops the Markdown that some agents put around a command.
func commandTitle(call acp.ToolCall) string {
	if line := inputOf(call).line(); line != "" && call.Title == "`"+line+"`" {
		return line
	}
	return call.Title
}

// unfenced returns output without the block of Markdown that some agents put it in.
func unfenced(output string) string {
	opening, rest, _ := strings.Cut(strings.TrimSpace(output), "\n")
	fence := opening[:len(opening)-len(strings.TrimLeft(opening, "`"))]
	inner, closed := strings.CutSuffix("\n"+rest, "\n"+fence)
	if len(fence) < 3 || !closed || strings.Contains(inner, "\n"+fence) {
		return output
	}
	return strings.TrimPrefix(inner, "\n")
}

// diffOf numbers lines only if it can be sure, as the texts may be parts of a file.
func diffOf(content acp.ToolContent) code.Diff {
	old, new, first := cmp.Or(content.OldText, new(string)), cmp.Or(content.NewText, new(string)), content.Meta.Line
	if content.OldText == nil {
		first = 1
	}
	return code.Compare(content.Path, *old, *new, first)
}

func planOf(call acp.ToolCall) string {
	if call.Kind != "switch_mode" {
		return ""
	}
	return inputOf(call).Plan
}

// Whole returns all that a call will run or change, with nothing left out.
func Whole(call acp.ToolCall, width int) []ui.Line {
	rows, hasDiff := folded(Title(call), ui.Bold(ui.Default), width), false
	if plan := planOf(call); plan != "" {
		return slices.Concat(rows, []ui.Line{nil}, markdown.Render(plan, ui.Style{}, width))
	}
	var reasons []ui.Line
	for _, content := range call.Content {
		if content.Content != nil {
			reasons = append(reasons, ui.Paragraphs(runtimes.Reason(unfenced(textOf(*content.Content))), muted, width)...)
		} else if content.Type == "diff" {
			if !strings.HasSuffix(call.Title, " "+content.Path) || hasDiff {
				rows = append(rows, folded(content.Path, muted, width)...)
			}
			rows = append(rows, diffOf(content).Draw(width)...)
			hasDiff = true
		}
	}
	var indented bytes.Buffer
	switch in := inputOf(call); {
	case hasDiff:
	case call.Kind == "execute" && in.line() != "":
		rows = append(rows, in.draw(call, reasons == nil, width)...)
	case json.Indent(&indented, call.RawInput, "", "  ") == nil && indented.Len() > len("null"):
		rows = append(rows, folded(indented.String(), ui.Fg(ui.Code), width)...)
	}
	return append(rows, reasons...)
}

// draw shows what the call's title leaves out.
func (in input) draw(call acp.ToolCall, withReason bool, width int) (rows []ui.Line) {
	if title := commandTitle(call); title != in.line() && !strings.HasSuffix(title, " && "+in.line()) {
		rows = folded("$ "+in.line(), ui.Fg(ui.Code), width)
	}
	if in.Cwd != "" {
		rows = append(rows, folded("in "+in.Cwd, muted, width)...)
	}
	if reason := cmp.Or(in.Reason, in.Description); reason != "" && withReason {
		rows = append(rows, ui.Paragraphs(reason, muted, width)...)
	}
	return rows
}
