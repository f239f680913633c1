package sandbox

import (
	"errors"
	"os"
	"testing"

	"termlings/lib/sys/disk"
)

func TestGrantingCoversOnePath(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	outside := disk.Resolve(t.TempDir())
	p, err := NewPolicy(Defaults{}, Options{Dir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	granted := p.Granting(outside + "/new/file").Granting(outside + "/swapped")
	if err := errors.Join(granted.WriteFile(outside+"/new/file", nil), os.Symlink("other", outside+"/swapped")); err != nil {
		t.Fatal(err)
	}
	for _, err := range []error{granted.WriteFile(outside+"/other", nil), granted.WriteFile(outside+"/swapped", nil), p.WriteFile(outside+"/new/file", nil)} {
		if !errors.Is(err, ErrDenied) {
			t.Errorf("got %v", err)
		}
	}
	if err := Unconfined(outside).WriteFile("other", nil); err != nil {
		t.Error(err)
	}
}
