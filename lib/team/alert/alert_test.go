package alert

import (
	"os"
	"strings"
	"testing"

	"termlings/lib/team/workspace"
)

func TestOnlyRepeatsAreFolded(t *testing.T) {
	ws := workspace.Dir(t.TempDir())
	defer Listen(ws)()
	for _, news := range []string{"is tried again", "is tried again", "cannot go on"} {
		if err := raise(ws, Event{Kind: Failed, Agent: "dev", Text: news}); err != nil {
			t.Fatal(err)
		}
	}
	log, err := os.ReadFile(LogPath(ws))
	if err != nil || strings.Count(string(log), "is tried again") != 1 || !strings.Contains(string(log), "cannot go on") {
		t.Fatalf("got %s, %v", log, err)
	}
}
