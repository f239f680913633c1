package main

import "golang.org/x/sys/unix"

// openOverlay takes the first step towards an overlay that is mounted nowhere.
func openOverlay() {
	_, err := unix.Fsopen("overlay", unix.FSOPEN_CLOEXEC)
	check(err)
}
