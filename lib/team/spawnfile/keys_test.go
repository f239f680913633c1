package spawnfile

import (
	"os"
	"strings"
	"testing"

	"termlings/lib/sys/diag"
	"termlings/lib/team/workspace"
)

func TestAMisspeltKeyIsAnError(t *testing.T) {
	for content, meant := range map[string]string{
		`{"agent": {"a": {"preset": "auto"}}}`:                           `"agents"`,
		`{"chekout": "own"}`:                                             `"checkout"`,
		`{"runtime": "codex"}`:                                           `"default.runtime"`,
		`{"default": {"set-up": "make"}}`:                                `"setup"`,
		`{"agents": {"a": {"environment": {}}}}`:                         `"env"`,
		`{"runtimes": {"x": {"default": {"command": "x", "copy": []}}}}`: `"agents.SLUG.copy"`,
		`{"$schema": "", "comment": "", "default": {"note": ""}}`:        "",
	} {
		ws := workspace.Dir(t.TempDir())
		os.WriteFile(Path(ws), []byte(content), 0o600)
		if _, err := Load(ws); (err != nil) != (meant != "") || !strings.Contains(diag.HintOf(err), meant) {
			t.Errorf("%s: %v; %s", content, err, diag.HintOf(err))
		}
	}
}
