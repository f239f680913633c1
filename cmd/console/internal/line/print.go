package line

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	"termlings/cmd/console/internal/talk"
	"termlings/cmd/console/internal/transcript"
	"termlings/cmd/console/internal/widget"
	"termlings/lib/proto/acp"
	"termlings/lib/sys/cli"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/text"
)

// unlimited is a width at which the terminal is left to break lines.
const unlimited = 2000

// A printer writes each thing once. Reasoning and the output of calls that went
// well are left out, as they would drown the answer.
type printer struct {
	echoed  string // the request that the terminal has shown already
	midLine bool
	current *transcript.Item // the message being written
	written int              // bytes of it
	told    map[*transcript.Item]bool
	steps   []acp.PlanEntry
}

func (p *printer) write(s string) {
	if s != "" {
		os.Stdout.WriteString(text.Safe(s))
		p.midLine = !strings.HasSuffix(s, "\n")
	}
}

func (p *printer) endLine() {
	if p.midLine {
		p.write("\n")
	}
}

func (p *printer) prompt(label string) {
	p.endLine()
	p.write(label)
}

// entered follows the terminal's own echo of Enter.
func (p *printer) entered(ended bool) { p.midLine = ended || !cli.IsTerminal(os.Stdin) }

func (p *printer) say(line string) { p.prompt(line); p.endLine() }

func (p *printer) choice(number int, c widget.Choice) {
	p.say(strings.TrimSuffix(fmt.Sprintf("%d. %s (%s)", number, cmp.Or(c.Label, c.Value), strings.TrimSpace(c.Detail)), " ()"))
}

func (p *printer) item(item *transcript.Item) {
	switch content := item.Text(); {
	case item.Kind == transcript.Thought:
	case item.Kind == transcript.Call, item.Kind == transcript.Child:
		p.step(item)
	case item.Kind == transcript.Request && content == p.echoed:
		p.echoed = ""
	default:
		if item != p.current {
			p.current, p.written = item, 0
			p.prompt(map[transcript.Kind]string{transcript.Request: "> ", transcript.Warning: "Warning: ", transcript.Failure: "Error: "}[item.Kind])
		}
		p.write(content[p.written:])
		p.written = len(content)
	}
}

// step tells of a call when it is announced, and again if it fails.
func (p *printer) step(item *transcript.Item) {
	failed := item.Call.Status == acp.StatusFailed
	toldFailure, told := p.told[item]
	if !told {
		p.say("Tool: " + text.Cut(text.Line(transcript.Title(item.Call)), 200))
	}
	if failed && !toldFailure {
		var last string
		for _, content := range item.Call.Content {
			if content.Content != nil {
				output := strings.TrimSpace(content.Content.Text)
				last = output[strings.LastIndexByte(output, '\n')+1:]
			}
		}
		p.say(strings.TrimSpace("It failed. " + text.Cut(last, 200)))
	}
	if p.told == nil {
		p.told = map[*transcript.Item]bool{}
	}
	p.told[item] = failed
}

func (p *printer) plan(steps []acp.PlanEntry) {
	for _, step := range steps {
		if !slices.Contains(p.steps, step) {
			p.say("Plan, " + strings.ReplaceAll(step.Status, "_", " ") + ": " + step.Content)
		}
	}
	p.steps = steps
}

func (p *printer) aside(aside *talk.Aside) {
	if aside.Err != nil {
		p.say("Error: " + aside.Err.Error() + "\n" + diag.HintOf(aside.Err))
	} else {
		p.say(aside.Answer)
	}
}
