package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"termlings/lib/sys/disk"
)

func TestSeatbeltNamesTheFilesThatGitCannotChange(t *testing.T) {
	dir := disk.Resolve(t.TempDir())
	present := filepath.Join(dir, ".envrc")
	os.WriteFile(present, nil, 0o666)
	p, err := NewPolicy(Defaults{ProjectSettings: []string{".envrc", ".mcp.json"}}, Options{Dir: dir})
	if err != nil {
		t.Fatal(err)
	}
	remarks := p.seatbeltReport().Remarks
	if !slices.ContainsFunc(remarks, func(gap Gap) bool { return gap.ID == "fixed" && slices.Equal(gap.Paths, []string{present}) }) {
		t.Errorf("the remarks are %v", remarks)
	}
}
