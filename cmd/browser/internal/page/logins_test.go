package page

import (
	"maps"
	"math/rand/v2"
	"testing"
)

func TestMergeMakesBothSidesAlikeButForWhatStays(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	stays := func(key string) bool { return key == "local" }
	var m mirror[int]
	own, profile := map[string]int{}, map[string]int{}
	for step := range 2000 {
		side := []map[string]int{own, profile}[random.IntN(2)]
		key := []string{"a", "b", "local"}[random.IntN(3)]
		side[key] = step
		if random.IntN(3) == 0 {
			delete(side, key)
		}
		wanted, wantedLocal := side[key], profile["local"]
		toOwn, toProfile, next := m.merge(own, profile, stays)
		m, own, profile = next, applied(own, toOwn), applied(profile, toProfile)
		if profile["local"] != wantedLocal || !stays(key) && (own[key] != wanted || profile[key] != wanted) {
			t.Fatalf("step %d changed %s: the context has %v, and the profile %v", step, key, own, profile)
		}
		if !maps.Equal(m.own, own) || !maps.Equal(m.profile, profile) {
			t.Fatalf("step %d: the mirror is %v", step, m)
		}
	}
}
