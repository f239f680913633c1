package mail

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"termlings/lib/team/roster"
)

// mentions reports whether text has @everyone, or @ before the agent's slug,
// address or name.
func mentions(text string, agent roster.Member) bool {
	text = strings.ToLower(text)
	for _, name := range []string{"everyone", agent.Slug, agent.Address(), agent.Name} {
		mention := "@" + strings.ToLower(name)
		for from := 0; ; from++ {
			i := strings.Index(text[from:], mention)
			if i < 0 {
				break
			}
			from += i
			before, _ := utf8.DecodeLastRuneInString(text[:from])
			after, _ := utf8.DecodeRuneInString(strings.TrimLeft(text[from+len(mention):], "-_"))
			if !continuesWord(before) && !continuesWord(after) {
				return true
			}
		}
	}
	return false
}

// Scripts without letter case mostly write no spaces either, so their letters
// do not extend a name.
func continuesWord(r rune) bool { return unicode.IsLower(r) || unicode.IsDigit(r) }

// Readable returns text with each stored mention, <@agent:SLUG|Name>, as @Name.
func Readable(text string) string {
	var out strings.Builder
	for {
		before, rest, found := strings.Cut(text, "<@")
		out.WriteString(before)
		if !found {
			return out.String()
		}
		const longest = 400
		inside, _, closed := strings.Cut(rest[:min(len(rest), longest)], ">")
		address, name, named := strings.Cut(inside, "|")
		if closed && named && (strings.HasPrefix(address, "agent:") || strings.HasPrefix(address, "human:")) {
			out.WriteString("@" + name)
			text = rest[len(inside)+1:]
		} else {
			out.WriteString("<@")
			text = rest
		}
	}
}
