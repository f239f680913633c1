package remote

import (
	"io"
	"os"
	"sync"

	"golang.org/x/sys/unix"

	"termlings/lib/sys/mux"
)

// An input passes on our standard input.
type input struct {
	// unread is the path of a file, or "". A launcher takes mail for read once its terminal
	// is empty, so that file stands for what is still on the way.
	unread string

	mu   sync.Mutex
	sent int64
}

func (in *input) pass(stream *mux.Stream) {
	if in.unread == "" {
		io.Copy(stream, struct{ io.Reader }{os.Stdin})
		stream.CloseWrite()
		return
	}
	for buffer := make([]byte, 4096); ; {
		if _, err := unix.Poll([]unix.PollFd{{Fd: 0, Events: unix.POLLIN}}, -1); err == unix.EINTR {
			continue
		}
		n, err := in.readMarked(buffer)
		if err != nil {
			return
		}
		stream.Write(buffer[:n])
	}
}

func (in *input) readMarked(buffer []byte) (int, error) {
	in.mu.Lock()
	defer in.mu.Unlock()
	os.WriteFile(in.unread, nil, 0o600)
	n, err := os.Stdin.Read(buffer)
	in.sent += int64(n)
	return n, err
}

func (in *input) noteTaken(taken int64) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if taken == in.sent && in.unread != "" {
		os.Remove(in.unread)
	}
}
