package holder

import (
	"slices"
	"testing"

	"termlings/cmd/browser/internal/page"
	"termlings/cmd/browser/internal/store"
	"termlings/lib/app/browser"
	"termlings/lib/sys/disk"
	"termlings/lib/team/activity"
	"termlings/lib/team/workspace"
)

func TestPresenceFollowsSessions(t *testing.T) {
	ws := workspace.Dir(t.TempDir())
	disk.Write(browser.LockPath(ws), nil, disk.Disposable)
	h := &holder{ws: ws, members: map[string]*member{}}
	first, second := store.Actor{SessionID: "tl-1", AgentSlug: "ada"}, store.Actor{SessionID: "tl-2", AgentSlug: "ada"}
	h.seen(store.Actor{}, Click, page.Info{})
	h.seen(first, Navigate, page.Info{})
	h.seen(first, Click, page.Info{})
	h.rest(h.member(first))
	h.seen(second, Read, page.Info{})

	var got []string
	presences, _ := store.Presences(ws)
	for _, p := range presences {
		got = append(got, p.SessionID+" "+p.LastAction+" "+p.Status)
	}
	for entry := range disk.ReadLog[activity.Entry](ws.Path("store", "activity", "all.jsonl")) {
		got = append(got, entry.Kind)
	}
	if wanted := []string{"tl-1 click closed", "tl-2 extract active", "presence-opened", "presence-idle", "presence-closed", "presence-opened"}; !slices.Equal(got, wanted) {
		t.Errorf("got %q", got)
	}
}
