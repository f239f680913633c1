// Onterm runs a command on a terminal of its own, so that scripts can use it as
// a person would without needing tmux.
//
//	onterm DIR COMMAND...
//
// What a script appends to DIR/keys is typed, and "COLS ROWS" written to
// DIR/size resizes the terminal. DIR/screen holds the screen as text. When the
// command ends, DIR/left says what it left changed ("nothing", "modes" or
// "settings") and DIR/status has its exit status.
package main

import (
	"bytes"
	"fmt"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"reflect"
	"syscall"
	"time"

	"golang.org/x/term"

	"termlings/lib/sys/disk"
	"termlings/lib/sys/pty"
	"termlings/lib/sys/screen"
)

func main() {
	// A script's background jobs ignore these, and the command must not inherit that.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGINT, syscall.SIGQUIT)
	dir := os.Args[1]
	save := func(name, content string) {
		check(disk.Write(filepath.Join(dir, name), []byte(content), disk.Disposable))
	}
	cols, rows := 80, 24
	readSize := func() {
		size, _ := os.ReadFile(filepath.Join(dir, "size"))
		fmt.Sscan(string(size), &cols, &rows)
	}
	readSize()
	master, slave, err := pty.Open(cols, rows)
	check(err)
	settings, err := term.GetState(int(slave.Fd()))
	check(err)
	// A shell stays as session leader, or the terminal would hang up with the command.
	cmd := exec.Command("sh", append([]string{"-c", `"$@"; exit $?`, "sh"}, os.Args[2:]...)...)
	cmd.Stdin = slave
	cmd.Stdout = slave
	cmd.Stderr = slave
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	check(cmd.Start())
	ended := make(chan struct{})
	go func() { cmd.Wait(); close(ended) }()

	model := screen.New(cols, rows)
	typed := 0
	buffer := make([]byte, 64<<10)
	untouched := bytes.Clone(model.Undo())
	for done := false; ; {
		master.SetReadDeadline(time.Now().Add(10 * time.Millisecond))
		n, _ := master.Read(buffer)
		if n > 0 {
			master.Write(model.Feed(buffer[:n]).Reply)
			save("screen", model.Text())
		} else if done {
			break
		}
		if keys, _ := os.ReadFile(filepath.Join(dir, "keys")); len(keys) > typed {
			master.Write(keys[typed:])
			typed = len(keys)
		}
		oldCols, oldRows := cols, rows
		readSize()
		if cols != oldCols || rows != oldRows {
			model.Resize(cols, rows)
			check(pty.Resize(master, cols, rows))
		}
		select {
		case <-ended:
			done = true
		default:
		}
	}
	left := "nothing"
	if after, err := term.GetState(int(slave.Fd())); err == nil && !reflect.DeepEqual(after, settings) {
		left = "settings"
	} else if !bytes.Equal(model.Undo(), untouched) {
		left = "modes"
	}
	save("left", left+"\n")
	save("status", fmt.Sprintln(cmd.ProcessState.ExitCode()))
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
