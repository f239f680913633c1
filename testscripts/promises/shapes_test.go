package promises

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// TestShapesOfAnswers holds the fields and types of the answers whose values
// depend on the machine or the day.
func TestShapesOfAnswers(t *testing.T) {
	p := newProject(t)
	p.ServeModel()
	p.Write(".termlings/spawn.json", `{"default": {"runtime": "builtin"}}`)
	// A run comes first, since it would wait for the work below.
	report := p.Run("termlings", "run", "--json", "--no-sandbox", "--allow-host-yolo", "--timeout", "2m", "SAY Done.")
	today := shape(values(report)[0], "run --json: ")
	p.Run("sh", "-ec", `
		termlings stop --all
		termlings brand init --name Shop --primary '#2f6b3a'
		termlings calendar create pm Planning +1h +2h
		export TERMLINGS_AGENT_SLUG=pm
		termlings task create First --assign pm
		termlings request confirm 'May I deploy?'
		termlings message channel:general Hello
		termlings message developer Hello
		termlings workflow create Release Build Tag
		termlings workflow start release`)
	for _, call := range []string{
		`PATH=/nonexistent doctor --json`, // finds no runtime, and so always gives a hint
		`spawn pm --no-sandbox --json --dry-run -- puppet`,
		`spawn pm --no-sandbox --json -- puppet`,
		`TERMLINGS_AGENT_SLUG=pm brief --json`,
		`stop pm --json`,
		`trust status --json`,
		`console -session first -p hello --json`,
		`console -session first -p again -format jsonl`,
		`sessions list --json`,
		`--version --json`,
		`help --json`,
		`help --topics --json`,
		`task schema`,
	} {
		argv := strings.Fields(call)
		env := p.Env
		if strings.Contains(argv[0], "=") {
			env = append(slices.Clip(env), argv[0])
			argv = argv[1:]
		}
		cmd := p.Command(append([]string{"termlings"}, argv...)...)
		cmd.Env = env
		out, err := cmd.Output() // doctor fails on some machines
		if len(out) == 0 {
			t.Errorf("%s printed nothing: %v", call, err)
		}
		for _, value := range values(string(out)) {
			today = append(today, shape(value, strings.Join(argv, " ")+": ")...)
		}
	}
	keeps(t, "shapes.txt", today)
}

// shape returns a line for each field within value, and one for its type unless it is null.
func shape(value any, at string) (lines []string) {
	switch value := value.(type) {
	case nil:
	case map[string]any:
		for key, member := range value {
			lines = append(append(lines, at+"."+key), shape(member, at+"."+key)...)
		}
	case []any:
		lines = append(lines, at+"[]")
		for _, item := range value {
			lines = append(lines, shape(item, at+"[]")...)
		}
	default:
		lines = append(lines, fmt.Sprintf("%s %T", at, value))
	}
	return lines
}
