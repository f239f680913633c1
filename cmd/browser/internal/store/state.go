package store

import (
	"cmp"
	"time"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/jsonx"
	"termlings/lib/team/roster"
	"termlings/lib/team/workspace"
)

// Process is process.json. It only reports: a lock says whether the browser runs.
type Process struct {
	PID         int    `json:"pid"`  // of the holder
	Port        int    `json:"port"` // always 0
	Status      string `json:"status"`
	StartedAt   int64  `json:"startedAt" jsonx:"truncate"`
	Shared      bool   `json:"sharedForDocker"`
	ProfilePath string `json:"profilePath"`
	Mode        string `json:"mode"`
	Program     string `json:"program,omitempty"`
	Headed      bool   `json:"headed"`
	Sandboxed   bool   `json:"sandboxed"`
}

// ReadProcess returns process.json, if it can be read.
func ReadProcess(ws workspace.Dir) (p Process) {
	disk.ReadJSON(Path(ws, "process.json"), &p) // the next start writes it afresh
	return Process{p.PID, 0, p.Status, p.StartedAt, false, p.ProfilePath, "cdp", p.Program, p.Headed, p.Sandboxed}
}

// WriteProcess replaces process.json.
func WriteProcess(ws workspace.Dir, p Process) error {
	p.Mode = "cdp"
	return disk.WriteJSON(Path(ws, "process.json"), p, disk.Disposable)
}

// An Actor is who did something. The operator is the zero value.
type Actor struct {
	SessionID string `json:"sessionId,omitempty"`
	AgentName string `json:"agentName,omitempty"`
	AgentSlug string `json:"agentSlug,omitempty"`
	AgentDNA  string `json:"agentDna,omitempty"`
}

// ActorOf returns the actor that a caller is.
func ActorOf(c roster.Caller) Actor {
	if !c.IsAgent() {
		return Actor{}
	}
	return Actor{c.Session, c.Name, c.Slug, c.DNA}
}

// IsAgent reports whether a is not the operator.
func (a Actor) IsAgent() bool { return a.AgentSlug != "" }

// Address returns agent:SLUG or the operator's address.
func (a Actor) Address() string {
	if !a.IsAgent() {
		return roster.OperatorAddress
	}
	return "agent:" + a.AgentSlug
}

// An Owner says which tab is somebody's own.
type Owner struct {
	TabID     string `json:"tabId"`
	UpdatedAt int64  `json:"updatedAt" jsonx:"truncate"`
	Actor
}

// Presence is what one session of an agent last did in the browser.
type Presence struct {
	Version int `json:"version"`
	Actor
	TabID        string       `json:"tabId,omitempty"`
	URL          string       `json:"url,omitempty"`
	Status       string       `json:"status"` // active, idle or closed
	Active       bool         `json:"active"`
	StartedAt    int64        `json:"startedAt" jsonx:"truncate"`
	LastSeenAt   int64        `json:"lastSeenAt" jsonx:"truncate"`
	LastAction   string       `json:"lastAction"`
	LastActionAt int64        `json:"lastActionAt" jsonx:"truncate"`
	IdleAt       int64        `json:"idleAt,omitempty" jsonx:"truncate"`
	EndedAt      int64        `json:"endedAt,omitempty" jsonx:"truncate"`
	EndReason    string       `json:"endReason,omitempty"`
	Unknown      jsonx.Object `json:",unknown"`
}

func presencePath(ws workspace.Dir, p Presence) (string, error) {
	return disk.Child(Path(ws, "agents"), cmp.Or(p.SessionID, p.AgentSlug), ".json")
}

// WritePresence stores p under its session, or its slug if it has none.
func WritePresence(ws workspace.Dir, p Presence) error {
	path, err := presencePath(ws, p)
	if err != nil {
		return err
	}
	p.Version, p.Active = 2, p.Status == "active"
	return disk.WriteJSON(path, p, disk.Disposable)
}

// Presences returns the records of agents' sessions.
func Presences(ws workspace.Dir) ([]Presence, error) { return readAll[Presence](Path(ws, "agents")) }

// readAll returns the records in a folder. A damaged one costs a warning.
func readAll[T any](folder string) (records []T, err error) {
	names, err := disk.Files(folder, ".json")
	for _, name := range names {
		var record T
		if found, err := disk.ReadJSON(folder+"/"+name+".json", &record); err != nil {
			diag.Warnf("skipped %v", err)
		} else if found {
			records = append(records, record)
		}
	}
	return records, err
}

// Sweep ends the presences and invites of a browser that has gone, and removes
// those that ended a week ago. What it cannot change does no harm.
func Sweep(ws workspace.Dir) {
	now, old := time.Now().UnixMilli(), time.Now().Add(-kept).UnixMilli()
	presences, _ := Presences(ws)
	for _, p := range presences {
		if path, err := presencePath(ws, p); err == nil && p.LastSeenAt < old {
			disk.Remove(path)
		} else if p.Status != "closed" {
			p.Status = "closed"
			p.EndedAt = now
			p.EndReason = "browser-ended"
			WritePresence(ws, p)
		}
	}
	invites, _ := Invites(ws)
	for _, invite := range invites {
		if path, err := invitePath(ws, invite.ID); err == nil && invite.UpdatedAt < old {
			disk.Remove(path)
		} else if invite.Status != Left {
			Leave(ws, invite.ID)
		}
	}
}

// An Event is a line of history.
type Event struct {
	TS int64 `json:"ts" jsonx:"truncate"`
	Actor
	Command string   `json:"command"`
	Args    []string `json:"args"`
	Result  string   `json:"result"` // success, error or timeout
	Error   string   `json:"error,omitempty"`
	TabID   string   `json:"tabId,omitempty"`
}

// Record adds an event to the history.
func Record(ws workspace.Dir, e Event) error {
	e.TS = time.Now().UnixMilli()
	return disk.Append(Path(ws, "history", "all.jsonl"), e)
}
