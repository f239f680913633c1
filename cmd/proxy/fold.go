package main

import (
	"cmp"
	"slices"

	"termlings/cmd/proxy/internal/netlog"
)

// A row is the latest of the entries that went the same way, and all their agents.
type row struct {
	netlog.Entry
	agents []string
}

// fold keeps the hosts that runtimes try at each start from burying the rest.
// Entries and rows have the oldest first.
func fold(entries []netlog.Entry) (rows []row) {
	places := map[netlog.Entry]int{}
	for _, e := range slices.Backward(entries) {
		kind := netlog.Entry{Host: e.Host, Port: e.Port, Outcome: e.Outcome, Why: e.Why}
		place, seen := places[kind]
		if !seen {
			place = len(rows)
			places[kind] = place
			rows = append(rows, row{Entry: e})
		}
		agent := cmp.Or(e.Agent, "-")
		if at, listed := slices.BinarySearch(rows[place].agents, agent); !listed {
			rows[place].agents = slices.Insert(rows[place].agents, at, agent)
		}
	}
	slices.Reverse(rows)
	return rows
}
