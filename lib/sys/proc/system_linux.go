package proc

import (
	"bytes"
	"math"
	"os"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// adoptOrphans reports whether orphans come to this process from now on. An
// emulator may refuse.
func adoptOrphans() bool { return unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) == nil }

// prepareParent readies the calling thread to fork the program.
func prepareParent(child *syscall.SysProcAttr) error {
	child.Pdeathsig = syscall.SIGKILL
	return unix.PthreadSigmask(unix.SIG_SETMASK, &unix.Sigset_t{}, nil)
}

func keepDescriptors() error {
	if unix.CloseRange(3, math.MaxUint32, unix.CLOSE_RANGE_CLOEXEC) == nil { // since Linux 5.11
		return nil
	}
	return keepListedDescriptors()
}

// processTable is empty if /proc is missing or counts in another namespace.
func processTable() (table []member) {
	if self, _ := os.Readlink("/proc/self"); self != strconv.Itoa(os.Getpid()) {
		return nil
	}
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			if m, found := lookUp(pid); found {
				table = append(table, m)
			}
		}
	}
	return table
}

func lookUp(pid int) (m member, found bool) {
	const state, parent, session, started = 0, 1, 3, 19 // after the name, which may hold anything
	stat, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if len(fields) <= started {
		return m, false
	}
	m.pid, m.zombie = pid, fields[state] == "Z"
	m.parent, _ = strconv.Atoi(fields[parent])
	m.session, _ = strconv.Atoi(fields[session])
	m.started, _ = strconv.ParseInt(fields[started], 10, 64)
	return m, true
}
