package proc

import (
	"bytes"
	"os"
	"strconv"
)

// IsStopped reports whether a signal, such as SIGSTOP, has stopped a process.
func IsStopped(pid int) bool {
	stat, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	return bytes.HasPrefix(stat[bytes.LastIndexByte(stat, ')')+1:], []byte(" T "))
}
