//go:build !linux

package faults

const (
	opened event = iota
	written
	replaced
	created
	removed
	gone
)

func (w tripwire) arm(int) (disarm func()) { panic("only Linux can watch " + w.path) }
