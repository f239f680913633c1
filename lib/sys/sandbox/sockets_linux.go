package sandbox

import (
	"encoding/binary"
	"net/netip"
	"slices"

	"golang.org/x/sys/unix"
)

// Without a network namespace, seccomp and the broker keep a sandbox on the loopback.

const socketType = 0xf // the bits of a socket's type, without its flags

// tcpOnlyFilter takes socket(2)'s family, already loaded. It lets through TCP, whose
// connect and listen the broker judges, and UDP, which the broker makes mute.
func tcpOnlyFilter() program {
	protocols := func(protocol uint32) program {
		return slices.Concat(loadArg(2), whenAny([]uint32{0, protocol}, allow), fail(unix.EPROTONOSUPPORT))
	}
	internet := slices.Concat(loadArg(1), mask(socketType),
		when(unix.SOCK_STREAM, protocols(unix.IPPROTO_TCP)), when(unix.SOCK_DGRAM, protocols(unix.IPPROTO_UDP)), fail(unix.EACCES))
	return slices.Concat(when(unix.AF_NETLINK, allow), whenAny([]uint32{unix.AF_INET, unix.AF_INET6}, internet), fail(unix.EAFNOSUPPORT))
}

// noFastOpenFilter refuses a send that would connect by itself.
func noFastOpenFilter() program {
	flags := func(arg uint32) program {
		return slices.Concat(loadArg(arg), mask(unix.MSG_FASTOPEN), when(0, allow), fail(unix.EOPNOTSUPP))
	}
	return slices.Concat(whenAny([]uint32{unix.SYS_SENDTO, unix.SYS_SENDMMSG}, flags(3)), when(unix.SYS_SENDMSG, flags(2)))
}

// socketInterest sends the broker the calls that it judges, besides connect.
func socketInterest() program {
	datagrams := slices.Concat(loadArg(1), mask(socketType), when(unix.SOCK_DGRAM, notify), allow)
	return slices.Concat(when(unix.SYS_LISTEN, notify),
		when(unix.SYS_SOCKET, loadArg(0), whenAny([]uint32{unix.AF_INET, unix.AF_INET6}, datagrams), allow))
}

// checkInternet refuses an address as a network namespace would: only the
// sandbox's own servers are there, and the ports that its gateway passes.
func (b *broker) checkInternet(address []byte) error {
	var ip netip.Addr
	switch family := binary.NativeEndian.Uint16(address); {
	case b.policy.options.HasHostNetwork(), family == unix.AF_UNSPEC, family == unix.AF_NETLINK:
		return nil
	case family == unix.AF_INET && len(address) >= 8:
		ip = netip.AddrFrom4([4]byte(address[4:8]))
	case family == unix.AF_INET6 && len(address) >= 24:
		ip = netip.AddrFrom16([16]byte(address[8:24])).Unmap()
	}
	if !ip.IsLoopback() && !ip.IsUnspecified() {
		return unix.ENETUNREACH
	}
	port := int(binary.BigEndian.Uint16(address[2:]))
	if port == b.proxyPort || b.inside.Serves(port) || b.gateway != nil && b.gateway.Passes(port) {
		return nil
	}
	return unix.ECONNREFUSED
}

// listen ties a server to the loopback, so that no other machine can call it.
func (b *broker) listen(c *call) error {
	socket, err := c.descriptor(c.intArg(0))
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	family, err := unix.GetsockoptInt(socket, unix.SOL_SOCKET, unix.SO_DOMAIN)
	if err != nil {
		return err
	}
	if device, _ := unix.GetsockoptString(socket, unix.SOL_SOCKET, unix.SO_BINDTODEVICE); family != unix.AF_UNIX && device != "lo" {
		if err := unix.BindToDevice(socket, "lo"); err != nil {
			return err
		}
	}
	return unix.Listen(socket, c.intArg(1))
}

// muteSocket makes a UDP socket that can send nothing. A datagram names its address
// in memory with each send, so none can be judged. Many programs open such a socket
// only to ask about interfaces, and would fail without one.
func muteSocket(c *call) reply {
	flags := c.intArg(1)
	socket, err := unix.Socket(c.intArg(0), unix.SOCK_DGRAM|unix.SOCK_CLOEXEC|flags&unix.SOCK_NONBLOCK, 0)
	if err != nil {
		return replyOf(err)
	}
	defer unix.Close(socket)
	if err := unix.BindToDevice(socket, "lo"); err != nil {
		return replyOf(err)
	}
	unix.Shutdown(socket, unix.SHUT_WR) // it says ENOTCONN, and takes effect
	return c.give(socket, flags)
}
