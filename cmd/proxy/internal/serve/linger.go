package serve

import (
	"errors"
	"net"
	"os"
	"sync"
	"time"
)

// linger is how long a proxy with no connection waits for another.
const linger = 30 * time.Second

// A lingerer decides when an unused proxy may end: once every listener has stopped
// accepting, and none has come up with a connection meanwhile. Later ones wait at the
// gateway's own copies of the sockets, for the next proxy.
type lingerer struct {
	// left is closed when the proxy may end.
	left chan struct{}

	mu        sync.Mutex
	listeners []listener
	// busy counts the connections, and the listeners that would be lost with this process.
	busy int
	// accepting counts the calls of Accept under way.
	accepting int
	idle      *time.Timer
	// resumed is set while the listeners are paused, and closed if they go on after all.
	resumed chan struct{}
}

// A listener is one whose Accept can be interrupted.
type listener interface {
	net.Listener
	SetDeadline(time.Time) error
}

// hold keeps the proxy from leaving until release is called.
func (l *lingerer) hold() (release func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.busy++
	if l.idle != nil {
		l.idle.Stop()
	}
	if l.resumed != nil {
		l.setDeadline(time.Time{})
		close(l.resumed)
		l.resumed = nil
	}
	return sync.OnceFunc(func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.busy--
		if l.busy == 0 {
			l.idle = time.AfterFunc(linger, l.pause)
		}
	})
}

func (l *lingerer) setDeadline(t time.Time) {
	for _, listener := range l.listeners {
		listener.SetDeadline(t)
	}
}

func (l *lingerer) pause() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.busy > 0 || l.resumed != nil {
		return
	}
	l.resumed = make(chan struct{})
	l.setDeadline(time.Now())
	l.leaveIfStill()
}

func (l *lingerer) leaveIfStill() {
	if l.resumed != nil && l.accepting == 0 {
		close(l.left)
	}
}

// beginAccept waits while the listeners are paused.
func (l *lingerer) beginAccept() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for l.resumed != nil {
		resumed := l.resumed
		l.mu.Unlock()
		<-resumed
		l.mu.Lock()
	}
	l.accepting++
}

func (l *lingerer) endAccept() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.accepting--
	l.leaveIfStill()
}

// watch returns a listener whose caller has until its next Accept to take a hold of its own.
func (l *lingerer) watch(inner listener) net.Listener {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.listeners = append(l.listeners, inner)
	return &watched{Listener: inner, lingerer: l, release: func() {}}
}

type watched struct {
	net.Listener
	lingerer *lingerer
	release  func()
}

func (w *watched) Accept() (net.Conn, error) {
	w.release()
	for {
		w.lingerer.beginAccept()
		conn, err := w.Listener.Accept()
		if err == nil {
			w.release = w.lingerer.hold()
		}
		w.lingerer.endAccept()
		if !errors.Is(err, os.ErrDeadlineExceeded) {
			return conn, err
		}
	}
}
