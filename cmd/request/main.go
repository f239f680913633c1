// Request lets agents ask the operator for a decision or a secret, and the
// operator answer.
package main

import (
	"cmp"
	"slices"
	"time"

	"termlings/lib/app/requests"
	"termlings/lib/sys/cli"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/text"
	"termlings/lib/sys/watch"
	"termlings/lib/team/confine"
	"termlings/lib/team/gate"
)

func main() {
	const statuses = "Exit status 0 is resolved, 2 pending and 3 dismissed."
	gate.Main(cli.Tool{Name: "request", Summary: "ask the operator for a decision or a secret, and answer", Related: []string{"message"},
		Notes: []string{"Asking returns at once. The answer comes as a message."}, Actions: []cli.Action{
			{Name: "confirm", Summary: "ask a question for yes or no", Who: cli.Agent, Run: gate.Do(confirm), Examples: []string{"termlings request confirm 'Deploy now?'"}},
			{Name: "choice", Summary: "ask for one of several options", Who: cli.Agent, Run: gate.Do(choice), Examples: []string{"termlings request choice 'Which store?' sqlite postgres"}},
			{Name: "env", Summary: "ask for the value of a variable, such as a key", Who: cli.Agent, Run: gate.Do(env), Examples: []string{"termlings request env API_KEY 'To test the checkout'"}},
			{Name: "access", Summary: "ask for a path, a variable or a host that your sandbox lacks", Who: cli.Agent, Run: gate.Do(access)},
			{Name: "list", Summary: "list the pending requests, newest first", Who: cli.Agent, Run: gate.Do(list)},
			{Name: "check", Aliases: []string{"show"}, Summary: "print the answer, if there is one", Who: cli.Agent, Run: gate.Do(check), Notes: []string{statuses}},
			{Name: "wait", Summary: "wait for the answer, and print it", Who: cli.Agent, Run: gate.Do(wait), Notes: []string{statuses}},
			{Name: "answer", Summary: "answer a request, and tell the asker", Who: cli.Operator, Run: gate.Do(answer),
				Notes:    []string{"With no answer given, it asks on a terminal or else reads standard input. A variable's value is taken only in those two ways."},
				Examples: []string{"termlings request answer ID yes", "termlings request answer ID <key.txt"}},
			{Name: "dismiss", Summary: "close a request with no answer, and tell the asker", Who: cli.Operator, Run: gate.Do(dismiss)},
		}})
}

func asked(c *gate.Call, r requests.Request, err error) error {
	if err != nil {
		return err
	}
	return c.Done(r, "%s is pending; the answer will come as a message", r.ID)
}

type confirmInput struct {
	Question string `cli:"question,rest,required,text" help:"what to decide"`
}

func confirm(c *gate.Call, in confirmInput) error {
	r, err := requests.Ask(c.WS, c.Caller, in.Question, nil)
	return asked(c, r, err)
}

type choiceInput struct {
	Question string   `cli:"question,arg,required,text" help:"what to decide"`
	Options  []string `cli:"options,rest,required" alias:"option" value:"OPTION" help:"two or more"`
}

func choice(c *gate.Call, in choiceInput) error {
	r, err := requests.Ask(c.WS, c.Caller, in.Question, in.Options)
	return asked(c, r, err)
}

type envInput struct {
	Name      string `cli:"name,arg,required" alias:"varName" value:"VAR" help:"the variable"`
	Reason    string `cli:"reason,arg" help:"what it is for"`
	URL       string `cli:"url,arg" help:"where the operator can get it"`
	Scope     string `cli:"scope" default:"project" choices:"project,termlings,internal" help:"taken from Termlings 0.3.19, and ignored"`
	Termlings bool   `cli:"termlings" alias:"internal" help:"the same as --scope termlings"`
	Replace   bool   `cli:"replace" help:"ask even if it has a value, such as a key that has expired"`
}

