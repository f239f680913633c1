// Package line is the console as a plain prompt, for dumb terminals and screen
// readers. It only ever adds lines, and writes no escape sequence.
package line

import (
	"fmt"
	"os"
	"os/signal"
	"strconv"
	"strings"
	"syscall"

	"termlings/cmd/console/internal/talk"
	"termlings/cmd/console/internal/transcript"
	"termlings/cmd/console/internal/widget"
	"termlings/lib/sys/cli"
	"termlings/lib/sys/text"
)

// A prompt is the loop of one conversation.
type prompt struct {
	talk    *talk.Talk
	out     printer
	in      reader
	posted  chan func()
	signals chan os.Signal
	ahead   []string // typed before an approval, and so meant for the agent
	ended   bool
	err     error
}

// Run talks until the input ends, and returns the session that could be continued.
func Run(options talk.Options) (session string, err error) {
	p := &prompt{posted: make(chan func(), 256), signals: make(chan os.Signal, 1), in: newReader()}
	signal.Notify(p.signals, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	defer signal.Stop(p.signals)
	p.talk = talk.New(p, options)
	defer p.close()
	p.talk.Changed = p.out.item
	p.talk.Begin()
	for greeted := false; !p.ended; {
		switch t := p.talk; {
		case len(t.Approvals) > 0:
			p.approve(t.Approvals[0])
		case t.Question != nil:
			p.answer(t.Question)
		case t.Aside != nil && t.Aside.Done:
			p.out.aside(t.Aside)
			t.CloseAside()
		case t.Job != nil, t.Aside != nil:
			p.out.plan(t.Session.Plan)
			p.await(nil)
		case !greeted:
			greeted = true
			p.greet()
		default:
			p.request()
		}
	}
	p.out.endLine()
	if count := p.talk.Tasks(); count > 0 {
		p.out.say("Ending " + text.Count(count, "running task") + ".")
	}
	return p.talk.Resumable(), p.err
}

// close drops what is posted meanwhile, so that nothing waits for the loop.
func (p *prompt) close() {
	go func() {
		for range p.posted {
		}
	}()
	p.talk.Close()
}

func (p *prompt) Post(change func()) { p.posted <- change }
func (p *prompt) Go(work func())     { go work() }
func (p *prompt) Quit(err error)     { p.ended, p.err = true, err }

// await handles one event. It returns a line, if that is what came.
func (p *prompt) await(lines <-chan input) (got input, came bool) {
	select {
	case change := <-p.posted:
		change()
	case got = <-lines:
		return got, true
	case received := <-p.signals:
		p.out.say("")
		if received == syscall.SIGINT && p.talk.Aside != nil {
			p.talk.CloseAside()
		} else if received != syscall.SIGINT || p.talk.Job != nil && p.talk.Job.Stopping || !p.talk.Interrupt() {
			p.Quit(cli.Exit(128 + int(received.(syscall.Signal))))
		}
	}
	return got, false
}

// read asks for a line for as long as it is wanted. At the end of the input, it
// interrupts what waits for the line, or else quits.
func (p *prompt) read(label string, wanted func() bool) (line string, ok bool) {
	p.out.prompt(label)
	for !p.ended && wanted() {
		got, came := p.await(p.in.next())
		if !came {
			continue
		}
		p.in.taken()
		p.out.entered(got.ended)
		if got.err != nil || got.ended && !p.talk.Interrupt() {
			p.Quit(got.err)
		}
		for got.ended && !p.ended && wanted() {
			p.await(nil)
		}
		return got.line, !got.ended
	}
	return "", false
}

func (p *prompt) greet() {
	if model := p.talk.Session.Setting(talk.Model).Current; model != "" {
		p.out.say("The model is " + model + ". /help lists the commands.")
	} else if p.talk.Ready() && !p.talk.Foreign {
		p.out.say("No model is connected. Type /connect to choose one.")
	}
}

// readContinued reads on after a line that ends in a backslash.
func (p *prompt) readContinued() (string, bool) {
	var typed strings.Builder
	for label := "> "; typed.Len() <= longestRequest; label = ". " {
		line, ok := p.read(label, func() bool { return true })
		line, continued := strings.CutSuffix(line, `\`)
		typed.WriteString(line)
		if !ok || !continued {
			return typed.String(), ok
		}
		typed.WriteByte('\n')
	}
	p.Quit(errTooLong())
	return "", false
}

func (p *prompt) request() {
	typed, ok := "", len(p.ahead) > 0
	if ok {
		typed, p.ahead = p.ahead[0], p.ahead[1:]
		p.out.say("> " + typed)
	} else {
		typed, ok = p.readContinued()
	}
	if ok {
		p.out.echoed = typed
		p.talk.Submit(typed)
	}
}

func (p *prompt) approve(a *talk.Approval) {
	p.out.say(strings.TrimSpace("Approval needed. " + a.From))
	for _, row := range transcript.Whole(a.Call, unlimited) {
		p.out.say("  " + row.String())
	}
	for i, option := range a.Options {
		p.out.say(fmt.Sprintf("%d. %s", i+1, option.Name))
	}
	p.ahead = append(p.ahead, p.in.drain()...)
	for {
		typed, ok := p.read("Type a number; a reason may follow a rejection: ", func() bool { return len(p.talk.Approvals) > 0 && p.talk.Approvals[0] == a })
		if !ok {
			return
		}
		number, reason, _ := strings.Cut(strings.TrimSpace(typed), " ")
		if n, _ := strconv.Atoi(number); n >= 1 && n <= len(a.Options) && (reason == "" || p.talk.TakesReason(a.Options[n-1])) {
			p.talk.Decide(a, a.Options[n-1], strings.TrimSpace(reason))
			return
		}
	}
}

func (p *prompt) answer(q *talk.Question) {
	for _, remark := range []string{q.Title, q.Problem, q.Help} {
		if remark != "" {
			p.out.say(remark)
		}
	}
	for i, choice := range q.Choices {
		p.out.choice(i+1, choice)
	}
	if q.Secret && cli.IsTerminal(os.Stdin) && !p.in.reading {
		secret, err := cli.AskSecret("It is not shown")
		if err == nil {
			p.talk.Answer(secret)
		} else {
			p.talk.Interrupt()
		}
		for !p.ended && p.talk.Question == q {
			p.await(nil)
		}
		return
	}
	label := "? "
	if q.Default != "" {
		label = "[" + q.Default + "] ? "
	}
	for {
		typed, ok := p.read(label, func() bool { return p.talk.Question == q })
		if !ok {
			return
		} else if answer, fits := interpret(q, strings.TrimSpace(typed)); fits {
			p.talk.Answer(answer)
			return
		}
		p.out.say("Type one of the numbers.")
	}
}

// interpret takes a choice by its number, its value, or words that only it has.
func interpret(q *talk.Question, typed string) (answer string, fits bool) {
	if n, _ := strconv.Atoi(typed); n >= 1 && n <= len(q.Choices) {
		return q.Choices[n-1].Value, true
	} else if typed == "" {
		return q.Default, q.Default != "" || len(q.Choices) == 0
	}
	for _, choice := range q.Choices {
		if choice.Value == typed {
			return typed, true
		}
	}
	if matches := widget.Filter(q.Choices, typed); len(matches) == 1 && !q.Open {
		return matches[0].Value, true
	}
	return typed, q.Open || len(q.Choices) == 0
}
