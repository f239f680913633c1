package presence

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"termlings/lib/sys/disk"
	"termlings/lib/team/due"
	"termlings/lib/team/launcher"
	"termlings/lib/team/mail"
	"termlings/lib/team/roster"
	"termlings/lib/team/workspace"
)

// A Status is what is known of one agent at one moment.
type Status struct {
	Agent  string `json:"agent"`
	Name   string `json:"name"`
	Online bool   `json:"online"`
	Typing bool   `json:"typing"`
	State  State  `json:"state"`
	Why    string `json:"why"`
	// Rule and Report are those of the session.
	Rule   Rule   `json:"-"`
	Report string `json:"-"`
	// Since is when the state began, in milliseconds.
	Since int64 `json:"since,omitempty"`
	// Until is when a failed or limited agent is tried again, if it will be.
	Until   int64  `json:"until,omitempty"`
	Session string `json:"sessionId,omitempty"`
	Runtime string `json:"runtime,omitempty"`
	// Refused means that the provider keeps refusing the key or account, which only the operator can mend.
	Refused bool `json:"refused,omitempty"`
	// Held says why mail is not being handed over.
	Held string `json:"held,omitempty"`
	// Paused means that only people's mail reaches it.
	Paused bool `json:"paused,omitempty"`

	// lost means that nobody has stopped it, and no process is left to start it again.
	lost bool
}

// IsUnlinked reports whether the agent waits for the link to its machine to come back.
func (s Status) IsUnlinked() bool { return s.State == Offline && s.Until != 0 }

// WhyHeld says why the agent's mail, if it has any, is still waiting.
func (s Status) WhyHeld() string {
	if !s.Online {
		return "it is offline (" + s.Why + ")"
	}
	return cmp.Or(s.Held, HandingOver)
}

// Story is Why, with what else a person must know: when the agent is tried again, and
// why its mail waits.
func (s Status) Story() string {
	story := s.Why
	if until := time.UnixMilli(s.Until); s.Until != 0 {
		layout := time.TimeOnly
		if time.Until(until) > 12*time.Hour {
			layout = time.DateTime
		}
		story += " (until " + until.Format(layout) + ")"
	}
	switch {
	case s.Paused:
		return story + "; mail from agents is paused until 'termlings inbox " + s.Agent + " --resume'"
	case s.Held != "" && !strings.HasPrefix(s.Held, s.Why):
		return story + "; it has mail waiting: " + s.Held
	}
	return story
}

// Belongs reports whether s is a session of agent.
func (s Session) Belongs(agent roster.Member) bool {
	return s.Slug == agent.Slug || s.Slug == "" && s.DNA == agent.DNA
}

// Sessions returns the live sessions, most recently seen first, and removes the
// files of the others.
func Sessions(ws workspace.Dir) (live []Session, err error) {
	names, err := disk.Files(sessionFolder(ws), ".json")
	for _, name := range names {
		var s Session
		path := filepath.Join(sessionFolder(ws), name+".json")
		_, readErr := disk.ReadJSON(path, &s)
		s.ID = name
		s.LastSeenAt = cmp.Or(s.LastSeenAt, s.JoinedAt)
		switch {
		case readErr != nil || s.LastSeenAt == 0:
			if info, err := os.Stat(path); err == nil && time.Since(info.ModTime()) > sessionLife {
				Withdraw(ws, name)
			}
		case time.Since(time.UnixMilli(s.LastSeenAt)) > sessionLife || s.abandoned(ws):
			Withdraw(ws, name)
		default:
			live = append(live, s)
		}
	}
	slices.SortStableFunc(live, func(a, b Session) int { return cmp.Compare(b.LastSeenAt, a.LastSeenAt) })
	return live, err
}

// abandoned notices a killed launcher long before its session is stale.
func (s Session) abandoned(ws workspace.Dir) bool {
	if s.Slug == "" {
		return false
	}
	pid, running := launcher.Running(ws, s.Slug)
	return !running || pid != s.LauncherPID && time.Since(time.UnixMilli(s.LastSeenAt)) > 2*Heartbeat
}

// A Snapshot is the status of some agents.
type Snapshot struct {
	Statuses []Status
	// Expires is when a status could change though no file in [Paths] does. It
	// is zero if none could.
	Expires time.Time
}

