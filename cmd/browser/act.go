package main

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"termlings/cmd/browser/internal/holder"
	"termlings/cmd/browser/internal/page"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/text"
)

// act carries out a request that may change the page, and says where that left it.
func (c *call) act(on onTab, r holder.Request) error {
	reply, err := c.ask(on, r)
	if err != nil {
		return err
	}
	at := reply.Place
	return c.Print(at, func() {
		if at.Closed {
			c.Printf("The tab has closed.\n")
		} else {
			c.Printf("%s\n", heading(at.Info))
		}
		if at.Followed {
			c.Printf("That opened a new tab, where your commands now go: %s\n", heading(*at.Opened))
		} else if at.Opened != nil {
			c.Printf("That opened a new tab, --tab %s: %s\n", at.Opened.TabID, heading(*at.Opened))
		}
		for _, line := range errorLines(at) {
			c.Printf("%s\n", line)
		}
	})
}

func heading(info page.Info) string {
	line := fmt.Sprintf("%s <%s>", text.Line(info.Title), page.Shorten(info.URL, 300))
	if info.Status >= 400 {
		line += fmt.Sprintf(" (HTTP %d)", info.Status)
	}
	if info.Loading {
		line += " (still loading)"
	}
	return strings.TrimSpace(line)
}

type navigateInput struct {
	URL string `cli:"url,arg,required" help:"the address"`
	onTab
}

func navigate(c *call, in navigateInput) error {
	address, err := page.Address(in.URL, c.actor.IsAgent())
	c.deed = (deed{command: "navigate", text: "opened " + page.Bare(address)})
	if err != nil {
		return err
	}
	c.deed.args = []string{page.Bare(address)}
	return c.act(in.onTab, holder.Request{Op: holder.Navigate, Target: address})
}

type elementInput struct {
	Target string `cli:"target,rest,required" help:"a ref from the snapshot, or a CSS selector"`
	onTab
}

func logged(target string) string { return page.Shorten(text.Line(target), 140) }

func click(c *call, in elementInput) error {
	c.deed = deed{command: "click", text: "clicked " + logged(in.Target), args: []string{logged(in.Target)}}
	return c.act(in.onTab, holder.Request{Op: holder.Click, Target: in.Target})
}

func hover(c *call, in elementInput) error {
	c.deed = deed{command: "hover", text: "pointed at " + logged(in.Target), args: []string{logged(in.Target)}, quiet: true}
	return c.act(in.onTab, holder.Request{Op: holder.Hover, Target: in.Target})
}

func focus(c *call, in elementInput) error {
	c.deed = deed{command: "focus", text: "focused " + logged(in.Target), args: []string{logged(in.Target)}, quiet: true}
	return c.act(in.onTab, holder.Request{Op: holder.Focus, Target: in.Target})
}

type typeInput struct {
	Words []string `cli:"text,rest,required,text" help:"the text, after the field's ref if you have one"`
	Into  string   `cli:"into" alias:"ref,selector" value:"TARGET" help:"the field, as a ref or a CSS selector"`
	Enter bool     `cli:"enter" alias:"submit" help:"press Enter afterwards"`
	onTab
}

func typeText(c *call, in typeInput) error {
	if _, isRef := page.Ref(in.Words[0]); isRef && in.Into == "" {
		if len(in.Words) == 1 {
			return diag.Hint(errors.New("a ref was given, but no text"), "add the text, or '' to empty the field; to type that very word, name the field with --into")
		}
		in.Into, in.Words = in.Words[0], in.Words[1:]
	}
	c.deed = (deed{command: "type", text: "typed into " + cmp.Or(logged(in.Into), "the page")})
	if in.Into != "" {
		c.deed.args = []string{logged(in.Into)}
	}
	return c.act(in.onTab, holder.Request{Op: holder.Type, Target: in.Into, Text: strings.Join(in.Words, " "), Confirm: in.Enter})
}

type pressInput struct {
	Key string `cli:"key,arg,required" value:"KEY" help:"a character or a name such as Enter, after any of Control+, Shift+, Alt+ and Meta+"`
	onTab
}

func press(c *call, in pressInput) error {
	key := logged(in.Key)
	if len(strings.TrimPrefix(strings.ToLower(key), "shift+")) == 1 {
		key = "a character" // which may be part of a password
	}
	c.deed = deed{command: "press", text: "pressed " + key, args: []string{key}}
	return c.act(in.onTab, holder.Request{Op: holder.Press, Target: in.Key})
}

type answerInput struct {
	Answer string `cli:"answer,arg,required" choices:"accept,dismiss" help:"OK or Cancel"`
	Text   string `cli:"text,rest,text" help:"what to give a prompt"`
	onTab
}

func answer(c *call, in answerInput) error {
	c.deed = deed{command: "dialog", text: in.Answer + "ed a dialog", args: []string{in.Answer}}
	return c.act(in.onTab, holder.Request{Op: holder.Answer, Text: in.Text, Confirm: in.Answer == "accept"})
}

func cursor(c *call, in onTab) error {
	c.deed = deed{command: "cursor", text: "showed their cursor", quiet: true}
	return c.act(in, holder.Request{Op: holder.Cursor, Text: c.Caller.Name, Target: cmp.Or(c.Caller.DNA, c.Caller.Name)})
}
