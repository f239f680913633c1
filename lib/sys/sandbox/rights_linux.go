package sandbox

import (
	"runtime"

	"golang.org/x/sys/unix"
)

// How the deputy comes to have no more rights than the sandbox.

type capabilities [2]unix.CapUserData

// capabilitiesOf takes a thread's id, or 0 for this one.
func capabilitiesOf(thread uint32) (has capabilities, err error) {
	err = unix.Capget(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3, Pid: int32(thread)}, &has[0])
	return has, err
}

func (c capabilities) areInEffect() bool { return c[0].Effective|c[1].Effective != 0 }

func (c capabilities) set() error {
	return unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &c[0])
}

func withoutCapabilities(work func() error) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	ours, err := capabilitiesOf(0)
	if err != nil {
		return err
	}
	if ours.areInEffect() {
		lowered := ours
		lowered[0].Effective = 0
		lowered[1].Effective = 0
		if err := lowered.set(); err != nil {
			return err
		}
		defer ours.set()
	}
	return work()
}

// A confinedThread has a sandbox's Landlock rules, and no capability.
type confinedThread struct {
	orders chan func()
	done   chan struct{}
}

func startConfinedThread(ruleset int) (t *confinedThread, err error) {
	t = &confinedThread{make(chan func()), make(chan struct{})}
	go func() {
		runtime.LockOSThread() // for good, so that its confinement ends with it
		for order := range t.orders {
			order()
			t.done <- struct{}{}
		}
	}()
	t.run(func() {
		if err = dropPrivileges(); err == nil {
			err = enterRuleset(ruleset)
		}
	})
	if err != nil {
		t.stop()
		return nil, err
	}
	return t, nil
}

func (t *confinedThread) run(order func()) {
	t.orders <- order
	<-t.done
}

func (t *confinedThread) stop() { close(t.orders) }
