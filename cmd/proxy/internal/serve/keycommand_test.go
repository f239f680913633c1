package serve

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"termlings/lib/team/runtimes"
)

func TestAKeyCommandMayLeaveADaemonBehind(t *testing.T) {
	release := filepath.Join(t.TempDir(), "release")
	if err := syscall.Mkfifo(release, 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("RELEASE", release)
	key, err := new(commandKeys).of(t.Context(), runtimes.Endpoint{KeyCommand: `cat "$RELEASE" & echo the-key`})
	os.WriteFile(release, nil, 0) // which waits for the daemon, and ends it
	if key != "the-key" || err != nil {
		t.Fatalf("got %q, %v", key, err)
	}
}
