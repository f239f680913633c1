package main

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"termlings/cmd/browser/internal/holder"
	"termlings/cmd/browser/internal/page"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/text"
)

// travel returns the action that goes that many steps through the tab's history.
func travel(command, did string, steps int) func(*call, onTab) error {
	return func(c *call, in onTab) error {
		c.deed = deed{command: command, text: did}
		return c.act(in, holder.Request{Op: holder.Travel, Amount: steps})
	}
}

type scrollInput struct {
	Target string `cli:"target,rest" default:"down" help:"up, down, left, right, top, bottom, or a ref or CSS selector to bring into view"`
	By     int    `cli:"by" min:"1" value:"PIXELS" help:"how far; by default most of what is shown"`
	onTab
}

func scroll(c *call, in scrollInput) error {
	c.deed = deed{command: "scroll", text: "scrolled " + logged(in.Target), args: []string{logged(in.Target)}, quiet: true}
	return c.act(in.onTab, holder.Request{Op: holder.Scroll, Target: in.Target, Amount: in.By})
}

type waitInput struct {
	Target string `cli:"target,rest" help:"a ref or CSS selector that must be shown"`
	Text   string `cli:"text" help:"what the page must say"`
	URL    string `cli:"url" help:"what its address must hold"`
	Gone   bool   `cli:"gone" help:"wait for those to be absent"`
	onTab
}

func wait(c *call, in waitInput) error {
	if in.Target+in.Text+in.URL == "" {
		return diag.Hint(errors.New("nothing to wait for"), "give a ref or selector, --text or --url")
	}
	if err := text.Limit("what to wait for", in.Target+in.Text+in.URL, text.MaxTitle); err != nil {
		return err
	}
	c.deed = deed{command: "wait", text: "waited for the page", quiet: true}
	return c.act(in.onTab, holder.Request{Op: holder.Expect, Expectation: page.Expectation{Target: in.Target, Text: in.Text, URL: in.URL, Gone: in.Gone}})
}

type viewportInput struct {
	Size   []string `cli:"size,rest,required" value:"WIDTHxHEIGHT" help:"such as 390x844, or reset"`
	Mobile bool     `cli:"mobile" help:"also act as a telephone: touch, and the page's viewport tag"`
	onTab
}

func viewport(c *call, in viewportInput) error {
	const least, most = 100, 5000
	size := strings.ToLower(strings.Join(in.Size, "x"))
	var v page.Viewport
	if size != "reset" {
		width, height, _ := strings.Cut(size, "x")
		v.Width, _ = strconv.Atoi(width) // 0 is refused below
		v.Height, _ = strconv.Atoi(height)
		v.Mobile = in.Mobile
		if min(v.Width, v.Height) < least || max(v.Width, v.Height) > most {
			return diag.Hint(fmt.Errorf("%q is not a size", size), "give two numbers from %d to %d, as in 390x844, or reset", least, most)
		}
	}
	c.deed = deed{command: "viewport", text: "set the viewport to " + size, args: []string{size}, quiet: true}
	return c.act(in.onTab, holder.Request{Op: holder.Resize, Viewport: v})
}
