package host

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"termlings/lib/team/launcher"
)

// countDraft follows how many characters a person has typed and not submitted,
// for programs whose composer we cannot see. It errs towards a draft. Pressed
// is false if keys are only the terminal's focus and mouse reports.
func countDraft(draft int, keys []byte) (after int, pressed bool) {
	pasting := false
	for len(keys) > 0 {
		key, size := nextKey(keys)
		sequence := string(keys[:size])
		keys = keys[size:]
		switch {
		case sequence == "\x1b[I", sequence == "\x1b[O", strings.HasPrefix(sequence, "\x1b[<"):
			continue
		case sequence == "\x1b[200~", sequence == "\x1b[201~":
			pasting = sequence == "\x1b[200~"
		case pasting, key >= ' ' && key != 0x7f:
			draft++
		case key == '\r', key == '\n', key == 'C'&0x1f, key == 'U'&0x1f:
			draft = 0
		case key == 0x7f, key == '\b':
			draft = max(draft-1, 0)
		}
		pressed = true
	}
	return draft, pressed
}

// nextKey gives 0 for a sequence that stands for no character.
func nextKey(keys []byte) (key rune, size int) {
	if key, size := launcher.ParseKey(keys); size > 0 {
		return characterOf(key), size
	}
	switch {
	case keys[0] != 0x1b || len(keys) == 1:
		return utf8.DecodeRune(keys)
	case keys[1] == 'O':
		return 0, min(len(keys), 3)
	case keys[1] != '[':
		return 0, 2
	}
	end := bytes.IndexFunc(keys[2:], func(r rune) bool { return r >= '@' }) + 2
	if end < 2 {
		return 0, len(keys)
	}
	return 0, end + 1
}

// characterOf returns what a terminal in its usual mode would have sent.
func characterOf(key launcher.Key) rune {
	switch {
	case key.Released:
		return 0
	case key.Code == '\r' && key.Modifiers != 0:
		return ' ' // a line break within the draft
	case key.Modifiers != launcher.Ctrl:
		return key.Code
	case key.Code < utf8.RuneSelf:
		return key.Code & 0x1f
	}
	return key.Base & 0x1f
}

// recalls reports whether keys can fill a composer from its history.
func recalls(keys []byte) bool {
	return slices.ContainsFunc([]string{"\x1b[A", "\x1bOA", "\x1b[B", "\x1bOB", "\x10", "\x12", "\x19"}, func(key string) bool { return bytes.Contains(keys, []byte(key)) })
}
