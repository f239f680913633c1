package proc

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"termlings/lib/sys/libexec"
)

// The descriptors of the supervise tool.
const (
	lifelineFD = 3 + iota // the request, then one byte an order; its end means stop
	answerFD              // the program's id, or an errno and a message
	stdinFD
	stdoutFD
	stderrFD
)

// Start runs a program under the supervise tool, which ends all its descendants
// when it exits, on [Process.Stop], or when the caller dies in any way. If the
// program cannot be executed, the error wraps the errno.
//
// Should the supervisor itself be killed, Wait returns 137; Linux then kills the
// program, but not its descendants.
func Start(spec Spec) (*Process, error) {
	request, err := encodeRequest(spec)
	if err != nil {
		return nil, err
	}
	supervisor, lifeline, answer, err := startSupervisor(spec)
	if err != nil {
		return nil, fmt.Errorf("start the supervisor: %w", err)
	}
	defer answer.Close()
	p := &Process{done: make(chan struct{})}
	p.order = func(order byte) error {
		if _, err := lifeline.Write([]byte{order}); err != nil {
			return os.ErrProcessDone
		}
		return nil
	}
	go func() {
		defer close(p.done)
		defer lifeline.Close()
		p.status = 1
		supervisor.Wait()
		if supervisor.ProcessState != nil {
			p.status = exitStatus(supervisor.ProcessState.Sys().(syscall.WaitStatus))
		}
	}()
	lifeline.WriteString(request) // a failure shows as a missing answer
	if p.pid, err = readAnswer(answer); err != nil {
		lifeline.Close()
		p.Wait()
		return nil, err
	}
	return p, nil
}

func startSupervisor(spec Spec) (cmd *exec.Cmd, lifeline, answer *os.File, err error) {
	tool, err := libexec.Path("supervise")
	if err != nil {
		return nil, nil, nil, err
	}
	streams, release, err := spec.streams()
	if err != nil {
		return nil, nil, nil, err
	}
	defer release()
	theirLifeline, lifeline, err := os.Pipe()
	if err != nil {
		return nil, nil, nil, err
	}
	defer theirLifeline.Close()
	answer, theirAnswer, err := os.Pipe()
	if err == nil {
		defer theirAnswer.Close()
		cmd = exec.Command(tool, "--serve")
		cmd.Env = []string{} // nil would pass on ours
		cmd.ExtraFiles = append([]*os.File{theirLifeline, theirAnswer}, streams...)
		err = startAlone(cmd)
	}
	if err != nil {
		lifeline.Close()
		answer.Close()
	}
	return cmd, lifeline, answer, err
}

// Serve is the supervise tool's side of [Start]. It returns the program's status.
func Serve() (status int, err error) {
	inherited := func(fd uintptr) *os.File { return os.NewFile(fd, "descriptor "+strconv.Itoa(int(fd))) }
	lifeline, answer := bufio.NewReader(inherited(lifelineFD)), inherited(answerFD)
	spec, err := readRequest(lifeline)
	if err != nil {
		return 0, fmt.Errorf("read the request: %w", err)
	}
	spec.Stdin = inherited(stdinFD)
	spec.Stdout = inherited(stdoutFD)
	spec.Stderr = inherited(stderrFD)
	p, err := superviseHere(spec)
	if err != nil {
		errno := syscall.EINVAL
		errors.As(err, &errno)
		fmt.Fprintf(answer, "%d %v", int(errno), err)
		return 0, err
	}
	os.Chdir("/") // keeps no file system busy
	spec.Stdin.Close()
	spec.Stdout.Close()
	spec.Stderr.Close()
	fmt.Fprint(answer, p.Pid())
	answer.Close()
	var orphaned atomic.Bool
	go func() {
		stopped := false
		for order, err := lifeline.ReadByte(); err == nil; order, err = lifeline.ReadByte() {
			stopped = stopped || order == stopOrder
			p.order(order)
		}
		orphaned.Store(!stopped)
		p.Stop()
	}()
	status = p.Wait()
	if orphaned.Load() && len(spec.Heir) > 0 {
		return status, Detach(&exec.Cmd{Path: spec.Heir[0], Args: spec.Heir[1:], Env: spec.HeirEnv})
	}
	return status, nil
}

// requestHeader gives Terminal, Grace and the lengths of four lists. Dir and the
// lists follow, each string ending in NUL: JSON could not carry every byte.
const requestHeader = "%t %d %d %d %d %d\n"

func encodeRequest(spec Spec) (string, error) {
	fields := slices.Concat([]string{spec.Dir}, spec.Argv, spec.Env, spec.Heir, spec.HeirEnv)
	body := strings.Join(fields, "\x00") + "\x00"
	if strings.Count(body, "\x00") != len(fields) {
		return "", fmt.Errorf("a command or its environment holds a NUL byte: %w", syscall.EINVAL)
	}
	return fmt.Sprintf(requestHeader, spec.Terminal, int64(spec.Grace), len(spec.Argv), len(spec.Env), len(spec.Heir), len(spec.HeirEnv)) + body, nil
}

func readRequest(r *bufio.Reader) (spec Spec, err error) {
	var grace int64
	var sizes [4]uint32
	if _, err := fmt.Fscanf(r, requestHeader, &spec.Terminal, &grace, &sizes[0], &sizes[1], &sizes[2], &sizes[3]); err != nil {
		return spec, err
	}
	field := func() string {
		word, readErr := r.ReadString(0)
		err = cmp.Or(err, readErr)
		return strings.TrimSuffix(word, "\x00")
	}
	spec.Dir = field()
	for i, list := range []*[]string{&spec.Argv, &spec.Env, &spec.Heir, &spec.HeirEnv} {
		*list = []string{}
		for n := uint32(0); n < sizes[i] && err == nil; n++ {
			*list = append(*list, field())
		}
	}
	spec.Grace = time.Duration(grace)
	return spec, err
}

// A startError is the supervisor's error, as the caller sees it.
type startError struct {
	message string
	errno   syscall.Errno
}

func (e startError) Error() string { return e.message }
func (e startError) Unwrap() error { return e.errno }

func readAnswer(r io.Reader) (pid int, err error) {
	answer, _ := io.ReadAll(r)
	first, message, failed := strings.Cut(string(answer), " ")
	number, err := strconv.Atoi(first)
	switch {
	case err != nil:
		return 0, errors.New("the supervisor ended before it started the program")
	case failed:
		return 0, startError{message, syscall.Errno(number)}
	}
	return number, nil
}
