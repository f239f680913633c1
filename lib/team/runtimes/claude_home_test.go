package runtimes

import (
	"slices"
	"testing"

	"termlings/lib/sys/environ"
)

func TestAConfinedClaudeLooksForNoUpdate(t *testing.T) {
	useKeychain(t, "")
	home, err := claudeHome(environ.Env{"HOME=" + t.TempDir()}, Place{Dir: t.TempDir()})
	if err != nil || !slices.Contains(home.Env, "DISABLE_AUTOUPDATER=1") {
		t.Fatalf("got %q, %v", home.Env, err)
	}
}
