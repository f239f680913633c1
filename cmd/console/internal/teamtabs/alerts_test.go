package teamtabs

import (
	"strings"
	"testing"

	"termlings/lib/sys/text"
	"termlings/lib/team/alert"
)

func TestNotificationKeepsTextText(t *testing.T) {
	event := alert.Event{Project: "a;b", Text: "x\a\x1b]52;c;eA==\x1b\\\u009c"}
	for variable, start := range map[string]string{"": "\a\x1b]9;", "KITTY_WINDOW_ID": "\a\x1b]99;;", "VTE_VERSION": "\a\x1b]777;notify;termlings, a,b;"} {
		got := notification(event, func(name string) string { return map[string]string{variable: "1"}[name] })
		inner, starts := strings.CutPrefix(got, start)
		if inner, ends := strings.CutSuffix(inner, "\x1b\\"); !starts || !ends || strings.ContainsFunc(inner, text.IsControl) {
			t.Errorf("with %q: %q", variable, got)
		}
	}
}
