// Package proc runs programs so that nothing they start outlives them.
package proc

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"sync"
	"syscall"
	"time"
)

const (
	defaultGrace = 2 * time.Second
	maxSignal    = 64
)

// A Spec says what to run. The program leads a new session, and starts with
// only descriptors 0, 1 and 2 and with no signal ignored.
type Spec struct {
	// Argv[0] is looked up in Env's PATH, relative to Dir. Env is the whole
	// environment, even if nil; of two entries with one name the last counts.
	Argv, Env []string
	Dir       string
	// A nil stream is /dev/null. The caller keeps its own copies, and may close
	// them once the program has started.
	Stdin, Stdout, Stderr *os.File
	// Terminal makes Stdin, the slave of a PTY, the controlling terminal. The
	// program is then continued whenever it stops, since no shell could do that.
	// The kernel discards a SIGTSTP that would stop it, unseen by anyone, so one
	// that then waits for SIGCONT (Claude Code, after Ctrl-Z) needs [Process.Signal].
	Terminal bool
	// Grace is the time between asking processes to end and killing them. Zero
	// means two seconds.
	Grace time.Duration
	// Heir is for [Start]. If the caller dies while the program runs, this is started, with
	// HeirEnv, once all is cleared up. It is a path, and then the arguments from the name on.
	Heir, HeirEnv []string
}

// streams returns the three streams, and a function that closes those it opened.
func (s Spec) streams() (files []*os.File, release func(), err error) {
	files = []*os.File{s.Stdin, s.Stdout, s.Stderr}
	var null *os.File
	for i := range files {
		if files[i] != nil {
			continue
		}
		if null == nil {
			if null, err = os.OpenFile(os.DevNull, os.O_RDWR, 0); err != nil {
				return nil, nil, err
			}
		}
		files[i] = null
	}
	return files, func() { null.Close() }, nil
}

// A Process is a running program with all its descendants. Its methods may be
// called from several goroutines.
type Process struct {
	pid      int
	order    func(order byte) error
	stopOnce sync.Once
	done     chan struct{}
	status   int
}

// stopOrder asks the supervisor to end everything. Any other order is a signal.
const stopOrder = 0

// Pid returns the program's id, which is also that of its group and session.
func (p *Process) Pid() int { return p.pid }

// Signal has a signal sent to the program's process group, if the program still
// runs. Once everything is gone, the error is [os.ErrProcessDone].
func (p *Process) Signal(signal syscall.Signal) error {
	if signal <= 0 || signal > maxSignal {
		return fmt.Errorf("there is no signal %d", int(signal))
	}
	return p.order(byte(signal))
}

// Stop begins to end the program and its descendants, and returns at once.
func (p *Process) Stop() { p.stopOnce.Do(func() { p.order(stopOrder) }) }

// Wait returns the program's exit status, or 128 plus the signal that ended it,
// once its descendants are gone too.
func (p *Process) Wait() int {
	<-p.done
	return p.status
}

func exitStatus(status syscall.WaitStatus) int {
	if status.Signaled() {
		return 128 + int(status.Signal())
	}
	return status.ExitStatus()
}

// Detach starts cmd in a new session, with only the descriptors that cmd names,
// and reaps it in the background. The caller must not wait for it.
//
// Like [Start], it marks the descriptors that the caller inherited as
// close-on-exec, from 3 up.
func Detach(cmd *exec.Cmd) error {
	if err := startAlone(cmd); err != nil {
		return err
	}
	go cmd.Wait()
	return nil
}

func startAlone(cmd *exec.Cmd) error {
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	cmd.SysProcAttr.Setsid = true
	if err := keepDescriptors(); err != nil {
		return err
	}
	return cmd.Start()
}

// keepListedDescriptors keeps from children what make or a shell has leaked to
// us: a daemon holding such a pipe hangs whoever reads it.
func keepListedDescriptors() error {
	folder, err := os.Open("/dev/fd")
	if err != nil {
		return fmt.Errorf("list open descriptors: %w", err)
	}
	defer folder.Close()
	names, err := folder.Readdirnames(0)
	for _, name := range names {
		if fd, _ := strconv.Atoi(name); fd > 2 {
			syscall.CloseOnExec(fd)
		}
	}
	return err
}

// StartBare starts a program that ends its own descendants, as a namespace's
// init does. It has only the descriptors in files, where nil is /dev/null.
//
// It avoids os.StartProcess, whose first call forks once more to test the kernel.
func StartBare(argv, env []string, files []*os.File, attributes syscall.SysProcAttr) (pid int, err error) {
	streams, release, err := Spec{Stdin: files[0], Stdout: files[1], Stderr: files[2]}.streams()
	if err != nil {
		return 0, err
	}
	defer release()
	if err := keepDescriptors(); err != nil {
		return 0, err
	}
	var descriptors []uintptr
	for _, file := range append(streams, files[3:]...) {
		descriptors = append(descriptors, file.Fd())
	}
	if pid, err = syscall.ForkExec(argv[0], argv, &syscall.ProcAttr{Env: env, Files: descriptors, Sys: &attributes}); err != nil {
		return 0, fmt.Errorf("run %q: %w", argv[0], err)
	}
	return pid, nil
}

// Children returns the ids of a process's children, the oldest first.
func Children(pid int) (pids []int) {
	table := processTable()
	slices.SortFunc(table, func(a, b member) int {
		return cmp.Or(cmp.Compare(a.started, b.started), cmp.Compare(a.pid, b.pid))
	})
	for _, m := range table {
		if m.parent == pid {
			pids = append(pids, m.pid)
		}
	}
	return pids
}

// Descendants returns the ids of all that a process has started, and that they have.
func Descendants(pid int) (pids []int) {
	f := family{self: pid, adoptsOrphans: true, seen: map[identity]bool{}, sessions: map[int]bool{}}
	for _, m := range f.members() {
		pids = append(pids, m.pid)
	}
	return pids
}
