package launcher

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
)

// DetachKey names the key that leaves an attached terminal.
const DetachKey = "Ctrl-]"

// The bits of [Key.Modifiers].
const (
	Shift = 1 << iota
	Alt
	Ctrl
	locks = 64 | 128 // Caps Lock and Num Lock
)

// A Key is one as a terminal reports it once a program has asked for kitty's keyboard
// protocol or xterm's modifyOtherKeys.
type Key struct {
	// Code is its character in the user's layout. Shifted is that with Shift, and Base
	// the one at its place on a US keyboard; either may be 0.
	Code, Shifted, Base rune
	Modifiers           int
	Released            bool
}

// ParseKey reads the key at the start of input. Size is 0 if none in those forms is there.
func ParseKey(input []byte) (key Key, size int) {
	rest, found := bytes.CutPrefix(input, []byte("\x1b["))
	end := bytes.IndexFunc(rest, func(r rune) bool { return r < '0' || r > ';' })
	if !found || end < 1 {
		return Key{}, 0
	}
	var n [3][3]rune
	for i, field := range strings.SplitN(string(rest[:end]), ";", len(n)) {
		for j, part := range strings.SplitN(field, ":", len(n[i])) {
			number, _ := strconv.ParseInt(part, 10, 32)
			n[i][j] = rune(number)
		}
	}
	switch {
	case rest[end] == 'u': // CODE:SHIFTED:BASE;MODIFIERS:EVENT u
		key = Key{Code: n[0][0], Shifted: n[0][1], Base: n[0][2], Released: n[1][1] == 3}
	case rest[end] == '~' && n[0][0] == 27: // 27;MODIFIERS;CODE ~
		key = Key{Code: n[2][0]}
	default:
		return Key{}, 0
	}
	key.Modifiers = max(int(n[1][0])-1, 0) &^ locks
	return key, len("\x1b[") + end + 1
}

// IsCtrl reports whether k is a press of Ctrl with one of those characters, in the user's
// layout or by its place. A layout may need Shift or AltGr for the character.
func (k Key) IsCtrl(characters ...rune) bool {
	holdsCtrl := k.Modifiers&^(Shift|Alt) == Ctrl
	byPlace := k.Modifiers == Ctrl && slices.Contains(characters, k.Base)
	return holdsCtrl && !k.Released && (byPlace || slices.Contains(characters, k.Code) || slices.Contains(characters, k.Shifted))
}

// cutDetach returns what was typed before the detach key. Ctrl-5 counts too: every layout
// has it, and a terminal in its usual mode sends the same byte for both.
func cutDetach(input []byte) (before []byte, found bool) {
	for i, b := range input {
		if b == ']'&0x1f {
			return input[:i], true
		}
		if b != 0x1b {
			continue
		}
		// Some terminals give no base key, so the Russian and Ukrainian ones at that place count.
		if key, _ := ParseKey(input[i:]); key.IsCtrl(']', '5', 'ъ', 'ї') {
			return input[:i], true
		}
	}
	return input, false
}
