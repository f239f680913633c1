package remote

import (
	"path/filepath"
	"testing"

	"termlings/lib/sys/frame"
	"termlings/lib/sys/mux"
	"termlings/lib/sys/sandbox"
	"termlings/lib/team/launcher"
	"termlings/lib/team/workspace"
)

// answerProbes stands in for a link whose machine names that backend.
func answerProbes(t *testing.T, ws workspace.Dir, on, backend string) {
	if err := launcher.MakeRuntimeDir(linkDir(ws, on)); err != nil {
		t.Fatal(err)
	}
	listener, err := frame.Listen(filepath.Join(linkDir(ws, on), "link"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	go listener.Serve(func(conn *frame.Conn) {
		conn.SendJSON('g', Greeting{})
		mux.Start(conn, mux.Far, func(stream *mux.Stream) {
			control := frame.Over(stream)
			control.Receive()
			control.SendJSON(FrameResult, Result{Report: sandbox.Report{Backend: backend}})
		}).Wait()
	})
}

func TestAMachineCannotSwitchTheSandboxOff(t *testing.T) {
	t.Setenv("TERMLINGS_RUNTIME_DIR", filepath.Join(t.TempDir(), "run"))
	t.Setenv(workspace.TrustVariable, "1")
	ws := workspace.Dir(filepath.Join(t.TempDir(), workspace.Name))
	for backend, isBelieved := range map[string]bool{"landlock": true, launcher.NoSandbox: false, "": false} {
		answerProbes(t, ws, "to "+backend, backend)
		if _, err := ProbeOn(ws, "to "+backend, sandbox.Options{}, ""); (err == nil) != isBelieved {
			t.Errorf("%q gives %v", backend, err)
		}
	}
}
