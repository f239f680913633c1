package loopback

import (
	"os"

	"golang.org/x/sys/unix"

	"termlings/lib/sys/namespace"
)

// socketIn makes a TCP socket in a network namespace. It stays there whoever uses it.
func socketIn(network *os.File, family int) (int, error) {
	return namespace.Run(network, namespace.Call{Number: unix.SYS_SOCKET, Args: [4]uintptr{uintptr(family), unix.SOCK_STREAM | unix.SOCK_CLOEXEC}})
}
