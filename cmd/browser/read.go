package main

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
	"unicode"

	"termlings/cmd/browser/internal/holder"
	"termlings/cmd/browser/internal/page"
	"termlings/lib/sys/cli"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/ids"
	"termlings/lib/team/confine"
)

func extract(c *call, in onTab) error {
	c.deed = deed{command: "extract", text: "read the page", quiet: true}
	reply, err := c.ask(in, holder.Request{Op: holder.Read})
	if err != nil {
		return err
	}
	return c.Done(struct {
		page.Info
		Text string `json:"text"`
	}{reply.Info, reply.Content.Text}, "%s", reply.Content.Text)
}

type screenshotInput struct {
	outInput
	onTab
}

func screenshot(c *call, in screenshotInput) error {
	if in.Out == "" && c.actor.IsAgent() {
		var err error
		if in.Out, err = c.screenshotPath(); err != nil {
			return err
		}
	}
	if in.Out == "" && !c.JSON && cli.IsTerminal(os.Stdout) {
		return diag.Hint(errors.New("a picture cannot be printed on a terminal"), "give --out FILE.png, or pipe it for base64")
	}
	c.deed = deed{command: "screenshot", text: "took a screenshot", quiet: true}
	reply, err := c.ask(in.onTab, holder.Request{Op: holder.Screenshot})
	if err != nil {
		return err
	}
	if in.Out == "" {
		return c.Done(struct {
			page.Info
			Base64 string `json:"base64"`
		}{reply.Info, reply.Image}, "%s", reply.Image)
	}
	picture, err := base64.StdEncoding.DecodeString(reply.Image)
	if err != nil {
		return fmt.Errorf("read the screenshot: %w", err)
	}
	return c.save(in.Out, picture)
}

// screenshotPath returns a new name in the caller's work tree, in a folder that git ignores.
func (c *call) screenshotPath() (string, error) {
	files, err := confine.CallerFiles(c.WS, c.Caller)
	if err != nil {
		return "", err
	}
	folder := filepath.Join(files.Tree(c.WS), ".screenshots")
	return filepath.Join(folder, ids.Stamped(c.Caller.Slug, time.Now(), 4)+".png"), files.Write(filepath.Join(folder, ".gitignore"), []byte("*\n"))
}

func cookies(c *call, in onTab) error {
	c.deed = deed{command: "cookies", text: "listed the page's cookies", quiet: true}
	reply, err := c.ask(in, holder.Request{Op: holder.Cookies})
	if err != nil {
		return err
	}
	return c.PrintJSON(reply.Cookies)
}

// loginSign returns what suggests that a page wants a login, or "".
func loginSign(content page.Content) string {
	if content.Password {
		return "it has a password field"
	}
	words := " " + strings.Join(strings.FieldsFunc(strings.ToLower(content.Text), func(r rune) bool { return !unicode.IsLetter(r) }), " ") + " "
	for _, phrase := range []string{"sign in", "signin", "log in", "login", "log on"} {
		if strings.Contains(words, " "+phrase+" ") {
			return fmt.Sprintf("it says %q", phrase)
		}
	}
	return ""
}

func checkLogin(c *call, in onTab) error {
	c.deed = deed{command: "check-login", text: "checked for a login", quiet: true}
	reply, err := c.ask(in, holder.Request{Op: holder.Read})
	if err != nil {
		return err
	}
	sign := loginSign(reply.Content)
	result := struct {
		page.Info
		LoginRequired bool   `json:"loginRequired"`
		Reason        string `json:"reason,omitempty"`
	}{reply.Info, sign != "", sign}
	if sign == "" {
		return c.Done(result, "The page does not seem to want a login.")
	}
	return cmp.Or(c.Done(result, "The page seems to want a login: %s.", sign), error(cli.Exit(1)))
}
