package mux

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"time"

	"termlings/lib/sys/frame"
)

func pair(t testing.TB, handle func(*Stream)) (near, far *Session) {
	ours, theirs, err := frame.Pair()
	if err != nil {
		t.Fatal(err)
	}
	other, err := frame.Adopt(theirs)
	if err != nil {
		t.Fatal(err)
	}
	near = Start(ours, Near, func(*Stream) {})
	far = Start(other, Far, handle)
	t.Cleanup(near.Close)
	t.Cleanup(far.Close)
	return near, far
}

// Whatever the sizes and the order, each stream gives back exactly its own bytes, while
// one that nobody reads is full.
func TestStreamsKeepTheirBytes(t *testing.T) {
	unblock := make(chan struct{})
	defer close(unblock)
	near, _ := pair(t, func(s *Stream) {
		if s.Label == "stuck" {
			<-unblock
			return
		}
		io.Copy(s, s)
	})
	if _, err := near.Open("stuck").Write(make([]byte, window)); err != nil {
		t.Fatal(err)
	}
	var streams sync.WaitGroup
	for seed := range uint64(20) {
		streams.Go(func() {
			random := rand.New(rand.NewPCG(seed, 0))
			sent := make([]byte, random.IntN(3*window)>>random.IntN(12))
			rand.NewChaCha8([32]byte{byte(seed)}).Read(sent)
			stream := near.Open("echo")
			defer stream.Close()
			go func() {
				for piece := range slices.Chunk(sent, 100+random.IntN(100_000)) {
					stream.Write(piece)
				}
				stream.CloseWrite()
			}()
			if got, err := io.ReadAll(stream); err != nil || !bytes.Equal(got, sent) {
				t.Errorf("seed %d: sent %d bytes, got %d and %v", seed, len(sent), len(got), err)
			}
		})
	}
	streams.Wait()
}

func TestCutStreamIsNotTakenForWhole(t *testing.T) {
	written := make(chan struct{})
	near, far := pair(t, func(s *Stream) {
		s.Write([]byte("half"))
		close(written)
		io.Copy(io.Discard, s)
		<-t.Context().Done()
	})
	stream := near.Open("")
	<-written
	far.Close()
	if got, err := io.ReadAll(stream); string(got) != "half" || err == nil {
		t.Errorf("got %q and %v, want the bytes and then an error", got, err)
	}
}

func TestSilenceEndsASession(t *testing.T) {
	near, _ := pair(t, func(*Stream) {})
	go near.KeepAlive(time.Millisecond, 3)
	if err := near.Wait(); !errors.Is(err, ErrSilent) {
		t.Errorf("it ended with %v", err)
	}
}

// stuck is a connection over which nothing comes, and whose writes never return.
type stuck struct{ writing, end chan struct{} }

func (s stuck) Read([]byte) (int, error) {
	<-s.end
	return 0, io.EOF
}

func (s stuck) Write([]byte) (int, error) {
	s.writing <- struct{}{}
	return s.Read(nil)
}

func (s stuck) Close() error { return nil }

func TestAStuckWriteHoldsUpNoClose(t *testing.T) {
	conn := stuck{make(chan struct{}, 10), make(chan struct{})}
	defer close(conn.end)
	session := Start(frame.Over(conn), Near, func(*Stream) {})
	go session.Open("")
	<-conn.writing
	session.KeepAlive(time.Millisecond, 2)
	if err := session.Open("").Close(); !errors.Is(err, ErrSilent) {
		t.Errorf("got %v", err)
	}
}

type script struct{ io.Reader }

func (script) Write(p []byte) (int, error) { return len(p), nil }
func (script) Close() error                { return nil }

func FuzzSession(f *testing.F) {
	f.Add([]byte("o\x00\x00\x00\x05\x00\x00\x00\x02xd\x00\x00\x00\x06\x00\x00\x00\x02hiw\x00\x00\x00\x08\x00\x00\x00\x02\xff\xff\xff\xff"))
	f.Fuzz(func(t *testing.T, input []byte) {
		session := Start(frame.Over(script{bytes.NewReader(input)}), Near, func(s *Stream) { io.Copy(s, s) })
		if session.Wait() == nil {
			t.Error("it ended for no reason")
		}
	})
}
