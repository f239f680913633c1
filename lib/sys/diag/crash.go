package diag

import "sync/atomic"

var beforeCrash atomic.Pointer[func()]

// BeforeCrash sets what [Crash] runs, such as restoring a terminal. Nil clears it.
func BeforeCrash(tidy func()) { beforeCrash.Store(&tidy) }

// Crash, deferred by a goroutine, tidies up before its panic ends the program,
// which would run no other goroutine's deferred calls.
func Crash() {
	if cause := recover(); cause != nil {
		if tidy := beforeCrash.Swap(nil); tidy != nil && *tidy != nil {
			(*tidy)()
		}
		panic(cause)
	}
}
