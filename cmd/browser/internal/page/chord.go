package page

import (
	"slices"
	"strings"
	"unicode"
)

type key struct {
	name, text string
	code       int // Windows's virtual key
	modifiers  int
}

// The modifiers, as the DevTools protocol numbers them.
const (
	alt = 1 << iota
	control
	meta
	shift
)

var modifierNames = map[string]int{"alt": alt, "option": alt, "control": control, "ctrl": control, "meta": meta, "cmd": meta, "command": meta, "shift": shift}

var namedKeys = map[string]int{
	"Enter": 13, "Tab": 9, "Escape": 27, "Space": 32, "Backspace": 8, "Delete": 46, "PageUp": 33, "PageDown": 34, "End": 35, "Home": 36,
	"ArrowLeft": 37, "ArrowUp": 38, "ArrowRight": 39, "ArrowDown": 40,
	"F1": 112, "F2": 113, "F3": 114, "F4": 115, "F5": 116, "F6": 117, "F7": 118, "F8": 119, "F9": 120, "F10": 121, "F11": 122, "F12": 123,
}

// parseChord reads a key, after any modifiers: Enter, ?, Control+Shift+k.
func parseChord(chord string) (k key, err error) {
	for {
		name, rest, _ := strings.Cut(chord, "+")
		modifier := modifierNames[strings.ToLower(name)]
		if modifier == 0 || rest == "" {
			break
		}
		k.modifiers |= modifier
		chord = rest
	}
	for name, code := range namedKeys {
		if strings.EqualFold(name, chord) {
			k.name, k.code = name, code
			k.text = map[string]string{"Enter": "\r", "Space": " "}[name]
		}
	}
	if len(chord) == 1 && chord[0] > ' ' && chord[0] <= '~' {
		k.setCharacter(chord)
	}
	if k.modifiers&^shift != 0 {
		k.text = ""
	}
	switch {
	case k.name == "":
		return k, Fault{What: "that is not a key that can be pressed", Hint: "give a character or a name such as Enter, Tab, Escape, ArrowDown or F2, after any of Control+, Shift+, Alt+ and Meta+"}
	case k.modifiers&(control|meta) != 0 && slices.Contains([]int{'V', 'C', 'X'}, k.code), k.modifiers&shift != 0 && k.name == "Delete":
		return k, Fault{What: "that chord would use the operator's clipboard", Hint: "put text into a field with 'termlings browser type'"}
	}
	return k, nil
}

func (k *key) setCharacter(character string) {
	upper := strings.ToUpper(character)
	k.name = character
	if k.modifiers&shift != 0 {
		k.name = upper
	} else if k.modifiers != 0 {
		k.name = strings.ToLower(character)
	}
	k.text = k.name
	if r := rune(upper[0]); unicode.IsLetter(r) || unicode.IsDigit(r) {
		k.code = int(r)
	}
}

// position returns where the key is on a keyboard, as scripts know it, or "".
func (k key) position() string {
	switch {
	case len(k.name) > 1:
		return k.name
	case k.code >= 'A' && k.code <= 'Z':
		return "Key" + string(rune(k.code))
	case k.code >= '0' && k.code <= '9':
		return "Digit" + k.name
	}
	return ""
}
