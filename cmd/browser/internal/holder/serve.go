package holder

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"os"
	"os/signal"
	"slices"
	"sync"
	"syscall"

	"termlings/cmd/browser/internal/page"
	"termlings/cmd/browser/internal/store"
	"termlings/lib/app/browser"
	"termlings/lib/proto/cdp"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/frame"
	"termlings/lib/sys/jsonx"
	"termlings/lib/sys/watch"
	"termlings/lib/sys/xdg"
	"termlings/lib/team/launcher"
	"termlings/lib/team/workspace"
)

type holder struct {
	ws      workspace.Dir
	key     string
	process store.Process
	conn    *cdp.Browser
	browser *page.Browser

	mu      sync.Mutex
	members map[string]*member // by address
	ended   bool
}

// Hold runs the browser until it ends, a signal comes or the workspace is deleted.
// It calls ready once the browser answers.
func Hold(ws workspace.Dir, headed bool, ready func()) error {
	ownership, err := disk.Own(browser.LockPath(ws))
	if errors.Is(err, disk.ErrLocked) {
		return errors.New("the browser is already running")
	} else if err != nil {
		return err
	}
	defer ownership.Release()
	watcher, err := watch.New(browser.LockPath(ws))
	if err != nil {
		return err
	}
	defer watcher.Close()
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP)
	defer stop()
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // whoever started it may have gone
	h := &holder{ws: ws, key: rand.Text(), members: map[string]*member{}}
	defer h.end()
	listener, err := h.open(ctx, headed)
	if err != nil {
		return err
	}
	defer listener.Close()
	go listener.Serve(h.serve)
	h.report("running")
	ready()
	for h.housed() {
		select {
		case <-watcher.Changed():
		case <-ctx.Done():
			return nil
		case <-h.conn.Done():
			return nil
		}
	}
	return nil
}

func (h *holder) open(ctx context.Context, headed bool) (*frame.Listener, error) {
	store.Sweep(h.ws)
	browser.Vacate(h.ws)
	if err := launcher.MakeRuntimeDir(browser.RuntimeDir(h.ws)); err != nil {
		return nil, err
	}
	// systemd's cleaner passes over a folder that is locked.
	if folder, err := syscall.Open(browser.RuntimeDir(h.ws), syscall.O_RDONLY|syscall.O_CLOEXEC, 0); err == nil {
		syscall.Flock(folder, syscall.LOCK_SH)
	}
	if err := os.MkdirAll(xdg.BrowserProfiles(), 0o700); err != nil {
		return nil, err
	}
	if err := disk.Write(browser.KeyPath(h.ws), []byte(h.key), disk.Secret); err != nil {
		return nil, err
	}
	if err := h.launch(ctx, headed); err != nil {
		return nil, err
	}
	return frame.Listen(socketPath(h.ws))
}

// housed reports whether the workspace is still there. A write would make it again.
func (h *holder) housed() bool { return disk.Exists(browser.LockPath(h.ws)) }

func (h *holder) report(status string) {
	h.process.Status = status
	warnIf(store.WriteProcess(h.ws, h.process))
}

func warnIf(err error) {
	if err != nil {
		diag.Warnf("%v", err)
	}
}

func (h *holder) end() {
	if h.conn != nil {
		h.keepLogins()
		h.conn.Close()
	}
	browser.Vacate(h.ws)
	h.mu.Lock()
	defer h.mu.Unlock()
	h.ended = true
	if !h.housed() {
		return
	}
	for _, m := range h.members {
		h.mark(m, "closed", "browser-ended")
	}
	recordEnd(h.ws, h.process)
}

func recordEnd(ws workspace.Dir, p store.Process) {
	store.Sweep(ws)
	p.PID, p.Status = 0, "stopped"
	warnIf(store.WriteProcess(ws, p))
}

// Stop ends the holder. For one that was killed, it writes what that could not.
func Stop(ws workspace.Dir) (wasRunning bool, err error) {
	wasRunning, err = browser.Stop(ws)
	if p := store.ReadProcess(ws); err == nil && p.PID != 0 {
		if ownership, err := disk.Own(browser.LockPath(ws)); err == nil { // or a new one is starting
			defer ownership.Release()
			recordEnd(ws, p)
		}
	}
	return wasRunning, err
}

func (h *holder) serve(conn *frame.Conn) {
	var r Request
	var reply Reply
	kind, payload, err := conn.Receive()
	if err != nil || kind != frameRequest || jsonx.Unmarshal(payload, &r) != nil || subtle.ConstantTimeCompare([]byte(r.Key), []byte(h.key)) != 1 {
		err = page.Fault{What: "the browser refused the request", Hint: restartHint}
	} else {
		ctx, cancel := context.WithTimeout(context.Background(), r.Timeout)
		defer cancel()
		go func() {
			conn.Receive() // ends when the caller has gone
			cancel()
		}()
		reply, err = h.obey(ctx, r)
	}
	if err != nil {
		fault := page.FaultOf(err)
		reply = Reply{Fault: &fault, Place: Place{Info: page.Info{TabID: reply.TabID}}}
	}
	data, _ := jsonx.Marshal(reply)
	for piece := range slices.Chunk(data, 1<<20) {
		conn.Send(framePiece, piece)
	}
	conn.Send(frameEnd, nil)
}
