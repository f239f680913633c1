package server

import (
	"fmt"
	"strings"
	"testing"

	"termlings/lib/model/modelconfig"
	"termlings/lib/proto/acp"
	"termlings/lib/sys/disk"
)

func TestCost(t *testing.T) {
	t.Setenv("ANTHROPIC_API_KEY", "made-up")
	r := rigWith(t, Options{}, acp.Flags{Model: "anthropic/house"}, 0)
	// Only a token written to the cache costs anything: one dollar.
	prices := `{"version":1,"prices":{"house":{"input":0,"output":0,"cacheWrite":1000000}}}`
	if err := disk.Write(modelconfig.ConfigPath(), []byte(prices), disk.Disposable); err != nil {
		t.Fatal(err)
	}
	r.initialize(acp.ClientCapabilities{})
	id := r.newSession()
	turn := func(lines ...string) acp.TurnUsage {
		var response acp.PromptResponse
		if err := r.send(id, lines...).Wait(t.Context(), &response); err != nil {
			t.Fatal(err)
		}
		return *response.Meta.Usage
	}
	shown := func() string {
		r.prompt(id, "/status")
		_, rest, _ := strings.Cut(r.said(id), "- Cost: ")
		cost, _, _ := strings.Cut(rest, "\n")
		return cost
	}
	used := turn(delegate("", "SAY from the child"))
	if used.Requests < 3 || used.CacheWrite == 0 || used.Cost == nil || *used.Cost != float64(used.CacheWrite) {
		t.Fatalf("the turn used %+v", used)
	}
	total := fmt.Sprintf("$%d.00", used.CacheWrite)
	r.call(acp.MethodClose, acp.SessionRef{SessionID: id}, nil)
	r.call(acp.MethodResume, acp.SessionRequest{SessionID: id, Dir: r.dir}, nil)
	r.has(shown(), total)
	r.prompt(id, "/btw SAY a side question costs too")
	if got := shown(); got == total || got[0] != '$' {
		t.Errorf("after a side question the cost is %s", got)
	}
	r.call(acp.MethodSetOption, acp.SetOptionRequest{SessionID: id, ConfigID: "model", Value: "openai-compatible/unpriced"}, nil)
	if used := turn("SAY hello"); used.Cost != nil {
		t.Errorf("a model without a price cost %v", *used.Cost)
	}
	r.has(shown(), "unknown")
}
