package presence

import (
	"cmp"
	"slices"

	"termlings/lib/sys/text"
	"termlings/lib/team/roster"
	"termlings/lib/team/workspace"
)

// A Node is one member's place in the organisation.
type Node struct {
	roster.Member
	Presence
	// Manager is resolved as [roster.Roster.Manager] does.
	Manager string
	// Depth is 0 without a manager who is a member, and for one member of a cycle.
	Depth int
	// Reports are those whose Manager this is.
	Reports []*Node
	// Session is the most recently seen of SessionIDs.
	Session Session
	// Status is zero for a human.
	Status Status
}

// Presence is what charts and briefs say about a member's sessions.
type Presence struct {
	Online           bool     `json:"online"`
	LastSeenAt       int64    `json:"lastSeenAt"`
	SessionIDs       []string `json:"sessionIds"`
	IsCurrentSession bool     `json:"isCurrentSession"`
}

// Chart returns every member by depth, humans first, and then by name, together
// with all live sessions.
func Chart(ws workspace.Dir, caller roster.Caller) (nodes []*Node, sessions []Session, err error) {
	roster, err := roster.Load(ws)
	if err != nil {
		return nil, nil, err
	}
	if sessions, err = Sessions(ws); err != nil {
		return nil, nil, err
	}
	statuses := snapshotOf(ws, roster.Agents, sessions).Statuses
	for i, m := range slices.Concat(roster.Agents, roster.Humans) {
		n := &Node{Member: m, Manager: roster.Manager(m), Depth: -1}
		n.attend(sessions, caller)
		if i < len(statuses) {
			n.Status = statuses[i]
		}
		nodes = append(nodes, n)
	}
	slices.SortStableFunc(nodes, func(a, b *Node) int { return cmp.Or(cmp.Compare(b.Kind, a.Kind), text.Compare(a.Name, b.Name)) })
	link(nodes)
	slices.SortStableFunc(nodes, func(a, b *Node) int { return cmp.Compare(a.Depth, b.Depth) })
	return nodes, sessions, nil
}

func (n *Node) attend(sessions []Session, caller roster.Caller) {
	for _, s := range sessions {
		if n.Kind != roster.Agent || !s.Belongs(n.Member) {
			continue
		}
		if !n.Online {
			n.Online = true
			n.LastSeenAt = s.LastSeenAt
			n.Session = s
		}
		n.SessionIDs = append(n.SessionIDs, s.ID)
		n.IsCurrentSession = n.IsCurrentSession || s.ID == caller.Session
	}
}

func link(nodes []*Node) {
	byAddress := map[string]*Node{}
	for _, n := range nodes {
		byAddress[n.Address()] = n
	}
	for _, n := range nodes {
		if manager := byAddress[n.Manager]; manager != nil {
			manager.Reports = append(manager.Reports, n)
		}
	}
	for _, n := range nodes {
		// Climbing ends at the top, or at a member of the cycle above n.
		for seen := map[*Node]bool{}; n.Depth < 0 && !seen[n] && byAddress[n.Manager] != nil; {
			seen[n], n = true, byAddress[n.Manager]
		}
		n.descend(0)
	}
}

func (n *Node) descend(depth int) {
	if n.Depth < 0 {
		n.Depth = depth
		for _, report := range n.Reports {
			report.descend(depth + 1)
		}
	}
}
