package host

import (
	"os"
	"path/filepath"
	"testing"

	"termlings/cmd/spawn/internal/plan"
	"termlings/lib/sys/frame"
	"termlings/lib/sys/jsonx"
	"termlings/lib/team/launcher"
	"termlings/lib/team/workspace"
)

func TestALateRestartYieldsToWhatHappenedSince(t *testing.T) {
	for name, end := range map[string]*launcher.End{
		"stopped":           {Crash: "its launcher was killed", Stopped: true},
		"run to its end":    {Status: 7},
		"started elsewhere": nil,
	} {
		t.Setenv("XDG_RUNTIME_DIR", t.TempDir())
		p := plan.Plan{Workspace: workspace.Dir(filepath.Join(t.TempDir(), workspace.Name)), Crash: "its launcher was killed"}
		p.Caller.Slug = "ada"
		p.Start.Argv = []string{"true"}
		if err := os.Mkdir(string(p.Workspace), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := launcher.Write(p.Workspace, launcher.Record{Agent: "ada", End: end}); err != nil {
			t.Fatal(err)
		}
		ours, theirs, err := frame.Pair()
		if err != nil {
			t.Fatal(err)
		}
		defer ours.Close()
		defer theirs.Close()
		if err := run(p, frame.Over(theirs)); err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		var started Started
		_, payload, _ := ours.Receive()
		if err := jsonx.Unmarshal(payload, &started); err != nil || !started.AlreadyRunning {
			t.Errorf("%s: it was started again: %s, %v", name, payload, err)
		}
	}
}
