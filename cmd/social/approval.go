package main

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io"
	"slices"
	"strings"

	"termlings/lib/app/records"
	"termlings/lib/app/requests"
	"termlings/lib/sys/diag"
	"termlings/lib/team/confine"
	"termlings/lib/team/gate"
	"termlings/lib/team/roster"
	"termlings/lib/team/workspace"
)

// waiting is the status of a post that goes out, at its time, once the operator says yes.
const waiting = "waiting"

// An approval is the operator's word on a post that an agent wrote or changed.
type approval struct {
	// Of is the digest of the post as the operator saw it.
	Of        string `json:"of,omitempty"`
	RequestID string `json:"requestId,omitempty"`
	Given     bool   `json:"given"`
}

// digest covers all that would go public and when, the content of media included.
func (p post) digest(ws workspace.Dir) string {
	sum := sha256.New()
	fmt.Fprintf(sum, "%q %q %d", []string{p.Platform, p.Title, p.Text, p.Link}, p.MediaPaths, p.ScheduledAt)
	files, err := confine.AuthorFiles(ws, cmp.Or(p.MediaBy, p.CreatedBy))
	for _, path := range p.MediaPaths {
		if err != nil || isAddress(path) {
			continue
		}
		if file, err := files.Open(inProject(ws, path)); err == nil { // sending refuses one that is missing
			size, _ := io.Copy(sum, file)
			fmt.Fprintln(sum, size)
			file.Close()
		}
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}

func agentsPost(ws workspace.Dir) bool {
	config, _ := ws.Config() // a damaged one grants nothing
	return config.Settings.AgentsPost
}

// needsYes reports whether p may not go public as it is.
func (p post) needsYes(ws workspace.Dir) bool {
	if agentsPost(ws) {
		return false
	}
	if p.Approval == nil {
		return strings.HasPrefix(p.CreatedBy, "agent:")
	}
	return !p.Approval.Given || p.Approval.Of != p.digest(ws)
}

// signBy records that the caller wants p to go out as it is. From the operator
// that is the yes.
func (p *post) signBy(c *gate.Call) {
	switch {
	case c.Caller.IsAgent():
		p.Approval = cmp.Or(p.Approval, &approval{})
	case p.Approval != nil || strings.HasPrefix(p.CreatedBy, "agent:"):
		p.withdraw(c.WS)
		p.Approval = &approval{Of: p.digest(c.WS), Given: true}
	}
}

// review moves on a post that is meant to go out: to scheduled if it may, back to
// a draft if the operator said no, and otherwise to waiting, with a request.
func (p *post) review(c *gate.Call) error {
	p.Status = "scheduled"
	if !p.needsYes(c.WS) {
		return nil
	}
	r, asked := p.request(c.WS)
	switch {
	case !asked || p.Approval.Of != p.digest(c.WS):
		return p.ask(c)
	case r.Status == requests.Pending:
		p.Status = waiting
	case r.Response == "yes":
		p.Approval.Given = true
	default:
		p.Status = "draft"
		p.ScheduledAt = 0
		p.LastError = strings.TrimSpace("the operator did not approve it. " + r.Note)
		p.Approval = &approval{}
	}
	return nil
}

func (p post) request(ws workspace.Dir) (r requests.Request, found bool) {
	if p.Approval == nil || p.Approval.RequestID == "" {
		return r, false
	}
	r, err := requests.Find(ws, p.Approval.RequestID)
	return r, err == nil
}

// answered reports whether a waiting post has anything new for review.
func (p post) answered(ws workspace.Dir) bool {
	r, found := p.request(ws)
	return p.Status == waiting && (!found || r.Status != requests.Pending)
}

func (p *post) ask(c *gate.Call) error {
	asker := c.Caller
	if author, err := roster.FindAgent(c.WS, p.CreatedBy); err == nil && !asker.IsAgent() {
		asker = roster.Caller{Member: author}
	}
	timing := "now"
	if p.ScheduledAt != 0 {
		timing = "at " + records.Clock(p.ScheduledAt)
	}
	parts := append([]string{fmt.Sprintf("Publish %s on %s %s?", p.ID, p.Platform, timing), p.Title, p.Text, p.Link}, p.MediaPaths...)
	p.withdraw(c.WS)
	r, err := requests.Ask(c.WS, asker, strings.Join(slices.DeleteFunc(parts, func(s string) bool { return s == "" }), "\n"), nil)
	p.Status = waiting
	p.LastError = ""
	p.Approval = &approval{Of: p.digest(c.WS), RequestID: r.ID}
	return err
}

// withdraw takes back a question about p that no longer applies.
func (p post) withdraw(ws workspace.Dir) {
	if r, found := p.request(ws); found {
		if err := requests.Withdraw(ws, r.ID, "The post has changed."); err != nil {
			diag.Warnf("%s stays pending, though its answer will do nothing: %v", r.ID, err)
		}
	}
}

func (p post) reportWaiting(c *gate.Call) error {
	return c.Done(p, "%s is not public yet: it goes out if the operator says yes to %s", p.ID, p.Approval.RequestID)
}
