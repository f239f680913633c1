package hire

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"termlings/lib/team/apps"
	"termlings/lib/team/roster"
)

func TestEveryAgentReportsToTheLeaderWhoReportsToTheOperator(t *testing.T) {
	for _, template := range Templates() {
		agents := template.Agents()
		for i, agent := range agents {
			want := agents[0].Address()
			if i == 0 {
				want = roster.OperatorAddress
			}
			if agent.ReportsTo != want || !agents[0].Manages {
				t.Errorf("%s reports to %q, want a manager at %q", agent.Slug, agent.ReportsTo, want)
			}
		}
	}
}

// Any app may be switched off, and the context must then be silent about it. Only
// the coding team cannot work without one.
func TestRolesListRealAppsAndNameNone(t *testing.T) {
	for _, template := range Templates() {
		for _, agent := range template.Agents() {
			for _, key := range agent.Apps {
				if _, err := apps.Find("", key); err != nil {
					t.Errorf("%s: %v", agent.Slug, err)
				}
			}
			for _, word := range regexp.MustCompile(`[a-z-]+`).FindAllString(strings.ToLower(agent.Title+" "+agent.Role+" "+agent.Body), -1) {
				for _, form := range []string{word, strings.TrimSuffix(word, "s")} {
					if template.ID == Code && form == "task" && slices.Contains(agent.Apps, form) {
						continue
					}
					if app, isCommand := apps.Owning(form); isCommand && !app.Required || slices.Contains(apps.IDs(""), form) {
						t.Errorf("%s says %q", agent.Slug, word)
					}
				}
			}
		}
	}
}
