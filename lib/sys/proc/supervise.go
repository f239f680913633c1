package proc

import (
	"cmp"
	"os"
	"os/signal"
	"runtime"
	"syscall"
	"time"
)

const (
	// recheck is how often an ending looks for what no signal announces.
	recheck = 20 * time.Millisecond
	// patience is how long it goes on when nothing that is left can be killed,
	// such as a command run with sudo.
	patience = time.Second
)

// A supervisor's methods all run on one goroutine. Since that is also the one
// that reaps, the program's id cannot be reused while running is true.
type supervisor struct {
	spec     Spec
	family   family
	running  bool
	stopping bool
	status   int
	orders   chan byte
	children chan os.Signal
	endings  chan os.Signal
}

// superviseHere is [Start] with the calling process as the supervisor. That process
// must have no other children, as all are reaped and ended, and should exit
// after Wait. SIGTERM, SIGHUP, SIGINT and SIGQUIT sent to it act as Stop.
func superviseHere(spec Spec) (*Process, error) {
	s := &supervisor{spec: spec, orders: make(chan byte, 16), children: make(chan os.Signal, 1), endings: make(chan os.Signal, 1)}
	signal.Notify(s.children, syscall.SIGCHLD)
	signal.Notify(s.endings, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT)
	// An ignored signal stays ignored across exec; a caught one is reset. Go
	// catches all the others by itself.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGTSTP, syscall.SIGTTIN, syscall.SIGTTOU, syscall.SIGCONT)

	p := &Process{done: make(chan struct{})}
	p.order = func(order byte) error {
		select {
		case <-p.done:
		default:
			select {
			case s.orders <- order:
				return nil
			case <-p.done:
			}
		}
		return os.ErrProcessDone
	}
	started := make(chan error)
	go func() {
		runtime.LockOSThread() // on Linux the program dies with the thread that forked it
		var err error
		adoptsOrphans := adoptOrphans()
		p.pid, err = launch(spec)
		started <- err
		if err == nil {
			p.status = s.run(newFamily(p.pid, adoptsOrphans))
			close(p.done)
		}
	}()
	if err := <-started; err != nil {
		return nil, err
	}
	return p, nil
}

func (s *supervisor) run(f family) (status int) {
	s.family = f
	s.running = true
	s.status = 128 + int(syscall.SIGKILL)
	for s.running && !s.stopping {
		s.await(nil)
		s.reap()
	}
	if !s.ask() {
		s.kill()
	}
	return s.status
}

// await deals with one event.
func (s *supervisor) await(timeout <-chan time.Time) {
	select {
	case <-timeout:
	case <-s.children:
	case <-s.endings:
		s.stopping = true
	case order := <-s.orders:
		if order == stopOrder {
			s.stopping = true
		} else {
			s.signalGroup(syscall.Signal(order))
		}
	}
}

func (s *supervisor) signalGroup(signal syscall.Signal) {
	if s.running {
		syscall.Kill(-s.family.program, signal)
	}
}

// reap collects the children that have ended and reports whether any are left.
func (s *supervisor) reap() bool {
	for {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, syscall.WNOHANG|syscall.WUNTRACED, nil)
		switch {
		case err == syscall.EINTR:
		case err != nil || pid == 0:
			return err == nil
		case pid != s.family.program || !s.running:
		case status.Exited() || status.Signaled():
			s.running = false
			s.status = exitStatus(status)
		case s.spec.Terminal:
			s.signalGroup(syscall.SIGCONT)
		}
	}
}

// survivors returns the descendants, and whether there are any: some may be
// hidden. Where orphans come to us, having no child proves that there are none.
func (s *supervisor) survivors() (members []member, alive bool) {
	alive = s.reap()
	if alive || !s.family.adoptsOrphans {
		members = s.family.members()
	}
	for _, m := range members {
		alive = alive || !m.zombie
	}
	return members, alive
}

// ask tells everything to end, and reports whether it did so in time.
func (s *supervisor) ask() bool {
	signals := []syscall.Signal{syscall.SIGHUP, syscall.SIGTERM, syscall.SIGCONT}
	if !s.spec.Terminal {
		signals = signals[1:]
	}
	deadline := time.Now().Add(cmp.Or(s.spec.Grace, defaultGrace))
	asked := map[identity]bool{}
	for first := true; ; first = false {
		members, alive := s.survivors()
		for _, m := range members {
			// A later process may be cleaning up for its parent, unless it has none.
			if !asked[m.identity] && (first || m.parent == s.family.self || m.parent == 1) {
				asked[m.identity] = true
				m.signal(signals...)
			}
		}
		if first && len(members) == 0 { // the process table cannot be read
			for _, signal := range signals {
				s.signalGroup(signal)
			}
		}
		left := time.Until(deadline)
		if !alive || left <= 0 {
			return !alive
		}
		if !s.family.adoptsOrphans {
			left = min(left, recheck)
		}
		s.await(time.After(left))
	}
}

func (s *supervisor) kill() {
	for progress := time.Now(); time.Since(progress) < patience; s.await(time.After(recheck)) {
		members, alive := s.survivors()
		if !alive {
			return
		}
		s.signalGroup(syscall.SIGKILL)
		for _, m := range members {
			// A zombie may still have threads, so it is signalled too.
			if m.signal(syscall.SIGKILL) && !m.zombie {
				progress = time.Now()
			}
		}
	}
	s.reap()
}
