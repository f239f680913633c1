// Package meter reads the token counts in a model's answer as it passes.
package meter

import (
	"bufio"
	"bytes"
	"cmp"
	"io"

	"termlings/lib/model/prices"
	"termlings/lib/proto/sse"
)

// A Reading is what an answer has shown so far.
type Reading struct {
	// Model is the one that the answer names, if it does.
	Model string
	// Counted is set once the provider has given its whole count.
	Counted bool
	// Ended is set at the event that ends a stream, or at the end of the answer.
	Ended bool

	tokens prices.Tokens
	tier   tier
	tools  map[string]int64
	// text is how many bytes of the model's words have passed.
	text int
}

// bytesPerToken is the usual rule of thumb for English and code.
const bytesPerToken = 4

// Tokens returns the provider's count. What it has not given goes by the sizes of the
// request and of the answer.
func (r Reading) Tokens(request Request) prices.Tokens {
	tokens := r.tokens
	if r.Counted {
		return tokens
	}
	if !r.HasPrompt() {
		tokens.Input = int64(request.size / bytesPerToken)
	}
	tokens.Output = max(tokens.Output, int64(r.text/bytesPerToken))
	return tokens
}

// IsEmpty reports whether the answer has had neither words nor a count, as when it is an error.
func (r Reading) IsEmpty() bool { return r.text == 0 && r.tokens.Total() == 0 }

// HasPrompt reports whether the provider has given its count of the prompt.
func (r Reading) HasPrompt() bool { return r.tokens.Total() > r.tokens.Output }

// mostWhole bounds an answer that is one JSON value.
const mostWhole = 64 << 20

// Copy passes an answer on unchanged, each part as it arrives. Before each part it calls
// show, so that the count is known by the time the receiver could act on it. Size is
// the answer's length, or -1.
func Copy(to io.Writer, from io.Reader, size int64, show func(Reading)) (Reading, error) {
	var reading Reading
	relay := &relay{to: to, from: from, left: size, before: func() { show(reading) }}
	buffered := bufio.NewReaderSize(relay, 32<<10)
	if isJSON(buffered) {
		whole, _ := io.ReadAll(io.LimitReader(buffered, mostWhole))
		reading.takeWhole(whole)
	} else {
		events := sse.NewReader(buffered)
		for event, err := events.Next(); err == nil; event, err = events.Next() {
			reading.takeEvent(event.Data)
		}
	}
	io.Copy(io.Discard, buffered) // whatever could not be understood
	if relay.err == io.EOF {
		reading.Ended = true
		relay.err = nil
	}
	return reading, cmp.Or(relay.flush(), relay.err)
}

func isJSON(r *bufio.Reader) bool {
	for n := 1; ; n++ {
		start, err := r.Peek(n)
		if err != nil || !bytes.ContainsAny(start[n-1:], " \t\r\n") {
			return err == nil && bytes.ContainsAny(start[n-1:], "{[")
		}
	}
}

// A relay is a reader that passes on each part when the next is asked for. By then
// its reader has taken in all of that part.
type relay struct {
	to     io.Writer
	from   io.Reader
	before func()
	// left is how much is still to come, or negative.
	left int64
	held []byte
	err  error
}

func (r *relay) Read(p []byte) (int, error) {
	if r.err == nil {
		r.err = r.flush()
	}
	if r.err != nil {
		return 0, r.err
	}
	n, err := r.from.Read(p)
	r.held = append(r.held, p[:n]...)
	r.left -= int64(n)
	r.err = err
	if r.left == 0 && err == nil {
		r.err = io.EOF
	}
	return n, r.err
}

func (r *relay) flush() error {
	if len(r.held) == 0 {
		return nil
	}
	r.before()
	_, err := r.to.Write(r.held)
	r.held = r.held[:0]
	return err
}
