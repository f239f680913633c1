// Message sends a message to an agent, a person or a channel.
package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"
	"syscall"
	"time"

	"termlings/lib/sys/cli"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/libexec"
	"termlings/lib/sys/watch"
	"termlings/lib/team/gate"
	"termlings/lib/team/launcher"
	"termlings/lib/team/mail"
	"termlings/lib/team/presence"
	"termlings/lib/team/roster"
)

type sendInput struct {
	Target    string        `cli:"target,arg,required" names:"target" help:"agent:SLUG or just SLUG, human:default, or channel:NAME"`
	Text      string        `cli:"text,rest,required,text" help:"the message"`
	Now       bool          `cli:"now" help:"reach a busy agent at its next step"`
	Interrupt bool          `cli:"interrupt" help:"end the agent's turn first; for the operator and the agent's managers"`
	Wait      bool          `cli:"wait" help:"return once the agent has taken the message"`
	Timeout   time.Duration `cli:"timeout" default:"2m" help:"how long --wait waits; 0 is for ever"`
}

type result struct {
	mail.Receipt
	// Taken is whether --wait saw every recipient take the message.
	Taken bool `json:"taken"`
}

func main() {
	gate.Main(cli.Tool{Name: "message", Summary: "send a message", Related: []string{"conversation", "inbox"}, Default: "send", Actions: []cli.Action{{
		Name: "send", Summary: "send a message to an agent, a person or a channel", Who: cli.Agent, Run: gate.Do(send),
		Notes:    []string{"Mail waits for an agent that is busy or offline. A channel post reaches the agents that it @mentions."},
		Examples: []string{"termlings message agent:developer 'The tests fail on main.'", "git diff | termlings message developer -"},
	}, {
		Name: "history", Summary: "read messages, as conversation does", Who: cli.Agent, Run: gate.Do(history),
	}}})
}

func send(c *gate.Call, in sendInput) error {
	draft := mail.Draft{From: mail.SenderOf(c.Caller), To: sessionOwner(c, in.Target), Text: in.Text}
	if in.Now {
		draft.Urgency = mail.Now
	}
	if in.Interrupt {
		draft.Urgency = mail.Interrupt
		if err := mayInterrupt(c, draft.To); err != nil {
			return err
		}
	}
	receipt, err := mail.Send(c.WS, draft)
	if err != nil {
		return err
	}
	if typing, _ := presence.Typing(c.WS, c.Caller.Session); typing {
		presence.SetTyping(c.WS, c.Caller.Session, false) // the flag is disposable
	}
	r := result{Receipt: receipt}
	if in.Wait {
		err = awaitTaken(c, receipt, in.Timeout)
		r.Taken = err == nil
	}
	if printErr := c.Done(r, "%s %s", r.ID, outcome(c, r)); printErr != nil {
		return printErr
	}
	return err
}

func mayInterrupt(c *gate.Call, target string) error {
	if !c.Caller.IsAgent() {
		return nil
	}
	agent, err := c.Agent(strings.TrimPrefix(strings.TrimPrefix(target, "agent:"), "@"))
	if err != nil || agent.Slug == c.Caller.Slug || !c.Caller.Charge().Has(agent.Address()) {
		return diag.Hint(errors.New("only the operator and an agent's managers may interrupt it"), "--now reaches it at its next step")
	}
	return nil
}

type historyInput struct {
	Target string `cli:"target,arg" default:"recent" names:"target" help:"what to read, as for conversation"`
	Limit  int    `cli:"limit" default:"80" min:"1" help:"how many of the newest to show"`
	All    bool   `cli:"all" help:"show every message"`
}

func history(c *gate.Call, in historyInput) error {
	path, err := libexec.Path("conversation")
	if err != nil {
		return err
	}
	return syscall.Exec(path, []string{"conversation", fmt.Sprint("--json=", c.JSON), fmt.Sprint("--limit=", in.Limit), fmt.Sprint("--all=", in.All), "--target=" + in.Target}, os.Environ())
}

// sessionOwner turns the id of a live session into its agent's address.
func sessionOwner(c *gate.Call, target string) string {
	if strings.HasPrefix(target, "tl-") {
		sessions, _ := presence.Sessions(c.WS)
		for _, s := range sessions {
			if s.ID == target {
				return "agent:" + cmp.Or(s.Slug, s.DNA)
			}
		}
	}
	return target
}

func outcome(c *gate.Call, r result) string {
	switch {
	case r.Channel != "" && len(r.Recipients) == 0:
		return "posted to channel:" + r.Channel + "; no agent is @mentioned, so none is told"
	case r.Channel != "":
		return "posted to channel:" + r.Channel + " and sent to " + strings.Join(r.Recipients, ", ")
	case len(r.Recipients) == 0:
		return "sent to " + r.Target
	case r.Taken:
		return "taken by " + r.Target
	}
	if _, running := launcher.Running(c.WS, r.Recipients[0]); !running {
		return "queued for " + r.Target + ", who is offline"
	} else if c.Caller.IsAgent() && mail.Paused(c.WS, r.Recipients[0]) {
		return "queued for " + r.Target + ", whose mail from agents is paused until the operator resumes it"
	}
	return "sent to " + r.Target
}

func awaitTaken(c *gate.Call, r mail.Receipt, limit time.Duration) error {
	var timeout <-chan time.Time
	if limit > 0 {
		timeout = time.After(limit)
	}
	for _, slug := range r.Recipients {
		paths, err := mail.WatchPaths(c.WS, slug)
		if err != nil {
			return err
		}
		watcher, err := watch.New(paths...)
		if err != nil {
			return err
		}
		defer watcher.Close()
		for {
			if held, err := mail.Holds(c.WS, slug, r.ID); err != nil {
				return err
			} else if !held {
				break
			}
			select {
			case <-watcher.Changed():
			case <-timeout:
				snapshot, _ := presence.Read(c.WS, []roster.Member{{Slug: slug, DNA: r.TargetDNA}})
				return diag.Hint(fmt.Errorf("%s has not taken the message after %s: %s", slug, limit, snapshot.Statuses[0].WhyHeld()),
					"it stays queued, so do not send it again; see 'termlings inbox %s'", slug)
			}
		}
	}
	return nil
}
