package text

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
)

// Compare orders names as a dictionary does: punctuation, digits, then letters,
// with Latin accents and then case only breaking ties. Other scripts follow in
// the order of their code points. It returns 0 only for equal strings.
func Compare(a, b string) int {
	if order := slices.Compare(weights(a), weights(b)); order != 0 {
		return order
	}
	return cmp.Or(strings.Compare(strings.ToLower(a), strings.ToLower(b)), strings.Compare(b, a))
}

// punctuation is in the order of the Unicode Collation Algorithm's root locale.
const punctuation = "\t\n _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$"

// accented lists, after each base, the letters that sort as it.
const accented = " a:àáâãäåāăąǎạảấầẩẫậắằẳẵặ ae:æ c:çćĉċč d:ďđð e:èéêëēĕėęěẹẻẽếềểễệ g:ĝğġģ h:ĥħ i:ìíîïĩīĭįıǐỉị j:ĵ k:ķ l:ĺļľŀł n:ñńņň" +
	" o:òóôõöøōŏőơǒọỏốồổỗộớờởỡợ oe:œ r:ŕŗř s:śŝşšș ss:ß t:ţťŧț u:ùúûüũūŭůűųưǔụủứừửữự w:ŵ y:ýÿŷỳỵỷỹ z:źżž е:ё α:ά ε:έ η:ή ι:ί ο:ό σ:ς υ:ύ ω:ώ"

func weights(s string) []rune {
	const symbols, alphanumerics = 1 << 8, 1 << 22
	keys := make([]rune, 0, len(s))
	for _, r := range s {
		r = unicode.ToLower(r)
		switch {
		case unicode.IsLetter(r) || unicode.IsDigit(r):
			if r < unicode.MaxASCII {
				keys = append(keys, alphanumerics+r)
				continue
			}
			for _, base := range baseOf(r) {
				keys = append(keys, alphanumerics+base)
			}
		case strings.ContainsRune(punctuation, r):
			keys = append(keys, rune(strings.IndexRune(punctuation, r)))
		case !unicode.Is(unicode.Mn, r):
			keys = append(keys, symbols+r)
		}
	}
	return keys
}

func baseOf(letter rune) string {
	at := strings.IndexRune(accented, letter)
	if at < 0 {
		return string(letter)
	}
	base, _, _ := strings.Cut(accented[strings.LastIndexByte(accented[:at], ' ')+1:], ":")
	return base
}

// Fold returns s in lower case and without accents, whether those are part of
// their letters or follow them. Full-width letters and digits become ASCII.
func Fold(s string) string {
	var folded strings.Builder
	for _, r := range s {
		if r >= '！' && r <= '～' {
			r -= '！' - '!'
		}
		r = unicode.ToLower(r)
		switch {
		case r < unicode.MaxASCII || !unicode.IsLetter(r) && (r < 0x300 || r > 0x36f):
			folded.WriteRune(r)
		case unicode.IsLetter(r):
			folded.WriteString(baseOf(r))
		}
	}
	return folded.String()
}
