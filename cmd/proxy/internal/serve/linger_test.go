package serve

import (
	"net"
	"testing"
)

// A slowListener has taken a connection from the kernel, and is slow to say so.
type slowListener struct {
	*net.TCPListener
	taken, goOn chan bool
}

func (s slowListener) Accept() (net.Conn, error) {
	conn, err := s.TCPListener.Accept()
	if err == nil {
		s.taken <- true
		<-s.goOn
	}
	return conn, err
}

func TestAConnectionThatComesAsTheProxyLeavesKeepsIt(t *testing.T) {
	inner, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	defer inner.Close()
	slow := slowListener{inner, make(chan bool), make(chan bool)}
	l := &lingerer{left: make(chan struct{})}
	releases := make(chan func())
	go func() {
		for watched := l.watch(slow); ; {
			conn, err := watched.Accept()
			if err != nil {
				return
			}
			conn.Close()
			releases <- l.hold()
		}
	}()
	var held []func()
	for range 2 { // the second is served while the first still is
		conn, err := net.Dial("tcp", inner.Addr().String())
		if err != nil {
			t.Fatal(err)
		}
		defer conn.Close()
		<-slow.taken
		l.pause()
		slow.goOn <- true
		held = append(held, <-releases)
		select {
		case <-l.left:
			t.Fatal("the proxy has left with a connection")
		default:
		}
	}
	held[0]()
	held[1]()
	for {
		select {
		case <-l.left:
			return
		default:
			l.pause()
		}
	}
}
