package requests

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/team/confine"
	"termlings/lib/team/gateway"
	"termlings/lib/team/mail"
	"termlings/lib/team/roster"
	"termlings/lib/team/workspace"
)

// The answers to a request for a host.
const (
	once      = "once"
	thisAgent = "this agent"
	everyone  = "everyone"
	refused   = "no"
)

// mostHosts bounds one agent's pending requests for hosts, whose names cost it nothing.
const mostHosts = 20

// askToConnect makes one request for each host, however many agents want it.
func askToConnect(ws workspace.Dir, asker roster.Caller, grant confine.Grant, reason string) (Request, error) {
	lock, err := disk.Acquire(filepath.Join(gateway.Folder(ws), "asking"))
	if err != nil {
		return Request{}, err
	}
	defer lock.Release()
	list, err := List(ws)
	if err != nil {
		return Request{}, err
	}
	pending := 0
	for _, earlier := range list {
		if earlier.Status != Pending || !earlier.isForHost() {
			continue
		}
		if earlier.Grant.Value == grant.Value {
			return earlier, earlier.alsoFor(ws, asker.Slug)
		}
		if earlier.FromSlug == asker.Slug {
			pending++
		}
	}
	if pending >= mostHosts {
		return Request{}, diag.Hint(fmt.Errorf("%s already has %d requests for hosts pending", asker.Slug, pending), "wait for the operator's answers")
	}
	question := fmt.Sprintf("May %s connect to %s? %s", asker.Slug, grant.Value, reason)
	return create(ws, asker, Request{Type: Choice, Grant: grant, Reason: reason, Question: question, Options: []string{once, thisAgent, everyone, refused}})
}

// alsoFor notes one more agent that waits for the answer.
func (r Request) alsoFor(ws workspace.Dir, slug string) error {
	if slug == r.FromSlug || slices.Contains(r.Waiting, slug) {
		return nil
	}
	path, _ := disk.Child(folder(ws), r.ID, ".json") // it was read from there
	return disk.UpdateJSON(path, disk.Durable, func(stored *Request, found bool) error {
		if !found {
			return disk.ErrUnchanged
		}
		stored.Waiting = append(stored.Waiting, slug)
		return nil
	})
}

// AskAfterRefusal is [AskAccess] for a host that the proxy has refused. If the operator
// has already said no to that agent, it returns that request.
func AskAfterRefusal(ws workspace.Dir, asker roster.Caller, entry, reason string) (Request, error) {
	list, err := List(ws)
	latest := slices.IndexFunc(list, func(r Request) bool { return r.isForHost() && r.Grant.Value == entry && r.FromSlug == asker.Slug })
	if latest >= 0 && list[latest].Status != Pending && !list[latest].allowsHost() {
		return list[latest], nil
	}
	if err != nil {
		return Request{}, err
	}
	return AskAccess(ws, asker, confine.Connect, entry, reason)
}

func (r Request) isForHost() bool { return r.Grant.Kind == confine.Connect }

func (r Request) allowsHost() bool {
	return r.isForHost() && r.Status == Resolved && r.Response != refused
}

// allowHost takes an answer, of which a plain yes is for this agent, and grants what it says.
func (r *Request) allowHost(ws workspace.Dir, answer string) (err error) {
	if plain, err := yesOrNo(answer); err == nil {
		answer = map[string]string{"yes": thisAgent, "no": refused}[plain]
	} else if strings.EqualFold(answer, "agent") {
		answer = thisAgent
	}
	if r.Response, err = pick(r.Options, answer); err != nil {
		return err
	}
	grant := r.Grant
	switch r.Response {
	case once:
		err = gateway.AllowOnce(ws, grant.Agent, grant.Value)
	case everyone:
		grant.Agent = ""
		fallthrough
	case thisAgent:
		_, err = grant.Apply(ws, false)
	}
	return err
}

// tellOfHost lets the agents that waited know what they may do now.
func (r Request) tellOfHost(ws workspace.Dir, operator roster.Caller) {
	// The proxy asks for any agent, also one that has not got this app and so none of its notices.
	answer := strings.Replace(r.message(), "[REQUEST]", "[NETWORK]", 1)
	message := answer
	if r.allowsHost() {
		gateway.Refresh(ws, r.Grant.Value)
		message += "\nYou can reach it now: try again."
	}
	mail.Tell(ws, operator, r.ReplyAddress(ws), message)
	if r.Response != everyone {
		message = answer + "\nThat answer is for " + r.FromSlug + ". If you still need the host, try again, and the operator is asked for you."
	}
	for _, slug := range r.Waiting {
		mail.Tell(ws, operator, "agent:"+slug, message)
	}
}
