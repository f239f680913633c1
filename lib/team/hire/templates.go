package hire

import (
	"embed"
	"fmt"
	"strings"

	"termlings/lib/team/roster"
)

// Each file is a SOUL.md without name and DNA, which are drawn on installation.
//
//go:embed roles/*.md
var roles embed.FS

// A Template is one ready-made team.
type Template struct {
	ID, Name, Description string

	slugs    []string
	reviewer string
}

// Code is the id of the template for a repository that has source code.
const Code = "code"

// Templates returns every template. The first is the default, where [Code] is not.
func Templates() []Template {
	return []Template{
		{ID: "startup-team", Name: "Startup team", Description: "a product manager, designer, developer, marketer and support",
			slugs: []string{"pm", "designer", "developer", "growth", "support"}},
		{ID: "executive-team", Name: "Executive team", Description: "five executives who can each add agents of their own",
			slugs: []string{"ceo", "cto", "cpo", "cmo", "cfo"}},
		{ID: "personal-assistant", Name: "Personal assistant", Description: "one assistant who can add helpers",
			slugs: []string{"personal-assistant"}},
		{ID: Code, Name: "Coding team", Description: "a lead, two developers and a reviewer",
			slugs: []string{"lead", "dev-1", "dev-2", "reviewer"}, reviewer: "reviewer"},
	}
}

// Agents returns the template's agents, the leader first, without name and DNA.
func (t Template) Agents() []roster.Member {
	agents := make([]roster.Member, len(t.slugs))
	for i, slug := range t.slugs {
		path := "roles/" + strings.TrimRight(slug, "-0123456789") + ".md" // numbered agents share a role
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
