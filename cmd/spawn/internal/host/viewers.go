package host

import (
	"bytes"
	"context"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"termlings/lib/sys/frame"
	"termlings/lib/sys/jsonx"
	"termlings/lib/team/launcher"
)

// A terminal that takes nothing for this long, such as one behind a dead ssh
// connection, is skipped until it can be repainted. The agent must not wait.
const viewerPatience = time.Second

type outgoing struct {
	kind    frame.Kind
	payload []byte
}

// A viewer is one attached client.
type viewer struct {
	conn    *frame.Conn
	piped   bool // not a terminal, so nothing may be skipped
	frames  chan outgoing
	lagging atomic.Bool
	gone    chan struct{}
	undo    []byte
}

// viewers are the clients of one terminal.
type viewers struct {
	terminal *terminal

	// showing keeps a repaint in step with the output around it.
	showing sync.Mutex
	mu      sync.Mutex
	all     []*viewer
}

func (vs *viewers) list() []*viewer {
	vs.mu.Lock()
	defer vs.mu.Unlock()
	return vs.all
}

func (vs *viewers) add(conn *frame.Conn, size launcher.Size) *viewer {
	v := &viewer{conn: conn, piped: size.Rows == 0, frames: make(chan outgoing, 32), gone: make(chan struct{})}
	vs.showing.Lock()
	defer vs.showing.Unlock()
	vs.terminal.resize(size)
	if !v.piped {
		// Scroll what the user had on screen into their history, not over it.
		vs.repaint(v, []byte(strings.Repeat("\r\n", min(size.Rows, 500))))
	}
	vs.mu.Lock()
	defer vs.mu.Unlock()
	vs.all = append(slices.Clone(vs.all), v)
	go vs.send(v)
	return v
}

func (vs *viewers) repaint(v *viewer, before []byte) {
	vs.terminal.update(func() { v.queue(slices.Concat(before, vs.terminal.screen.Repaint()), vs.terminal.screen.Undo()) })
}

// show passes the output that produce returns to every viewer.
func (vs *viewers) show(produce func() (output, undo []byte)) {
	vs.showing.Lock()
	defer vs.showing.Unlock()
	output, undo := produce()
	for _, v := range vs.list() {
		v.queue(bytes.Clone(output), undo)
	}
}

func (v *viewer) queue(output, undo []byte) {
	if len(output) > 0 {
		v.put(outgoing{launcher.FrameOutput, output})
	}
	if !bytes.Equal(undo, v.undo) && v.put(outgoing{launcher.FrameUndo, bytes.Clone(undo)}) {
		v.undo = bytes.Clone(undo)
	}
}

func (v *viewer) put(f outgoing) bool {
	if v.lagging.Load() {
		return false
	}
	var impatient <-chan time.Time
	if len(v.frames) == cap(v.frames) && !v.piped {
		impatient = time.After(viewerPatience)
	}
	select {
	case v.frames <- f:
		return true
	case <-impatient:
		v.lagging.Store(true)
	case <-v.gone:
	}
	return false
}

func (vs *viewers) send(v *viewer) {
	defer func() {
		close(v.gone)
		vs.mu.Lock()
		defer vs.mu.Unlock()
		vs.all = slices.DeleteFunc(slices.Clone(vs.all), func(other *viewer) bool { return other == v })
		if len(vs.all) == 0 {
			vs.terminal.resize(ownSize)
		}
	}()
	for f := range v.frames {
		if f.kind == launcher.FrameDetach || v.conn.Send(f.kind, f.payload) != nil || f.kind == launcher.FrameExit {
			return
		}
		if len(v.frames) == 0 && v.lagging.Load() {
			vs.showing.Lock()
			v.lagging.Store(false)
			vs.repaint(v, v.undo)
			vs.showing.Unlock()
		}
	}
}

// end gives every viewer the exit status, and waits until they have it.
func (vs *viewers) end(stopped context.Context, status int) {
	for _, v := range vs.list() {
		v.put(outgoing{launcher.FrameExit, []byte(strconv.Itoa(status))})
		var impatient <-chan time.Time
		if !v.piped || stopped.Err() != nil {
			impatient = time.After(viewerPatience)
		}
		select {
		case <-v.gone:
		case <-impatient:
		}
	}
}

func (vs *viewers) anyPiped() bool {
	return slices.ContainsFunc(vs.list(), func(v *viewer) bool { return v.piped })
}

func (vs *viewers) disconnect() {
	for _, v := range vs.list() {
		v.conn.Close()
	}
}

// serve answers one connection to the control socket.
func (t *terminal) serve(conn *frame.Conn) {
	var size launcher.Size
	switch kind, payload, err := conn.Receive(); {
	case err != nil:
	case kind == launcher.FramePrint:
		conn.Send(launcher.FrameOutput, []byte(t.text()))
	case kind == launcher.FrameAttach && jsonx.Unmarshal(payload, &size) == nil:
		t.takeInput(t.viewers.add(conn, size))
	}
}

// takeInput passes on a viewer's keys and sizes until it leaves, and reports
// whether it did so by detaching.
func (t *terminal) takeInput(v *viewer) (detached bool) {
	defer v.put(outgoing{kind: launcher.FrameDetach})
	defer v.conn.Close()
	for {
		var size launcher.Size
		switch kind, payload, err := v.conn.Receive(); {
		case err != nil, kind == launcher.FrameDetach:
			return err == nil
		case kind == launcher.FrameInput:
			t.press(payload)
		case jsonx.Unmarshal(payload, &size) == nil:
			t.resize(size)
		}
	}
}
