// Repeat runs a command 200 times and prints the median time in nanoseconds, for
// places that the benchmark cannot reach, such as the inside of a sandbox.
package main

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"slices"
	"time"
)

func main() {
	times := make([]time.Duration, 200)
	for i := range times {
		cmd := exec.Command(os.Args[1], os.Args[2:]...)
		began := time.Now()
		if err := cmd.Run(); err != nil {
			log.Fatal(err)
		}
		times[i] = time.Since(began)
	}
	slices.Sort(times)
	fmt.Println(int64(times[len(times)/2]))
}
