package runs

import "testing"

func TestWhatCountsAsAQuestion(t *testing.T) {
	for message, want := range map[string]bool{
		"Pears or plums?":                            true,
		"**Pears or plums?**\n":                      true,
		"Which database?\n1. Postgres\n2. SQLite":    true,
		"Which one do you want? I will wait.":        true,
		"Poires ou prunes ?":                         true,
		"どちらにしますか？待ちます。":                             true,
		"All landed.":                                false,
		"See http://localhost/a?b=c for the result.": false,
		"It uses `a ? b : c` now.":                   false,
		"Done:\n```\nx := y?\n```":                   false,
		`The prompt says "Are you sure? " now.`:      false,
	} {
		if asksSomething(message) != want {
			t.Errorf("%q: want %v", message, want)
		}
	}
}
