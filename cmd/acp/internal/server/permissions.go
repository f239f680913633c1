package server

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"termlings/cmd/acp/internal/policy"
	"termlings/lib/sys/diag"
)

func init() {
	fixedCommands = append(fixedCommands, command{
		name: "permissions", hint: "[remove N...|all | allow PREFIX]", description: "List what is allowed without asking, or change that",
		run: permissions, atOnce: true, risky: func(argument string) bool { return strings.HasPrefix(argument, "allow ") },
	})
}

func permissions(_ context.Context, s *session, argument string) (reply, error) {
	gate := s.agent.Gate
	verb, rest, _ := strings.Cut(argument, " ")
	var done string
	var err error
	switch {
	case verb == "":
	case verb == "remove" && rest != "":
		done, err = removeStanding(gate, strings.Fields(rest))
	case verb == "allow" && rest != "":
		var rule policy.Rule
		if rule, err = policy.PrefixRule(rest); err == nil {
			err = gate.Rules.Add(gate.Rules.Project, rule)
		}
	default:
		err = diag.Hint(fmt.Errorf("/permissions does not take %q", argument), "write /permissions remove NUMBER, or /permissions allow PREFIX")
	}
	if err != nil {
		return reply{}, err
	}
	standing, err := gate.Standing()
	return reply{text: done + listStanding(standing)}, err
}

func listStanding(standing []policy.Standing) string {
	if len(standing) == 0 {
		return "There are no rules. An approval offers to make one."
	}
	var list strings.Builder
	for i, s := range standing {
		verdict := "Reject"
		if s.Allow {
			verdict = "Allow"
		}
		fmt.Fprintf(&list, "%d. %s %s (%s)\n", i+1, verdict, quoted(s.What), s.Scope)
	}
	return list.String() + "\n`/permissions remove NUMBER` removes one."
}

func removeStanding(gate *policy.Gate, numbers []string) (done string, err error) {
	standing, err := gate.Standing()
	if err != nil {
		return "", err
	}
	var doomed []policy.Standing
	for _, word := range numbers {
		if n, _ := strconv.Atoi(word); n >= 1 && n <= len(standing) {
			doomed = append(doomed, standing[n-1])
		} else if word == "all" {
			doomed = append(doomed, standing...)
		} else {
			return "", diag.Hint(fmt.Errorf("there is no rule %q", word), "/permissions lists them by number")
		}
	}
	for _, s := range doomed {
		if err := s.Remove(); err != nil {
			return "", err
		}
		done += "Removed " + quoted(s.What) + ".\n"
	}
	return done + "\n", nil
}
