// Package app runs the console's one loop: it hands keys to the current tab and
// draws it. Views are touched only on that loop, so they need no locks; other
// goroutines reach them through [App.Post].
package app

import (
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"slices"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"termlings/cmd/console/internal/tty"
	"termlings/cmd/console/internal/ui"
	"termlings/lib/sys/cli"
	"termlings/lib/sys/diag"
)

const (
	// frameTime bounds how often posted changes are drawn. Keys are drawn at once.
	frameTime  = 16 * time.Millisecond
	noticeTime = 5 * time.Second
	quitTime   = 2 * time.Second
)

// A View is one tab.
type View interface {
	Tab() Tab
	// Key reports whether the view used the key. The rest go to the app: Ctrl-C
	// twice or Ctrl-D quits, and a digit picks a tab. A click's row is the view's own.
	Key(tty.Key) bool
	// Draw returns at most height rows. Width and height can be as small as 1.
	Draw(width, height int) ui.Frame
}

// A Tab is how a view appears in the bar.
type Tab struct {
	Label string
	// Badge follows the label and asks for attention, as a count does.
	Badge  string
	Hidden bool
}

// An App is the console's screen.
type App struct {
	// Status, if set, gives the right end of the tab bar, where width cells are free.
	Status func(width int) ui.Line
	// QuitWarning, if set, is asked before a key quits. What it says is shown instead.
	QuitWarning func() string

	terminal *tty.Terminal
	signals  chan os.Signal
	views    []View
	current  View
	tabEnds  []int // the column after each tab, as last drawn

	notice      ui.Line
	noticeUntil time.Time
	redrawAt    time.Time
	quitArmed   time.Time
	quitting    bool
	err         error

	mu     sync.Mutex
	posted []func()
	wake   chan struct{}
}

// New returns an app that will draw in that theme. It does not yet touch the
// terminal.
func New(theme ui.Theme) *App {
	return &App{terminal: &tty.Terminal{Theme: theme}, wake: make(chan struct{}, 1)}
}

// Add adds tabs. The first is shown until [App.Show] picks another.
func (a *App) Add(views ...View) { a.views = append(a.views, views...) }

// Show makes v the current tab.
func (a *App) Show(v View) { a.current = v }

// Showing reports whether v is the current tab.
func (a *App) Showing(v View) bool { return a.current == v }

// Colorless reports whether colours will not be shown.
func (a *App) Colorless() bool { return a.terminal.Theme.Plain }

// Post has change run on the loop, after those posted before it. Any goroutine
// may call it, and it never blocks.
func (a *App) Post(change func()) {
	a.mu.Lock()
	a.posted = append(a.posted, change)
	a.mu.Unlock()
	select {
	case a.wake <- struct{}{}:
	default:
	}
}

// Go starts a goroutine whose panic, unlike a bare one's, restores the terminal.
func (a *App) Go(work func()) {
	go func() {
		defer func() {
			if cause := recover(); cause != nil {
				stack := debug.Stack()
				a.Post(func() { panic(fmt.Sprintf("%v\n\n%s", cause, stack)) })
			}
		}()
		work()
	}()
}

// RedrawIn asks for another frame. A view calls it from Draw for as long as
// something moves; otherwise nothing wakes the console.
func (a *App) RedrawIn(d time.Duration) {
	if at := time.Now().Add(d); a.redrawAt.IsZero() || at.Before(a.redrawAt) {
		a.redrawAt = at
	}
}

// Phase returns which of n frames, each shown for step, an animation is at, and
// asks for the next.
func (a *App) Phase(n int, step time.Duration) int {
	now := time.Duration(time.Now().UnixNano())
	a.RedrawIn(step - now%step)
	return int(now / step % time.Duration(n))
}

// Notify shows a line at the bottom for a few seconds, or until the next key.
func (a *App) Notify(line ui.Line) {
	a.notice = line
	a.noticeUntil = time.Now().Add(noticeTime)
}

