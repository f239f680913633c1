package cli

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/sys/unix"
	"golang.org/x/term"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/text"
)

// AskSecret is [Ask] with nothing shown of the answer. It reads the terminal raw:
// its line editor cuts long keys, and Ctrl-C there would leave the echo off.
func AskSecret(question string) (string, error) {
	state, err := term.MakeRaw(int(os.Stdin.Fd()))
	if err != nil {
		return "", err
	}
	defer fmt.Fprintln(os.Stderr)
	defer term.Restore(int(os.Stdin.Fd()), state)
	fmt.Fprint(os.Stderr, text.Safe(question), " ")
	var line []byte
	for key := make([]byte, 1); len(line) < maxStdin; {
		if _, err := os.Stdin.Read(key); err != nil {
			return "", err
		}
		switch key[0] {
		case ctrlC, ctrlD:
			return "", errors.New("cancelled")
		case ctrlU:
			line = nil
		case backspace, '\b':
			_, size := utf8.DecodeLastRune(line)
			line = line[:len(line)-size]
		case '\r', '\n':
			if restOfPaste() {
				return "", diag.Hint(errors.New("more than one line was pasted"), "pipe such a value in from a file")
			}
			return string(line), nil
		default:
			line = append(line, key[0])
		}
	}
	return "", errors.New("the answer is too long")
}

// restOfPaste takes the input that follows at once, which the shell would
// otherwise show and run, and reports whether it was more than white space.
func restOfPaste() (found bool) {
	const quietMS = 50
	fd, buffer := int(os.Stdin.Fd()), make([]byte, 4096)
	for {
		var readable unix.FdSet // poll does not work on the terminals of macOS
		readable.Set(fd)
		quiet := unix.NsecToTimeval(quietMS * 1e6)
		if n, err := unix.Select(fd+1, &readable, nil, nil, &quiet); err == unix.EINTR {
			continue
		} else if n <= 0 {
			return found
		}
		n, err := os.Stdin.Read(buffer)
		found = found || strings.TrimSpace(string(buffer[:n])) != ""
		if err != nil {
			return found
		}
	}
}
