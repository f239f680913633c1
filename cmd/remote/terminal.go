package main

import (
	"bytes"
	"io"
	"os"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"termlings/lib/sys/frame"
	"termlings/lib/sys/jsonx"
	"termlings/lib/sys/pty"
	"termlings/lib/sys/screen"
	"termlings/lib/team/launcher"
	"termlings/lib/team/remote"
)

// A terminal is a command's, which stands for the launcher's.
type terminal struct {
	master, slave *os.File
	// typed counts the bytes of input that it has been given.
	typed atomic.Int64
}

func openTerminal(size launcher.Size) (t *terminal, err error) {
	t = &terminal{}
	t.master, t.slave, err = pty.Open(size.Cols, size.Rows)
	return t, err
}

func (t *terminal) resize(payload []byte) {
	var size launcher.Size
	if t != nil && jsonx.Unmarshal(payload, &size) == nil {
		pty.Resize(t.master, size.Cols, size.Rows)
	}
}

// connect returns the command's streams, and what waits for the end of its output.
func (t *terminal) connect(r *run) (streams [3]*os.File, drain func()) {
	typed := make(chan struct{}, 1)
	announce(typed) // the first word also says that the command has started
	drew := make(chan struct{}, 1)
	go t.passInput(<-r.input, typed)
	go t.tellWhenRead(r.control, typed)
	go followTranscripts(r, drew)
	var output sync.WaitGroup
	output.Go(func() { t.passOutput(r, drew) })
	return [3]*os.File{t.slave, t.slave, t.slave}, func() {
		t.tellIfRead(r.control)
		t.slave.Close()
		t.master.SetReadDeadline(time.Now().Add(10 * time.Second))
		output.Wait()
	}
}

func announce(event chan<- struct{}) {
	select {
	case event <- struct{}{}:
	default:
	}
}

func (t *terminal) passInput(input io.Reader, typed chan<- struct{}) {
	const longestKeys = 64
	for buffer := make([]byte, 64<<10); ; {
		n, err := input.Read(buffer)
		if err != nil || pty.WriteLines(t.master, buffer[:n]) != nil {
			return
		}
		if last := buffer[n-1]; n > longestKeys && last != '\n' && last != '\r' {
			pty.Push(t.master)
		}
		t.typed.Add(int64(n))
		announce(typed)
	}
}

// tellWhenRead has to look again and again, since no event says that a terminal is empty.
func (t *terminal) tellWhenRead(control *frame.Conn, typed <-chan struct{}) {
	for range typed {
		for wait := 2 * time.Millisecond; ; wait = min(wait*3/2, time.Second) {
			time.Sleep(wait)
			if pty.IsTaken(t.master) && t.tellIfRead(control) {
				break
			}
		}
	}
}

func (t *terminal) tellIfRead(control *frame.Conn) bool {
	typed := t.typed.Load()
	if unread, err := pty.Unread(t.slave); err != nil || unread > 0 {
		return false
	}
	control.Send(remote.FrameTaken, strconv.AppendInt(nil, typed, 10))
	return true
}

func (t *terminal) passOutput(r *run, drew chan<- struct{}) {
	for buffer := make([]byte, 64<<10); ; {
		n, err := pty.Read(t.master, buffer)
		if err != nil {
			return
		}
		// When a program reports its state, the launcher looks at its transcript.
		if bytes.Contains(buffer[:n], []byte(screen.ReportStart)) {
			r.transcripts.Send(r.control)
		}
		r.control.Send(remote.FrameOutput, buffer[:n])
		announce(drew)
	}
}

// followTranscripts copies them while the program draws, and for a little longer.
func followTranscripts(r *run, drew <-chan struct{}) {
	const pause, looks = 200 * time.Millisecond, 10
	for range drew {
		for range looks {
			time.Sleep(pause)
			r.transcripts.Send(r.control)
			if len(drew) > 0 {
				break
			}
		}
	}
}
