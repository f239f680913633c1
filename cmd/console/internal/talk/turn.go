package talk

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"termlings/cmd/console/internal/mention"
	"termlings/cmd/console/internal/transcript"
	"termlings/lib/proto/acp"
	"termlings/lib/proto/jsonrpc"
)

// A pending prompt has been sent.
type pending struct {
	request Request
	wait    func(context.Context) (acp.PromptResponse, error)
}

func (t *Talk) turn(ctx context.Context, r Request) error {
	t.on(func() {
		t.Job.Doing = "Working"
		t.Job.Turn = true
		t.Job.Since = time.Now()
		t.Turned()
	})
	stop, err := t.prompt(ctx, r)
	t.on(func() {
		t.Job.Turn = false
		t.Outcome = "done"
		t.Failure = ""
		t.Session.Log.EndTurn(err != nil || stop != acp.StopEndTurn)
		if stop == acp.StopCancelled && err == nil || errors.Is(err, context.Canceled) {
			t.Outcome = "idle"
		} else if err != nil {
			t.Outcome = "error"
			t.Failure = err.Error()
		}
		if err == nil && stop != acp.StopEndTurn {
			t.Session.Log.Add(transcript.Warning, whyStopped(stop))
		}
	})
	return err
}

func (t *Talk) prompt(ctx context.Context, r Request) (stop string, err error) {
	l, err := t.ensure(ctx)
	if err != nil {
		return "", err
	}
	prompt, err := t.contentOf(r, l.Client)
	if err != nil {
		return "", err
	}
	var wasUnused bool
	t.on(func() {
		s := t.Session
		wasUnused = s.unused
		if !s.instructed {
			prompt = slices.Insert(prompt, 0, acp.Text(t.Instructions+"\n\n"))
		}
		s.unused = false
		t.remember(s.ID)
	})
	sent := pending{r, l.Send(acp.PromptRequest{SessionID: l.id, Prompt: prompt})}
	response, err := t.await(ctx, sent, func() { l.Cancel(l.id) })
	t.on(func() {
		t.Session.unused = wasUnused && jsonrpc.CodeOf(err) == acp.CodeNoModel
		if t.Session.unused {
			t.remember("")
		}
		t.Session.instructed = t.Session.instructed || err == nil
	})
	return response.StopReason, l.explain(err)
}

func (t *Talk) contentOf(r Request, client *acp.Client) ([]acp.Content, error) {
	if r.Mail {
		return []acp.Content{acp.Text(r.Text)}, nil
	}
	return mention.Prompt(r.Text, t.Dir, client.Agent.Capabilities.Prompt.Image)
}

// await waits for a prompt, and for those that join it meanwhile. Those that an
// interruption kept from the model go back to the head of the queue.
//
// A cancellation names only its session, so one that came late would end the next turn.
// There is one for all these prompts, and it has been sent by the time await returns.
func (t *Talk) await(ctx context.Context, next pending, cancel func()) (response acp.PromptResponse, err error) {
	cancelled := make(chan struct{})
	stop := context.AfterFunc(ctx, func() {
		defer close(cancelled)
		cancel()
	})
	defer func() {
		if !stop() {
			<-cancelled
		}
	}()
	t.on(func() { t.Job.joinable = !t.Foreign; t.steer() })
	var unread []Request
	for next.wait != nil {
		var failure error
		response, failure = next.wait(context.WithoutCancel(ctx))
		if response.Meta.Withdrawn {
			unread = append(unread, next.request)
		}
		next = pending{}
		err = cmp.Or(err, failure)
		t.on(func() {
			if job := t.Job; len(job.joined) > 0 {
				next, job.joined = job.joined[0], job.joined[1:]
			} else {
				job.joinable = false
				t.Queue = append(unread, t.Queue...)
			}
		})
	}
	return response, err
}

// steer hands queued text to the running turn once a call shows that it will
// take another step. Until then the text can be taken back. Mail cannot, so it
// goes at once, and waits behind nothing.
func (t *Talk) steer() {
	for job := t.Job; len(t.Queue) > 0 && job != nil && job.joinable && !job.Stopping && t.open; {
		i := max(slices.IndexFunc(t.Queue, func(r Request) bool { return r.Mail }), 0)
		r := t.Queue[i]
		if _, _, isCommand := t.commandIn(r); isCommand || !r.Mail && !t.Session.Log.Working() {
			return
		}
		prompt, err := t.contentOf(r, t.client)
		if err != nil {
			return // its own turn reports it
		}
		t.Queue = slices.Delete(t.Queue, i, i+1)
		wait := t.client.Send(acp.PromptRequest{SessionID: t.Session.ID, Prompt: prompt, Meta: acp.Meta{Steer: true}})
		t.show(&r)
		job.joined = append(job.joined, pending{r, wait})
	}
}

func whyStopped(stop string) string {
	switch stop {
	case acp.StopCancelled:
		return "Interrupted."
	case acp.StopRefusal:
		return "The model refused the request."
	case acp.StopMaxRequests:
		return "The turn reached its limit of steps. Say continue to go on."
	case acp.StopMaxTokens:
		return "The turn reached a limit of tokens. Say continue to go on."
	}
	return "The turn ended with " + stop + "."
}
