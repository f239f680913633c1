// Package tty owns the user's terminal while the console runs: raw mode, keys,
// and drawing only what has changed.
package tty

import (
	"bytes"
	"fmt"
	"os"
	"time"

	"golang.org/x/term"

	"termlings/cmd/console/internal/ui"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/pty"
)

// The alternate screen, bracketed paste, clicks and the wheel, kitty's
// unambiguous keys (for Shift-Enter), and no wrapping, so that a character whose
// width the terminal sees otherwise cannot spill into the next row.
const (
	enter = "\x1b[?1049h\x1b[?2004h\x1b[?1000h\x1b[?1006h\x1b[>1u\x1b[?7l"
	leave = "\x1b[m\x1b[?7h\x1b[<u\x1b[?1006l\x1b[?1000l\x1b[?2004l\x1b[?25h\x1b[?1049l"

	askBackground = "\x1b]11;?\x1b\\"
	escapeTime    = 40 * time.Millisecond
)

// A Terminal is standard input and output, taken over.
type Terminal struct {
	Theme ui.Theme
	// Keys has the keys of each read, and is closed when the terminal is.
	Keys chan []Key

	saved  *term.State
	input  *pty.Input
	stop   chan struct{}
	done   chan struct{}
	rows   [][]byte // as last drawn
	cursor *ui.Point
	cols   int
}

// Open takes over the terminal.
func Open(theme ui.Theme) (*Terminal, error) {
	t := &Terminal{Theme: theme, Keys: make(chan []Key)}
	err := t.Resume()
	if err == nil && !theme.Settled() {
		os.Stdout.WriteString(askBackground)
	}
	return t, err
}

// Resume takes the terminal again after [Terminal.Release].
func (t *Terminal) Resume() (err error) {
	if t.input, err = pty.OpenInput(); err != nil {
		return err
	}
	if t.saved, err = term.MakeRaw(0); err != nil {
		t.input.Close()
		return fmt.Errorf("take over the terminal: %w", err)
	}
	saved := t.saved
	diag.BeforeCrash(func() {
		os.Stdout.WriteString(leave)
		term.Restore(0, saved)
	})
	os.Stdout.WriteString(enter)
	t.stop = make(chan struct{})
	t.done = make(chan struct{})
	t.Forget()
	go t.read()
	return nil
}

// Release leaves the terminal as it was found, and stops reading it. It may be
// called twice.
func (t *Terminal) Release() {
	if t.saved == nil {
		return
	}
	os.Stdout.WriteString(leave)
	close(t.stop)
	t.input.Cancel()
	<-t.done
	t.input.Close()
	term.Restore(0, t.saved)
	t.saved = nil
	diag.BeforeCrash(nil)
}

func (t *Terminal) read() {
	defer close(t.done)
	defer diag.Crash()
	var d decoder
	for buffer := make([]byte, 32<<10); ; {
		var patience time.Duration
		if d.waiting() {
			patience = escapeTime
		}
		n, err := t.input.Read(buffer, patience)
		if err == pty.ErrCancelled {
			return
		} else if err != nil {
			close(t.Keys)
			return
		}
		keys := d.feed(buffer[:n], n == 0)
		for i := range keys {
			keys[i].At = time.Now()
		}
		if len(keys) == 0 {
			continue
		}
		select {
		case t.Keys <- keys:
		case <-t.stop:
			return
		}
	}
}

// Absorb takes a key that is really the terminal's answer about its colours.
func (t *Terminal) Absorb(key Key) bool {
	if key.Name == background && !t.Theme.Settled() {
		t.Theme.Light = isLight(key.Text)
	}
	return key.Name == background
}

// Size returns the terminal's size in cells.
func (t *Terminal) Size() (cols, rows int) {
	cols, rows, _ = term.GetSize(1)
	if cols <= 0 || rows <= 0 {
		return 80, 24
	}
	return cols, rows
}

// Forget makes the next Draw paint everything.
func (t *Terminal) Forget() { t.rows = nil }

// Draw writes the rows of frame that differ from the last, and nothing at all
// if none does.
func (t *Terminal) Draw(frame ui.Frame, cols, rows int) error {
	if update := t.update(frame, cols, rows); len(update) > 0 {
		_, err := os.Stdout.Write(update)
		return err
	}
	return nil
}

func (t *Terminal) update(frame ui.Frame, cols, rows int) (out []byte) {
	if len(t.rows) != rows || t.cols != cols {
		t.rows = make([][]byte, rows)
		t.cols = cols
		out = []byte("\x1b[2J")
	}
	for y := range rows {
		var row []byte
		if y < len(frame.Lines) {
			row = frame.Lines[y].Cut(cols).Encode(nil, t.Theme)
		}
		if !bytes.Equal(row, t.rows[y]) {
			t.rows[y] = row
			out = append(fmt.Appendf(out, "\x1b[%dH\x1b[K", y+1), row...)
		}
	}
	cursor := frame.Cursor
	if cursor != nil && cursor.Row >= rows {
		cursor = nil
	}
	if len(out) == 0 && (cursor == nil) == (t.cursor == nil) && (cursor == nil || *cursor == *t.cursor) {
		return nil
	}
	t.cursor = cursor
	if cursor != nil {
		out = fmt.Appendf(out, "\x1b[%d;%dH\x1b[?25h", cursor.Row+1, cursor.Col+1)
	}
	// Synchronized output, where the terminal has it, keeps a frame from tearing.
	return fmt.Appendf(nil, "\x1b[?2026h\x1b[?25l%s\x1b[?2026l", out)
}
