package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"

	"termlings/lib/app/requests"
	"termlings/lib/sys/cli"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/text"
	"termlings/lib/team/gate"
)

type answerInput struct {
	idInput
	Answer string `cli:"answer,rest" help:"yes or no, or an option's text or number"`
	Note   string `cli:"note" help:"further words for the asker"`
}

func answer(c *gate.Call, in answerInput) error {
	r, err := requests.Find(c.WS, in.ID)
	if err = cmp.Or(err, r.CheckPending()); err != nil {
		return err
	}
	if in.Answer, err = obtain(c, r, in.Answer); err != nil {
		return err
	}
	if r, err = requests.Answer(c.WS, c.Caller, r.ID, in.Answer, in.Note); err != nil {
		return err
	}
	if r.Type == requests.Env {
		return c.Done(r, "%s is resolved: %s is set in %s", r.ID, r.VarName, r.File(c.WS))
	}
	return c.Done(r, "%s is resolved: %s", r.ID, r.Response)
}

// obtain returns the answer that was typed as words, or else gets one.
func obtain(c *gate.Call, r requests.Request, typed string) (string, error) {
	given := typed != "" && typed != "-"
	if r.Type == requests.Env {
		if given {
			return "", diag.Hint(errors.New("a value on the command line would show in the shell's history and the list of processes"),
				"run 'termlings request answer %s' and type it, or pipe it in", r.ID)
		}
		if err := r.CheckVariable(c.WS); err != nil {
			return "", err
		}
	}
	switch {
	case given:
		return typed, nil
	case !cli.IsTerminal(os.Stdin):
		data, err := cli.ReadStdin()
		return string(data), err
	}
	say("%s asks: %s", r.FromName, cmp.Or(r.Question, r.Subject()))
	switch r.Type {
	case requests.Env:
		if r.URL != "" {
			say("It points to %s", r.URL)
		}
		say("The value goes to %s, for %s.", r.File(c.WS), r.Readers())
		return cli.AskSecret(r.VarName + " (hidden):")
	case requests.Choice:
		for _, line := range r.Menu() {
			say("  %s", line)
		}
		return cli.Ask("Which?", "")
	}
	return cli.Ask("Yes or no?", "")
}

// say keeps each of words on its line, so that an asker cannot draw a prompt.
func say(format string, words ...string) {
	args := make([]any, len(words))
	for i, word := range words {
		args[i] = text.Line(word)
	}
	fmt.Fprintln(os.Stderr, fmt.Sprintf(format, args...))
}

type dismissInput struct {
	idInput
	Note string `cli:"note,rest,text" help:"why, for the asker"`
}

func dismiss(c *gate.Call, in dismissInput) error {
	r, err := requests.Dismiss(c.WS, c.Caller, in.ID, in.Note)
	if err != nil {
		return err
	}
	return c.Done(r, "%s is dismissed", r.ID)
}
