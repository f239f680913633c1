package cli

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/term"

	"termlings/lib/sys/text"
)

// Choose lists the options and returns the index of the one picked: with the arrow
// keys, by its number or by its first word. The first is the default.
func Choose(question string, options []string) (int, error) {
	m := menu{question: question, options: options}
	if Interactive() && os.Getenv("TERM") != "dumb" {
		if state, err := term.MakeRaw(int(os.Stdin.Fd())); err == nil {
			defer term.Restore(int(os.Stdin.Fd()), state)
			return m.run()
		}
	}
	for i, option := range options {
		fmt.Fprintf(os.Stderr, "  %d) %s\n", i+1, text.Safe(option))
	}
	for {
		answer, err := Ask(question, "1")
		if err != nil {
			return 0, err
		}
		if i := m.find(answer); i >= 0 {
			return i, nil
		}
	}
}

// A menu is a choice being made on a terminal in raw mode.
type menu struct {
	question string
	options  []string
	current  int
	typed    string
	// escape is the part of an escape sequence that has come so far.
	escape string
	// top is the first option in view, and drawn how many rows are above the cursor.
	top, drawn int
}

func (m *menu) find(answer string) int {
	for i, option := range m.options {
		if word, _, _ := strings.Cut(option, " "); answer == strconv.Itoa(i+1) || strings.EqualFold(answer, word) {
			return i
		}
	}
	return -1
}

func (m *menu) run() (int, error) {
	defer fmt.Fprint(os.Stderr, "\r\n")
	// Byte by byte, to leave later input for whatever reads next.
	for key := make([]byte, 1); ; {
		width, height, err := term.GetSize(int(os.Stderr.Fd()))
		if err != nil || width == 0 || height == 0 {
			width, height = 80, 24
		}
		fmt.Fprint(os.Stderr, m.draw(width, height))
		if _, err := os.Stdin.Read(key); err != nil || key[0] == ctrlC || key[0] == ctrlD {
			return 0, errors.New("cancelled")
		}
		if m.press(key[0]) {
			return m.current, nil
		}
	}
}

// press takes one byte of input, and reports whether the choice has been made.
func (m *menu) press(b byte) (done bool) {
	switch {
	case b == escape:
		m.escape = "\x1b"
	case m.escape == "\x1b" && (b == '[' || b == 'O'), len(m.escape) > 1 && b >= ' ' && b < '@':
		m.escape = "\x1b["
	case len(m.escape) > 1 && b >= '@':
		m.escape = ""
		if step := map[byte]int{'A': -1, 'B': 1}[b]; step != 0 {
			m.current = (m.current + step + len(m.options)) % len(m.options)
			m.typed = ""
		}
	default:
		m.escape = ""
		return m.edit(b)
	}
	return false
}

func (m *menu) edit(b byte) (done bool) {
	switch answer := strings.TrimSpace(m.typed); {
	case b == '\r', b == '\n':
		m.typed = ""
		return answer == "" || m.find(answer) >= 0
	case b == ctrlU:
		m.typed = ""
	case b == backspace, b == '\b':
		_, size := utf8.DecodeLastRuneInString(m.typed)
		m.typed = m.typed[:len(m.typed)-size]
	case b >= ' ':
		m.typed += string([]byte{b})
	}
	if i := m.find(strings.TrimSpace(m.typed)); i >= 0 {
		m.current = i
	}
	return false
}

// draw returns what replaces the last drawing. No row is long enough to wrap, since
// the way back up is counted in rows.
func (m *menu) draw(width, height int) string {
	var out strings.Builder
	if m.drawn > 0 {
		fmt.Fprintf(&out, "\x1b[%dA", m.drawn)
	}
	m.drawn = max(min(len(m.options), height-2), 1)
	m.top = max(min(m.top, m.current, len(m.options)-m.drawn), m.current-m.drawn+1)
	row := func(s string) { out.WriteString("\r" + text.Cut(s, max(width-1, 1)) + "\x1b[K") }
	for i := m.top; i < m.top+m.drawn; i++ {
		mark := " "
		if i == m.current {
			mark = "›"
		}
		row(fmt.Sprintf("%s %d) %s", mark, i+1, oneRow(m.options[i])))
		out.WriteString("\r\n")
	}
	row(fmt.Sprintf("%s (↑↓, Enter) [%d] %s", oneRow(m.question), m.current+1, oneRow(m.typed)))
	return out.String()
}

// oneRow keeps the spaces that line up columns, which [text.Line] does not.
func oneRow(s string) string {
	return strings.NewReplacer("\n", " ", "\t", " ").Replace(text.Safe(text.Lossy(s)))
}
