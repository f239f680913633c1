package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"termlings/lib/app/records"
	"termlings/lib/proto/httpretry"
	"termlings/lib/sys/cli"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/jsonx"
	"termlings/lib/team/confine"
	"termlings/lib/team/due"
	"termlings/lib/team/gate"
	"termlings/lib/team/mail"
	"termlings/lib/team/workspace"
)

// An attempt is one line of history.
type attempt struct {
	TS             int64        `json:"ts" jsonx:"truncate"`
	PostID         string       `json:"postId"`
	Platform       string       `json:"platform"`
	Status         string       `json:"status"`
	Scheduled      bool         `json:"scheduled"`
	ResponseStatus int          `json:"responseStatus,omitempty"`
	Error          string       `json:"error,omitempty"`
	Unknown        jsonx.Object `json:",unknown"`
}

// withPost holds a post for the whole of work, and a publisher holds it while it
// sends. So a post that is found publishing has lost its publisher.
func withPost(c *gate.Call, id string, work func() (post, error)) (post, error) {
	release, err := posts(c.WS).Hold(id)
	if err != nil {
		return post{}, err
	}
	defer release()
	if p, err := posts(c.WS).Get(id); err == nil && p.Status == "publishing" {
		if _, err := settle(c, id, outcome{err: errors.New("its publisher ended before the answer came"), unclear: true}, p.ScheduledAt != 0); err != nil {
			return p, err
		}
	}
	return work()
}

type outcome struct {
	status  int
	err     error
	unclear bool
}

// send marks the post on disk before the request leaves, so that no crash can
// make it look unsent.
func send(c *gate.Call, p post, scheduled bool) (post, error) {
	request, client, err := webhook(c.WS, p)
	if err != nil {
		return settle(c, p.ID, outcome{err: err, unclear: p.Unclear}, scheduled)
	}
	if _, err := posts(c.WS).Update(p.ID, func(p *post) error { p.Status = "publishing"; return nil }); err != nil {
		return p, err
	}
	ctx, cancel := context.WithTimeout(context.Background(), client.Idle)
	defer cancel()
	var o outcome
	o.err = client.Do(ctx, request, func(response *http.Response) error {
		o.status = response.StatusCode
		return nil
	})
	// A gateway's error, or a redirect after the fact, says nothing of what is behind it.
	var failure *httpretry.Error
	refused := errors.As(o.err, &failure) && (failure.Unsent || failure.Status >= 400 && !slices.Contains([]int{408, 502, 504, 524}, failure.Status))
	o.unclear = o.err != nil && (!refused || p.Unclear)
	if errors.Is(o.err, context.DeadlineExceeded) {
		o.err = fmt.Errorf("the webhook did not answer within %s", client.Idle)
	}
	return settle(c, p.ID, o, scheduled)
}

func webhook(ws workspace.Dir, p post) (request httpretry.Request, client httpretry.Client, err error) {
	env, envErr := ws.Environ()
	files, err := confine.AuthorFiles(ws, cmp.Or(p.MediaBy, p.CreatedBy))
	if err = cmp.Or(envErr, err, p.check(ws, files)); err != nil {
		return request, client, err
	}
	name := variable(p.Platform, "WEBHOOK_URL")
	address, err := url.Parse(env.Get(name))
	if err != nil || !isAddress(env.Get(name)) {
		return request, client, diag.Hint(fmt.Errorf("%s is not set to an http or https address", name), "ask for it with 'termlings request env %s'", name)
	}
	payload := struct {
		ID          string   `json:"id"`
		Platform    string   `json:"platform"`
		Title       string   `json:"title,omitempty"`
		Text        string   `json:"text"`
		Link        string   `json:"link,omitempty"`
		Media       []string `json:"media"`
		ScheduledAt string   `json:"scheduledAt,omitempty"`
		CreatedAt   string   `json:"createdAt"`
	}{p.ID, p.Platform, p.Title, p.Text, p.Link, p.MediaPaths, "", records.ISO(p.CreatedAt)}
	if p.ScheduledAt != 0 {
		payload.ScheduledAt = records.ISO(p.ScheduledAt)
	}
	body, err := jsonx.Marshal(payload)
	seconds, _ := strconv.ParseFloat(env.Get("SOCIAL_TIMEOUT_SECONDS"), 64)
	header := http.Header{"Content-Type": {"application/json"}, "X-Termlings-App": {"social"}, "X-Termlings-Platform": {p.Platform}, "Idempotency-Key": {p.ID}}
	// The address is the secret, and an error page may quote part of it.
	client = httpretry.Client{Service: "the " + p.Platform + " webhook", Secrets: []string{address.String(), address.RequestURI(), address.Path, address.RawQuery},
		Idle: time.Duration(cmp.Or(max(seconds, 0), 30) * float64(time.Second))}
	return httpretry.Request{Method: http.MethodPost, URL: address.String(), Header: header, Body: body, Once: true}, client, err
}

