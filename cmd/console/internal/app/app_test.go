package app

import (
	"io"
	"os"
	"os/exec"
	"reflect"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/term"

	"termlings/cmd/console/internal/tty"
	"termlings/cmd/console/internal/ui"
	"termlings/lib/sys/pty"
)

const panicPlace = "CONSOLE_TEST_PANIC"

// A faulty view panics in one place, once it has been drawn.
type faulty struct {
	app   *App
	place string
}

func fault() { panic("the planted fault") }

func (faulty) Tab() Tab { return Tab{} }

func (faulty) Key(tty.Key) bool { return false }

func (v faulty) Draw(int, int) (frame ui.Frame) {
	switch v.place {
	case "draw":
		fault()
	case "post":
		v.app.Post(fault)
	case "goroutine":
		v.app.Go(fault)
	case "reader":
		close(v.app.terminal.Keys) // the reader panics as it sends the next key
		time.Sleep(time.Hour)
	case "lend":
		v.app.Post(func() { v.app.Lend(func() error { fault(); return nil }) })
	}
	return frame
}

func TestPanicRestoresTerminal(t *testing.T) {
	if place := os.Getenv(panicPlace); place != "" {
		a := New(ui.Theme{Plain: true})
		a.Add(faulty{a, place})
		t.Fatal("no panic: ", a.Run())
	}
	for _, place := range []string{"draw", "post", "goroutine", "reader", "lend"} {
		t.Run(place, func(t *testing.T) {
			written, sameModes := panicOnTerminal(t, place)
			if !sameModes {
				t.Error("the terminal is still raw")
			}
			before, report, _ := strings.Cut(written, "panic: ")
			cause, frame := "the planted fault", "app.fault("
			if place == "reader" {
				cause, frame = "closed channel", "(*Terminal).read("
			}
			if !strings.Contains(report, cause) || !strings.Contains(report, frame) {
				t.Errorf("no cause and stack in %q", written)
			}
			for set, reset := range map[string]string{"?1049h": "?1049l", "?2004h": "?2004l", "?1000h": "?1000l", "?1006h": "?1006l", "?7l": "?7h", ">1u": "<u"} {
				if at := strings.LastIndex(before, "\x1b["+set); at < 0 || !strings.Contains(before[at:], "\x1b["+reset) {
					t.Errorf("%s is not undone before the report: %q", set, before)
				}
			}
		})
	}
}

// panicOnTerminal runs this test again, as the console, on a terminal of its own.
func panicOnTerminal(t *testing.T, place string) (written string, sameModes bool) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	master, slave, err := pty.Open(80, 24)
	check(err)
	defer master.Close()
	defer slave.Close()
	found, err := term.GetState(int(slave.Fd()))
	check(err)
	cmd := exec.Command(os.Args[0], "-test.run=^TestPanicRestoresTerminal$", "-test.timeout=1m")
	cmd.Env = append(os.Environ(), panicPlace+"="+place, "GORACE=report_bugs=0") // closing a channel under its sender is a race
	cmd.Stdin = slave
	cmd.Stdout = slave
	cmd.Stderr = slave
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	check(cmd.Start())
	master.SetReadDeadline(time.Now().Add(time.Minute))
	output := make(chan []byte, 1)
	go func() {
		first := make([]byte, 1) // once it is written, the terminal is raw
		master.Read(first)
		master.WriteString("x")
		rest, _ := io.ReadAll(master) // it ends in EIO
		output <- append(first, rest...)
	}()
	if cmd.Wait() == nil {
		t.Error("a panic ended in success")
	}
	left, err := term.GetState(int(slave.Fd()))
	check(err)
	slave.Close()
	return string(<-output), reflect.DeepEqual(found, left)
}
