package tty

import (
	"bytes"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/text"
)

// A Key is one thing that the user did.
type Key struct {
	// Name is a character ("a", "A", " "), or a word with its modifiers: enter,
	// tab, esc, backspace, delete, up, down, left, right, home, end, pgup, pgdn,
	// f1 to f12, ctrl+a, alt+enter, shift+tab, ctrl+alt+left. It is also paste,
	// click, wheelup or wheeldown.
	Name string
	// Text is what a character or a paste inserts.
	Text string
	// Col and Row place a click.
	Col, Row int
	// At is when it was read, which can be well before it is handled.
	At time.Time
}

// background names the terminal's answer about its colour, which is no key.
const background = "background"

const (
	longestSequence = 256
	longestPaste    = 16 << 20
)

// A decoder turns bytes into keys, across reads.
type decoder struct {
	pending []byte
	pasting bool
	paste   []byte
}

// waiting reports whether a pause would settle what has been read.
func (d *decoder) waiting() bool { return len(d.pending) > 0 && !d.pasting }

// feed returns the keys that input completes. With paused, nothing more has
// come for a while, so an unfinished sequence is the Esc key.
func (d *decoder) feed(input []byte, paused bool) (keys []Key) {
	d.pending = append(d.pending, input...)
	for len(d.pending) > 0 {
		if d.pasting {
			if !d.takePaste() {
				break
			}
			if len(d.paste) > longestPaste {
				diag.Notef("the paste is larger than the limit of %d MiB, so none of it was taken; save it to a file and name that", longestPaste>>20)
				d.paste = nil
				continue
			}
			pasted := text.Lossy(string(d.paste))
			keys = append(keys, Key{Name: "paste", Text: pasted})
			d.paste = nil
			continue
		}
		key, size := decode(d.pending)
		if size == 0 && !paused && len(d.pending) < longestSequence {
			break
		}
		if size == 0 {
			key, size = unfinished(d.pending)
		}
		d.pending = d.pending[size:]
		d.pasting = key.Name == "paste"
		if key.Name != "" && !d.pasting {
			keys = append(keys, key)
		}
	}
	return keys
}

func (d *decoder) takePaste() (complete bool) {
	const end = "\x1b[201~"
	body, rest, complete := bytes.Cut(d.pending, []byte(end))
	if !complete { // its end may be split between reads
		keep := max(len(body)-len(end), 0)
		body, rest = body[:keep], body[keep:]
	}
	d.paste = append(d.paste, body[:min(len(body), longestPaste+1-len(d.paste))]...)
	d.pending, d.pasting = rest, !complete
	return complete
}

func unfinished(input []byte) (Key, int) {
	switch {
	case input[0] != 0x1b:
		return Key{}, 1
	case len(input) == 1:
		return Key{Name: "esc"}, 1
	case len(input) == 2:
		return Key{Name: "alt+" + string(input[1:])}, 2
	}
	return Key{}, len(input)
}

// decode gives size 0 for the start of a key, and no name for what is none.
func decode(input []byte) (key Key, size int) {
	switch {
	case input[0] != 0x1b && !utf8.FullRune(input):
		return key, 0
	case input[0] != 0x1b:
		r, size := utf8.DecodeRune(input)
		return character(r, 0), size
	case len(input) == 1:
		return key, 0
	case input[1] == 0x1b:
		return Key{Name: "esc"}, 1
	case input[1] == '[' || input[1] == 'O':
		end := bytes.IndexFunc(input[2:], func(r rune) bool { return r >= '@' || r < ' ' }) + 2
		if end < 2 {
			return key, 0
		}
		if input[end] < ' ' || input[end] > '~' {
			return key, end
		}
		return sequence(string(input[2:end]), input[end]), end + 1
	case input[1] == ']':
		return report(input)
	case !utf8.FullRune(input[1:]):
		return key, 0
	}
	r, size := utf8.DecodeRune(input[1:])
	return character(r, alt), size + 1
}

func report(input []byte) (Key, int) {
	end := bytes.IndexAny(input[2:], "\a\\") + 2
	if end < 2 {
		return Key{}, 0
	}
	if color, ok := bytes.CutPrefix(input[2:end], []byte("11;rgb:")); ok {
		return Key{Name: background, Text: strings.TrimSuffix(string(color), "\x1b")}, end + 1
	}
	return Key{}, end + 1
}

const (
	shift = 1 << iota
	alt
	ctrl
)

func named(name string, modifiers int) Key {
	for bit, prefix := range []string{"shift+", "alt+", "ctrl+"} {
		if modifiers&(1<<bit) != 0 && name != "" {
			name = prefix + name
		}
	}
	return Key{Name: name}
}

func character(r rune, modifiers int) Key {
	switch {
	case r == '\r':
		return named("enter", modifiers)
	case r == '\t':
		return named("tab", modifiers)
	case r == 0x1b:
		return named("esc", modifiers)
	case r == 0x7f, r == '\b':
		return named("backspace", modifiers)
	case r < ' ':
		return named(string(unicode.ToLower(r+'@')), modifiers|ctrl)
	case text.IsControl(r), r == utf8.RuneError, !utf8.ValidRune(r):
		return Key{}
	case modifiers&^shift != 0:
		return named(string(r), modifiers&^shift)
	}
	return Key{Name: string(r), Text: string(r)}
}

func sequence(parameters string, final byte) Key {
	var n [3]int
	for i, field := range strings.SplitN(strings.TrimPrefix(parameters, "<"), ";", len(n)) {
		field, _, _ = strings.Cut(field, ":")
		n[i], _ = strconv.Atoi(field)
	}
	modifiers := max(n[1]-1, 0) & (shift | alt | ctrl)
	switch {
	case strings.HasPrefix(parameters, "<"):
		name := map[int]string{0: "click", 64: "wheelup", 65: "wheeldown"}[n[0]]
		if final != 'M' {
			name = ""
		}
		return Key{Name: name, Col: n[1] - 1, Row: n[2] - 1}
	case strings.HasPrefix(parameters, "?"):
		return Key{}
	case final == 'u' && n[0] == 57414: // the keypad's Enter
		return character('\r', modifiers)
	case final == 'u' && !unicode.Is(unicode.Co, rune(n[0])): // the kitty protocol
		return character(rune(n[0]), modifiers)
	case final == '~' && n[0] == 27: // xterm's modifyOtherKeys
		return character(rune(n[2]), modifiers)
	case final == '~':
		return named(map[int]string{
			1: "home", 3: "delete", 4: "end", 5: "pgup", 6: "pgdn", 7: "home", 8: "end", 11: "f1", 12: "f2", 13: "f3", 14: "f4",
			15: "f5", 17: "f6", 18: "f7", 19: "f8", 20: "f9", 21: "f10", 23: "f11", 24: "f12", 200: "paste",
		}[n[0]], modifiers)
	case final == 'Z':
		return named("tab", shift)
	}
	return named(map[byte]string{'A': "up", 'B': "down", 'C': "right", 'D': "left", 'H': "home", 'F': "end", 'P': "f1", 'Q': "f2", 'R': "f3", 'S': "f4"}[final], modifiers)
}

// isLight reads a colour as RRRR/GGGG/BBBB.
func isLight(color string) bool {
	brightness := 0
	for i, part := range strings.SplitN(color, "/", 3) {
		value, _ := strconv.ParseUint((part + "00")[:2], 16, 8)
		brightness += int(value) * [...]int{299, 587, 114}[i]
	}
	return brightness > 128*1000
}
