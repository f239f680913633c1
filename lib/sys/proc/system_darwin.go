package proc

import (
	"syscall"

	"golang.org/x/sys/unix"
)

func adoptOrphans() bool { return false }

func prepareParent(*syscall.SysProcAttr) error { return nil }

func keepDescriptors() error { return keepListedDescriptors() }

func processTable() (table []member) {
	processes, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	for i := range processes {
		table = append(table, memberOf(&processes[i]))
	}
	return table
}

func lookUp(pid int) (m member, found bool) {
	process, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return m, false
	}
	return memberOf(process), true
}

func memberOf(process *unix.KinfoProc) member {
	const zombie = 5 // SZOMB
	pid := int(process.Proc.P_pid)
	session, _ := unix.Getsid(pid)
	return member{identity{pid, process.Proc.P_starttime.Nano()}, int(process.Eproc.Ppid), session, process.Proc.P_stat == zombie}
}
