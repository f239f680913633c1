package jsonrpc

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	"termlings/lib/sys/diag"
)

func measure(_ context.Context, r *Request) (any, error) {
	if r.Method != "size" {
		return nil, r.Unknown()
	}
	return len(r.Params), nil
}

func TestEveryRequestIsAnswered(t *testing.T) {
	request := func(id, params string) string {
		return `{"jsonrpc":"2.0","id":` + id + `,"method":"size","params":"` + params + `"}`
	}
	for _, c := range []struct{ in, want string }{
		{request(`0`, ""), `"id":0,"result":2`},
		{request(`"7"`, "") + "\r", `"id":"7","result":2`},
		{"\ufeff" + request(`12345678901234567890123`, ""), `"id":12345678901234567890123,`},
		{request(`1`, strings.Repeat("x", 12<<20)), `"result":12582914`},
		{request(`1`, strings.Repeat("x", MaxMessage)), `"id":null,"error":{"code":-32600`},
		{request(`{}`, ""), `"id":null,"error":{"code":-32600`},
		{`{"jsonrpc":"2.0","id":1,"method":"other"}`, `"id":1,"error":{"code":-32601`},
		{`{"method":7,"id":2}`, `"id":2,"error":{"code":-32600`},
		{`{"id":3,"method":"size"}`, `"id":3,"error":{"code":-32600`},
		{`[` + request(`1`, "") + `]`, `"id":null,"error":{"code":-32600`},
		{`{"jsonrpc"`, `"id":null,"error":{"code":-32700`},
	} {
		var out bytes.Buffer
		in := c.in + "\n\n" + `{"jsonrpc":"2.0","method":"other"}` + "\n" + request(`"last"`, "")
		if err := New(Lines(strings.NewReader(in), &out), Options{Handle: measure}).Serve(t.Context()); err != nil {
			t.Fatal(err)
		}
		lines := strings.Split(strings.TrimSpace(out.String()), "\n")
		if len(lines) != 2 || !strings.Contains(lines[0], c.want) || !strings.Contains(lines[1], `"last"`) {
			t.Errorf("%.60s was answered with %s", c.in, &out)
		}
	}
}

func connect(t *testing.T, near, far Options) (*Conn, io.Closer) {
	nearIn, farOut := io.Pipe()
	farIn, nearOut := io.Pipe()
	c := New(Lines(nearIn, nearOut), near)
	go c.Serve(t.Context())
	go New(Lines(farIn, farOut), far).Serve(t.Context())
	return c, farOut
}

func TestNotificationsPrecedeTheAnswerAndHandlersMayCallBack(t *testing.T) {
	var got, want []int
	c, _ := connect(t, Options{Handle: func(ctx context.Context, r *Request) (any, error) {
		if r.ID != nil {
			return measure(ctx, r)
		}
		got = append(got, 0)
		return nil, r.Decode(&got[len(got)-1])
	}}, Options{Handle: func(ctx context.Context, r *Request) (any, error) {
		var size int
		err := r.Conn.Call(ctx, "size", "abc", &size)
		for i := range 500 {
			want = append(want, i)
			r.Conn.Notify("count", i)
		}
		return size, err
	}})
	var size int
	if err := c.Call(t.Context(), "work", nil, &size); err != nil || size != 5 || !slices.Equal(got, want) {
		t.Fatalf("got %d, %v after %d notifications", size, err, len(got))
	}
}

func TestCancellationAndClosing(t *testing.T) {
	started, stopped := make(chan bool), make(chan bool, 2)
	c, line := connect(t, Options{Abandon: func(c *Conn, id json.RawMessage) { c.Notify("cancel", id) }},
		Options{Handle: func(ctx context.Context, r *Request) (any, error) {
			switch r.Method {
			case "cancel":
				r.Conn.Cancel(r.Params)
			case "fail":
				return nil, diag.Hint(errors.New("two\nlines"), "try again")
			default:
				r.Detach()
				started <- true
				<-ctx.Done()
				stopped <- true
			}
			return nil, ctx.Err()
		}})
	if err := c.Call(t.Context(), "fail", nil, nil); CodeOf(err) != CodeInternal || err.Error() != "two lines" || diag.HintOf(err) != "try again" {
		t.Fatalf("got %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	go func() { <-started; cancel() }()
	if err := c.Call(ctx, "wait", nil, nil); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	<-stopped
	go func() { <-started; line.Close() }()
	for range 2 {
		if err := c.Call(t.Context(), "wait", nil, nil); !errors.Is(err, ErrClosed) {
			t.Fatalf("got %v", err)
		}
	}
}
