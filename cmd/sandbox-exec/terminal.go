package main

import (
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
	"golang.org/x/term"

	"termlings/lib/sys/cli"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/pty"
	"termlings/lib/sys/sandbox"
)

// catchSignals returns the signals to pass on to the command. One that our
// caller ignores stays ignored.
func catchSignals() <-chan os.Signal {
	wanted := []os.Signal{
		syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGUSR1, syscall.SIGUSR2,
		syscall.SIGWINCH, syscall.SIGTSTP, syscall.SIGCONT,
	}
	received := make(chan os.Signal, 8)
	signal.Notify(received, slices.DeleteFunc(wanted, signal.Ignored)...)
	return received
}

// runAttached gives the command our streams and signals. It is always in a
// session of its own, so in place of the user's terminal it gets another.
func runAttached(policy *sandbox.Policy, command sandbox.Command, ownTerminal bool, received <-chan os.Signal) (int, error) {
	passed := make(chan os.Signal, 8)
	command.Streams = [3]*os.File{os.Stdin, os.Stdout, os.Stderr}
	command.Terminal = ownTerminal
	command.Signals = passed
	var proxy *proxy
	if !ownTerminal && cli.IsTerminal(os.Stdout) && inForeground() {
		var err error
		if proxy, err = openProxy(); err != nil {
			return sandbox.StatusFailed, err
		}
		defer proxy.close()
		command.Streams[0] = proxy.slave
		command.Streams[1] = proxy.slave
		command.Terminal = true
		if cli.IsTerminal(os.Stderr) {
			command.Streams[2] = proxy.slave
		}
	}
	go func() {
		for s := range received {
			switch {
			case s == syscall.SIGWINCH && proxy != nil:
				proxy.resize()
			case s == syscall.SIGTSTP: // a session of its own would ignore it
				passed <- syscall.SIGSTOP
				time.AfterFunc(100*time.Millisecond, func() { syscall.Kill(os.Getpid(), syscall.SIGSTOP) })
			default:
				passed <- s
			}
		}
	}()
	return policy.Run(command)
}

func inForeground() bool {
	group, err := unix.IoctlGetInt(0, unix.TIOCGPGRP)
	return err == nil && int32(group) == int32(syscall.Getpgrp())
}

// A proxy copies between the user's terminal and the command's.
type proxy struct {
	master, slave *os.File
	saved         *term.State
	drained       chan struct{}
}

func openProxy() (p *proxy, err error) {
	p = &proxy{drained: make(chan struct{})}
	if p.master, p.slave, err = pty.Open(80, 24); err != nil {
		return nil, err
	}
	if p.saved, err = term.MakeRaw(0); err != nil {
		return nil, err
	}
	term.Restore(int(p.slave.Fd()), p.saved) // it starts as the user's was
	diag.Divert(func(line string) { fmt.Fprintf(os.Stderr, "termlings sandbox-exec: %s\r\n", line) })
	p.resize()
	go io.Copy(p.master, os.Stdin)
	go func() {
		defer close(p.drained)
		io.Copy(os.Stdout, p.master)
	}()
	return p, nil
}

func (p *proxy) resize() {
	if cols, rows, err := term.GetSize(1); err == nil {
		pty.Resize(p.master, cols, rows)
	}
}

func (p *proxy) close() {
	p.slave.Close()
	<-p.drained
	term.Restore(0, p.saved)
	diag.Divert(nil)
}
