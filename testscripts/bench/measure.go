package main

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"termlings/testscripts/scratch"
)

// A trial does something once, and says how long the part that counts took.
type trial func() time.Duration

// medians takes turns among trials, so that a change of load hits them alike.
func medians(runs int, trials ...trial) (each []time.Duration) {
	times := make([][]time.Duration, len(trials))
	for range runs {
		for i, try := range trials {
			times[i] = append(times[i], try())
		}
	}
	for _, all := range times {
		slices.Sort(all)
		each = append(each, all[runs/2])
	}
	return each
}

func timed(do func()) time.Duration {
	began := time.Now()
	do()
	return time.Since(began)
}

// running is the trial of a command whose output is thrown away.
func running(p *scratch.Project, argv ...string) trial {
	return func() time.Duration {
		cmd := p.Command(argv...)
		return timed(func() {
			if err := cmd.Run(); err != nil {
				log.Panicf("%q: %v", argv, err)
			}
		})
	}
}

func (b *bench) floor() trial { return running(b.Project, "empty") }

func (b *bench) termlings(args ...string) trial {
	return running(b.Project, append([]string{"termlings"}, args...)...)
}

// trace returns the lines in which strace saw a command make those calls.
func (b *bench) trace(calls string, argv ...string) []string {
	file := filepath.Join(b.Root, "trace")
	b.Run(append([]string{"strace", "-f", "-qq", "-o", file, "-e", "signal=none", "-e", "trace=" + calls}, argv...)...)
	lines := slices.Collect(strings.Lines(string(scratch.Must(os.ReadFile(file)))))
	// The others are strace's remarks on threads, and the ends of interrupted calls.
	begins := regexp.MustCompile(`^\d+ +\w+\(`)
	return slices.DeleteFunc(lines, func(line string) bool { return !begins.MatchString(line) })
}

// sync is the trial of one sync, of a line just appended.
func (b *bench) sync() trial {
	return func() time.Duration {
		file := scratch.Must(os.OpenFile(filepath.Join(b.Root, "synced"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666))
		defer file.Close()
		scratch.Must(file.WriteString(strings.Repeat("x", 200)))
		return timed(func() { scratch.Check(file.Sync()) })
	}
}

// syncs is how many a command may make, and the time of one.
type syncs struct {
	most int
	each time.Duration
}

// judgeSynced allows for the syncs that a command is seen to make, and judges
// their number too.
func (b *bench) judgeSynced(name string, r ratio, allowed syncs, args ...string) {
	n := len(b.trace("fsync,fdatasync", append([]string{"termlings"}, args...)...))
	r.less = allowance{time.Duration(n) * allowed.each, fmt.Sprintf("%d syncs", n)}
	b.judge(name, r)
	b.report("  its syncs", fmt.Sprint(n), "", fmt.Sprint(allowed.most), n <= allowed.most)
}

// peak returns the bytes of memory of the largest process of a command.
func peak(p *scratch.Project, args ...string) int64 {
	sizes := make([]int64, 5)
	for i := range sizes {
		sizes[i] = 1024 * scratch.Must(strconv.ParseInt(p.Run(append([]string{"peak", p.Find("termlings")}, args...)...), 10, 64))
	}
	slices.Sort(sizes)
	return sizes[len(sizes)/2]
}

// statusField returns a number from a status file of /proc.
func statusField(path, name string) int64 {
	_, rest, _ := strings.Cut(string(scratch.Must(os.ReadFile(path))), "\n"+name+":")
	return scratch.Must(strconv.ParseInt(strings.Fields(rest)[0], 10, 64))
}

func memoryOf(pid int, field string) int64 {
	return 1024 * statusField(fmt.Sprintf("/proc/%d/status", pid), field)
}