func env(c *gate.Call, in envInput) error {
	r, err := requests.AskEnv(c.WS, c.Caller, requests.Variable{Name: in.Name, Reason: in.Reason, URL: in.URL, Replace: in.Replace})
	if err == nil && r.ID == "" {
		return c.Done(r, "Already set, so nobody was asked (--replace asks anyway). %s", r.Whereabouts())
	}
	return asked(c, r, err)
}

type accessInput struct {
	Kind   string `cli:"kind,arg,required" choices:"read,write,keep,connect" help:"a path to read or write, a variable to keep, or a host to connect to"`
	Value  string `cli:"value,arg,required" help:"the whole path, the variable's name, or the host"`
	Reason string `cli:"reason,rest,required,text" help:"what it is for"`
}

func access(c *gate.Call, in accessInput) error {
	r, err := requests.AskAccess(c.WS, c.Caller, in.Kind, in.Value, in.Reason)
	if err != nil || in.Kind == confine.Connect {
		return asked(c, r, err)
	}
	return c.Done(r, "%s is pending; end your turn, since a yes restarts you and then comes as a message", r.ID)
}

type listInput struct {
	All bool `cli:"all" help:"also the closed ones, with their answers"`
}

func list(c *gate.Call, in listInput) error {
	all, err := requests.List(c.WS)
	if err != nil {
		return err
	}
	charge := c.Caller.Charge()
	shown := slices.DeleteFunc(all, func(r requests.Request) bool {
		return !in.All && r.Status != requests.Pending || !charge.Has(r.ReplyAddress(c.WS))
	})
	return c.Print(shown, func() {
		var rows [][]any
		for _, r := range shown {
			status, subject := cli.Dim(r.Status), r.Subject()
			if r.Status == requests.Pending {
				status = cli.Notice(r.Status)
			} else if r.Response != "" {
				subject += " → " + r.Response
			}
			rows = append(rows, []any{r.ID, status, cmp.Or(r.FromSlug, r.FromName), cli.Span(time.Since(time.UnixMilli(r.TS))), r.Type, subject})
		}
		c.Table([]string{"ID", "STATUS", "FROM", "AGE", "TYPE", "SUBJECT"}, rows)
		if rows == nil {
			diag.Notef("no request is pending")
		}
	})
}

type idInput struct {
	ID string `cli:"id,arg,required" names:"request" help:"the request, or the start of its id"`
}

func check(c *gate.Call, in idInput) error {
	r, err := requests.Find(c.WS, in.ID)
	if err != nil {
		return err
	}
	if err := c.Caller.May("read another's request", r.ReplyAddress(c.WS)); err != nil {
		return err
	}
	if r.Note != "" && !c.JSON {
		diag.Notef("the operator adds: %s", text.Line(r.Note))
	}
	switch {
	case r.Status == requests.Pending:
		return cmp.Or(c.Done(r, "%s: pending", r.ID), error(cli.Exit(2)))
	case r.Status != requests.Resolved:
		return cmp.Or(c.Done(r, "%s: %s", r.ID, r.Status), error(cli.Exit(3)))
	case r.Type == requests.Env:
		return c.Done(r, "%s is set in %s", r.VarName, r.File(c.WS))
	}
	return c.Done(r, "%s", r.Response)
}

type waitInput struct {
	idInput
	Timeout time.Duration `cli:"timeout" help:"give up after this long, with exit status 2; by default, never"`
}

func wait(c *gate.Call, in waitInput) error {
	watcher, err := watch.New(requests.Paths(c.WS)...)
	if err != nil {
		return err
	}
	defer watcher.Close()
	var timeout <-chan time.Time
	if in.Timeout > 0 {
		timeout = time.After(in.Timeout)
	}
	for {
		r, err := requests.Find(c.WS, in.ID)
		if err != nil {
			return err
		}
		in.ID = r.ID
		if r.Status != requests.Pending {
			return check(c, in.idInput)
		}
		select {
		case <-watcher.Changed():
		case <-timeout:
			return check(c, in.idInput)
		}
	}
}
