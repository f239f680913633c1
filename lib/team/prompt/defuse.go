package prompt

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"termlings/lib/sys/text"
)

// defuse returns what somebody else wrote in a form that cannot open or close
// one of our tags, and that is safe on a terminal and in an argument.
func defuse(s string) string {
	s = text.Safe(s)
	var out strings.Builder
	for i, r := range s {
		if (r == '<' || r == '＜') && namesOurTag(s[i+utf8.RuneLen(r):]) {
			out.WriteString("&lt;")
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// namesOurTag reads as a model would, past letter case, slashes, white space
// and invisible characters. A plain <termlings> or <termlings message> is prose.
func namesOurTag(s string) bool {
	want := "termlings"
	for _, r := range s {
		switch {
		case unicode.Is(unicode.Cf, r):
		case want == "":
			return r == '_' || unicode.Is(unicode.Dash, r)
		case unicode.ToLower(r) == rune(want[0]):
			want = want[1:]
		case r != '/' && r != '\\' && !unicode.IsSpace(r):
			return false
		}
	}
	return false
}
