package main

import (
	"bytes"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"termlings/lib/sys/pty"
	"termlings/lib/sys/screen"
	"termlings/testscripts/scratch"
)

// A terminal runs a command for somebody who takes no time to read or type.
type terminal struct {
	master *os.File
	cmd    *exec.Cmd
	screen *screen.Screen
	buffer []byte
}

func (b *bench) onTerminal(argv ...string) *terminal {
	master, slave, err := pty.Open(120, 40)
	scratch.Check(err)
	defer slave.Close()
	t := &terminal{master, b.Command(argv...), screen.New(120, 40), make([]byte, 64<<10)}
	t.cmd.Stdin = slave
	t.cmd.Stdout = slave
	t.cmd.Stderr = slave
	t.cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	scratch.Check(t.cmd.Start())
	return t
}

func (t *terminal) read() []byte {
	t.master.SetReadDeadline(time.Now().Add(time.Minute))
	n, err := t.master.Read(t.buffer)
	if err != nil {
		log.Panicf("%q: %v\n%s", t.cmd.Args, err, t.screen.Text())
	}
	return t.buffer[:n]
}

func (t *terminal) await(text string) {
	for !strings.Contains(t.screen.Text(), text) {
		t.master.Write(t.screen.Feed(t.read()).Reply)
	}
}

// skipTo is await without the cost of a screen.
func (t *terminal) skipTo(word string) {
	for seen := []byte{}; !bytes.Contains(seen, []byte(word)); {
		seen = append(seen[max(len(seen)-len(word), 0):], t.read()...)
	}
}

func (t *terminal) close() {
	t.master.Close()
	t.cmd.Wait()
}

// output sends coloured lines through a launcher and through tmux.
func (b *bench) output() {
	b.Fill("megabyte", func(w io.Writer) {
		for written := 0; written < 1e6; {
			written += scratch.Must(fmt.Fprintf(w, "\x1b[32mok\x1b[m  %7d %s\n", written, remark))
		}
	})
	const flood = `echo READY; read -r _; for _ in $(seq $0); do cat megabyte; done; echo THE_END; read -r _`
	pour := func(t *terminal) time.Duration {
		t.await("READY")
		return timed(func() {
			t.master.WriteString("\r")
			t.skipTo("THE_END")
		})
	}
	ofLauncher, ofAttach := map[string]int64{}, map[string]int64{}
	launcher := func(megabytes string) trial {
		return func() time.Duration {
			defer b.Run("termlings", "stop", "pm")
			pid := b.spawn("pm", "sh", "-c", flood, megabytes)
			t := b.onTerminal("termlings", "attach", "pm")
			defer t.close()
			took := pour(t)
			ofLauncher[megabytes] = max(ofLauncher[megabytes], memoryOf(pid, "VmHWM"))
			attach := t.cmd.Process.Pid
			expect(filepath.Base(scratch.Must(os.Readlink(fmt.Sprintf("/proc/%d/exe", attach)))) == "attach", "the front door to become attach")
			ofAttach[megabytes] = max(ofAttach[megabytes], memoryOf(attach, "VmHWM"))
			return took
		}
	}
	tmux := func() time.Duration {
		socket := filepath.Join(b.Root, fmt.Sprint("tmux", time.Now().Unix()))
		t := b.onTerminal("tmux", "-S", socket, "-f", os.DevNull, "new-session", "sh", "-c", flood, "100")
		defer t.close()
		defer b.Run("tmux", "-S", socket, "kill-server")
		return pour(t)
	}
	m := medians(5, launcher("100"), tmux, launcher("10"))
	b.judge("100 MB through an attached launcher", ratio{took: m[0], baseline: m[1], of: "tmux", most: 1})
	b.judgeMemory("  the launcher's memory", ofLauncher["100"], ofLauncher["10"], "10 MB of output", 1.2)
	b.judgeMemory("  attach's memory", ofAttach["100"], ofAttach["10"], "10 MB of output", 1.2)
}

func (b *bench) console() {
	b.ServeModel()
	few := &bench{Project: b.twin()}
	defer few.Close()
	writeHistory(b.Project, 10_000)
	writeHistory(few.Project, 10)
	opening := func(shows string, argv ...string) trial {
		return func() time.Duration {
			var t *terminal
			defer func() { t.close() }()
			return timed(func() {
				t = b.onTerminal(argv...)
				t.await(shows)
			})
		}
	}
	m := medians(51, opening("not started", "termlings"), opening("›", "termlings", "console"), b.floor())
	b.judge("console's first frame: team", ratio{took: m[0], baseline: m[2], most: 20})
	b.judge("console's first frame: agent", ratio{took: m[1], baseline: m[2], most: 20})

	long, short := b.openChat(), few.openChat()
	defer long.close()
	defer short.close()
	long.scrollToTop("0: " + remark)
	short.await("9: ")
	m = medians(101, long.keyPress, short.keyPress)
	b.judge("a key with 10,000 messages loaded: chat", ratio{took: m[0], baseline: m[1], of: "10", most: 2})

	withSession := func(name string, events int) *terminal {
		b.longSession(name, events)()
		t := b.onTerminal("termlings", "console", "-session", name)
		t.await(lastRemark)
		return t
	}
	// Four of a turn's six events are messages.
	long, short = withSession("long", 15_000), withSession("short", 15)
	defer long.close()
	defer short.close()
	m = medians(101, long.keyPress, short.keyPress)
	b.judge("a key with 10,000 messages loaded: agent", ratio{took: m[0], baseline: m[1], of: "10", most: 2})
}

func (b *bench) openChat() *terminal {
	t := b.onTerminal("termlings")
	t.await("not started")
	t.master.WriteString("\x1b2") // Alt-2
	return t
}

// scrollToTop makes the chat load all of its history.
func (t *terminal) scrollToTop(first string) {
	t.await(remark)
	for !strings.Contains(t.screen.Text(), " "+first) {
		t.master.WriteString(strings.Repeat("\x1b[5~", 20))
		t.screen.Feed(t.read())
	}
}

// keyPress times a character from its key to the screen, and takes it back.
func (t *terminal) keyPress() time.Duration {
	time.Sleep(30 * time.Millisecond) // a fast typist
	took := timed(func() {
		t.master.WriteString("§")
		t.skipTo("§")
	})
	t.master.WriteString("\x7f")
	t.read()
	return took
}
