package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"termlings/lib/sys/proc"
)

// holdersOf returns the processes that are seen to have a file open for writing.
func holdersOf(path string) (pids []int) {
	info, err := os.Lstat(path)
	if err != nil {
		return nil
	}
	descriptors, _ := filepath.Glob("/proc/[0-9]*/fd/*")
	for _, descriptor := range descriptors {
		link, err := os.Lstat(descriptor)
		if err != nil || link.Mode()&0o200 == 0 { // its mode says how the file was opened
			continue
		}
		if opened, _ := os.Stat(descriptor); os.SameFile(opened, info) {
			pid, _ := strconv.Atoi(strings.Split(descriptor, "/")[2])
			pids = append(pids, pid)
		}
	}
	return pids
}

// isHeldBySandbox reports whether a process of this one has a file open for writing.
func isHeldBySandbox(path string) bool {
	if !isOpenForWriting(path) {
		return false
	}
	confined := proc.Descendants(os.Getpid())
	return slices.ContainsFunc(holdersOf(path), func(pid int) bool { return slices.Contains(confined, pid) })
}

// mayBeHeldByAnySandbox is false of a file that only the user's programs have open for writing.
func mayBeHeldByAnySandbox(path string) bool {
	if !isOpenForWriting(path) {
		return false
	}
	ours := restraintsOf(os.Getpid())
	mayBeConfined := func(pid int) bool { return restraintsOf(pid) != ours }
	holders := holdersOf(path)
	return len(holders) == 0 || slices.ContainsFunc(holders, mayBeConfined)
}

// restraintsOf returns the lines of a process's status that a sandbox changes for good. A
// container may have changed them for all.
func restraintsOf(pid int) (lines string) {
	status, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/status")
	for line := range strings.Lines(string(status)) {
		if strings.HasPrefix(line, "NoNewPrivs:") || strings.HasPrefix(line, "Seccomp") {
			lines += line
		}
	}
	return lines
}
