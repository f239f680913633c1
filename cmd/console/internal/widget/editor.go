// Package widget holds the parts that the console's tabs are made of: an editor
// with history and completion, a picker and a scrolling list.
package widget

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"termlings/cmd/console/internal/tty"
	"termlings/cmd/console/internal/ui"
	"termlings/lib/sys/text"
)

// A paste this large shows as a label until it is sent.
const (
	foldedBytes = 700
	foldedLines = 8
	undoDepth   = 100
)

// An Editor is a text field with the keys of readline. Its zero value is an
// empty one of many lines. Enter is left to its owner.
type Editor struct {
	Placeholder string
	OneLine     bool
	// Secret shows dots, and is one line.
	Secret  bool
	History *History
	// Complete, if set, offers choices for the text before the cursor. One that
	// is taken replaces that text from start on.
	Complete func(before string) (start int, choices []Choice)
	// justTyped means that the last key has changed the text.
	justTyped bool

	draft
	undo    []draft
	lastKey string
	killed  string
	pastes  []string // labels and their texts, in turn
	width   int      // of the text as last drawn
	top     int      // the first row shown
	menu    menu
	recall  recall
}

type draft struct {
	text   string
	cursor int
}

// Value returns the text, with folded pastes in full.
func (e *Editor) Value() string { return strings.NewReplacer(e.pastes...).Replace(e.text) }

// Empty reports whether there is no text at all.
func (e *Editor) Empty() bool { return e.text == "" }

// SetValue replaces the text, and puts the cursor at its end.
func (e *Editor) SetValue(s string) {
	e.draft = draft{s, len(s)}
	e.menu = menu{}
}

// Take returns the text, adds it to history and empties the editor.
func (e *Editor) Take() string {
	value := e.Value()
	if !e.Secret {
		e.History.add(value)
	}
	e.SetValue("")
	e.undo = nil
	e.pastes = nil
	e.recall = recall{}
	return value
}

// Key reports whether the editor used the key. It leaves its owner Enter, Esc
// and Tab unless its menu is open, and when empty also Ctrl-C, Ctrl-D and the
// keys that would move the cursor.
func (e *Editor) Key(key tty.Key) bool {
	if e.menuKey(key) {
		return true
	}
	before := e.draft
	if !e.edit(key) && !e.move(key.Name) {
		return e.historyKey(key.Name)
	}
	typing := key.Name == key.Text && key.Text != " " && utf8.RuneCountInString(e.lastKey) == 1
	if e.text != before.text && key.Name != "ctrl+_" && !typing {
		e.undo = append(e.undo[max(len(e.undo)-undoDepth, 0):], before)
	}
	e.lastKey = key.Name
	e.offer(e.text != before.text)
	return true
}

func (e *Editor) edit(key tty.Key) bool {
	switch name := key.Name; {
	case name == "paste":
		e.paste(key.Text)
	case key.Text != "":
		e.replace(e.cursor, e.cursor, key.Text)
	case name == "ctrl+y":
		e.replace(e.cursor, e.cursor, e.killed)
	case name == "ctrl+_" && len(e.undo) > 0:
		e.draft = e.undo[len(e.undo)-1]
		e.undo = e.undo[:len(e.undo)-1]
	case (name == "ctrl+j" || name == "alt+enter" || name == "shift+enter") && !e.OneLine && !e.Secret:
		e.replace(e.cursor, e.cursor, "\n")
	case e.text == "":
		return false
	case name == "backspace", name == "shift+backspace", name == "ctrl+h":
		e.replace(e.previous(), e.cursor, "")
	case name == "delete", name == "ctrl+d":
		e.replace(e.cursor, e.next(), "")
	case name == "ctrl+w":
		e.kill(e.wordBefore(func(r rune) bool { return !unicode.IsSpace(r) }), e.cursor)
	case name == "alt+backspace", name == "ctrl+backspace":
		e.kill(e.wordBefore(inWord), e.cursor)
	case name == "alt+d":
		e.kill(e.cursor, e.wordAfter())
	case name == "ctrl+u": // at the start of a line it takes the break, so it can be repeated
		e.kill(min(e.lineStart(), e.previous()), e.cursor)
	case name == "ctrl+k":
		e.kill(e.cursor, max(e.lineEnd(), e.next()))
	case name == "ctrl+c":
		e.kill(0, len(e.text))
	default:
		return false
	}
	return true
}

func (e *Editor) move(name string) bool {
	if e.text == "" {
		return false
	}
	switch name {
	case "left", "ctrl+b":
		e.cursor = e.previous()
	case "right", "ctrl+f":
		e.cursor = e.next()
	case "home", "ctrl+a":
		e.cursor = e.lineStart()
	case "end", "ctrl+e":
		e.cursor = e.lineEnd()
	case "alt+b", "ctrl+left", "alt+left":
		e.cursor = e.wordBefore(inWord)
	case "alt+f", "ctrl+right", "alt+right":
		e.cursor = e.wordAfter()
	case "up", "ctrl+p":
		return e.moveRow(-1)
	case "down", "ctrl+n":
		return e.moveRow(1)
	default:
		return false
	}
	return true
}

func (e *Editor) replace(from, to int, with string) {
	e.draft = draft{e.text[:from] + with + e.text[to:], from + len(with)}
}

