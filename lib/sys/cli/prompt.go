package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"termlings/lib/sys/text"
)

// The keys that a question in raw mode handles itself.
const ctrlC, ctrlD, ctrlU, escape, backspace = 3, 4, 21, 27, 127

// Interactive reports whether a person is there to answer questions.
func Interactive() bool { return IsTerminal(os.Stdin) && IsTerminal(os.Stderr) }

// Ask puts a question on standard error and returns the answer, or fallback
// for an empty one.
func Ask(question, fallback string) (string, error) {
	if fallback != "" {
		question += " [" + fallback + "]"
	}
	fmt.Fprint(os.Stderr, text.Safe(question), " ")
	// Byte by byte, to leave later input for whatever reads next.
	var line []byte
	for b := make([]byte, 1); ; line = append(line, b[0]) {
		if _, err := os.Stdin.Read(b); err == io.EOF {
			fmt.Fprintln(os.Stderr)
			return "", errors.New("cancelled")
		} else if err != nil {
			return "", err
		}
		if b[0] == '\n' || b[0] == '\r' { // the latter if it was typed ahead in raw mode
			break
		}
	}
	if answer := strings.TrimSpace(text.Lossy(string(line))); answer != "" {
		return answer, nil
	}
	return fallback, nil
}

// Confirm asks until it gets a yes or a no.
func Confirm(question string, fallback bool) (bool, error) {
	if fallback {
		question += " [Y/n]"
	} else {
		question += " [y/N]"
	}
	for {
		answer, err := Ask(question, "")
		answer = strings.ToLower(answer)
		switch {
		case err != nil:
			return false, err
		case answer == "":
			return fallback, nil
		case answer == "y", answer == "yes", answer == "n", answer == "no":
			return answer[0] == 'y', nil
		}
	}
}
