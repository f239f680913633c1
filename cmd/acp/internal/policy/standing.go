package policy

import (
	"cmp"
	"slices"

	"termlings/lib/sys/diag"
	"termlings/lib/team/workspace"
)

// A Standing answer is one that spares the user a question.
type Standing struct {
	Scope  string // for how long
	Allow  bool
	What   string
	Remove func() error
}

// Standing returns the project's rules, the session's, and the answers that last
// while it is open.
func (g *Gate) Standing() (all []Standing, err error) {
	for _, file := range []RuleFile{g.Rules.Project, g.Rules.Session} {
		rules, err := file.Load()
		if err != nil {
			return nil, diag.Hint(err, "mend or remove the file")
		}
		scope := "this session"
		if file == g.Rules.Project {
			scope = "this project"
		}
		for _, rule := range rules {
			all = append(all, Standing{Scope: scope, Allow: true, What: rule.String(), Remove: func() error {
				g.forget(subject{host: rule.Host})
				return file.update(g.Rules.Top, func(rules []Rule) []Rule { return slices.DeleteFunc(rules, rule.same) })
			}})
		}
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	var open []Standing
	add := func(about subject, allow bool) {
		open = append(open, Standing{Scope: "until the session is closed", Allow: allow, What: about.String(), Remove: func() error {
			g.forget(about)
			return nil
		}})
	}
	for about, answer := range g.answers {
		add(about, answer.Allow)
	}
	for _, path := range g.shown {
		if _, listed := g.answers[reading(path)]; !listed {
			add(reading(path), true)
		}
	}
	slices.SortFunc(open, func(a, b Standing) int { return cmp.Compare(a.What, b.What) })
	return append(all, open...), nil
}

func (g *Gate) forget(about subject) {
	g.mu.Lock()
	defer g.mu.Unlock()
	delete(g.answers, about)
	delete(g.turnHosts, about.host)
	g.shown = slices.DeleteFunc(g.shown, func(path string) bool { return reading(path) == about })
}

func reading(path string) subject { return subject{target: path, command: "read"} }

func (s subject) String() string {
	switch {
	case s.host != "":
		return Rule{Host: s.host}.String()
	case s == reading(s.target):
		return "reading " + s.target
	case s.target == workspace.Name:
		return "commands that can reach " + s.target
	case s.command == "":
		return "writing " + s.target
	case s.task != "":
		return s.command + " (typed into " + s.task + ")"
	case s.workdir != "":
		return s.command + " (in " + s.workdir + ")"
	}
	return s.command
}
