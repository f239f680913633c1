package proc

import "golang.org/x/sys/unix"

// IsStopped reports whether a signal, such as SIGSTOP, has stopped a process.
func IsStopped(pid int) bool {
	const stopped = 4 // SSTOP
	process, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	return err == nil && process.Proc.P_stat == stopped
}
