package sandbox

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"runtime"
	"syscall"

	"golang.org/x/sys/unix"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/ids"
	"termlings/lib/sys/jsonx"
	"termlings/lib/sys/libexec"
)

// stageFlag makes sandbox-exec the last step before the command.
const stageFlag = "--last-stage"

// A stage is what a process must do to itself before it becomes the command.
type stage struct {
	Terminal bool // take standard input as the controlling terminal
	Guarded  bool // under bwrap, report the calls of Interest on [stageFD]
	Interest interest

	// The rest is for Landlock. Broker is the socket that takes the calls of Interest.
	Write, Read, Hide, Connect []string
	Broker                     string
}

func stageCommand(s stage) ([]string, error) {
	self, err := libexec.Path("sandbox-exec")
	if err != nil {
		return nil, err
	}
	encoded, err := jsonx.Marshal(s)
	return []string{self, stageFlag, string(encoded)}, err
}

// LastStage must begin sandbox-exec's main. If the process was started to become
// a confined command, it does not return.
func LastStage() {
	if len(os.Args) < 4 || os.Args[1] != stageFlag {
		return
	}
	// Restrictions bind only this thread, and exec discards the others.
	runtime.LockOSThread()
	diag.SetProgram("termlings sandbox-exec")
	if err := prepare(os.Args[2]); err != nil {
		diag.Report(err)
		os.Exit(StatusFailed)
	}
	argv := os.Args[3:]
	path, err := exec.LookPath(argv[0])
	if err == nil || errors.Is(err, exec.ErrDot) {
		if err = syscall.Exec(path, argv, os.Environ()); err == syscall.ENOEXEC { // as execvp does
			err = syscall.Exec("/bin/sh", append([]string{"sh", path}, argv[1:]...), os.Environ())
		}
	}
	diag.Report(fmt.Errorf("run %q: %w", argv[0], err))
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, exec.ErrNotFound) {
		os.Exit(statusNotFound)
	}
	os.Exit(statusNotExecutable)
}

func prepare(encoded string) error {
	var s stage
	if err := jsonx.Unmarshal([]byte(encoded), &s); err != nil {
		return err
	}
	if s.Broker != "" {
		return s.restrict()
	}
	if s.Guarded {
		if err := s.reportWrites(); err != nil {
			return err
		}
	}
	if !s.Terminal {
		return nil
	}
	if _, err := unix.Setsid(); err != nil {
		return fmt.Errorf("start a session: %w", err)
	}
	if err := unix.IoctlSetInt(0, unix.TIOCSCTTY, 0); err != nil {
		return fmt.Errorf("take the terminal: %w", err)
	}
	return nil
}

func (s stage) reportWrites() error {
	socket := os.NewFile(stageFD, "the guard")
	defer socket.Close()
	listener, err := s.Interest.listen()
	if err != nil {
		return err
	}
	defer unix.Close(listener)
	if err := unix.Sendmsg(stageFD, []byte{0}, unix.UnixRights(listener), nil, 0); err != nil {
		return err
	}
	// A file that was opened before the last mounts could be written past them.
	_, err = socket.Read(make([]byte, 1))
	return err
}

// A handOver takes the descriptor on which a stage's calls arrive, and that of its ruleset.
type handOver struct {
	socket  int
	address string
}

func listenForStage() (h handOver, err error) {
	h.address = "@termlings-" + ids.Hex(24)
	if h.socket, err = unix.Socket(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0); err != nil {
		return h, err
	}
	if err = errors.Join(unix.Bind(h.socket, &unix.SockaddrUnix{Name: h.address}), unix.Listen(h.socket, 16)); err != nil {
		unix.Close(h.socket)
	}
	return h, err
}

func dialBroker(address string) (int, error) {
	socket, err := unix.Socket(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err == nil {
		err = unix.Connect(socket, &unix.SockaddrUnix{Name: address})
	}
	if err != nil {
		return 0, diag.Hint(fmt.Errorf("reach the sandbox's broker: %w", err), "Landlock does not start within Landlock; install bubblewrap")
	}
	return socket, nil
}

// receive listens to the process pid alone, since anybody can reach the address.
func (h handOver) receive(pid int) (descriptors []int, err error) {
	for {
		conn, _, err := unix.Accept4(h.socket, unix.SOCK_CLOEXEC)
		if err == unix.EINTR {
			continue
		} else if err != nil {
			return nil, err
		}
		if peer, err := unix.GetsockoptUcred(conn, unix.SOL_SOCKET, unix.SO_PEERCRED); err == nil && int(peer.Pid) == pid {
			defer unix.Close(conn)
			return receiveDescriptors(conn, 2)
		}
		unix.Close(conn)
	}
}

func receiveDescriptors(conn, count int) ([]int, error) {
	control := make([]byte, unix.CmsgSpace(4*count))
	var size int
	var err error = unix.EINTR
	for err == unix.EINTR {
		_, size, _, _, err = unix.Recvmsg(conn, make([]byte, 1), control, unix.MSG_CMSG_CLOEXEC)
	}
	messages, _ := unix.ParseSocketControlMessage(control[:size])
	if err != nil || len(messages) != 1 {
		return nil, errors.Join(io.ErrUnexpectedEOF, err)
	}
	descriptors, err := unix.ParseUnixRights(&messages[0])
	if len(descriptors) != count {
		return nil, errors.Join(io.ErrUnexpectedEOF, err)
	}
	return descriptors, nil
}

func (h handOver) close() {
	unix.Shutdown(h.socket, unix.SHUT_RDWR) // which ends a receive that still waits
	unix.Close(h.socket)
}
