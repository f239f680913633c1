// Distant runs a command as if on another machine: with another home directory, and with
// its standard input and output each delayed.
//
//	distant HOME DELAY COMMAND...
package main

import (
	"bytes"
	"io"
	"os"
	"os/exec"
	"time"

	"termlings/testscripts/scratch"
)

func main() {
	home := os.Args[1]
	delay := scratch.Must(time.ParseDuration(os.Args[2]))
	cmd := exec.Command(os.Args[3], os.Args[4:]...)
	cmd.Env = []string{"HOME=" + home, "PATH=" + os.Getenv("PATH"), "SHELL=false", "TERMLINGS_RUNTIME_DIR=" + home + ".run"}
	cmd.Stderr = os.Stderr
	input := scratch.Must(cmd.StdinPipe())
	output := scratch.Must(cmd.StdoutPipe())
	scratch.Check(os.MkdirAll(home, 0o700))
	scratch.Check(cmd.Start())
	go copyLate(input, os.Stdin, delay)
	copyLate(os.Stdout, output, delay)
	scratch.Check(cmd.Wait())
}

func copyLate(to io.WriteCloser, from io.Reader, delay time.Duration) {
	type piece struct {
		due   time.Time
		bytes []byte
	}
	pieces := make(chan piece, 1024)
	go func() {
		defer close(pieces)
		for buffer := make([]byte, 64<<10); ; {
			n, err := from.Read(buffer)
			if err != nil {
				return
			}
			pieces <- piece{time.Now().Add(delay), bytes.Clone(buffer[:n])}
		}
	}()
	for p := range pieces {
		time.Sleep(time.Until(p.due))
		to.Write(p.bytes)
	}
	to.Close()
}