func (e *Editor) kill(from, to int) {
	if from < to && !e.Secret {
		e.killed = e.text[from:to]
	}
	e.replace(from, to, "")
}

func (e *Editor) paste(pasted string) {
	switch lines := strings.Count(pasted, "\n") + 1; {
	case e.Secret:
		pasted = strings.TrimSpace(pasted)
	case e.OneLine:
		pasted = strings.Join(strings.Fields(pasted), " ")
	case len(pasted) >= foldedBytes || lines >= foldedLines:
		label := fmt.Sprintf("[paste %d: %s]", len(e.pastes)/2+1, text.Count(lines, "line"))
		e.pastes = append(e.pastes, label, pasted)
		pasted = label
	}
	e.replace(e.cursor, e.cursor, pasted)
}

func (e *Editor) lineStart() int { return strings.LastIndexByte(e.text[:e.cursor], '\n') + 1 }

func (e *Editor) lineEnd() int {
	line, _, _ := strings.Cut(e.text[e.cursor:], "\n")
	return e.cursor + len(line)
}

// next and previous step over a whole character, or a whole folded paste.
func (e *Editor) next() int {
	for i := 0; i < len(e.pastes); i += 2 {
		if strings.HasPrefix(e.text[e.cursor:], e.pastes[i]) {
			return e.cursor + len(e.pastes[i])
		}
	}
	character, _ := text.Next(e.text[e.cursor:])
	return e.cursor + len(character)
}

func (e *Editor) previous() int {
	for i := 0; i < len(e.pastes); i += 2 {
		if strings.HasSuffix(e.text[:e.cursor], e.pastes[i]) {
			return e.cursor - len(e.pastes[i])
		}
	}
	last := max(e.cursor-1, 0)
	for at := e.lineStart(); at < e.cursor; {
		character, _ := text.Next(e.text[at:])
		last = at
		at = at + len(character)
	}
	return last
}

func inWord(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) }

func (e *Editor) wordBefore(in func(rune) bool) int {
	return len(strings.TrimRightFunc(strings.TrimRightFunc(e.text[:e.cursor], func(r rune) bool { return !in(r) }), in))
}

func (e *Editor) wordAfter() int {
	return len(e.text) - len(strings.TrimLeftFunc(strings.TrimLeftFunc(e.text[e.cursor:], func(r rune) bool { return !inWord(r) }), inWord))
}

func (e *Editor) shown(s string) ui.Line {
	if e.Secret {
		return ui.Repeat("•", utf8.RuneCountInString(s), ui.Style{})
	}
	return ui.Plain(strings.ReplaceAll(s, "\t", "→"))
}

// A row is the part of the text on one row of the screen.
type row struct{ from, to int }

// layout wraps at spaces, and keeps a cell free for the cursor.
func (e *Editor) layout() (rows []row, cursorRow int) {
	width := max(e.width-1, 2)
	from := 0
	used := 0
	gap := 0
	for at := 0; at < len(e.text); {
		character, _ := text.Next(e.text[at:])
		cells := 1
		if len(character) > 1 {
			cells = e.shown(character).Width()
		}
		switch {
		case character == "\n" && !e.Secret:
			rows = append(rows, row{from, at})
			from = at + 1
			used = 0
		case used+cells > width && at > from:
			if gap > from {
				at = gap
			}
			rows = append(rows, row{from, at})
			from = at
			used = 0
			continue
		default:
			used += cells
		}
		at += len(character)
		if character == " " && !e.Secret {
			gap = at
		}
	}
	rows = append(rows, row{from, len(e.text)})
	for cursorRow+1 < len(rows) && rows[cursorRow+1].from <= e.cursor {
		cursorRow++
	}
	return rows, cursorRow
}

func (e *Editor) moveRow(step int) bool {
	rows, at := e.layout()
	if at+step < 0 || at+step >= len(rows) || e.width == 0 {
		return false
	}
	column, target := e.shown(e.text[rows[at].from:e.cursor]).Width(), rows[at+step]
	wrapped := at+step+1 < len(rows) && rows[at+step+1].from == target.to // its end is the next row's start
	e.cursor = target.from
	for e.cursor < target.to {
		character, _ := text.Next(e.text[e.cursor:])
		column -= e.shown(character).Width()
		if column < 0 || wrapped && e.cursor+len(character) == target.to {
			break
		}
		e.cursor += len(character)
	}
	return true
}

// Draw returns between one and height rows, the first after prompt.
func (e *Editor) Draw(prompt ui.Line, width, height int) ui.Frame {
	margin := prompt.Width()
	e.width = width - margin
	height = max(height, 1)
	rows, at := e.layout()
	e.top = max(min(e.top, at, len(rows)-height), at-height+1, 0)
	var lines []ui.Line
	for _, r := range rows[e.top:min(e.top+height, len(rows))] {
		lines = append(lines, e.shown(e.text[r.from:r.to]))
	}
	if e.text == "" {
		lines[0] = ui.Text(e.Placeholder, ui.Fg(ui.Muted)).Cut(e.width)
	}
	return ui.Frame{
		Lines:  ui.Indent(lines, prompt, ui.Repeat(" ", margin, ui.Style{})),
		Cursor: &ui.Point{Col: margin + e.shown(e.text[rows[at].from:e.cursor]).Width(), Row: at - e.top},
	}
}
