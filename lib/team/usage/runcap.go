package usage

import (
	"time"

	"termlings/lib/sys/disk"
	"termlings/lib/team/workspace"
)

// A runCap bounds what the team spends from one moment on. It counts only while the
// process that set it lives, so nothing has to take it back after a crash.
type runCap struct {
	Since int64   `json:"since"`
	USD   float64 `json:"usd"`
}

func runCapPath(ws workspace.Dir, suffix string) string {
	return ws.Path("store", "usage", "run-cap"+suffix)
}

// CapRun caps the team's spending since then, beside the workspace's budget, until
// release is called or this process ends.
func CapRun(ws workspace.Dir, since time.Time, usd float64) (release func(), err error) {
	if err := disk.WriteJSON(runCapPath(ws, ".json"), runCap{since.UnixMilli(), usd}, disk.Disposable); err != nil {
		return nil, err
	}
	ownership, err := disk.Own(runCapPath(ws, ".owner"))
	if err != nil {
		return nil, err
	}
	return ownership.Release, nil
}

// RunIsCapped reports whether a cap of [CapRun] holds.
func RunIsCapped(ws workspace.Dir) bool {
	_, held := disk.Owner(runCapPath(ws, ".owner"))
	return held
}

// readRunCap returns the zero cap if none holds.
func readRunCap(ws workspace.Dir) (c runCap, err error) {
	if RunIsCapped(ws) {
		_, err = disk.ReadJSON(runCapPath(ws, ".json"), &c)
	}
	return c, err
}

func (c runCap) holds() bool { return c.Since != 0 }

func (c runCap) counts(r Record) bool { return c.holds() && r.TS >= c.Since }
