package proc

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"termlings/lib/sys/diag"
)

// A Service is a program that is talked to on its standard input and output.
type Service struct {
	process       *Process
	input, output *os.File
	ended         chan struct{} // closed once log is complete
	exited        atomic.Bool

	mu      sync.Mutex
	changed sync.Cond
	unsent  []byte
	closing bool

	logMu sync.Mutex
	log   []byte
	pass  func(string)
}

// drain is how long the pipes of a program that has ended may be silent:
// something outside it may have been handed them.
const drain = time.Second

// StartService is [Start] with pipes in place of the streams of spec.
// [Service.Close] must be called.
func StartService(spec Spec) (*Service, error) {
	s := &Service{ended: make(chan struct{})}
	s.changed.L = &s.mu
	var log *os.File
	var errs [3]error
	spec.Stdin, s.input, errs[0] = os.Pipe()
	s.output, spec.Stdout, errs[1] = os.Pipe()
	log, spec.Stderr, errs[2] = os.Pipe()
	defer closeAll(spec.Stdin, spec.Stdout, spec.Stderr)
	err := cmp.Or(errs[:]...)
	if err == nil {
		s.process, err = Start(spec)
	}
	if err != nil {
		closeAll(s.input, s.output, log)
		return nil, err
	}
	go s.feed()
	go s.keepLog(log)
	go func() {
		s.process.Wait()
		s.exited.Store(true)
		s.output.SetReadDeadline(time.Now().Add(drain))
		log.SetReadDeadline(time.Now().Add(drain))
	}()
	return s, nil
}

func closeAll(files ...*os.File) {
	for _, file := range files {
		file.Close()
	}
}

// Read reads the program's standard output.
func (s *Service) Read(p []byte) (int, error) {
	if s.exited.Load() { // a slow reader still gets all that was written
		s.output.SetReadDeadline(time.Now().Add(drain))
	}
	n, err := s.output.Read(p)
	if err != nil {
		err = io.EOF
	}
	return n, err
}

// Write queues p for the program's input, so that one that has stopped reading
// holds nobody up.
func (s *Service) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closing {
		return 0, os.ErrClosed
	}
	s.unsent = append(s.unsent, p...)
	s.changed.Signal()
	return len(p), nil
}

func (s *Service) feed() {
	defer s.input.Close()
	for closing := false; !closing; {
		s.mu.Lock()
		for len(s.unsent) == 0 && !s.closing {
			s.changed.Wait()
		}
		next := s.unsent
		s.unsent, closing = nil, s.closing
		s.mu.Unlock()
		s.input.Write(next) // a failure shows as a missing answer
	}
}

func (s *Service) keepLog(from *os.File) {
	const most = 16 << 10
	defer diag.Crash()
	defer close(s.ended)
	defer from.Close()
	for lines := bufio.NewReader(from); ; {
		line, err := lines.ReadSlice('\n') // a long one comes in pieces
		s.logMu.Lock()
		s.log = append(s.log, line...)
		if len(s.log) > most {
			// From a whole line on, so that a caller can still tell a secret in it.
			_, s.log, _ = bytes.Cut(s.log[len(s.log)-most:], []byte("\n"))
		}
		s.flushLog()
		s.logMu.Unlock()
		if err != nil && err != bufio.ErrBufferFull {
			return
		}
	}
}

// PassLog gives pass each line of the program's standard error, past and to
// come, in place of keeping it for [Service.End].
func (s *Service) PassLog(pass func(line string)) {
	s.logMu.Lock()
	defer s.logMu.Unlock()
	s.pass = pass
	s.flushLog()
}

func (s *Service) flushLog() {
	if s.pass == nil {
		return
	}
	for line := range bytes.Lines(s.log) {
		s.pass(string(bytes.TrimRight(line, "\r\n")))
	}
	s.log = nil
}

// Close ends the program's input, and after patience the program. It returns
// once all its processes are gone, and may be called again.
func (s *Service) Close(patience time.Duration) {
	s.mu.Lock()
	s.closing = true
	s.changed.Signal()
	s.mu.Unlock()
	timer := time.AfterFunc(patience, s.process.Stop)
	defer timer.Stop()
	s.process.Wait()
	closeAll(s.input, s.output)
}

// End is [Service.Close], and returns the exit status and the end of what the
// program wrote to standard error.
func (s *Service) End(patience time.Duration) (status int, log string) {
	s.Close(patience)
	<-s.ended
	s.logMu.Lock()
	defer s.logMu.Unlock()
	return s.process.Wait(), string(s.log)
}

// Failure ends a service whose output has ended, and says how it ended.
func (s *Service) Failure() error {
	status, log := s.End(time.Second)
	if log == "" {
		return fmt.Errorf("it ended with status %d", status)
	}
	return fmt.Errorf("it ended with status %d: %s", status, log)
}
