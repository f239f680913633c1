package main

import (
	"cmp"
	"fmt"
	"strings"

	"termlings/lib/model/conversation"
	"termlings/lib/model/sessionlog"
	"termlings/lib/sys/cli"
	"termlings/lib/sys/text"
)

// A passage is one thing that people are shown of a session.
type passage struct {
	heading, body string
	speech        bool // written as Markdown, unlike a tool's output
}

func passagesOf(event sessionlog.Event) []passage {
	switch {
	case event.Session != nil:
		return []passage{{heading: fmt.Sprintf("Session %s in %s, %s", event.Session.ID, event.Session.Dir, cli.Clock(event.Time))}}
	case event.Kind == sessionlog.KindMessage && event.Message != nil:
		return messagePassages(*event.Message, event.View)
	case event.Kind == sessionlog.KindPlan:
		var list strings.Builder
		for _, step := range event.Plan {
			fmt.Fprintf(&list, "- [%s] %s\n", cmp.Or(map[string]string{"completed": "x"}[step.Status], " "), text.Line(step.Content))
		}
		return []passage{{"Plan", list.String(), true}}
	case event.Rewind != nil:
		return []passage{{heading: fmt.Sprintf("Went back to before message %d", event.Rewind.Kept+1)}}
	case event.Compaction != nil && event.Compaction.Trigger == sessionlog.Undone:
		return []passage{{heading: event.Compaction.Summary}}
	case event.Compaction != nil:
		return []passage{{"Summary of the above", event.Compaction.Summary, true}}
	case event.Kind == sessionlog.KindState && event.State != sessionlog.Running && event.State != sessionlog.Waiting && event.State != sessionlog.Completed:
		return []passage{{heading: "End of the turn: " + string(event.State), body: event.Error}}
	}
	return nil
}

func messagePassages(message conversation.Message, view *sessionlog.View) (passages []passage) {
	said := message.Text()
	for _, part := range message.Parts {
		if part.Image != nil {
			said += "\n(an image)"
		} else if part.Result != nil {
			passages = append(passages, resultPassage(*part.Result, view))
		}
	}
	if strings.TrimSpace(said) != "" {
		passages = append(passages, passage{cmp.Or(map[conversation.Role]string{conversation.RoleUser: "User"}[message.Role], "Agent"), said, true})
	}
	return passages
}

func resultPassage(result conversation.ToolResult, view *sessionlog.View) passage {
	p := passage{heading: "Tool " + result.Name, body: result.Text}
	if result.IsError {
		p.heading += " (failed)"
	}
	if view != nil {
		p.body = "> " + strings.ReplaceAll(view.Title, "\n", "\n> ") + "\n" + p.body
	}
	return p
}

// each calls print with every event of a session, and what people are shown of it.
func (in oneInput) each(print func(sessionlog.Event, []passage) error) error {
	session, err := in.find(in.ID)
	if err != nil {
		return err
	}
	var events []sessionlog.Event
	var turns sessionlog.Turns
	for event, err := range session.Events() {
		if err != nil {
			return err
		}
		events = append(events, event)
		turns.Add(event)
	}
	for i, event := range events {
		passages := passagesOf(event)
		for j := range passages {
			if turns.Rewound(i + 1) {
				passages[j].heading += " (rewound)"
			}
		}
		if err := print(event, passages); err != nil {
			return err
		}
	}
	return nil
}

func show(c *cli.Call, in oneInput) error {
	return in.each(func(event sessionlog.Event, passages []passage) error {
		return c.Stream(event, func() {
			for _, p := range passages {
				c.Printf("%s\n", cli.Bold(text.Line(p.heading)))
				for line := range strings.Lines(strings.Trim(p.body, "\n")) {
					c.Printf("  %s\n", strings.TrimRight(line, "\r\n"))
				}
				c.Printf("\n")
			}
		})
	})
}

func export(c *cli.Call, in oneInput) error {
	var page strings.Builder
	if err := in.each(func(event sessionlog.Event, passages []passage) error {
		for _, p := range passages {
			level := "##"
			if event.Session != nil {
				level = "#"
			}
			fmt.Fprintf(&page, "%s %s\n\n%s", level, plain(text.Line(p.heading)), p.markdown())
		}
		return nil
	}); err != nil {
		return err
	}
	return c.Done(struct {
		Markdown string `json:"markdown"`
	}{page.String()}, "%s", strings.TrimRight(page.String(), "\n"))
}

// markdown keeps a passage from spilling into the next, or becoming HTML: output
// is fenced, and so is speech that has a tag or leaves a fence open.
func (p passage) markdown() string {
	body := strings.Trim(p.body, "\n")
	if body == "" {
		return ""
	} else if p.speech && contained(body) {
		return body + "\n\n"
	}
	fence := "```"
	for strings.Contains(body, fence) {
		fence += "`"
	}
	return fence + "\n" + body + "\n" + fence + "\n\n"
}

// contained reports whether Markdown closes its code blocks, and has no tag outside them.
func contained(markdown string) bool {
	var open string
	for line := range strings.Lines(markdown) {
		line = strings.TrimSpace(line)
		fence := line[:len(line)-len(strings.TrimLeft(line, "`~"))]
		switch {
		case open != "":
			if strings.HasPrefix(line, open) && line == fence {
				open = ""
			}
		case len(fence) >= 3 && !strings.Contains(line[len(fence):], "`"):
			open = fence
		default:
			spans := strings.Split(line, "`")
			for i, span := range spans {
				if inCode := i%2 == 1 && i < len(spans)-1; !inCode && strings.Contains(strings.ReplaceAll(span, "< ", ""), "<") {
					return false
				}
			}
		}
	}
	return open == ""
}

func plain(s string) string {
	return strings.NewReplacer(`\`, `\\`, "<", `\<`, "[", `\[`, "*", `\*`, "`", "\\`", "&", `\&`).Replace(s)
}
