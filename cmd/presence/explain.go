package main

import (
	"cmp"
	"strings"

	"termlings/lib/team/gate"
	"termlings/lib/team/presence"
)

type explainInput struct {
	Slug string `cli:"slug,arg,required" alias:"agent" names:"agent" help:"the agent"`
}

type explanation struct {
	presence.Status
	Rule    presence.Rule `json:"rule"`
	Meaning string        `json:"meaning"`
	Report  string        `json:"report,omitempty"`
}

func explain(c *gate.Call, in explainInput) error {
	snapshot, err := read(c, []string{in.Slug})
	if err != nil {
		return err
	}
	s := snapshot.Statuses[0]
	e := explanation{s, s.Rule, cmp.Or(s.Rule.Meaning(), "its session file names no rule"), s.Report}
	return c.Print(e, func() {
		rows := [][]any{{"state", styled(s)}, {"why", s.Story()}, {"rule", strings.TrimPrefix(string(e.Rule)+": ", ": ") + e.Meaning}}
		if s.Online {
			rows = append(rows, []any{"runtime", s.Runtime}, []any{"last report", cmp.Or(e.Report, "none")})
		}
		c.Table(nil, rows)
	})
}
