package main

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"termlings/lib/sys/libexec"
	"termlings/lib/sys/loopback"
	"termlings/lib/sys/proc"
)

// isFromAgent reports whether the connection between two ports of loopback was made
// by one of our tools or by what they have started: an agent, its proxy, a landing's
// check or the shared browser. The token is what keeps those out. This is for the day
// when the operator pastes the address where an agent reads it.
func isFromAgent(from, to int) bool {
	var family []int
	for _, pid := range runningTools() {
		if !slices.Contains(family, pid) {
			family = append(append(family, pid), proc.Descendants(pid)...)
		}
	}
	return loopback.IsMadeBy(family, from, to)
}

// runningTools returns the other processes whose program is in the tools' directory.
func runningTools() (pids []int) {
	tools, _ := filepath.EvalSymlinks(libexec.Dir())
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil || pid == os.Getpid() {
			continue
		}
		if program, err := os.Readlink("/proc/" + entry.Name() + "/exe"); err == nil && filepath.Dir(program) == tools {
			pids = append(pids, pid)
		}
	}
	return pids
}
