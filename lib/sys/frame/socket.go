package frame

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"syscall"
	"time"
)

// withoutExec runs open, and marks what it opened close-on-exec before any
// other goroutine can start a program.
func withoutExec(open func() (int, error)) (int, error) {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	fd, err := open()
	if err == nil {
		syscall.CloseOnExec(fd)
	}
	return fd, err
}

// pollable lets Close interrupt a read.
func pollable(fd int) *os.File {
	syscall.SetNonblock(fd, true) // cannot fail on an open descriptor
	return os.NewFile(uintptr(fd), "socket")
}

// socketAt makes a socket and binds or connects it to path.
func socketAt(op, path string, use func(int, syscall.Sockaddr) error) (int, error) {
	const longestAddress = 103
	address := path
	if len(path) > longestAddress && runtime.GOOS == "linux" {
		folder, err := os.Open(filepath.Dir(path))
		if err != nil {
			return -1, err
		}
		defer folder.Close()
		address = "/proc/self/fd/" + strconv.Itoa(int(folder.Fd())) + "/" + filepath.Base(path)
	}
	fd, err := withoutExec(func() (int, error) { return syscall.Socket(syscall.AF_UNIX, syscall.SOCK_STREAM, 0) })
	if err == nil {
		if err = use(fd, &syscall.SockaddrUnix{Name: address}); err == nil {
			return fd, nil
		}
		syscall.Close(fd)
	}
	return -1, &fs.PathError{Op: op, Path: path, Err: err}
}

// Dial connects to the socket at path.
func Dial(path string) (*Conn, error) {
	file, err := DialFile(path)
	if err != nil {
		return nil, err
	}
	return Over(file), nil
}

// DialFile is [Dial] for a stream without frames.
func DialFile(path string) (*os.File, error) {
	fd, err := socketAt("connect to", path, syscall.Connect)
	if err != nil {
		return nil, err
	}
	return pollable(fd), nil
}

// Pair returns a connection and its other end, as a file to give to a child.
func Pair() (*Conn, *os.File, error) {
	ours, theirs, err := Files()
	if err != nil {
		return nil, nil, err
	}
	return Over(ours), theirs, nil
}

// Files is [Pair] for a stream without frames.
func Files() (ours, theirs *os.File, err error) {
	var ends [2]int
	_, err = withoutExec(func() (_ int, err error) {
		if ends, err = syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0); err == nil {
			syscall.CloseOnExec(ends[1])
		}
		return ends[0], err
	})
	if err != nil {
		return nil, nil, os.NewSyscallError("socketpair", err)
	}
	return pollable(ends[0]), os.NewFile(uintptr(ends[1]), "socket"), nil
}

// Inherited returns the end of a [Pair] that this process was given as fd.
func Inherited(fd int) *Conn {
	syscall.CloseOnExec(fd)
	return Over(pollable(fd))
}

// A Listener accepts connections on a socket.
type Listener struct{ file *os.File }

// Listen makes a socket at path, in place of whatever is there.
func Listen(path string) (*Listener, error) {
	file, err := ListenFile(path)
	if err != nil {
		return nil, err
	}
	return &Listener{file}, nil
}

// ListenFile is [Listen] for a socket that a child is to serve.
func ListenFile(path string) (*os.File, error) {
	os.Remove(path)
	fd, err := socketAt("listen on", path, func(fd int, address syscall.Sockaddr) error {
		if err := syscall.Bind(fd, address); err != nil {
			return err
		}
		return syscall.Listen(fd, syscall.SOMAXCONN)
	})
	if err != nil {
		return nil, err
	}
	return pollable(fd), nil
}

// Serve calls handle on a new goroutine for each connection, and closes the
// connection afterwards. It returns when the listener is closed.
func (l *Listener) Serve(handle func(*Conn)) error {
	raw, err := l.file.SyscallConn()
	for err == nil {
		var fd int
		var acceptErr error
		err = raw.Read(func(listener uintptr) bool {
			fd, acceptErr = withoutExec(func() (int, error) {
				fd, _, err := syscall.Accept(int(listener))
				return fd, err
			})
			return acceptErr != syscall.EAGAIN
		})
		switch {
		case err == nil && acceptErr == nil:
			go func() {
				conn := Over(pollable(fd))
				defer conn.Close()
				handle(conn)
			}()
		case errors.Is(acceptErr, syscall.EMFILE), errors.Is(acceptErr, syscall.ENFILE):
			time.Sleep(100 * time.Millisecond) // until some connection has ended
		}
	}
	return err
}

// Close stops the listener. The socket's name stays.
func (l *Listener) Close() error { return l.file.Close() }
