package server

import (
	"slices"
	"testing"

	"termlings/lib/proto/acp"
	"termlings/lib/sys/disk"
)

func TestAnAsideBeginsAsTheTurnsRequestsDo(t *testing.T) {
	r := newRig(t, Options{})
	r.initialize(acp.ClientCapabilities{})
	id := r.newSession()
	r.prompt(id, `CALL list {}`, "NEXT", "SAY listed")
	turn := r.asked()
	r.said(id)
	r.prompt(id, "/btw why?", "SAY because")
	aside := r.asked()
	if aside.System != turn.System || !slices.Equal(aside.Tools, turn.Tools) || !slices.Equal(aside.History[:len(turn.History)], turn.History) {
		t.Errorf("the turn sent %q, and the aside %q", turn.History, aside.History)
	}
	r.has(r.said(id), "because")

	r.prompt(id, "/btw and now?", `CALL write {"path":"made","content":""}`, "SAY in words")
	if len(r.asked().Tools) > 0 || disk.Exists(r.dir+"/made") {
		t.Error("a call was not answered by asking again without tools")
	}
	r.has(r.said(id), "in words")
}
