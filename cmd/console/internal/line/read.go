package line

import (
	"bufio"
	"fmt"
	"os"
	"strings"
	"time"

	"golang.org/x/term"

	"termlings/cmd/console/internal/talk"
	"termlings/lib/sys/cli"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/pty"
	"termlings/lib/sys/text"
)

// An input is a line, or the end.
type input struct {
	line  string
	ended bool
	err   error
}

// A reader reads only while a line is wanted, so that a secret can be read
// otherwise.
type reader struct {
	from    *bufio.Reader
	lines   chan input
	reading bool
	count   int // of the lines asked for
}

func newReader() reader { return reader{from: bufio.NewReader(os.Stdin), lines: make(chan input, 1)} }

// next returns where the next line comes. Its receiver calls taken.
func (r *reader) next() <-chan input {
	if !r.reading {
		r.reading = true
		r.count++
		number := r.count
		go func() { r.lines <- readLine(r.from, number) }()
	}
	return r.lines
}

const longestRequest = 16 << 20

func errTooLong() error {
	return diag.Hint(fmt.Errorf("the request is larger than the limit of %d MiB", longestRequest>>20), "save it to a file and give the file's name in the request")
}

func readLine(from *bufio.Reader, number int) input {
	for line := []byte(nil); len(line) <= longestRequest; {
		piece, err := from.ReadSlice('\n')
		line = append(line, piece...)
		if err == bufio.ErrBufferFull {
			continue
		}
		// A terminal can leave half a character behind a backspace, which must not end the session.
		if !text.Valid(line) && !cli.IsTerminal(os.Stdin) {
			return input{ended: true, err: &text.EncodingError{Name: text.Stdin, Line: number}}
		}
		return input{line: strings.TrimSuffix(text.Lossy(string(line)), "\n"), ended: err != nil && len(line) == 0}
	}
	return input{ended: true, err: errTooLong()}
}

func (r *reader) taken() { r.reading = false }

// drain returns all that is typed until there is a pause, with a line that is
// not yet finished.
func (r *reader) drain() (lines []string) {
	if r.reading { // for a question that was withdrawn
		select {
		case got := <-r.lines:
			r.taken()
			lines = append(lines, got.line)
		case <-time.After(talk.Pause):
			return nil
		}
	}
	if saved, err := term.MakeRaw(0); err == nil {
		defer term.Restore(0, saved)
	}
	buffered, _ := r.from.Peek(r.from.Buffered())
	typed := string(buffered)
	r.from.Discard(len(typed))
	if in, err := pty.OpenInput(); err == nil {
		defer in.Close()
		for n, buffer := 1, make([]byte, 4096); n > 0 && err == nil; typed += string(buffer[:max(n, 0)]) {
			n, err = in.Read(buffer, talk.Pause)
		}
	}
	return append(lines, strings.FieldsFunc(text.Lossy(typed), func(r rune) bool { return r == '\n' || text.IsControl(r) })...)
}
