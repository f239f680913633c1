package main

import (
	"fmt"
	"slices"
	"strings"

	"termlings/cmd/browser/internal/holder"
	"termlings/cmd/browser/internal/page"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/text"
)

type consoleInput struct {
	Errors bool `cli:"errors" help:"only errors, exceptions and failed requests"`
	onTab
}

func console(c *call, in consoleInput) error {
	c.deed = deed{command: "console", text: "read the console", quiet: true}
	reply, err := c.ask(in.onTab, holder.Request{Op: holder.Console})
	if err != nil {
		return err
	}
	log := reply.Console
	log.Messages = slices.DeleteFunc(log.Messages, func(m page.Message) bool { return in.Errors && m.Level != "error" })
	return c.Print(log, func() {
		if log.Dropped > 0 {
			c.Printf("(%s dropped)\n", text.Count(log.Dropped, "older message"))
		} else if len(log.Messages) == 0 {
			diag.Notef("the page has reported nothing")
		}
		for _, m := range log.Messages {
			c.Printf("%s: %s%s\n", m.Level, strings.ReplaceAll(m.Text, "\n", "\n  "), origin(m))
		}
	})
}

func origin(m page.Message) string {
	if m.Source == "" {
		return ""
	}
	return " <" + text.Line(m.Source) + ">"
}

// errorLines words the errors that came with a reply, one on a line.
func errorLines(at holder.Place) (lines []string) {
	for _, m := range at.Errors {
		first, _, _ := strings.Cut(m.Text, "\n")
		lines = append(lines, "page error: "+page.Shorten(text.Line(first), 300)+origin(m))
	}
	if at.MoreErrors > 0 {
		lines = append(lines, fmt.Sprintf("and %d more; 'termlings browser console' shows them", at.MoreErrors))
	}
	return lines
}
