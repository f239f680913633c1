package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"termlings/lib/sys/environ"
	"termlings/lib/sys/frame"
	"termlings/testscripts/scratch"
)

// recorder takes the place of bwrap once, to learn all that it is given.
const recorder = `#!/bin/bash
printf '%s\0' "$@" >../arguments
for ((fd = 6; ; fd++)); do test -e /dev/fd/$fd || break; cat <&$fd >../input-$((fd + 100)); done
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
		open := func(path string) *os.File { return scratch.Must(os.OpenFile(path, os.O_RDWR, 0)) }
		ours, theirs, err := frame.Files()
		scratch.Check(err)
		defer ours.Close()
		scratch.Must(ours.Write([]byte{1})) // the step inside the sandbox waits for it
		cmd.ExtraFiles = []*os.File{open(os.DevNull), open(os.DevNull), theirs}
		for _, path := range scratch.Must(filepath.Glob(b.Root + "/input-*")) {
			cmd.ExtraFiles = append(cmd.ExtraFiles, open(path))
		}
		for _, file := range cmd.ExtraFiles {
			defer file.Close()
		}
		return timed(func() { scratch.Check(cmd.Run()) })
	}
	m := medians(201, confined, alike)
	b.judge("sandbox-exec true", ratio{took: m[0], baseline: m[1], of: "bwrap with the same arguments", most: 2})
	b.plainSandbox()
}

// plainSandbox compares with a bare bwrap. That mounts no toolchain and hides none of
// root's files, so here PATH leads to the system alone and the user is an ordinary one.
func (b *bench) plainSandbox() {
	const ordinaryUser = 54321
	p := b.twin()
	defer p.Close()
	p.Run("git", "init", "-q")
	tools := strings.TrimSpace(p.Run("termlings", "--exec-path"))
	for _, tool := range []string{"termlings", "help", "sandbox-exec"} { // the build may be out of that user's reach
		p.Run("install", "-D", filepath.Join(tools, tool), filepath.Join(p.Root, "tools", tool))
	}
	var user *syscall.Credential
	if os.Geteuid() == 0 {
		user = &syscall.Credential{Uid: ordinaryUser, Gid: ordinaryUser}
		p.Run("chown", "-R", fmt.Sprint(ordinaryUser), p.Root)
	}
	asUser := func(argv ...string) trial {
		return func() time.Duration {
			cmd := p.Command(argv...)
			cmd.Env = environ.Env(p.Env).With("PATH", "/usr/bin:/bin")
			cmd.SysProcAttr = &syscall.SysProcAttr{Credential: user}
			return timed(func() { scratch.Check(cmd.Run()) })
		}
	}
	m := medians(201, asUser(filepath.Join(p.Root, "tools", "termlings"), "sandbox-exec", "--", "true"),
		asUser("bwrap", "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "--unshare-all", "true"))
	b.judge("  for an ordinary user with no toolchain", ratio{took: m[0], baseline: m[1], of: "bare bwrap", most: 5})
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