// Paths returns what to watch for changes of status.
func Paths(ws workspace.Dir) []string {
	return append(mail.HistoryPaths(ws), sessionFolder(ws), typingFolder(ws), ws.Path("agents"), launcher.Folder(ws), due.SchedulerMarkPath(ws))
}

// Read returns the status of each of agents, in their order.
func Read(ws workspace.Dir, agents []roster.Member) (Snapshot, error) {
	sessions, err := Sessions(ws)
	return snapshotOf(ws, agents, sessions), err
}

func snapshotOf(ws workspace.Dir, agents []roster.Member, sessions []Session) Snapshot {
	recent := sync.OnceValue(func() []mail.Message {
		messages, _ := mail.Since(ws, time.Now().Add(-typingLife)) // without them, typing just shows sooner
		return messages
	})
	var snapshot Snapshot
	for _, agent := range agents {
		status := Status{Agent: agent.Slug, Name: agent.Name, Paused: mail.Paused(ws, agent.Slug)}
		if i := slices.IndexFunc(sessions, func(s Session) bool { return s.Belongs(agent) }); i < 0 {
			status.offline(ws)
		} else {
			s := sessions[i]
			status.Online = true
			status.Session = s.ID
			status.Runtime = s.Runtime
			status.Rule = s.Rule
			status.Report = s.Report
			status.Since = s.Since
			status.Until = s.Until
			status.Refused = s.Refused
			status.Held = s.Held
			status.State = cmp.Or(s.State, Unknown)
			status.Why = cmp.Or(s.Why, "its session reports no state")
			status.Typing = snapshot.showsTyping(readTyping(ws, s.ID), agent, recent)
			// One missed heartbeat is the first sign of a killed launcher.
			snapshot.expireBy(time.UnixMilli(s.LastSeenAt).Add(Heartbeat + time.Second))
			snapshot.expireBy(time.UnixMilli(s.LastSeenAt).Add(sessionLife))
		}
		snapshot.Statuses = append(snapshot.Statuses, status)
	}
	return snapshot
}

func (s *Snapshot) expireBy(at time.Time) {
	at = at.Add(time.Millisecond)
	if at.After(time.Now()) && (s.Expires.IsZero() || at.Before(s.Expires)) {
		s.Expires = at
	}
}

// Expired returns a channel that is ready at Expires, or never.
func (s Snapshot) Expired() <-chan time.Time {
	if s.Expires.IsZero() {
		return nil
	}
	return time.After(time.Until(s.Expires))
}

func (s *Snapshot) showsTyping(flag typingFlag, agent roster.Member, recent func() []mail.Message) bool {
	staleAt := time.UnixMilli(flag.UpdatedAt).Add(typingLife)
	if !flag.Typing || time.Now().After(staleAt) {
		return false
	}
	s.expireBy(staleAt)
	for _, m := range recent() {
		if m.Is(agent) || m.IsTo(agent) {
			shownFrom := time.UnixMilli(m.TS).Add(afterMessage)
			s.expireBy(shownFrom)
			return flag.UpdatedAt > m.TS && time.Now().After(shownFrom)
		}
	}
	return true
}

func (s *Status) offline(ws workspace.Dir) {
	record, found, _ := launcher.Read(ws, s.Agent)
	s.State = Offline
	s.Rule = ByNoSession
	if record.End != nil {
		s.Since = record.End.At
	}
	switch _, running := launcher.Running(ws, s.Agent); {
	case record.HasCrashed():
		s.State = Failed
		s.Rule = ByCrash
		s.Why = record.End.Crash + "; see 'termlings attach --print " + s.Agent + "'"
		s.Until = record.End.RestartAt
		if record.End.Unlinked && s.Until != 0 {
			s.State = Offline
			s.Why = record.End.Crash
		}
	case running:
		s.Why = "its launcher runs but has given no heartbeat"
	case !found:
		s.Why = "not started"
	case record.End == nil:
		s.Why = whyLost(ws, record)
		s.lost = true
	case record.End.Stopped:
		s.Why = "stopped"
	case record.End.Status == 0:
		s.Why = "exited with status 0"
	default:
		s.Why = fmt.Sprintf("exited with status %d; see 'termlings attach --print %s'", record.End.Status, s.Agent)
	}
}
