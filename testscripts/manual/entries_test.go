package manual

import (
	"io/fs"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"termlings/lib/sys/cli"
	"termlings/testscripts/scratch"
)

// sharedFlags are those of every tool, which termlings(1) describes.
var sharedFlags = []string{"json", "params", "stdin-json", "help"}

// continuedIn names the page that holds the rest of a tool's entries.
var continuedIn = map[string]string{
	"ads": "termlings-sync.7", "analytics": "termlings-sync.7", "finance": "termlings-sync.7", "video": "termlings-image.1",
}

// borrowed lists the flags that a page names for another tool, as TOOL FLAG, or
// for an outside program or the dispatcher, which have no schema, as - FLAG.
var borrowed = map[string][]string{
	"termlings.1":         {"- version", "- exec-path", "inbox agent", "memory limit", "memory n", "memory offset"},
	"termlings-acp.1":     {"- force-with-lease"},
	"termlings-browser.1": {"- user-data-dir"},
	"termlings-spawn.1":   {"console model", "console acp", "- name", "- append-system-prompt-file", "- no-daemon"},
}

var outsidePages = []string{"flock.2", "jq.1", "man.1", "ssh.1", "sudo.8"}

var macro = regexp.MustCompile(`^([A-Z][a-z]|Bro|Brc|Brq)$`)

// marked returns the words of a line that stand under a macro, such as Fl.
func marked(line, under string) (words []string) {
	if !strings.HasPrefix(line, ".") || strings.HasPrefix(line, ".Dl") {
		return nil
	}
	current := ""
	for _, word := range strings.Fields(line[1:]) {
		if macro.MatchString(word) {
			current = word
		} else if current == under && strings.Trim(word, ",.;:|()[]") != "" {
			words = append(words, unescape(word))
		}
	}
	return words
}

func flagsIn(lines []string) (flags []string) {
	for _, line := range lines {
		for _, word := range marked(line, "Fl") {
			if name, _, _ := strings.Cut(strings.TrimLeft(word, "-"), "="); name != "" {
				flags = append(flags, name)
			}
		}
	}
	return flags
}

func hasFlag(tool, flag string) bool {
	for _, action := range schemas()[tool].Actions {
		for _, in := range action.Inputs {
			if slices.Contains(in.Flags(), flag) {
				return true
			}
		}
	}
	return slices.Contains(sharedFlags, flag)
}

// actionWords returns the words that name a tool's actions, and those that its inputs choose from.
func actionWords(tool string) (actions, choices []string) {
	for _, action := range schemas()[tool].Actions {
		for _, name := range append(action.Aliases, action.Name) {
			actions = append(actions, strings.Split(name, ".")...)
		}
		for _, in := range action.Inputs {
			choices = append(choices, in.Choices...)
		}
	}
	return actions, choices
}

func TestEveryToolActionAndFlagHasAnEntry(t *testing.T) {
	for tool, schema := range schemas() {
		page := "termlings-" + tool + ".1"
		if pages()[page] == nil {
			t.Errorf("man/%s is missing", page)
			continue
		}
		lines := slices.Concat(pages()[page], pages()[continuedIn[tool]])
		flags, words := flagsIn(lines), []string{}
		for _, line := range lines {
			words = append(words, marked(line, "Cm")...)
		}
		missing := map[string]bool{}
		for _, action := range schema.Actions {
			if slices.ContainsFunc(action.Path, func(word string) bool { return !slices.Contains(words, word) }) {
				missing["the action "+strings.Join(action.Path, " ")] = true
			}
			for _, in := range action.Inputs {
				// That a positional word is also a flag is a convention of termlings(1).
				if !in.Positional && !slices.ContainsFunc(in.Flags(), func(name string) bool { return slices.Contains(flags, name) }) {
					missing[in.Flag+" ("+action.Name+": "+in.Help+")"] = true
				}
			}
		}
		for _, what := range slices.Sorted(maps.Keys(missing)) {
			t.Errorf("man/%s has no entry for %s", page, what)
		}
	}
}

func TestWhateverTakesAnAgentTakesTheAgentFlag(t *testing.T) {
	for tool, schema := range schemas() {
		for _, action := range schema.Actions {
			// reportsTo is a detail of another agent.
			takesOne := slices.ContainsFunc(action.Inputs, func(in cli.InputSchema) bool { return in.Names == "agent" && in.Key != "reportsTo" })
			if takesOne && !slices.ContainsFunc(action.Inputs, func(in cli.InputSchema) bool { return in.Accepts("agent") }) {
				t.Errorf("%s %s lacks --agent", tool, action.Name)
			}
		}
	}
}

var reference = regexp.MustCompile(`(?m)^\.(?:\w\w )*Xr (\S+) (\d)`)

// subjects returns the tools whose flags a page may name: its own, or for a
// topic those that it refers to.
func subjects(page string) (tools []string) {
	if tool, own := strings.CutSuffix(strings.TrimPrefix(page, "termlings-"), ".1"); own && tool != "termlings" {
		return []string{tool}
	}
	for _, match := range reference.FindAllStringSubmatch(strings.Join(pages()[page], "\n"), -1) {
		if match[2] == "1" {
			tools = append(tools, strings.TrimPrefix(match[1], "termlings-"))
		}
	}
	return tools
}

