//go:build !amd64

package sandbox

// These processors have neither call, so the numbers match none.
const (
	sysOpen  = 0x3ffffffe
	sysChmod = 0x3fffffff
)

// olderWrites is renameat, on those that have it.
var olderWrites = []uint32{38}

func olderShape(uint32) shape { return shape{moves, []place{{0, 1}, {2, 3}}} }
