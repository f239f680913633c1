package pty

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T) (master, slave *os.File) {
	t.Helper()
	master, slave, err := Open(80, 24)
	must(t, err)
	t.Cleanup(func() { master.Close(); slave.Close() })
	must(t, master.SetDeadline(time.Now().Add(time.Minute)))
	return master, slave
}

func TestSettings(t *testing.T) {
	master, slave := open(t)
	if cols, rows, _ := term.GetSize(int(slave.Fd())); cols != 80 || rows != 24 {
		t.Errorf("opened as %dx%d", cols, rows)
	}
	must(t, Resize(master, 1<<20, -3))
	if cols, rows, _ := term.GetSize(int(slave.Fd())); cols != 65535 || rows != 1 {
		t.Errorf("resized to %dx%d", cols, rows)
	}
	if settings, err := settingsOf(master); err != nil || settings.Iflag&unix.IUTF8 == 0 {
		t.Errorf("IUTF8 is off (%v)", err)
	}
	if lines, err := Canonical(master); err != nil || !lines {
		t.Errorf("a new terminal: canonical %v, %v", lines, err)
	}
	_, err := term.MakeRaw(int(slave.Fd()))
	must(t, err)
	if lines, err := Canonical(master); err != nil || lines {
		t.Errorf("a raw terminal: canonical %v, %v", lines, err)
	}
}

func TestCloseInterruptsRead(t *testing.T) {
	master, _ := open(t)
	go master.Close()
	if _, err := master.Read(make([]byte, 1)); !errors.Is(err, os.ErrClosed) {
		t.Errorf("read: %v", err)
	}
	if Resize(master, 1, 1) == nil {
		t.Error("resized a closed terminal")
	}
}

func TestUnreadCountsWhatWasJustWritten(t *testing.T) {
	master, slave := open(t)
	for range 200 {
		must(t, WriteLines(master, []byte("hi\n")))
		if n, err := Unread(slave); n != 3 {
			t.Fatalf("before the read: %d, %v", n, err)
		}
		_, err := io.ReadFull(slave, make([]byte, 3))
		must(t, err)
		if n, err := Unread(slave); n != 0 || err != nil {
			t.Fatalf("after the read: %d, %v", n, err)
		}
	}
}

func TestLongLinesArriveWhole(t *testing.T) {
	long := strings.Repeat("é設計 🙂x", 3600)
	text := long + "\n\nshort\n"
	for size := maxPiece - 2; size <= maxPiece+2; size++ {
		text += strings.Repeat("a", size) + "\n" + strings.Repeat("b", maxPiece+size) + "\n"
	}
	const loop = `while IFS= read -r l; do printf '%s\n' "$l"; done`
	for name, argv := range map[string][]string{"sh": {"sh", "-c", loop}, "bash": {"bash", "-c", loop}, "cat": {"cat"}} {
		t.Run(name, func(t *testing.T) {
			if _, err := exec.LookPath(argv[0]); err != nil {
				t.Skip(err)
			}
			master, slave := open(t)
			out, err := os.Create(filepath.Join(t.TempDir(), "out"))
			must(t, err)
			defer out.Close()
			cmd := exec.CommandContext(t.Context(), argv[0], argv[1:]...)
			cmd.Stdin, cmd.Stdout = slave, out
			cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
			must(t, cmd.Start())
			go io.Copy(io.Discard, master)
			must(t, WriteLines(master, []byte(text)))
			_, err = master.WriteString("\x04")
			must(t, err)
			must(t, cmd.Wait())
			if got, _ := os.ReadFile(out.Name()); string(got) != text {
				t.Errorf("got %d bytes that differ from the %d typed", len(got), len(text))
			}
		})
	}
}

func TestRawModeGetsPlainText(t *testing.T) {
	master, slave := open(t)
	_, err := term.MakeRaw(int(slave.Fd()))
	must(t, err)
	text := strings.Repeat("é", 25000) + "\n"
	go WriteLines(master, []byte(text))
	got := make([]byte, len(text))
	if _, err := io.ReadFull(slave, got); err != nil || string(got) != text {
		t.Errorf("the text was changed (%v)", err)
	}
}

func TestWriteLinesHonoursTheDeadline(t *testing.T) {
	master, _ := open(t)
	must(t, master.SetWriteDeadline(time.Now().Add(50*time.Millisecond)))
	if err := WriteLines(master, []byte(strings.Repeat("x", 1<<20))); !errors.Is(err, os.ErrDeadlineExceeded) {
		t.Errorf("with nobody reading: %v", err)
	}
}
