package prompt

import (
	"cmp"
	"strings"

	"termlings/lib/sys/text"
	"termlings/lib/team/roster"
)

// managerOf returns an address that mail can reach: the operator's, if
// reports_to names nobody else on the team.
func managerOf(team roster.Roster, agent roster.Member) string {
	if address := team.Manager(agent); address != agent.Address() && team.Has(address) {
		return address
	}
	return roster.OperatorAddress
}

// identity says who the agent is in at most room bytes, by shortening the
// longest of its descriptions. Addresses are never cut.
func identity(agent roster.Member, manager string, room int) string {
	const shortest = 12
	var labels, values []string
	for _, field := range [][2]string{
		{"Name", agent.Name}, {"Title", cmp.Or(agent.Title, agent.TitleShort)}, {"Role", agent.Role}, {"Team", agent.Team},
	} {
		if value := defuse(text.Line(field[1])); value != "" {
			labels = append(labels, field[0])
			values = append(values, value)
		}
	}
	addresses := defuse("You are " + agent.Address() + ". Your manager is " + manager + ".")
	for limit := room; ; limit-- {
		out := addresses
		for i, label := range labels {
			out += "\n" + label + ": " + clip(values[i], max(limit, shortest))
		}
		if len(out) <= room || limit <= shortest {
			return out
		}
	}
}

// clip shortens s to at most limit bytes, between whole characters.
func clip(s string, limit int) string {
	const mark = "…"
	if len(s) <= limit {
		return s
	}
	end := 0
	for {
		character, _ := text.Next(s[end:])
		if end+len(character)+len(mark) > limit {
			return strings.TrimRight(s[:end], " ") + mark
		}
		end += len(character)
	}
}