// Fail shows err and its hint as a notice. It reports whether there was one.
func (a *App) Fail(err error) bool {
	if err != nil {
		a.Notify(ui.Join(ui.Text(err.Error(), ui.Fg(ui.Bad)), ui.Text("  "+diag.HintOf(err), ui.Fg(ui.Muted))))
	}
	return err != nil
}

// Quit ends [App.Run] with err.
func (a *App) Quit(err error) { a.quitting, a.err = true, err }

// Lend gives the terminal, as the user had it, to use.
func (a *App) Lend(use func() error) error {
	a.terminal.Release()
	err := use()
	a.dropLentSignals()
	if err := a.terminal.Resume(); err != nil {
		a.Quit(err)
	}
	return err
}

// Run shows the tabs until the user quits or the terminal goes. The terminal is
// restored however it ends, a panic included.
func (a *App) Run() (err error) {
	a.signals = make(chan os.Signal, 8)
	signal.Notify(a.signals, syscall.SIGWINCH, syscall.SIGCONT, syscall.SIGTSTP, syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM)
	defer signal.Stop(a.signals)
	if a.terminal, err = tty.Open(a.terminal.Theme); err != nil {
		return err
	}
	defer a.terminal.Release()
	diag.Divert(func(line string) { a.Post(func() { a.Notify(ui.Text(line, ui.Fg(ui.Warn))) }) })
	defer diag.Divert(nil)
	for a.runPosted(); !a.quitting; a.await() {
		if err := a.draw(); err != nil {
			return err
		}
	}
	return a.err
}

// await returns when there may be something new to draw.
func (a *App) await() {
	earliest := time.Now().Add(frameTime)
	for {
		var redraw <-chan time.Time
		if !a.redrawAt.IsZero() {
			redraw = time.After(time.Until(a.redrawAt))
		}
		select {
		case keys, open := <-a.terminal.Keys:
			if !open {
				a.Quit(cli.Exit(128 + int(syscall.SIGHUP)))
			}
			for _, key := range keys {
				if !a.quitting && !a.terminal.Absorb(key) {
					a.press(key)
				}
			}
		case received := <-a.signals:
			a.signalled(received.(syscall.Signal))
		case <-redraw:
		case <-a.wake:
			a.runPosted()
			if !a.quitting && time.Now().Before(earliest) {
				a.RedrawIn(time.Until(earliest))
				continue
			}
		}
		return
	}
}

func (a *App) runPosted() {
	a.mu.Lock()
	posted := a.posted
	a.posted = nil
	a.mu.Unlock()
	for _, change := range posted {
		change()
	}
}

func (a *App) signalled(received syscall.Signal) {
	switch received {
	case syscall.SIGWINCH, syscall.SIGCONT:
		a.terminal.Forget()
	case syscall.SIGTSTP:
		a.suspend()
	default:
		a.Quit(cli.Exit(128 + int(received)))
	}
}

// dropLentSignals forgets the Ctrl-C that was meant for the borrower.
func (a *App) dropLentSignals() {
	for len(a.signals) > 0 {
		if received := <-a.signals; received == syscall.SIGTERM || received == syscall.SIGHUP {
			a.signalled(received.(syscall.Signal))
		}
	}
}

// suspend does nothing where no shell could bring us back.
func (a *App) suspend() {
	session, _ := unix.Getsid(0)
	if parents, _ := unix.Getsid(os.Getppid()); parents != session || syscall.Getpgrp() == session {
		return
	}
	a.Lend(func() error {
		continued := make(chan os.Signal, 1)
		signal.Notify(continued, syscall.SIGCONT)
		defer signal.Stop(continued)
		if err := syscall.Kill(0, syscall.SIGSTOP); err != nil {
			return err
		}
		<-continued
		return nil
	})
}

func (a *App) visible() []View {
	views := slices.DeleteFunc(slices.Clone(a.views), func(v View) bool { return v.Tab().Hidden })
	if !slices.Contains(views, a.current) && len(views) > 0 {
		a.current = views[0]
	}
	return views
}
