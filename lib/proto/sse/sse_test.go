package sse

import (
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"
)

func readAll(r *Reader) (events []string, err error) {
	for {
		event, err := r.Next()
		if err != nil {
			return events, err
		}
		events = append(events, event.Name+"="+string(event.Data))
	}
}

func TestForms(t *testing.T) {
	for _, c := range []struct {
		stream, wanted string
		end            error
	}{
		{"\ufeffdata:a\n\n", "=a", io.EOF},
		{": hi\n\nevent: x\nother: y\ndata:  a\ndata\ndata: b:c\n\n", "x= a\n\nb:c", io.EOF},
		{"event: x\ndata:\n\ndata: a\n", "=a", io.EOF},
		{"data: a\n\ndata: {\"cut", "=a", io.ErrUnexpectedEOF},
		{"data: " + strings.Repeat("x", maxEvent), "", ErrTooLong},
		{strings.Repeat("data: "+strings.Repeat("x", 1<<20)+"\n", 33), "", ErrTooLong},
	} {
		events, err := readAll(NewReader(strings.NewReader(c.stream)))
		if got := strings.Join(events, "|"); got != c.wanted || err != c.end {
			t.Errorf("%.40q gave %.40q and %v", c.stream, got, err)
		}
	}
}

func TestAnyLineEndsAndReads(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 200 {
		var stream string
		var wanted []string
		for i := range random.IntN(5) {
			end := []string{"\n", "\r\n", "\r"}[random.IntN(3)]
			data := fmt.Sprint(i, strings.Repeat("\né", random.IntN(3)))
			stream += "event:e" + end + "data: " + strings.ReplaceAll(data, "\n", end+"data:") + end + end
			wanted = append(wanted, "e="+data)
		}
		if got, err := readAll(NewReader(iotest.OneByteReader(strings.NewReader(stream)))); !slices.Equal(got, wanted) || err != io.EOF {
			t.Fatalf("%q gave %q and %v", stream, got, err)
		}
	}
}

func TestResumption(t *testing.T) {
	r := NewReader(strings.NewReader("id: 1\nretry: 250\ndata:\n\nretry: soon\nid: 2\ndata: cut"))
	readAll(r)
	if r.LastID != "1" || r.Retry != 250*time.Millisecond {
		t.Errorf("got id %q and retry %s", r.LastID, r.Retry)
	}
}

func TestNoWaitAfterCR(t *testing.T) {
	in := io.MultiReader(strings.NewReader("data: a\r\r"), iotest.ErrReader(iotest.ErrTimeout))
	if event, err := NewReader(in).Next(); string(event.Data) != "a" {
		t.Errorf("got %q and %v", event.Data, err)
	}
}
