package presence

import (
	"termlings/lib/team/due"
	"termlings/lib/team/workspace"
)

// A Trouble is something that keeps the team from going on, and that a person should know of.
type Trouble struct {
	// Agent is empty for the scheduler's.
	Agent string `json:"agent,omitempty"`
	// Kind is blocked, failed, limited, offline, paused, held or scheduler.
	Kind string `json:"kind"`
	Why  string `json:"why"`
	// Until is when it is expected to pass, in milliseconds.
	Until int64 `json:"until,omitempty"`
}

func (t Trouble) String() string {
	switch t.Kind {
	case "scheduler":
		return t.Why
	case "paused", "held":
		return t.Agent + " has its mail " + t.Kind + ": " + t.Why
	}
	return t.Agent + " is " + t.Kind + ": " + t.Why
}

// HandingOver is why mail is held for the moment that it takes to type it.
const HandingOver = "it is being handed over"

// Troubles returns those of some agents, and the scheduler's.
func Troubles(ws workspace.Dir, statuses []Status) (troubles []Trouble) {
	for _, s := range statuses {
		switch {
		case s.State == Blocked || s.State == Failed || s.State == Limited || s.IsUnlinked():
			troubles = append(troubles, Trouble{s.Agent, string(s.State), s.Why, s.Until})
		case s.lost:
			troubles = append(troubles, Trouble{Agent: s.Agent, Kind: string(Offline), Why: s.Why + "; start it with 'termlings spawn " + s.Agent + "'"})
		case (s.State == Idle || s.State == Unknown) && !s.Paused && s.Held != "" && s.Held != HandingOver:
			troubles = append(troubles, Trouble{Agent: s.Agent, Kind: "held", Why: s.Held})
		}
		if s.Paused {
			troubles = append(troubles, Trouble{Agent: s.Agent, Kind: "paused", Why: "only people's mail passes until 'termlings inbox " + s.Agent + " --resume'"})
		}
	}
	if due.SchedulerHasDied(ws) {
		troubles = append(troubles, Trouble{Kind: "scheduler", Why: "the scheduler has died, so nothing timed is sent; start it with 'termlings scheduler start'"})
	}
	return troubles
}
