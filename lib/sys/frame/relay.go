package frame

import (
	"errors"
	"io"
	"os"
	"sync"
	"syscall"
)

// Read takes the bytes that follow the last frame, for a relay.
func (c *Conn) Read(p []byte) (int, error) { return c.reader.Read(p) }

// Write sends bytes without a frame around them.
func (c *Conn) Write(p []byte) (int, error) { return c.file.Write(p) }

// Writer returns a stream within the connection: each write is a frame of that kind.
func (c *Conn) Writer(kind Kind) io.Writer { return frames{c, kind} }

type frames struct {
	conn *Conn
	kind Kind
}

func (f frames) Write(p []byte) (int, error) { return len(p), f.conn.Send(f.kind, p) }

// CloseWrite tells the other end of a socket that nothing more will come.
func (c *Conn) CloseWrite() error {
	return c.Control(func(fd int) { syscall.Shutdown(fd, syscall.SHUT_WR) })
}

// Control calls use with the descriptor of a connection that is a socket.
func (c *Conn) Control(use func(fd int)) error {
	socket, isSocket := c.file.(*os.File)
	if !isSocket {
		return errors.ErrUnsupported
	}
	raw, err := socket.SyscallConn()
	if err != nil {
		return err
	}
	return raw.Control(func(fd uintptr) { use(int(fd)) })
}

// adopt closes a socket, and returns a copy of it that Close can interrupt.
func adopt(socket *os.File) (*os.File, error) {
	defer socket.Close()
	fd, err := withoutExec(func() (int, error) { return syscall.Dup(int(socket.Fd())) })
	if err != nil {
		return nil, err
	}
	syscall.SetsockoptInt(fd, syscall.IPPROTO_TCP, syscall.TCP_NODELAY, 1) // a Unix socket has no delay
	return pollable(fd), nil
}

// Adopt takes over a connected socket of any family.
func Adopt(socket *os.File) (*Conn, error) {
	file, err := adopt(socket)
	if err != nil {
		return nil, err
	}
	return Over(file), nil
}

// AdoptListener takes over a listening socket of any family.
func AdoptListener(socket *os.File) (*Listener, error) {
	file, err := adopt(socket)
	if err != nil {
		return nil, err
	}
	return &Listener{file}, nil
}

// A Duplex is a stream whose two directions end one at a time.
type Duplex interface {
	io.ReadWriteCloser
	CloseWrite() error
}

// Join copies both ways until each side has ended, or one has failed. It closes both.
func Join(a, b Duplex) {
	closeBoth := func() {
		a.Close()
		b.Close()
	}
	defer closeBoth()
	pump := func(to, from Duplex) {
		if _, err := io.Copy(to, from); err != nil {
			closeBoth()
		}
		to.CloseWrite()
	}
	var other sync.WaitGroup
	other.Go(func() { pump(a, b) })
	pump(b, a)
	other.Wait()
}
