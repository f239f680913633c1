package sandbox

import (
	"os"
	"path/filepath"
	"testing"
)

func TestALinkSwappedInAfterTheCheckIsNotFollowed(t *testing.T) {
	dir := t.TempDir()
	os.Mkdir(dir+"/src", 0o777)
	p, err := NewPolicy(Defaults{}, Options{Dir: dir})
	if err != nil {
		t.Fatal(err)
	}
	target, err := p.permit("src/file", Writable)
	os.RemoveAll(dir + "/src")
	os.Symlink(t.TempDir(), dir+"/src")
	if _, openErr := p.openFolder(filepath.Dir(target), true); err != nil || openErr == nil {
		t.Errorf("check: %v, open: %v", err, openErr)
	}
}
