package disk

import (
	"fmt"
	"os/exec"
	"testing"
)

func TestRun(t *testing.T) {
	const most, tooMuch = Limit(1 << 20), "0 0 it printed more than 1 MiB"
	for script, want := range map[string]string{
		"echo out; echo error >&2; exit 3":               "4 6 exit status 3",
		"dd if=/dev/zero bs=1024 count=1024 2>/dev/null": "1048576 0 <nil>",
		"dd if=/dev/zero bs=1024 count=1025 2>/dev/null": tooMuch,
		"yes; exec sleep 600":                            tooMuch,
		"yes >&2; exec sleep 600":                        tooMuch,
	} {
		for _, cmd := range []*exec.Cmd{exec.Command("sh", "-c", script), exec.CommandContext(t.Context(), "sh", "-c", script)} {
			stdout, stderr, err := most.Run(cmd)
			if got := fmt.Sprint(len(stdout), len(stderr), err); got != want {
				t.Errorf("%s: got %s, want %s", script, got, want)
			}
		}
	}
}
