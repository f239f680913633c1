//go:build !amd64

package sandbox

// These processors have none of these calls, so the numbers match none.
const (
	sysMkdir = 0x3ffffffc
	sysRmdir = 0x3ffffffd
	sysOpen  = 0x3ffffffe
	sysChmod = 0x3fffffff
)

// olderWrites is renameat, on those that have it.
var olderWrites = []uint32{38}

var olderAttributeCalls []uint32

func (*call) olderShape() shape { return shape{effect: moves, places: []place{{0, 1}, {2, 3}}} }
