package manual

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"termlings/testscripts/scratch"
	"termlings/testscripts/script"
)

// TestExamples runs the examples of each source in order, in a workspace of
// their own. run.sh says how.
func TestExamples(t *testing.T) {
	for name, examples := range allExamples() {
		t.Run(name, func(t *testing.T) { run(t, "standins", name, examples) })
	}
}

// TestInterop runs those that need outside programs again, with the real ones.
func TestInterop(t *testing.T) {
	if os.Getenv("TERMLINGS_INTEROP") == "" {
		t.Skip("run by 'make interop'")
	}
	outside := regexp.MustCompile(`\b(jq|acpx|npx|termlings (browser|design render|mcp))\b`)
	t.Run("manual", func(t *testing.T) {
		for name, examples := range allExamples() {
			if slices.ContainsFunc(examples, outside.MatchString) {
				t.Run(name, func(t *testing.T) { run(t, "real", name, examples) })
			}
		}
	})
}

func run(t *testing.T, programs, name string, examples []string) {
	t.Parallel()
	script.Run(t, 4*time.Minute, append([]string{"run.sh", programs, name}, examples...)...)
}

func allExamples() map[string][]string {
	all := map[string][]string{}
	add := func(name string, examples []string) {
		if len(examples) > 0 {
			all[name] = append(all[name], examples...)
		}
	}
	add("README", readmeExamples(read(source+"/README.md")))
	for page, lines := range pages() {
		add("man/"+page, displays(lines))
	}
	for tool, schema := range schemas() {
		for _, action := range schema.Actions {
			add("help/"+tool, action.Examples)
		}
	}
	p := scratch.New(bin)
	defer p.Close()
	var context struct{ Sections []struct{ ID, Text string } }
	ask(p, &context, "render-context", "pm", "--json") // who has every app, and manages agents
	for _, section := range context.Sections {
		add("context/"+section.ID, contextExamples(section.Text))
	}
	return all
}

// displays returns every display of a page. One that is not shell is an example
// too, so that it fails until run.sh says what it is.
func displays(lines []string) (examples []string) {
	for i, line := range lines {
		if text, found := strings.CutPrefix(line, ".Dl "); found {
			examples = append(examples, unescape(text))
		} else if strings.HasPrefix(line, ".Bd") {
			block := lines[i+1 : i+slices.Index(lines[i:], ".Ed")]
			examples = append(examples, commands(unescape(strings.Join(block, "\n")))...)
		}
	}
	return examples
}

var (
	session  = regexp.MustCompile(`^(termlings|make|git|ssh|echo|export|cd) `)
	command  = regexp.MustCompile(`(?m)^(.*[\\|]\n)*.+$`)
	comment  = regexp.MustCompile(`  +# .*`)
	fenced   = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```")
	codeSpan = regexp.MustCompile("`([^`]+)`")
)

// commands splits a block of commands, and leaves any other whole.
func commands(block string) []string {
	if !session.MatchString(block) {
		return []string{block}
	}
	return command.FindAllString(comment.ReplaceAllString(block, ""), -1)
}

func readmeExamples(readme string) (examples []string) {
	for _, block := range fenced.FindAllStringSubmatch(readme, -1) {
		if block[1] != "text" {
			examples = append(examples, commands(block[2])...)
		}
	}
	for _, span := range codeSpan.FindAllStringSubmatch(fenced.ReplaceAllString(readme, ""), -1) {
		if text := strings.ReplaceAll(span[1], "\n", " "); strings.HasPrefix(text, "termlings ") || strings.HasPrefix(text, "make ") {
			examples = append(examples, text)
		}
	}
	return examples
}

// contextExamples returns the commands in a section of an agent's context. After
// a whole command, an action may stand without its tool, or by name alone.
func contextExamples(text string) (examples []string) {
	tool := ""
	for _, span := range codeSpan.FindAllStringSubmatch(text, -1) {
		words := strings.Fields(span[1])
		_, choices := actionWords(tool)
		switch {
		case words[0] == "termlings" && len(words) > 1:
			tool = words[1]
			examples = append(examples, span[1])
		case tool == "" || strings.Trim(words[0], "abcdefghijklmnopqrstuvwxyz") != "":
		case len(words) > 1:
			examples = append(examples, "termlings "+tool+" "+span[1])
		case !slices.Contains(choices, words[0]) && words[0] != "file": // a key of design's JSON
			examples = append(examples, "termlings "+tool+" schema "+words[0])
		}
	}
	return examples
}
