// Package testscripts runs the shell scripts that drive the built tools.
package testscripts

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"termlings/testscripts/script"
)

func TestScripts(t *testing.T) {
	runAll(t, "*.sh", 4*time.Minute)
	repeatAsUser(t, "sandbox-table", "sandbox-process", "sandbox-in-place", "sandbox-beside", "sandbox-links", "sandbox-calls", "sandbox-settings", "sandbox-history", "sandbox-slow-git", "sandbox-secrets", "wall")
}

func TestInterop(t *testing.T) {
	if os.Getenv("TERMLINGS_INTEROP") == "" {
		t.Skip("run by 'make interop'")
	}
	runAll(t, "interop/*.sh", 15*time.Minute)
	repeatAsUser(t, "checkout", "checkout-hostile", "land", "land-crowd", "machines")
}

func repeatAsUser(t *testing.T, names ...string) {
	for _, name := range names {
		t.Run("user-"+name, func(t *testing.T) {
			t.Parallel()
			script.Run(t, 4*time.Minute, "script/as-user.sh", name)
		})
	}
}

func runAll(t *testing.T, pattern string, limit time.Duration) {
	// Under make the tools are already built; a bare "go test" builds them here.
	if os.Getenv("MAKELEVEL") == "" && os.Getenv("TERMLINGS_TEST_BIN") == "" {
		if out, err := exec.Command("make", "-C", "..", "build", "standins").CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
	}
	scripts, _ := filepath.Glob(pattern)
	for _, path := range scripts {
		if name := strings.TrimSuffix(filepath.Base(path), ".sh"); name != "lib" && path != "interop/install.sh" {
			t.Run(name, func(t *testing.T) {
				if strings.HasPrefix(name, "fixtures-") && os.Getenv("FIXTURES") == "" {
					t.Skip("FIXTURES is not set") // even under CI: they are not part of the project
				}
				if path == "interop/upgrade.sh" && exec.Command("git", "cat-file", "-e", "9a0af5a^{commit}").Run() != nil {
					t.Skip("a shallow clone or a source archive lacks the first release, commit 9a0af5a")
				}
				t.Parallel()
				script.Run(t, limit, path)
			})
		}
	}
}
