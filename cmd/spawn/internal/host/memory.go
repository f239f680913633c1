package host

import (
	"runtime"
	"runtime/debug"
	"time"

	"termlings/lib/team/presence"
)

// worthSweeping is how much must have been allocated since the last sweep. It
// spares a launcher that has done little the collector's own memory.
const worthSweeping = 1 << 20

// A sweeper gives memory back to the system. Left alone, Go keeps a heap of 4 MB
// for good, which is several times what a launcher at rest has in use.
type sweeper struct {
	allocated uint64 // in all, at the last sweep
}

// sweep does so once the terminal has been still for a heartbeat. It is called
// on one, and so costs no waking of its own.
func (s *sweeper) sweep(seen observation) {
	if min(time.Since(seen.inputAt), time.Since(seen.outputAt)) < presence.Heartbeat {
		return
	}
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	if stats.TotalAlloc-s.allocated >= worthSweeping {
		s.allocated = stats.TotalAlloc
		debug.FreeOSMemory()
	}
}
