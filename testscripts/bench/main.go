// Bench times the built tools through the termlings front door, and prints each
// figure as a ratio to a baseline taken beside it. It fails if one misses its
// target. termlings-performance(7) gives the method.
//
//	bench BUILD-FOLDER [GROUP...]
package main

import (
	"cmp"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"time"

	"termlings/testscripts/scratch"
)

// A bench is one group of measurements, in a project of its own.
type bench struct {
	*scratch.Project
	missed int
}

var groups = []struct {
	name string
	run  func(*bench)
}{
	{"commands", (*bench).commands},
	{"arrival", (*bench).arrival},
	{"burst", (*bench).burst},
	{"history", (*bench).history},
	{"turn", (*bench).turn},
	{"sandbox", (*bench).sandbox},
	{"forward", (*bench).forward},
	{"output", (*bench).output},
	{"idle", (*bench).idle},
	{"network", (*bench).network},
	{"console", (*bench).console},
	{"crowd", (*bench).crowd},
	{"remote", (*bench).remoteCall},
	{"machines", (*bench).remoteCrowd},
	{"resume", (*bench).resume},
	{"tasks", (*bench).tasks},
	{"year", (*bench).year},
	{"drain", (*bench).drain},
	{"records", (*bench).records},
	{"checkout", (*bench).checkout},
	{"checkpoint", (*bench).checkpoint},
	{"land", (*bench).land},
	{"night", (*bench).night},
}

func main() {
	log.SetFlags(0)
	build, only := scratch.Must(filepath.Abs(os.Args[1])), os.Args[2:]
	missed, ran := 0, 0
	for _, group := range groups {
		if len(only) == 0 || slices.Contains(only, group.name) {
			missed = missed + measure(build, group.run)
			ran = ran + 1
		}
	}
	if missed > 0 || ran < len(only) {
		log.Fatalf("%d groups ran, and %d figures miss their targets", ran, missed)
	}
}

func measure(build string, run func(*bench)) (missed int) {
	b := &bench{Project: scratch.New(build+"/bin", build+"/standin", build+"/bench")}
	defer b.Close()
	run(b)
	return b.missed
}

// A ratio is a time, less an allowance, against a baseline.
type ratio struct {
	took, baseline time.Duration
	of             string
	most           float64
	less           allowance
}

// An allowance is time that the target does not count.
type allowance struct {
	time time.Duration
	what string
}

func (b *bench) judge(name string, r ratio) {
	times := float64(max(r.took-r.less.time, 0)) / float64(r.baseline)
	detail := fmt.Sprintf("%.2fx %s (%s)", times, cmp.Or(r.of, "floor"), millis(r.baseline))
	if r.less.what != "" {
		detail += fmt.Sprintf(" + %s (%s)", r.less.what, millis(r.less.time))
	}
	b.report(name, millis(r.took), detail, fmt.Sprintf("%gx", r.most), times <= r.most)
}

func (b *bench) report(name, figure, detail, target string, met bool) {
	verdict := "within"
	if !met {
		verdict, b.missed = "MISSES", b.missed+1
	}
	fmt.Printf("%-44s %10s  %s %-7s %s\n", name, figure, verdict, target, detail)
}

func millis(d time.Duration) string {
	if d < 10*time.Millisecond {
		return fmt.Sprintf("%.2f ms", d.Seconds()*1000)
	}
	return fmt.Sprintf("%.0f ms", d.Seconds()*1000)
}

func megabytes(n int64) string { return fmt.Sprintf("%.1f MB", float64(n)/1e6) }
