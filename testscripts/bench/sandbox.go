package main

import (
	"os"
	"path/filepath"
	"strings"
	"time"

	"termlings/testscripts/scratch"
)

// recorder takes the place of bwrap once, to learn all that it is given.
const recorder = `#!/bin/sh
printf '%s\0' "$@" >../arguments
cat <&5 >../variables
cat <&6 >../filter
`

func (b *bench) sandbox() {
	b.Run("git", "init", "-q")
	confined := b.termlings("sandbox-exec", "--", "true")
	confined()
	b.Write("../recorder/bwrap", recorder+`echo '{}' >&3; echo '{"exit-code": 0}' >&3`)
	scratch.Check(os.Chmod(b.Root+"/recorder/bwrap", 0o777))
	b.Run("env", "PATH="+b.Root+"/recorder:"+strings.Join(b.Path, ":"), "termlings", "sandbox-exec", "--", "true")
	recorded := func(name, end string) []string {
		return strings.Split(strings.TrimSuffix(string(scratch.Must(os.ReadFile(filepath.Join(b.Root, name)))), end), end)
	}
	alike := func() time.Duration {
		cmd := b.Command(append([]string{"bwrap"}, recorded("arguments", "\x00")...)...)
		for _, path := range []string{os.DevNull, os.DevNull, b.Root + "/variables", b.Root + "/filter"} {
			file := scratch.Must(os.OpenFile(path, os.O_RDWR, 0))
			defer file.Close()
			cmd.ExtraFiles = append(cmd.ExtraFiles, file)
		}
		return timed(func() { scratch.Check(cmd.Run()) })
	}
	m := medians(201, confined, alike, running(b.Project, "bwrap", "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "--unshare-all", "true"))
	b.judge("sandbox-exec true", ratio{took: m[0], baseline: m[1], of: "bwrap with the same arguments", most: 2})
	b.judge("", ratio{took: m[0], baseline: m[2], of: "bare bwrap", most: 5})
}

func (b *bench) forward() {
	b.Run("termlings", "task", "create", "A task", remark)
	b.spawn("pm", "puppet")
	m := medians(5, func() time.Duration {
		return b.timedInside("pm", b.Find("repeat")+" termlings task list")
	}, func() time.Duration {
		return nanoseconds(b.Run("env", "TERMLINGS_AGENT_SLUG=pm", "repeat", "termlings", "task", "list"))
	})
	b.judge("task list from inside the wall", ratio{took: m[0], baseline: m[1], of: "the direct call", most: 2.5})
}

// timedInside has a puppet run a command that prints a time.
func (b *bench) timedInside(slug, command string) time.Duration {
	output := filepath.Join(b.Dir, slug+".log.output")
	os.Remove(output)
	b.Run("termlings", "message", slug, "RUN "+command)
	var written []byte
	for len(written) == 0 {
		b.awaitIdle(slug)
		written, _ = os.ReadFile(output)
	}
	return nanoseconds(string(written))
}
