package proc

import (
	"context"
	"io"
	"os"
	"strings"
	"sync"
)

// An Outcome is how a program that [Run] started has ended.
type Outcome struct {
	Status int
	// Stopped means that the context ended first.
	Stopped bool
	// Tail is the end of its messages, in whole lines where it has any.
	Tail string
}

// Run runs a program until it or ctx ends. Its standard output goes to output
// or, if that is nil, into the tail along with its standard error.
func Run(ctx context.Context, spec Spec, output io.Writer) (Outcome, error) {
	var tail tailWriter
	var copying sync.WaitGroup
	pipeTo := func(to io.Writer) (*os.File, error) {
		reader, writer, err := os.Pipe()
		if err == nil {
			copying.Go(func() {
				defer reader.Close()
				io.Copy(to, reader)
			})
		}
		return writer, err
	}
	var err error
	spec.Stderr, err = pipeTo(&tail)
	spec.Stdout = spec.Stderr
	if err == nil && output != nil {
		spec.Stdout, err = pipeTo(output)
	}
	var process *Process
	if err == nil {
		process, err = Start(spec)
	}
	spec.Stderr.Close()
	spec.Stdout.Close()
	if err != nil {
		return Outcome{}, err
	}
	keepRunning := context.AfterFunc(ctx, process.Stop)
	status := process.Wait()
	stopped := !keepRunning()
	copying.Wait()
	return Outcome{Status: status, Stopped: stopped, Tail: tail.String()}, nil
}

// A tailWriter keeps the last few kilobytes.
type tailWriter struct {
	data []byte
	cut  bool
}

func (t *tailWriter) Write(p []byte) (int, error) {
	const most = 6000
	t.data = append(t.data, p...)
	if excess := len(t.data) - most; excess > 0 {
		t.data = append(t.data[:0], t.data[excess:]...)
		t.cut = true
	}
	return len(p), nil
}

func (t *tailWriter) String() string {
	tail := strings.TrimRight(strings.ToValidUTF8(string(t.data), "\ufffd"), " \r\n")
	if _, rest, several := strings.Cut(tail, "\n"); t.cut && several {
		return rest
	}
	return tail
}
