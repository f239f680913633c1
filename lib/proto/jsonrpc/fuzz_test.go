package jsonrpc

import (
	"bytes"
	"context"
	"io"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"
)

// Each line that is not blank is one message, and each request has one answer.
func FuzzServe(f *testing.F) {
	f.Add("\ufeff" + `{"jsonrpc":"2.0","id":1,"method":"echo","params":[1]}` + "\r\n\n[]\n{\n" + `{"id":{},"result":1}` + "\n" + `{"jsonrpc":"2.0","method":"note"}`)
	f.Add(`{"jsonrpc":"2.0","id":"a","method":"echo","params":` + strings.Repeat("[", 300) + strings.Repeat("]", 300) + "}")
	f.Fuzz(func(t *testing.T, input string) {
		wanted := 0
		for line := range strings.Lines(input) {
			line = strings.TrimSpace(strings.TrimPrefix(line, "\ufeff"))
			if line != "" {
				if m, fault := parse([]byte(line)); !m.isResponse() && (fault != nil || m.ID != nil) {
					wanted++
				}
			}
		}
		var out bytes.Buffer
		echo := func(_ context.Context, r *Request) (any, error) { return r.Params, nil }
		if err := New(Lines(iotest.OneByteReader(strings.NewReader(input)), &out), Options{Handle: echo}).Serve(t.Context()); err != nil {
			t.Fatal(err)
		}
		for line := range bytes.Lines(out.Bytes()) {
			if m, fault := parse(line); fault != nil || m.ID == nil || (m.Result == nil) == (m.Error == nil) {
				t.Fatalf("%q is no answer: %v", line, fault)
			}
			wanted--
		}
		if wanted != 0 {
			t.Fatalf("%q got %q: %d too few", input, out.Bytes(), wanted)
		}
	})
}

type endless byte

func (e endless) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = byte(e)
	}
	return len(p), nil
}

func TestAnEndlessLineIsRefused(t *testing.T) {
	if _, err := Lines(endless('x'), nil).Read(); err != ErrTooLong {
		t.Fatal(err)
	}
}

func TestAFloodWaitsForTheHandler(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		line := `{"jsonrpc":"2.0","method":"m","params":"` + strings.Repeat("x", 1<<20) + "\"}\n"
		input, flood := io.Pipe()
		release := make(chan bool)
		handled := 0
		sent := 0
		go func() {
			for ; sent < 80; sent++ {
				io.WriteString(flood, line)
			}
			flood.Close()
		}()
		go func() {
			synctest.Wait()
			if sent > 66 {
				t.Errorf("%d MiB were taken while the handler was busy", sent)
			}
			close(release)
		}()
		New(Lines(input, io.Discard), Options{Handle: func(context.Context, *Request) (any, error) { <-release; handled++; return nil, nil }}).Serve(t.Context())
		if handled != 80 {
			t.Errorf("handled %d", handled)
		}
	})
}
