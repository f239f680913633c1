package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"termlings/testscripts/scratch"
)

func (b *bench) turn() {
	b.ServeModel()
	ask := []string{"console", "-p", "SAY hello"}
	expect(b.Run(append([]string{"termlings"}, ask...)...) == "hello\n", "the model's answer")
	m := medians(101, b.termlings(ask...), b.floor(), b.sync())
	b.judgeSynced("headless turn", ratio{took: m[0], baseline: m[1], most: 15}, syncs{most: 5, each: m[2]}, ask...)
	size := peak(b.Project, ask...)
	b.report("  its largest process", megabytes(size), "", "20 MB", size <= 20e6)
	sandboxes := func(request string) int {
		return strings.Count(strings.Join(b.trace("execve", "termlings", "console", "-p", request), ""), `bwrap", [`)
	}
	none, three := sandboxes("SAY hello"), sandboxes("RUN true\nNEXT\nRUN echo\nNEXT\nRUN pwd")
	b.report("  sandboxes started for no command", fmt.Sprint(none), "", "0", none == 0)
	b.report("  and for three", fmt.Sprint(three), "", "4", three >= 3 && three <= 4)
}

// lastRemark is in the last turn of a long session, and in no other.
const lastRemark = "That is all for today."

// longSession makes a session of that many events, by repeating a real turn. It
// returns what puts the session back as it was.
func (b *bench) longSession(name string, events int) (reset func()) {
	b.Write("notes.txt", remark)
	b.Run("termlings", "console", "-session", name, "-p", "CALL read {\"path\": \"notes.txt\"}\nNEXT\nSAY "+remark)
	var path string
	filepath.WalkDir(b.Home, func(found string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(found, "/"+name+"/log.jsonl") {
			path = found
		}
		return err
	})
	log, turn, _ := strings.Cut(string(scratch.Must(os.ReadFile(path))), "\n")
	_, id, _ := strings.Cut(turn, `"callId":"`)
	id, _, _ = strings.Cut(id, `"`)
	expect(id != "" && !strings.Contains(turn, `"isError":true`), "a call that works")
	turns := make([]string, events/strings.Count(turn, "\n"))
	for i := range turns {
		turns[i] = strings.ReplaceAll(turn, id, fmt.Sprint(id, "_", i))
	}
	turns[len(turns)-1] = strings.ReplaceAll(turns[len(turns)-1], remark, lastRemark)
	log += "\n" + strings.Join(turns, "")
	return func() { scratch.Check(os.WriteFile(path, []byte(log), 0o600)) }
}

// resume times the console from its start until it shows the session's end.
func (b *bench) resume() {
	b.ServeModel()
	resuming := func(events int) trial {
		name := fmt.Sprint("long", events)
		b.longSession(name, events)()
		return func() time.Duration {
			var t *terminal
			defer func() { t.close() }()
			return timed(func() {
				t = b.onTerminal("termlings", "console", "-session", name)
				t.await(lastRemark)
			})
		}
	}
	m := medians(7, resuming(10_000), resuming(1000))
	b.judge("resuming a session of 10,000 events", ratio{took: m[0], baseline: m[1], of: "1,000", most: 12})
}
