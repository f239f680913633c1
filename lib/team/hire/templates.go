package hire

import (
	"embed"
	"fmt"

	"termlings/lib/team/roster"
)

// Each file is a SOUL.md without name and DNA, which are drawn on installation.
//
//go:embed roles/*.md
var roles embed.FS

// A Template is one ready-made team.
type Template struct {
	ID, Name, Description string

	slugs []string
}

// Templates returns every template. The first is the default.
func Templates() []Template {
	return []Template{
		{"startup-team", "Startup team", "a product manager, designer, developer, marketer and support",
			[]string{"pm", "designer", "developer", "growth", "support"}},
		{"executive-team", "Executive team", "five executives who can each add agents of their own",
			[]string{"ceo", "cto", "cpo", "cmo", "cfo"}},
		{"personal-assistant", "Personal assistant", "one assistant who can add helpers",
			[]string{"personal-assistant"}},
	}
}

// Agents returns the template's agents, the leader first, without name and DNA.
func (t Template) Agents() []roster.Member {
	agents := make([]roster.Member, len(t.slugs))
	for i, slug := range t.slugs {
		path := "roles/" + slug + ".md"
		data, _ := roles.ReadFile(path)
		agent, err := roster.Parse(path, data, roster.Agent, slug)
		if err != nil {
			panic(fmt.Sprintf("built-in role: %v", err))
		}
		agent.Name, agent.DNA = "", ""
		agents[i] = agent
	}
	return agents
}
