package disk

import (
	"os"
	"sync"
	"syscall"
)

// An Ownership marks this process as the only one doing some lasting job. The
// kernel ends it with the process, and [Owner] can name its holder without
// getting in its way.
//
// It is a POSIX record lock, which a process loses by closing any descriptor
// of the file: the holder must never call Own on the same path again.
type Ownership struct{ file *os.File }

// owned has the paths of this process's jobs, which [Owner] must not open.
var owned sync.Map

// Own takes the job that path stands for, or fails with [ErrLocked].
func Own(path string) (*Ownership, error) {
	file, err := create(path, os.O_RDWR)
	if err != nil {
		return nil, err
	}
	if err = syscall.FcntlFlock(file.Fd(), syscall.F_SETLK, &syscall.Flock_t{Type: syscall.F_WRLCK}); err != nil {
		file.Close()
		if err == syscall.EAGAIN || err == syscall.EACCES {
			return nil, ErrLocked
		}
		return nil, pathError("lock", path, err)
	}
	owned.Store(path, true)
	return &Ownership{file}, nil
}

// Renew takes the job again if somebody has deleted its file.
func (o *Ownership) Renew() error {
	if isAt(o.file, o.file.Name()) {
		return nil
	}
	fresh, err := Own(o.file.Name())
	if err == nil {
		o.file.Close()
		*o = *fresh
	}
	return err
}

// Release gives up the job.
func (o *Ownership) Release() {
	o.file.Close()
	owned.Delete(o.file.Name())
}

// Owner reports whether a process holds the job at path, and which. The id is 0
// if that process cannot be seen from here.
func Owner(path string) (pid int, held bool) {
	if _, isOurs := owned.Load(path); isOurs {
		return os.Getpid(), true
	}
	file, err := os.Open(path)
	if err != nil {
		return 0, false
	}
	defer file.Close()
	probe := syscall.Flock_t{Type: syscall.F_RDLCK}
	if syscall.FcntlFlock(file.Fd(), syscall.F_GETLK, &probe) != nil || probe.Type == syscall.F_UNLCK {
		return 0, false
	}
	return max(int(probe.Pid), 0), true
}
