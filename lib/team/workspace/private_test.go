package workspace

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
)

func TestTrackedFollowsTheIndex(t *testing.T) {
	project := t.TempDir()
	ws := Dir(filepath.Join(project, Name))
	if err := os.Mkdir(string(ws), 0o700); err != nil {
		t.Fatal(err)
	}
	for _, step := range []struct {
		script string
		want   []string
	}{
		{"git init -q; touch .termlings/.env .termlings/.enw; git add -f .termlings/.enw", nil},
		{"true", nil},
		{"git rm -q --cached .termlings/.enw; git add -f .termlings/.env", []string{Dotenv}},
		{"true", []string{Dotenv}},
		{"git rm -q --cached .termlings/.env", nil},
	} {
		shell := exec.Command("sh", "-ec", step.script)
		shell.Dir = project
		shell.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + project}
		if output, err := shell.CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", step.script, err, output)
		}
		if got := ws.Tracked(); !slices.Equal(got, step.want) {
			t.Errorf("after %q, tracked = %q, want %q", step.script, got, step.want)
		}
	}
}
