package usage

import (
	"path/filepath"
	"testing"
	"time"

	"termlings/lib/sys/ids"
	"termlings/lib/team/workspace"
)

func TestARunsCapOutlastsMidnightAndNotItsHolder(t *testing.T) {
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	ws := workspace.Dir(filepath.Join(t.TempDir(), "store-of-a-team"))
	now := time.Now()
	spend := func(ago time.Duration, usd float64) {
		sync, err := Append(ws, Record{ID: ids.Hex(8), TS: now.Add(-ago).UnixMilli(), Agent: "ada", CostUSD: &usd})
		if err != nil {
			t.Fatal(err)
		}
		sync()
	}
	spend(31*time.Hour, 100)
	spend(29*time.Hour, 2)
	release, err := CapRun(ws, now.Add(-30*time.Hour), 3)
	if err != nil {
		t.Fatal(err)
	}
	meter := NewMeter(ws)
	if limit := meter.Check("bob"); limit != nil {
		t.Fatalf("limited below the cap: %v", limit)
	}
	spend(0, 1)
	if limit := meter.Check("bob"); limit == nil || limit.Reason != "the run has spent $3.00 of its $3.00" {
		t.Fatalf("at the cap: %v", limit)
	}
	release()
	if limit := meter.Check("bob"); limit != nil {
		t.Fatalf("limited after the run: %v", limit)
	}
}
