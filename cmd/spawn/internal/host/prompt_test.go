package host

import (
	"testing"

	"termlings/lib/sys/screen"
)

func TestTakesLines(t *testing.T) {
	for _, c := range []struct {
		output          string
		canonical, want bool
	}{
		{"", true, true},
		{"Done. Anything else?\r\n", true, true},
		{"[mail from Ow", true, true},
		{"Ship it? y/n\r\n", true, true},
		{"$ ", true, true},
		{"Welcome\r\n>>> ", false, true},
		{"", false, false},
		{"Press any key\r\n", false, false},
		{"Overwrite? [y/N] ", true, false},
		{"Your name: ", true, false},
		{"Enter your API key:\r\n", true, false},
		{"Paste the token here:\r\n> ", false, false},
		{"Which one? > ", false, false},
		{"\x1b[?25l> ", false, false},
		{"\x1b[?1049h> ", false, false},
		{"> \r\n  2. No\x1b[1;3H", false, false},
		{"> 1. Yes\x1b[1;3H", false, false},
	} {
		s := screen.New(40, 6)
		s.Feed([]byte(c.output))
		if takesLines(s, c.canonical, "[mail from Owner]\nShip it? y/n\n[end of mail]\n") != c.want {
			t.Errorf("%q, canonical %v: want %v", c.output, c.canonical, c.want)
		}
	}
}

func TestAQuestionIsFoundInOutputButNotInTheEcho(t *testing.T) {
	const typed = "[Message from Bob]: Is the token: ready?\n"
	for output, want := range map[string]bool{
		"API key: ":                 true,
		"API key: Refused.\r\n> ":   true,
		"Your name: ":               true,
		"Welcome\r\nGo on [y/N] ":   true,
		"Trust this folder? ok\r\n": true,
		"Model: large\r\n> ":        false,
		"Commands:\r\n  help\r\n":   false,
		"Is the token: ready?\r\n":  false,
	} {
		if asksIn(output, typed) != want {
			t.Errorf("%q: want %v", output, want)
		}
	}
}
