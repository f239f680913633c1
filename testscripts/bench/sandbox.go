package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"termlings/testscripts/scratch"
)

func (b *bench) sandbox() {
	b.Run("git", "init", "-q")
	confined := b.termlings("sandbox-exec", "--", "true")
	confined()
	var report struct{ Argv []string }
	scratch.Check(json.Unmarshal([]byte(b.Run("termlings", "sandbox-exec", "--explain")), &report))
	// The baseline is given the mount points that sandbox-exec makes and removes.
	var missing []string
	for i, word := range report.Argv {
		if word == "--ro-bind" && strings.HasPrefix(report.Argv[i+1], b.Dir) {
			if _, err := os.Lstat(report.Argv[i+1]); err != nil {
				missing = append(missing, report.Argv[i+1])
			}
		}
	}
	alike := func() time.Duration {
		for _, path := range missing {
			scratch.Check(os.Mkdir(path, 0o777))
			defer os.Remove(path)
		}
		return running(b.Project, slices.Concat(report.Argv, []string{"--", "true"})...)()
	}
	m := medians(201, confined, alike, running(b.Project, "bwrap", "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "--unshare-all", "true"))
	b.judge("sandbox-exec true", ratio{took: m[0], baseline: m[1], of: "bwrap with the same arguments", most: 1.5})
	b.judge("", ratio{took: m[0], baseline: m[2], of: "bare bwrap", most: 5})
}

func (b *bench) forward() {
	b.Run("termlings", "task", "create", "A task", remark)
	b.spawn("pm", "puppet")
	nanos := func(s string) time.Duration { return time.Duration(scratch.Must(strconv.Atoi(strings.TrimSpace(s)))) }
	output := filepath.Join(b.Dir, "pm.log.output")
	m := medians(5, func() time.Duration {
		os.Remove(output)
		b.Run("termlings", "message", "pm", fmt.Sprintf("RUN %s termlings task list", b.Find("repeat")))
		var written []byte
		for len(written) == 0 {
			b.awaitIdle("pm")
			written, _ = os.ReadFile(output)
		}
		return nanos(string(written))
	}, func() time.Duration {
		return nanos(b.Run("env", "TERMLINGS_AGENT_SLUG=pm", "repeat", "termlings", "task", "list"))
	})
	b.judge("task list from inside the wall", ratio{took: m[0], baseline: m[1], of: "the direct call", most: 2.5})
}
