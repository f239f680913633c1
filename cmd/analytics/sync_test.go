package main

import (
	"math/rand/v2"
	"testing"
	"time"

	"termlings/lib/app/service"
)

// However syncs of different windows follow one another, none passes over a day
// that was not fetched after it had settled.
func TestOnlySettledDaysArePassedOver(t *testing.T) {
	random, now := rand.New(rand.NewPCG(1, 2)), time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	held := settled{}
	final := map[string]bool{}
	passed := 0
	for range 500 {
		now = now.AddDate(0, 0, []int{0, 1, 1, 5, 40}[random.IntN(5)])
		w := service.Days{From: now.AddDate(0, 0, -[]int{0, 6, 14, 29, 90}[random.IntN(5)]).Format(time.DateOnly), To: now.Format(time.DateOnly)}
		wanted, before := held.wanted(w), now.AddDate(0, 0, -settlingDays).Format(time.DateOnly)
		for _, day := range w.Each() {
			if wanted.Has(day) {
				final[day] = day < before
			} else {
				passed++
				if !final[day] {
					t.Fatalf("%s of %v was passed over, with %v held", day, w, held)
				}
			}
		}
		held = held.after(w, before, nil)
	}
	if passed == 0 {
		t.Error("every day was fetched every time")
	}
}
