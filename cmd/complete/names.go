package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os/exec"
	"slices"

	"termlings/lib/sys/jsonx"
	"termlings/lib/team/apps"
)

// ask returns what a tool prints. A failure just leaves nothing to offer.
func ask(tool string, args ...string) []byte {
	argv, err := apps.Argv(tool, args...)
	if err != nil {
		return nil
	}
	out, _ := exec.Command(argv[0], argv[1:]...).Output()
	return bytes.TrimSpace(out)
}

// names returns the things of one kind that exist now.
func names(kind string) (all []candidate) {
	var list []byte
	switch kind {
	case "command":
		list = ask("help", "--json")
	case "page":
		return append(names("command"), names("topic")...)
	case "topic":
		list = ask("help", "--topics", "--json")
	case "target":
		return append(names("agent"), candidate{"human:default", "the operator"})
	case "agent":
		list = fmt.Appendf(nil, "[%s]", bytes.ReplaceAll(ask("presence", "--json"), []byte("\n"), []byte(",")))
	case "task", "request":
		list = ask(kind, "list", "--json")
	case "event":
		list = ask("calendar", "list", "--json")
	case "session":
		list = ask("sessions", "list", "--json")
	case "template":
		list = catalogue().Teams
	case "role":
		list = catalogue().Agents
	case "design-template":
		list = ask("design", "templates", "--json")
	case "permission-mode":
		return []candidate{{Word: "default"}, {Word: "plan"}, {Word: "full_control"}}
	case "sandbox-type":
		return []candidate{{Word: "auto"}, {Word: "bwrap"}, {Word: "landlock"}, {Word: "seatbelt"}}
	}
	var listed []struct {
		ID       string `json:"id"`
		Agent    string `json:"agent"`
		Name     string `json:"name"`
		Title    string `json:"title"`
		Question string `json:"question"`
		VarName  string `json:"varName"`
		Summary  string `json:"summary"`
	}
	jsonx.Unmarshal(list, &listed)
	for _, one := range listed {
		all = append(all, candidate{cmp.Or(one.ID, one.Agent, one.Name), cmp.Or(one.Title, one.Question, one.VarName, one.Summary, one.Name)})
	}
	return all
}

func catalogue() (lists struct {
	Teams  json.RawMessage `json:"teams"`
	Agents json.RawMessage `json:"agents"`
}) {
	jsonx.Unmarshal(ask("agents", "list", "--json"), &lists)
	return lists
}

// readyMade returns what "agents install" takes. A name has team: or agent: before
// it if qualified is set, or if it is both a team's and an agent's.
func readyMade(qualified bool) (all []candidate) {
	teams, roles := names("template"), names("role")
	add := func(prefix string, these, others []candidate) {
		for _, one := range these {
			if qualified || slices.ContainsFunc(others, func(other candidate) bool { return other.Word == one.Word }) {
				one.Word = prefix + one.Word
			}
			all = append(all, one)
		}
	}
	add("team:", teams, roles)
	add("agent:", roles, teams)
	return all
}
