package runtimes

import (
	"slices"
	"strings"
	"testing"

	"termlings/lib/sys/screen"
)

func TestComposerEmpty(t *testing.T) {
	for rows, want := range map[string]bool{
		"❯\u00a0\x1b[7m \x1b[m":             true,
		"❯ \x1b[7mT\x1b[;2mry a hint\x1b[m": true,
		"❯ draft":                           false,
		"❯ \x1b[7mx\x1b[m":                  false,
		"❯ \r\n  second line":               false,
		"! ":                                false,
		"  ❯ 1. Default":                    false,
	} {
		s := screen.New(30, 6)
		s.Feed([]byte("────\r\n" + rows + "\r\n────\x1b[2;3H"))
		if claude().Terminal.ComposerEmpty(s) != want {
			t.Errorf("%q: want %v", rows, want)
		}
	}
}

func TestDefuseForClaude(t *testing.T) {
	in := "@a b@c\n@d 。@e \u200b@f 👩‍👩‍👧 x\u202ey\u200d"
	if got, want := claude().Defuse(in), "\\@a b@c\n\\@d 。\\@e \\@f 👩‍👩‍👧 xy"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestBypassFlag(t *testing.T) {
	for command, want := range map[string]bool{
		"claude --dangerously-skip-permissions": true, "claude --permission-mode=bypassPermissions": true, "npx claude --dangerously-skip-permissions": true,
		"codex --yolo": true, "codex -s danger-full-access": true, "codex -a never": true, "codex --ask-for-approval=never": true,
		"claude --effort medium": false, "codex -a on-request": false, "ls -a never": false,
	} {
		parsed, _ := Parse(strings.Fields(command), Runtime{})
		if got := parsed.BypassFlag(); (got != "") != want {
			t.Errorf("%s: got %q", command, got)
		}
	}
}

func TestTheNamesAreThoseOfTheRows(t *testing.T) {
	var rows []string
	for _, runtime := range All() {
		rows = append(rows, runtime.Name)
	}
	if got := Name("").Choices(); !slices.Equal(got, rows) {
		t.Errorf("the names are %q, and the rows %q", got, rows)
	}
}
