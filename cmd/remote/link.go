package main

import (
	"errors"
	"os"
	"sync"
	"time"

	"termlings/lib/sys/disk"
	"termlings/lib/sys/frame"
	"termlings/lib/sys/mux"
	"termlings/lib/team/remote"
	"termlings/lib/team/workspace"
)

// A link serves the tools of this machine that call at its socket.
type link struct {
	listener *frame.Listener
	// ready is closed once there is a greeting, and a session unless that is of a failure.
	ready    chan struct{}
	greeting remote.Greeting
	session  *mux.Session
	// explained is closed once the end of the session is on disk.
	explained chan struct{}

	mu      sync.Mutex
	callers int
	unused  chan struct{}
}

// keepLink holds the command that reaches another machine for as long as anybody calls.
func keepLink(ws workspace.Dir, on, dir string) {
	listener, err := frame.AdoptListener(os.NewFile(3, "listener"))
	if err != nil {
		return
	}
	l := &link{listener: listener, ready: make(chan struct{}), explained: make(chan struct{}), unused: make(chan struct{})}
	os.Remove(remote.EndPath(dir))
	go l.listener.Serve(l.serve)
	time.AfterFunc(5*time.Second, func() { l.count(0) }) // its starter may be gone before it calls
	go func() {
		defer close(l.explained)
		if err := l.hold(ws, on); err != nil {
			disk.Write(remote.EndPath(dir), []byte(err.Error()), disk.Disposable)
		}
	}()
	<-l.unused
	select {
	case <-l.ready:
		if l.session != nil {
			l.session.Close()
		}
		<-l.explained
	default: // the command ends with this process
	}
}

// hold connects, and returns why the link has dropped.
func (l *link) hold(ws workspace.Dir, on string) error {
	transport, facts, err := connect(ws, on)
	l.greeting = remote.Greeting{Facts: facts, Fault: remote.FaultOf(err)}
	if err == nil {
		l.session = mux.Start(frame.Over(transport), mux.Near, func(*mux.Stream) {})
		go keepAlive(l.session)
	}
	close(l.ready)
	if err != nil {
		return nil
	}
	err = l.session.Wait()
	l.listener.Close() // the next caller starts another link
	if errors.Is(err, mux.ErrSilent) {
		return err
	}
	return transport.failure()
}

// count leaves once there is no caller.
func (l *link) count(change int) (open bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.callers < 0 {
		return false
	}
	l.callers += change
	if l.callers == 0 {
		l.callers = -1
		l.listener.Close()
		close(l.unused)
	}
	return l.callers > 0
}

func (l *link) serve(conn *frame.Conn) {
	if !l.count(1) {
		return
	}
	defer l.count(-1)
	// A caller says nothing before the greeting, and one that only holds the link never does.
	first := make([]byte, 1)
	spoke := make(chan bool, 1)
	go func() {
		n, _ := conn.Read(first)
		spoke <- n == 1
	}()
	select {
	case <-spoke:
		return
	case <-l.ready:
	}
	if conn.SendJSON('g', l.greeting) != nil || l.session == nil {
		return
	}
	select {
	case <-l.explained:
	case hasJob := <-spoke:
		if hasJob {
			stream := l.session.Open("job")
			stream.Write(first)
			frame.Join(stream, caller{conn, l})
		}
	}
}

// A caller learns of a link's end only when it can also read why.
type caller struct {
	*frame.Conn
	link *link
}

func (c caller) Close() error {
	if c.link.session.Err() != nil {
		<-c.link.explained
	}
	return c.Conn.Close()
}

func (c caller) CloseWrite() error { return c.Close() }
