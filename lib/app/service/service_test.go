package service

import (
	"errors"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"termlings/lib/sys/disk"
	"termlings/lib/team/workspace"
)

func TestWindows(t *testing.T) {
	for _, c := range []struct {
		label, today string
		want         window
	}{
		{"30d", "2026-12-25", window{"30d", Days{"2026-11-26", "2026-12-25", "2026-10-27", "2026-11-25"}}},
		{" 01D", "2028-03-01", window{"1d", Days{"2028-03-01", "2028-03-01", "2028-02-29", "2028-02-29"}}},
		{"1m", "2027-03-31", window{"1m", Days{"2027-03-01", "2027-03-31", "2027-01-29", "2027-02-28"}}},
	} {
		today, _ := time.Parse(time.DateOnly, c.today)
		if got, err := parseWindow(c.label, today); got != c.want || err != nil {
			t.Errorf("%q on %s: %v, %v", c.label, c.today, got, err)
		}
	}
	for _, label := range []string{"", "0d", "7", "d", "7w", "7dm", "-1d", "+1d", "121m", "../1d"} {
		if _, err := parseWindow(label, time.Now()); err == nil {
			t.Errorf("took %q", label)
		}
	}
}

func TestFigures(t *testing.T) {
	for got, want := range map[string]string{
		Number(24000, 0): "24,000", Number(-5, 2): "-0.05", Number(123456789, 3): "123,456.789", Number(0, 2): "0.00",
		Sparkline([]float64{0, 1, 500, 1000}): "▁▂▅█", Sparkline([]float64{0, 0}): "▁▁", Sparkline([]float64{-4, 0, 3}): "▁▅█",
	} {
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 1000 {
		n := random.Int64() >> random.IntN(63) * int64(1-2*random.IntN(2))
		written := Number(n, random.IntN(4))
		if back, _ := strconv.ParseInt(strings.NewReplacer(",", "", ".", "").Replace(written), 10, 64); back != n {
			t.Fatalf("%d became %s", n, written)
		}
	}
}

func TestACommitIsWholeOrNothing(t *testing.T) {
	ws := workspace.Dir(t.TempDir())
	open := func(work func(*Store)) {
		if err := use(ws, "shop", nil, func(s *Store) error { work(s); return nil }); err != nil {
			t.Fatal(err)
		}
	}
	open(func(s *Store) {
		s.Stage("a.json", 1)
		s.StageRecord("things", "../b", 2)
		if s.commit() == nil || disk.Exists(s.Path("a.json")) {
			t.Error("a bad id did not stop the commit")
		}
	})
	open(func(s *Store) { // a file in the folder's place cuts this commit short
		s.Stage("a.json", 1)
		s.StageRecord("reports", "rpt_20270101_7d", Header{Window: "7d"})
		os.WriteFile(s.Path("reports"), nil, 0o666)
		if s.commit() == nil {
			t.Error("the commit was not cut short")
		}
		os.Remove(s.Path("reports"))
	})
	open(func(s *Store) {
		var report Header
		if err := s.Report("7d", "", &report); err != nil || report.Window != "7d" || !disk.Exists(s.Path("a.json")) {
			t.Errorf("the next reader got %v, %v", report, err)
		}
		if err := s.Report("17d", "", &report); !errors.Is(err, errNeverSynced) {
			t.Errorf("another window gave %v", err)
		}
	})
}
