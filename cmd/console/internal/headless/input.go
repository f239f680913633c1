package headless

import (
	"errors"
	"io/fs"
	"os"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"termlings/lib/proto/acp"
	"termlings/lib/sys/cli"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/text"
)

// gather returns the prompt: the flag's text, and then standard input.
func gather(flag *string) ([]acp.Content, error) {
	var parts []string
	if flag != nil && strings.TrimSpace(*flag) != "" {
		parts = append(parts, *flag)
	}
	if !cli.IsTerminal(os.Stdin) && (parts == nil || expectInput()) {
		data, err := cli.ReadStdin()
		if err != nil {
			return nil, err
		}
		piped := strings.TrimRight(text.Lossy(string(data)), "\n")
		if strings.TrimSpace(piped) != "" {
			parts = append(parts, piped)
		}
	}
	if parts == nil {
		return nil, diag.Hint(errors.New("there is no input"), "give a request with -input TEXT, or on standard input")
	}
	return []acp.Content{acp.Text(strings.Join(parts, "\n\n"))}, nil
}

// expectInput decides about a standard input that is silent. A pipe is from a
// slow command. A socket is what a program that runs us has left open.
func expectInput() bool {
	const patience = 2 * time.Second
	for {
		ready, err := unix.Poll([]unix.PollFd{{Fd: int32(unix.Stdin), Events: unix.POLLIN}}, int(patience.Milliseconds()))
		if err == unix.EINTR {
			continue
		} else if ready != 0 {
			return true
		}
		if info, err := os.Stdin.Stat(); err == nil && info.Mode()&fs.ModeSocket != 0 {
			diag.Notef("nothing came on standard input, so going on without it")
			return false
		}
		diag.Notef("waiting for standard input; if there is none, add </dev/null")
		return true
	}
}
