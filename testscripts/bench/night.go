package main

import (
	"fmt"
	"os"
	"os/exec"
	"sync"
	"sync/atomic"
	"time"
)

// night runs testscripts/night with many seeds. A night mostly waits, so several run at once.
func (b *bench) night() {
	const seeds, atOnce = 20, 5
	var next, passed atomic.Int32
	var nights sync.WaitGroup
	began := time.Now()
	for range atOnce {
		nights.Go(func() {
			for seed := next.Add(1); seed <= seeds; seed = next.Add(1) {
				script := exec.Command("sh", "testscripts/night/standins.sh", fmt.Sprint(seed))
				script.Env = append(os.Environ(), "TERMLINGS_TEST_BIN="+b.Path[0], "PATIENCE=180")
				if output, err := script.CombinedOutput(); err != nil {
					fmt.Printf("%s: %v\n%s\n", script, err, output)
					continue
				}
				passed.Add(1)
			}
		})
	}
	nights.Wait()
	detail := "in " + time.Since(began).Round(time.Second).String()
	b.report("nights of 11 faults that end done", fmt.Sprint(passed.Load()), detail, fmt.Sprint(seeds), passed.Load() == seeds)
}
