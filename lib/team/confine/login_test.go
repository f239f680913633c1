package confine

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"termlings/lib/sys/environ"
	"termlings/lib/team/runtimes"
)

// On macOS the login comes from the keychain by the same call.
func TestTheCopyOfALoginFollowsTheUsers(t *testing.T) {
	if runtime.GOOS == "darwin" {
		t.Skip("it would ask the real keychain")
	}
	folder := t.TempDir()
	original, agents := filepath.Join(folder, ".credentials.json"), filepath.Join(t.TempDir(), "login")
	kept := Login{Runtime: runtimes.For("claude"), User: environ.Env{"CLAUDE_CONFIG_DIR=" + folder}, Copy: agents}
	for _, login := range []string{"first", "renewed", ""} {
		os.Remove(original)
		if login != "" {
			os.WriteFile(original, []byte(login), 0o600)
		}
		kept.Refresh(t.Context())
		if got, _ := os.ReadFile(agents); string(got) != login {
			t.Errorf("the agent has %q, want %q", got, login)
		}
	}
}
