package text

import (
	"encoding/binary"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"
)

// Any bytes are refused or decode to UTF-8 with LF, and a text is the same in each encoding.
func FuzzDecode(f *testing.F) {
	f.Add([]byte("caf\xe9 \x80\r\n😀\r"))
	f.Add([]byte("\xff\xfea\x00\x3d\xd8"))
	f.Fuzz(func(t *testing.T, data []byte) {
		s, err := Decode("f", data)
		if err != nil {
			s = strings.ReplaceAll(Lossy(string(data)), "\x00", "")
		}
		if !utf8.ValidString(s) || strings.Contains(s, "\r") {
			t.Fatalf("%q gives %q", data, s)
		}
		little, big := []byte("\xff\xfe"), []byte("\xfe\xff")
		for _, unit := range utf16.Encode([]rune(s)) {
			little = binary.LittleEndian.AppendUint16(little, unit)
			big = binary.BigEndian.AppendUint16(big, unit)
		}
		for _, saved := range [][]byte{little, big, []byte("\ufeff" + strings.ReplaceAll(s, "\n", "\r\n"))} {
			if got, err := Decode("f", saved); got != s || err != nil {
				t.Fatalf("%q gives %q, not %q", saved, got, s)
			}
		}
	})
}

// What is shown holds no control, and fits its width.
func FuzzShow(f *testing.F) {
	f.Add("a\x1b[2J\u202e\xc2\r\n漢👩‍👩‍👧🇳🇴e\u0301", uint8(7))
	f.Fuzz(func(t *testing.T, s string, width uint8) {
		if safe := Safe(s); !utf8.ValidString(safe) || strings.ContainsFunc(safe, hazardous) || Safe(safe) != safe {
			t.Fatalf("%q is shown as %q", s, safe)
		}
		line := Line(s)
		if cut := Cut(line, int(width)); Width(cut) > int(width) || Width(line) <= int(width) && width > 0 && cut != line || strings.ContainsAny(cut, "\n\t") {
			t.Fatalf("%q is cut at %d to %q", line, width, cut)
		}
	})
}

// Words that are quoted split into the same words.
func FuzzFields(f *testing.F) {
	f.Add(`a 'b c' "d\"\e" \  '' it\'s`)
	f.Fuzz(func(t *testing.T, s string) {
		words, _ := Fields(s)
		words = append(words, strings.ToValidUTF8(s, "?"))
		var line string
		for _, word := range words {
			line += " " + Quote(word)
		}
		if again, err := Fields(line); err != nil || !slices.Equal(again, words) {
			t.Fatalf("%q splits into %q, %v", line, again, err)
		}
	})
}