// settle records an outcome. Its error is only that of recording it.
func settle(c *gate.Call, id string, o outcome, scheduled bool) (post, error) {
	p, err := posts(c.WS).Update(id, func(p *post) error {
		p.UpdatedAt = records.Now()
		p.Unclear = o.unclear
		switch {
		case o.err == nil:
			p.Status = "published"
			p.PublishedAt = p.UpdatedAt
			p.ResponseStatus = o.status
			p.FailedAt = 0
			p.LastError = ""
		case o.unclear:
			p.Status = "failed"
			p.FailedAt = p.UpdatedAt
			p.LastError = "it is unclear whether the post went out: " + o.err.Error()
		default:
			p.Status = "failed"
			p.FailedAt = p.UpdatedAt
			p.LastError = strings.TrimSuffix(o.err.Error()+"; "+diag.HintOf(o.err), "; ")
		}
		p.syncCalendar(c)
		return nil
	})
	if err != nil {
		return p, err
	}
	logActivity(c, p, p.Status, scheduled)
	if scheduled && o.err != nil { // nobody is watching a scheduled send
		mail.Notify(c.WS, mail.Scheduler(), p.CreatedBy, fmt.Sprintf("[SOCIAL] %s failed and will not be sent again unasked: %s", p.ID, p.LastError))
	}
	return p, disk.Append(historyPath(c.WS), attempt{TS: p.UpdatedAt, PostID: p.ID, Platform: p.Platform, Status: p.Status, Scheduled: scheduled, ResponseStatus: o.status, Error: p.LastError})
}

func publish(c *gate.Call, in forceInput) error {
	id, err := wholeID(c.WS, in.ID)
	if err != nil {
		return err
	}
	p, err := withPost(c, id, func() (post, error) {
		p, err := posts(c.WS).Update(id, func(p *post) error {
			if err := cmp.Or(p.mayChange(c), p.mayGoOut(in.Force)); err != nil {
				return err
			}
			p.signBy(c)
			if c.Caller.IsAgent() && !agentsPost(c.WS) {
				p.ScheduledAt = 0 // a yes for later is none for now
				return p.review(c)
			}
			return nil
		})
		if err != nil || p.needsYes(c.WS) {
			return p, err
		}
		return send(c, p, false)
	})
	switch {
	case err != nil:
		return err
	case p.Status == waiting:
		return p.reportWaiting(c)
	case p.Unclear:
		return diag.Hint(errors.New(p.LastError), "%s", diag.HintOf(p.mayGoOut(false)))
	case p.Status != "published":
		return errors.New(p.LastError)
	}
	return c.Done(p, "%s published", p.ID)
}

type dueResult struct {
	PostID   string `json:"postId"`
	Platform string `json:"platform"`
	Success  bool   `json:"success"`
	Error    string `json:"error,omitempty"`
}

func (p post) due() bool {
	return p.Status == "scheduled" && p.PublishedAt == 0 && p.ScheduledAt <= records.Now()
}

func runDue(c *gate.Call, _ cli.None) error {
	all, err := withStatus(c.WS, "scheduled", "publishing", waiting)
	all = slices.DeleteFunc(all, func(p post) bool {
		return p.Status == "scheduled" && !p.due() || p.Status == waiting && !p.answered(c.WS)
	})
	var results []dueResult
	for _, candidate := range all {
		_, postErr := withPost(c, candidate.ID, func() (post, error) {
			p, err := posts(c.WS).Update(candidate.ID, func(p *post) error {
				if !p.due() && p.Status != waiting { // another publisher came first
					return disk.ErrUnchanged
				}
				err := p.review(c)
				if !p.due() {
					p.syncCalendar(c)
				}
				return err
			})
			if errors.Is(err, records.ErrNotFound) {
				return p, nil
			} else if err != nil || !p.due() {
				return p, err
			}
			if p, err = send(c, p, true); err == nil {
				results = append(results, dueResult{p.ID, p.Platform, p.Status == "published", p.LastError})
			}
			return p, err
		})
		err = errors.Join(err, postErr)
	}
	return errors.Join(err, records.Print(c.Call, results, nil, func(r dueResult) []any { return []any{r.PostID, cmp.Or(r.Error, "published")} }))
}

// nextDue counts a post that is being published, since its publisher may have died.
func nextDue(c *gate.Call, _ cli.None) error {
	all, err := withStatus(c.WS, "scheduled", "publishing", waiting)
	if err != nil {
		return err
	}
	var next due.Next
	for _, p := range all {
		if p.Status == "publishing" || p.answered(c.WS) {
			next.Consider(p.UpdatedAt)
		} else if p.Status == "scheduled" && p.PublishedAt == 0 {
			next.Consider(cmp.Or(p.ScheduledAt, p.UpdatedAt))
		}
	}
	return next.Print(c.Call)
}
