package remote

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"termlings/lib/sys/disk"
	"termlings/lib/sys/frame"
	"termlings/lib/team/runtimes"
)

// deliver passes what send writes to a receiver.
func deliver(t *testing.T, to *Receiver, send func(*frame.Conn) error) (sent int) {
	var wire buffer
	conn := frame.Over(&wire)
	if err := send(conn); err != nil {
		t.Fatal(err)
	}
	sent = wire.Len()
	for {
		kind, payload, err := conn.Receive()
		if err != nil {
			return sent
		}
		if err := to.Take(kind, payload); err != nil {
			t.Fatal(err)
		}
	}
}

type buffer struct{ bytes.Buffer }

func (*buffer) Close() error { return nil }

func openRoot(t testing.TB, dir string) *os.Root {
	root, err := os.OpenRoot(dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { root.Close() })
	return root
}

// Whatever a runtime does to its log, and whenever a link begins anew, the copy is the
// same, and a log that has only grown costs only its new part.
func TestTheCopyOfATranscriptIsTheSame(t *testing.T) {
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 0))
		here := &Transcripts{Dir: t.TempDir(), Name: "own/x"}
		there := &Transcripts{Dir: t.TempDir(), Name: "own/x"}
		receiver := &Receiver{Root: openRoot(t, here.Dir), Admit: here.admit}
		var log []byte
		for step := range 20 {
			grows := random.IntN(4) > 0
			if !grows {
				log = log[:random.IntN(len(log)+1)]
			}
			added := fmt.Appendf(nil, "%d %s\n", step, strings.Repeat("x", random.IntN(9000)))
			log = append(log, added...)
			os.WriteFile(filepath.Join(there.Dir, "a.jsonl"), log, 0o600)
			os.Chtimes(filepath.Join(there.Dir, "a.jsonl"), time.Time{}, time.Unix(int64(step+1), 0))
			if random.IntN(5) == 0 {
				there.Theirs = here.List()
			}
			sent := deliver(t, receiver, there.Send)
			if got, _ := os.ReadFile(filepath.Join(here.Dir, "a.jsonl")); !bytes.Equal(got, log) {
				t.Fatalf("seed %d, step %d: the copy differs", seed, step)
			}
			if grows && sent > len(added)+300 {
				t.Fatalf("seed %d, step %d: %d new bytes cost %d", seed, step, len(added), sent)
			}
		}
	}
}

func TestWhatIsHiddenIsNotCarried(t *testing.T) {
	skills, place := disk.Resolve(t.TempDir()), t.TempDir()
	os.WriteFile(filepath.Join(skills, "open"), nil, 0o600)
	os.WriteFile(filepath.Join(skills, "private"), nil, 0o600)
	c := carrier{paths: &paths{}, cargoes: []cargo{{path: skills, name: "skills"}}, hidden: []string{filepath.Join(skills, "private")}, theirs: Listing{}}
	deliver(t, &Receiver{Root: openRoot(t, place), Admit: func(name string, _ *Entry) string { return name }}, c.send)
	if got, _ := disk.Files(filepath.Join(place, "skills"), ""); !slices.Equal(got, []string{"open"}) {
		t.Errorf("it has %q", got)
	}
}

// The other machine can put nothing here but plain transcripts.
func FuzzReceiver(f *testing.F) {
	for _, seed := range []string{`"own/x/a.jsonl"`, `"own/x/../b.jsonl"`, `"own/x/settings.json"`, `"own/x/sessions/../c"`, `"own/x/d.jsonl","entry":{"link":"/"}`, `"own/x/e.jsonl","entry":{"mode":511}`} {
		f.Add(`{"name":` + seed + `}`)
	}
	f.Fuzz(func(t *testing.T, change string) {
		top := t.TempDir()
		here := &Transcripts{Dir: filepath.Join(top, "x"), Name: "own/x"}
		os.Mkdir(here.Dir, 0o700)
		receiver := &Receiver{Root: openRoot(t, here.Dir), Admit: here.admit}
		receiver.Take(frameChange, []byte(change))
		receiver.Take(frameWhole, nil)
		found := Listing{}
		found.Add(top, "", Anything)
		for name, entry := range found {
			if within, isBelow := below("x", name); !isBelow || !runtimes.IsTranscript(within) && !strings.HasSuffix(name, "-arriving") || entry.Link != "" || entry.Mode&0o177 != 0 {
				t.Errorf("it has made %s: %+v", name, entry)
			}
		}
	})
}
