package tools

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"termlings/lib/sys/libexec"
	"termlings/lib/sys/proc"
	"termlings/lib/sys/pty"
	"termlings/lib/sys/sandbox"
)

// inEditor returns what runs a command in the client's terminal.
func (w *Workspace) inEditor(t *task, argv []string) func(context.Context) (int, error) {
	env := []string{"/usr/bin/env"} // the editor has an environment of its own
	_, withheld := w.Environ()
	for _, name := range withheld {
		env = append(env, "-u", name)
	}
	return func(ctx context.Context) (int, error) {
		printed, status, err := w.Client.Terminal(ctx, slices.Concat(env, strings.Fields(unattended), argv), w.Dir, func(progress Progress) {
			t.output.setFetch(progress.Printed)
			t.output.shown <- progress
		})
		t.output.setFetch(nil)
		t.output.catchUp(printed)
		return status, err
	}
}

// startHere starts a command, and returns what follows it to its end.
func (w *Workspace) startHere(t *task, argv []string, box *sandbox.Options, in shellInput) (func(context.Context) (int, error), error) {
	env, _ := w.Environ()
	spec := proc.Spec{Argv: argv, Dir: w.Dir, Env: slices.Concat(env, strings.Fields(unattended), []string{"PWD=" + w.Dir}), Terminal: in.TTY && box == nil}
	if in.TTY {
		spec.Env = slices.Concat(env, []string{"TERM=xterm-256color", "PWD=" + w.Dir})
	}
	if box != nil {
		confine, err := libexec.Path("sandbox-exec")
		if err != nil {
			return nil, err
		}
		flags := box.Args()
		if in.TTY {
			flags = append(flags, "--own-terminal")
		}
		spec.Argv = slices.Concat([]string{confine}, flags, []string{"--"}, argv)
	}
	reader, err := t.connect(&spec, in)
	var process *proc.Process
	if err == nil {
		process, err = proc.Start(spec)
	}
	spec.Stdin.Close()
	spec.Stdout.Close()
	release := func() {
		reader.Close()
		if t.input != nil {
			t.input.file.Close()
		}
	}
	if err != nil {
		release()
		return nil, err
	}
	return func(ctx context.Context) (int, error) {
		defer release()
		defer context.AfterFunc(ctx, process.Stop)()
		return t.follow(process, reader), nil
	}, nil
}

// connect gives spec its streams, and returns our end of the output.
func (t *task) connect(spec *proc.Spec, in shellInput) (reader *os.File, err error) {
	if in.TTY {
		reader, spec.Stdin, err = pty.Open(terminalCols, terminalRows)
		spec.Stdout = spec.Stdin
		spec.Stderr = spec.Stdin
		t.input = &input{reader, true}
		return reader, err
	}
	reader, spec.Stdout, err = os.Pipe()
	spec.Stderr = spec.Stdout
	if err == nil && in.Stdin {
		t.input = new(input)
		spec.Stdin, t.input.file, err = os.Pipe()
	}
	return reader, err
}

func (t *task) follow(process *proc.Process, reader *os.File) int {
	status := make(chan int, 1)
	go func() {
		// Something outside the command may have been handed the pipe.
		const drain = time.Second
		status <- process.Wait()
		reader.SetReadDeadline(time.Now().Add(drain))
	}()
	for buffer := make([]byte, 32<<10); ; {
		n, err := reader.Read(buffer)
		if err != nil {
			return <-status
		}
		if answers := t.output.add(buffer[:n]); len(answers) > 0 {
			reader.SetWriteDeadline(time.Now().Add(time.Second))
			reader.Write(answers) // a program that does not read does not need them
		}
	}
}

// An input is our end of a command's pipe or terminal.
type input struct {
	file     *os.File
	terminal bool
}

func (in *input) send(typed string, last bool) (err error) {
	const patience = 5 * time.Second
	if last && in.terminal {
		typed += "\x04"
	}
	in.file.SetWriteDeadline(time.Now().Add(patience))
	if !in.terminal {
		if _, err = in.file.WriteString(typed); err == nil && last {
			err = in.file.Close()
		}
	} else if lines, _ := pty.Canonical(in.file); lines {
		err = pty.WriteLines(in.file, []byte(typed))
	} else {
		_, err = in.file.WriteString(strings.ReplaceAll(typed, "\n", "\r"))
	}
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return fmt.Errorf("the task has not read all of the input after %v", patience)
	} else if err != nil {
		return errors.New("the task has ended, or its input is closed")
	}
	return nil
}
