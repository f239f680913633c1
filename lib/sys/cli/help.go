package cli

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// path returns the words that select an action, after the tool's name.
func (t *Tool) path(action *Action) []string {
	if len(t.Actions) == 1 || action.Name == t.Default && hasPositional(inputsOf(action)) {
		return nil
	}
	return strings.Split(action.Name, ".")
}

// synopsis gives an action's words and what it cannot do without.
func (t *Tool) synopsis(action *Action) []string {
	words := t.path(action)
	for _, in := range inputsOf(action) {
		word := in.placeholder()
		switch {
		case in.is("tail"):
			word = "-- " + word + "..."
		case in.is("rest"):
			word += "..."
		case in.is("arg"):
		case in.is("required"):
			word = "--" + in.flag() + " " + word
		default:
			continue
		}
		if !in.is("required") {
			word = "[" + word + "]"
		}
		words = append(words, word)
	}
	return words
}

func (t *Tool) usage(action *Action) string {
	words := t.synopsis(action)
	if slices.ContainsFunc(inputsOf(action), func(in *input) bool { return strings.HasPrefix(in.label(), "--") && !in.is("required") }) {
		words = slices.Insert(words, len(t.path(action)), "[flags]")
	}
	return strings.Join(append([]string{t.command()}, words...), " ")
}

// description is the help text with the choices and the default.
func (in *input) description() string {
	s := in.tag.Get("help")
	if choices := in.choices(); len(choices) > 0 {
		s = cmp.Or(s, "one of") + ": " + strings.Join(choices, ", ")
	}
	if in.is("text") {
		s += " (- reads standard input)"
	}
	if fallback := in.tag.Get("default"); fallback != "" {
		s += " (default " + fallback + ")"
	}
	return strings.TrimSpace(s)
}

func (t *Tool) printHelp(c *Call, action *Action) error {
	if len(t.Actions) == 1 {
		action = &t.Actions[0]
	}
	if action != nil {
		t.printActionHelp(c, action)
		return nil
	}
	main := t.find(t.Default)
	if main != nil && t.path(main) == nil {
		t.printActionHelp(c, main)
		c.Printf("\n%s\n", Bold("Other actions"))
	} else {
		c.Printf("%s: %s\n\n%s\n", Bold(t.command()), t.Summary, Bold("Actions"))
	}
	var rows [][]any
	for i, action := range t.Actions {
		if t.path(&action) != nil && t.guard(&t.Actions[i]) == nil {
			rows = append(rows, []any{"", strings.Join(t.synopsis(&action), " "), action.Summary})
		}
	}
	c.Table(nil, rows)
	printParagraphs(c, t.Notes)
	c.Printf("\nEvery action takes --json. For its other flags: %s help ACTION\n", t.command())
	return nil
}

func (t *Tool) printActionHelp(c *Call, action *Action) {
	c.Printf("%s %s\n\n%s\n\n", Bold("Usage:"), t.usage(action), sentence(action.Summary))
	var rows [][]any
	for _, in := range inputsOf(action) {
		label := in.label()
		if strings.HasPrefix(label, "--") && !in.isSwitch() {
			label += " " + in.placeholder()
		}
		rows = append(rows, []any{"", label, in.description()})
	}
	c.Table(nil, append(rows, []any{"", "--json", "print the result as JSON"}))
	printParagraphs(c, action.Notes)
	if len(t.Actions) == 1 {
		printParagraphs(c, t.Notes)
	}
	if len(action.Examples) > 0 {
		c.Printf("\n%s\n  %s\n", Bold("Examples"), strings.Join(action.Examples, "\n  "))
	}
}

// sentence gives a summary a capital letter, and a full stop unless it has one.
func sentence(summary string) string {
	_, size := utf8.DecodeRuneInString(summary)
	if last, _ := utf8.DecodeLastRuneInString(summary); !unicode.Is(unicode.Sentence_Terminal, last) {
		summary += "."
	}
	return strings.ToUpper(summary[:size]) + summary[size:]
}

func printParagraphs(c *Call, paragraphs []string) {
	for _, paragraph := range paragraphs {
		c.Printf("\n%s\n", paragraph)
	}
}
