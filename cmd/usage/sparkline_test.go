package main

import "testing"

func TestASparklineTellsLittleFromNothing(t *testing.T) {
	if got := sparkline([]int64{0, 1, 400, 700, 0}); got != "·▁▅█·" {
		t.Errorf("got %s", got)
	}
}
