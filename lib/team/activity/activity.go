// Package activity owns the feed of what happened in a workspace.
package activity

import (
	"cmp"
	"strings"
	"time"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/jsonx"
	"termlings/lib/team/roster"
	"termlings/lib/team/workspace"
)

// An Entry is one line of the feed.
type Entry struct {
	TS   int64  `json:"ts" jsonx:"truncate"`
	App  string `json:"app"`
	Kind string `json:"kind"`
	Text string `json:"text"`
	// Level is summary (the default) or detail.
	Level string `json:"level"`
	// Surface is both (the default), feed or thread.
	Surface        string `json:"surface"`
	ActorSessionID string `json:"actorSessionId,omitempty"`
	ActorName      string `json:"actorName,omitempty"`
	ActorSlug      string `json:"actorSlug,omitempty"`
	ActorDNA       string `json:"actorDna,omitempty"`
	ThreadID       string `json:"threadId,omitempty"`
	// Result is success, error, timeout or empty.
	Result string `json:"result,omitempty"`
	// Meta is a struct of the app's own.
	Meta    any          `json:"meta,omitempty"`
	Unknown jsonx.Object `json:",unknown"`
}

// Log adds what actor did to the feed. The deed itself is already stored, so a
// failure here is only a warning.
func Log(ws workspace.Dir, actor roster.Caller, e Entry) {
	e.TS = time.Now().UnixMilli()
	e.Level = cmp.Or(e.Level, "summary")
	e.Surface = cmp.Or(e.Surface, "both")
	e.ActorName = actor.Name
	if actor.IsAgent() {
		e.ActorSessionID = actor.Session
		e.ActorSlug = actor.Slug
		e.ActorDNA = actor.DNA
		e.ThreadID = actor.Address()
	}
	if err := disk.Append(feedPath(ws), e); err != nil {
		diag.Warnf("not added to the activity feed: %v", err)
	}
}

// WithoutID drops the id from a text such as "claimed task task_1_a: Title", since only
// scripts need it. The title stays as it was written.
func WithoutID(text string) string {
	deed, title, hasTitle := strings.Cut(text, ": ")
	space := strings.LastIndex(deed, " ")
	for _, prefix := range []string{" task_", " event_", " req-"} {
		if hasTitle && space >= 0 && strings.HasPrefix(deed[space:], prefix) {
			return deed[:space] + ": " + title
		}
	}
	return text
}
