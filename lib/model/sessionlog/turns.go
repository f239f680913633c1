package sessionlog

import (
	"slices"

	"termlings/lib/model/conversation"
)

// Turns follows a log, to tell where its turns begin and which have been rewound.
type Turns struct {
	events  int
	running bool
	starts  []int // of the turns that are part of the conversation
	rewound []stretch
}

// A stretch is the events of a log from one place up to another.
type stretch struct{ from, to int }

// Add takes the log's next event, and reports whether that begins a turn.
func (t *Turns) Add(event Event) (begins bool) {
	t.events++
	switch {
	case event.Kind == KindState:
		t.running = event.State == Running || event.State == Waiting
	case event.Kind == KindRewind && event.Rewind != nil:
		if kept := event.Rewind.Kept; kept >= 0 && kept < len(t.starts) {
			t.rewound = append(t.rewound, stretch{t.starts[kept], t.events})
			t.starts = t.starts[:kept]
		}
	case event.Kind == KindMessage && event.Message != nil && event.Message.Role == conversation.RoleUser && !t.running:
		t.starts = append(t.starts, t.events)
		return true
	}
	return false
}

// Running reports whether the latest turn has not ended.
func (t Turns) Running() bool { return t.running }

// Rewound reports whether the event at that place in the log, counted from 1, has
// been taken out of the conversation.
func (t Turns) Rewound(event int) bool {
	return slices.ContainsFunc(t.rewound, func(s stretch) bool { return s.from <= event && event < s.to })
}
