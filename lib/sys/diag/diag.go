// Package diag words errors and warnings: who, what, and the next step.
package diag

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"syscall"

	"termlings/lib/sys/text"
)

type hinted struct {
	error
	hint string
}

func (h hinted) Unwrap() error { return h.error }

// Hint adds the next step to err. It returns nil for a nil err.
func Hint(err error, format string, args ...any) error {
	if err == nil {
		return nil
	}
	return hinted{err, fmt.Sprintf(format, args...)}
}

// HintOf returns the next step for err, or "" if none is known.
func HintOf(err error) string {
	var h hinted
	switch {
	case errors.As(err, &h):
		return h.hint
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT):
		return "free some disk space and try again"
	case errors.Is(err, syscall.EROFS), errors.Is(err, syscall.EACCES):
		return "check who owns that path and whether it is read-only"
	}
	return ""
}

// At returns an error about one line of a file that a person can mend.
func At(path string, line int, format string, args ...any) error {
	return Hint(fmt.Errorf("%s:%d: %w", path, line, fmt.Errorf(format, args...)),
		"mend that line or restore the file; it was left as it is")
}

// Unknown returns the error for a name that is none of choices. The hint is
// the likeliest choice, or else fallback.
func Unknown(what, name string, choices []string, fallback string) error {
	err := fmt.Errorf("no %s named %q", what, name)
	if near := text.Nearest(name, choices); near != "" {
		return Hint(err, "did you mean %q?", near)
	}
	return Hint(err, "%s", fallback)
}

var state struct {
	sync.Mutex
	program string
	sink    func(string)
	warned  map[string]bool
}

// SetProgram sets the name that starts each line on standard error.
func SetProgram(name string) {
	state.Lock()
	defer state.Unlock()
	state.program = name
}

// Divert sends later lines to sink, for a program that owns the screen. A nil
// sink restores standard error.
func Divert(sink func(line string)) {
	state.Lock()
	defer state.Unlock()
	state.sink = sink
}

// Notef tells the user something on standard error.
func Notef(format string, args ...any) {
	line := text.Safe(strings.TrimRight(fmt.Sprintf(format, args...), "\n"))
	state.Lock()
	program, sink := state.program, state.sink
	state.Unlock()
	switch {
	case sink != nil:
		sink(line)
	case program == "":
		fmt.Fprintln(os.Stderr, line)
	default:
		fmt.Fprintf(os.Stderr, "%s: %s\n", program, line)
	}
}

// Warnf reports a fault that the program works around. A process gives each
// warning once, so that a watcher does not repeat itself.
func Warnf(format string, args ...any) {
	const remembered = 1000
	line := fmt.Sprintf(format, args...)
	state.Lock()
	repeat := state.warned[line]
	if state.warned == nil || len(state.warned) >= remembered {
		state.warned = map[string]bool{}
	}
	state.warned[line] = true
	state.Unlock()
	if !repeat {
		Notef("warning: %s", line)
	}
}

// Report prints err and its hint.
func Report(err error) {
	Notef("%v", err)
	if hint := HintOf(err); hint != "" {
		Notef("hint: %s", hint)
	}
}