func TestPagesNameOnlyFlagsThatExist(t *testing.T) {
	for page, lines := range pages() {
		if page == "termlings-changes.7" {
			continue // it names the flags that are gone
		}
		for _, line := range lines {
			tools := subjects(page)
			if words := slices.Concat(marked(line, "Nm"), marked(line, "Ic")); len(words) > 1 && schemas()[words[1]].Command != "" {
				tools = words[1:2] // as in "termlings spawn --respawn"
			}
			for _, flag := range flagsIn([]string{line}) {
				known := hasFlag("", flag) || slices.ContainsFunc(tools, func(tool string) bool { return hasFlag(tool, flag) })
				for _, entry := range borrowed[page] {
					owner, name, _ := strings.Cut(entry, " ")
					known = known || name == flag && (owner == "-" || hasFlag(owner, flag))
				}
				if !known {
					t.Errorf("man/%s names --%s, which is no flag of %s", page, flag, strings.Join(tools, " or "))
				}
			}
		}
	}
}

// heads returns the words that a list's item names: the first, and any after a comma or bar.
func heads(item string) (words []string) {
	for _, part := range regexp.MustCompile(` [,|] `).Split(strings.TrimPrefix(item, ".It "), -1) {
		if rest, isWord := strings.CutPrefix(part, "Cm "); isWord || len(words) > 0 && !macro.MatchString(strings.Fields(part)[0]) {
			words = append(words, strings.Fields(rest)[0])
		} else if len(words) == 0 {
			break
		}
	}
	return words
}

// namedActions returns the words of the synopsis, and the heads of each list
// that is mostly of actions. Other lists are of such things as JSON keys.
func namedActions(lines, actions []string) (named []string) {
	var section string
	var bare bool
	var lists [][]string
	for _, line := range lines {
		switch {
		case strings.HasPrefix(line, ".Sh "):
			section = line[4:]
		case strings.HasPrefix(line, ".Nm "):
			bare = line == ".Nm termlings" // the dispatcher's words follow
		case section == "SYNOPSIS" && !bare:
			named = append(named, marked(strings.Split(line, " Fl ")[0], "Cm")...)
		case strings.HasPrefix(line, ".Bl"):
			lists = append(lists, nil)
		case strings.HasPrefix(line, ".It "):
			lists[len(lists)-1] = append(lists[len(lists)-1], heads(line)...)
		case strings.HasPrefix(line, ".El"):
			list := lists[len(lists)-1]
			lists = lists[:len(lists)-1]
			if others := slices.DeleteFunc(slices.Clone(list), func(word string) bool { return slices.Contains(actions, word) }); 2*len(others) <= len(list) {
				named = append(named, list...)
			}
		}
	}
	return named
}

func TestPagesNameOnlyActionsThatExist(t *testing.T) {
	for tool := range schemas() {
		actions, choices := actionWords(tool)
		for _, page := range []string{"termlings-" + tool + ".1", continuedIn[tool]} {
			for _, word := range namedActions(pages()[page], actions) {
				if word[0] != '-' && !slices.Contains(actions, word) && !slices.Contains(choices, word) {
					t.Errorf("man/%s names %q, which is no action of %s", page, word, tool)
				}
			}
		}
	}
}

func TestCrossReferencesLeadToPages(t *testing.T) {
	for page, lines := range pages() {
		for _, match := range reference.FindAllStringSubmatch(strings.Join(lines, "\n"), -1) {
			if target := match[1] + "." + match[2]; pages()[target] == nil && !slices.Contains(outsidePages, target) {
				t.Errorf("man/%s refers to %s(%s), which is no page", page, match[1], match[2])
			}
		}
		if tool, own := strings.CutSuffix(strings.TrimPrefix(page, "termlings-"), ".1"); own && tool != "termlings" && schemas()[tool].Command == "" {
			t.Errorf("man/%s is the page of no tool", page)
		}
	}
	mention := regexp.MustCompile(`\b(termlings[a-z-]*)\((\d)\)`)
	for _, root := range []string{"README.md", "cmd", "lib"} {
		scratch.Check(filepath.WalkDir(filepath.Join(source, root), func(path string, entry fs.DirEntry, err error) error {
			if err != nil || !entry.Type().IsRegular() {
				return err
			}
			for _, match := range mention.FindAllStringSubmatch(read(path), -1) {
				if pages()[match[1]+"."+match[2]] == nil {
					t.Errorf("%s refers to %s, which is no page", path, match[0])
				}
			}
			return nil
		}))
	}
}

func TestHelpOffersEveryTopic(t *testing.T) {
	p := scratch.New(bin)
	defer p.Close()
	var topics []struct{ Name, Page string }
	ask(p, &topics, "help", "--topics", "--json")
	offered := map[string]bool{}
	for _, topic := range topics {
		offered[topic.Page] = true
		if pages()[topic.Page] == nil || schemas()[topic.Name].Command != "" {
			t.Errorf("the topic %s has no page, or has the name of a tool", topic.Name)
		}
	}
	for page := range pages() {
		if !strings.HasSuffix(page, ".1") && !offered[page] {
			t.Errorf("man/%s is not among the topics in cmd/help/topics.go", page)
		}
	}
}

// In a heading or a list, mdoc takes a word such as An or No for a macro, and drops or restyles it.
func TestHeadingsAndTablesLoseNoWordToAMacro(t *testing.T) {
	macro := regexp.MustCompile(`^\.(Ss|It|It .* Ta) (An|At|Do|In|No|So) [a-zA-Z]`)
	for page, lines := range pages() {
		for _, line := range lines {
			if macro.MatchString(line) {
				t.Errorf(`%s: put \& before that word: %s`, page, line)
			}
		}
	}
}
