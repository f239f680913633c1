// Package loopback reaches a sandbox's loopback interface from outside it. It does
// without package net, which every sandbox's start would otherwise pay for.
package loopback

import (
	"fmt"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// A Loopback is where "localhost" leads in one sandbox. The zero Loopback is the
// host's, with all of its servers.
type Loopback struct {
	// Namespace is the sandbox's network namespace, if it has one.
	Namespace *os.File
	// Owner, if it is not 0, is a process. Of the host's servers the sandbox has
	// only those of that process and its descendants.
	Owner int
	// Relay is the socket of the process that reaches it, if it is on another machine.
	Relay string
}

// IsApart reports whether the host's ports are other than the sandbox's.
func (l Loopback) IsApart() bool { return l.Namespace != nil || l.Relay != "" }

// Listen returns a socket that listens there, and its port, which the kernel
// chooses if port is 0.
func (l Loopback) Listen(port int) (listener *os.File, chosen int, err error) {
	if l.Relay != "" {
		return l.listenThroughRelay(port)
	}
	var fd int
	if l.Namespace == nil {
		fd, err = l.listen(unix.AF_INET, &unix.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}, Port: port})
	} else if fd, err = l.listen(unix.AF_INET6, &unix.SockaddrInet6{Port: port}); err == unix.EAFNOSUPPORT {
		// Any address is the loopback's, which may not be up yet.
		fd, err = l.listen(unix.AF_INET, &unix.SockaddrInet4{Port: port})
	}
	if err != nil {
		return nil, 0, fmt.Errorf("listen on port %d of the sandbox: %w", port, err)
	}
	if port == 0 {
		address, _ := unix.Getsockname(fd)
		port = PortOf(address)
	}
	return os.NewFile(uintptr(fd), "listener"), port, nil
}

func (l Loopback) listen(family int, address unix.Sockaddr) (fd int, err error) {
	if fd, err = l.socket(family); err != nil {
		return 0, err
	}
	unix.SetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_REUSEADDR, 1)
	if family == unix.AF_INET6 {
		unix.SetsockoptInt(fd, unix.IPPROTO_IPV6, unix.IPV6_V6ONLY, 0)
	}
	if err = unix.Bind(fd, address); err == nil {
		err = unix.Listen(fd, unix.SOMAXCONN)
	}
	if err != nil {
		unix.Close(fd)
	}
	return fd, err
}

// PortOf returns the port of an internet address, or 0.
func PortOf(address unix.Sockaddr) int {
	switch address := address.(type) {
	case *unix.SockaddrInet4:
		return address.Port
	case *unix.SockaddrInet6:
		return address.Port
	}
	return 0
}

// Dial connects to a server of the sandbox's, on 127.0.0.1 or else on ::1.
func (l Loopback) Dial(port int) (*os.File, error) {
	if l.Relay != "" {
		conn, _, err := l.askRelay(RelayRequest{Port: port})
		return conn, err
	}
	if !l.Serves(port) {
		return nil, unix.ECONNREFUSED
	}
	conn, err := l.dial(unix.AF_INET, &unix.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}, Port: port})
	if err == nil {
		return conn, nil
	}
	if conn, err := l.dial(unix.AF_INET6, &unix.SockaddrInet6{Addr: [16]byte{15: 1}, Port: port}); err == nil {
		return conn, nil
	}
	return nil, err
}

func (l Loopback) dial(family int, address unix.Sockaddr) (*os.File, error) {
	fd, err := l.socket(family)
	if err != nil {
		return nil, err
	}
	for err = unix.EINTR; err == unix.EINTR; {
		err = unix.Connect(fd, address)
	}
	if err != nil && err != unix.EISCONN {
		unix.Close(fd)
		return nil, err
	}
	return os.NewFile(uintptr(fd), "connection"), nil
}

func (l Loopback) socket(family int) (int, error) {
	if l.Namespace != nil {
		return socketIn(l.Namespace, family)
	}
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	fd, err := unix.Socket(family, unix.SOCK_STREAM, 0)
	if err == nil {
		unix.CloseOnExec(fd)
	}
	return fd, err
}
