package roster

import (
	"testing"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/text"
)

// A member that is read can be written and read again, with no more apps.
func FuzzSoul(f *testing.F) {
	f.Add("---\nname: 'Ada: # 1'\nreports_to: bob # boss\nsort_order: 2\nmanage_agents: yes\napps:\n- task\n- \"brief\"\n---\nBody")
	diag.Divert(func(string) {})
	defer diag.Divert(nil)
	f.Fuzz(func(t *testing.T, file string) {
		m, err := Parse("f", []byte(file), Agent, "ada")
		if err != nil || text.Safe(file) != file {
			return
		}
		again, err := Parse("f", m.Markdown(), Agent, "ada")
		if err != nil || again.Body != m.Body || again.Manages != m.Manages || again.SortOrder != m.SortOrder || again.Title != text.Line(m.Title) || (again.Apps == nil) != (m.Apps == nil) {
			t.Fatalf("%+v reads back as %+v, %v", m, again, err)
		}
	})
}
