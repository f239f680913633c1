package runs

import (
	"testing"

	"termlings/lib/app/tasks"
	"termlings/lib/sys/disk"
	"termlings/lib/team/presence"
	"termlings/lib/team/spawnfile"
	"termlings/lib/team/workspace"
)

func TestARuntimeThatReportsItsStateIsAwaitedWhileItStarts(t *testing.T) {
	ws := workspace.Dir(t.TempDir())
	if err := disk.Write(spawnfile.Path(ws), []byte(`{"acp": {"qwen": {"command": "qwen --acp"}}}`), disk.Disposable); err != nil {
		t.Fatal(err)
	}
	board, err := tasks.Load(ws)
	if err != nil {
		t.Fatal(err)
	}
	s := survey{Lookout: NewLookout(ws, Run{}), board: board}
	for runtime, want := range map[string]bool{"claude": true, "qwen": true, "cat": false} {
		if s.mayBeAtWork(presence.Status{Agent: "ada", Runtime: runtime}) != want {
			t.Errorf("%s: want %v", runtime, want)
		}
	}
}
