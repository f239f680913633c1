// Package talk is a conversation with an agent, apart from how it is shown: its
// session, the queue of requests, slash commands and open questions.
//
// A Talk belongs to a loop. What takes time runs as a job on another goroutine,
// one at a time, and reaches the Talk only through [Talk.on].
package talk

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"termlings/cmd/console/internal/transcript"
	"termlings/lib/proto/acp"
	"termlings/lib/proto/jsonrpc"
	"termlings/lib/team/runtimes"
)

// A Loop runs changes one after another.
type Loop interface {
	Post(change func())
	Go(work func())
	Quit(error)
}

// Options say whom to talk to.
type Options struct {
	Dir   string
	Start func(ctx context.Context, dir string, handlers acp.Handlers) (*acp.Client, error)
	// Foreign means that the agent is not our own.
	Foreign bool
	// Session names the first session. SessionFile holds the id of the current
	// one from run to run.
	Session, SessionFile string
	// Continue makes that the folder's latest.
	Continue bool
	// First is a request from the command line.
	First string
	// Instructions are added to the agent's own.
	Instructions string
	// Teammate means that a launcher runs this console, and has chosen its model.
	Teammate bool
	// OnlyConnect, if set, makes /connect the whole conversation. It hears which
	// model was saved, unless the user cancels.
	OnlyConnect func(alias string)
}

// A Request is text that waits for its turn.
type Request struct {
	Text string
	Mail bool // it is nothing but text: no command, and no mention

	given bool // it is from the command line, and so may be anybody's text
	shown bool // it is in the transcript
}

// A Talk is one conversation. Its fields are for reading, on the loop.
type Talk struct {
	Options
	Session   *Session
	Queue     []Request
	Approvals []*Approval // the first is to be shown
	Question  *Question
	Aside     *Aside
	// Job is nil while nothing is being done.
	Job *Job
	// Outcome is how the last turn ended: "", done, idle if it was interrupted, or error, and then Failure is why.
	Outcome, Failure string
	// Changed hears of each change to the transcript, and Turned of each start
	// and end of a turn. Both must be set before the first use.
	Changed func(*transcript.Item)
	Turned  func()
	// Copy, if set, puts text on the clipboard.
	Copy func(string)
	// Draft is offered text for the user to edit and send.
	Draft func(string)

	loop    Loop
	journal *journal
	life    context.Context
	end     context.CancelFunc
	jobs    sync.WaitGroup
	begun   bool
	client  *acp.Client
	open    bool                    // the client has the session open
	early   map[string][]acp.Update // for sessions that are still being opened
	tasks   map[task]bool           // those that run
	left    map[string]*Session     // the sessions that stay open for their tasks
	warned  bool                    // the user has just been told that quitting ends those
	aside   string                  // the answer to /btw, until its prompt returns
}

// A Job is something that takes time.
type Job struct {
	Doing    string
	Since    time.Time
	Turn     bool // the model is at work
	Stopping bool // it has been interrupted

	cancel   context.CancelFunc
	given    bool // its request is
	joinable bool // further prompts may be sent
	joined   []pending
}

// New returns a conversation that has not yet started its agent.
func New(loop Loop, options Options) *Talk {
	t := &Talk{Options: options, loop: loop, early: map[string][]acp.Update{}, Changed: func(*transcript.Item) {}, Turned: func() {}}
	t.Draft = func(string) {}
	t.tasks = map[task]bool{}
	t.left = map[string]*Session{}
	t.life, t.end = context.WithCancel(context.Background())
	t.Session = t.newSession()
	if t.Foreign && t.Teammate && t.SessionFile != "" {
		fail := func(err error) { loop.Post(func() { t.Session.Log.Fail(err) }) }
		t.journal = &journal{path: runtimes.JournalPath(t.SessionFile), fail: fail}
	}
	return t
}

// startPatience is how long a teammate's agent may take to start, which can include a download.
// After that it ends, so that its launcher starts it again.
const startPatience = 3 * time.Minute

// Begin starts the agent in the background, once.
func (t *Talk) Begin() {
	if t.begun {
		return
	}
	t.begun = true
	t.run("Starting", func(ctx context.Context) error {
		if t.OnlyConnect != nil {
			return t.connectAndQuit(ctx)
		}
		if t.Teammate {
			var cancel context.CancelFunc
			ctx, cancel = context.WithTimeoutCause(ctx, startPatience, fmt.Errorf("the agent has opened no session in %v", startPatience))
			defer cancel()
		}
		_, err := t.ensure(ctx)
		if err != nil && t.Teammate {
			err = cmp.Or(context.Cause(ctx), err)
			t.on(func() { t.loop.Quit(err) }) // nobody is there to read it, but the launcher reports it
		}
		return err
	})
	if strings.TrimSpace(t.First) != "" {
		t.Queue = append(t.Queue, Request{Text: t.First, given: true})
	}
}

// Ready reports whether a session has been opened.
func (t *Talk) Ready() bool { return t.Session.ID != "" }

// Resumable returns the id of the session, if anything has been said in it that the
// agent could go on from.
func (t *Talk) Resumable() string {
	if t.Session.unused || !t.canContinue() {
		return ""
	}
	return t.Session.ID
}

func (t *Talk) canContinue() bool {
	return t.client == nil || t.client.Agent.Capabilities.Load || t.client.Agent.Capabilities.Session.Resume != nil
}

// Close ends the agent. Call it when the loop has ended.
func (t *Talk) Close() {
	t.end()
	ended := make(chan struct{})
	go func() { t.jobs.Wait(); close(ended) }()
	select {
	case <-ended:
	case <-time.After(2 * grace):
	}
	if t.client != nil {
		if t.open {
			link{Client: t.client, id: t.Session.ID}.leave(t.Session.unused)
		}
		t.client.Close()
	}
}

// on runs change on the loop and waits for it. It is false if the loop has ended.
func (t *Talk) on(change func()) bool {
	done := make(chan struct{})
	t.loop.Post(func() { change(); close(done) })
	select {
	case <-done:
		return true
	case <-t.life.Done():
	}
	select {
	case <-done:
		return true
	default:
		return false
	}
}

func (t *Talk) note(kind transcript.Kind, text string) {
	t.on(func() { t.Session.Log.Add(kind, text) })
}

func (t *Talk) run(doing string, work func(context.Context) error) {
	ctx, cancel := context.WithCancel(t.life)
	t.Job = &Job{Doing: doing, Since: time.Now(), cancel: cancel}
	t.jobs.Add(1)
	t.loop.Go(func() {
		defer t.jobs.Done()
		defer cancel()
		err := work(ctx)
		t.on(func() {
			if err != nil && !errors.Is(err, context.Canceled) {
				t.Session.Log.Fail(err)
			}
			t.Job = nil
			t.next()
			t.Turned()
		})
	})
}

// Submit takes what the user typed. It waits for its turn, unless it is a
// command that has no need to.
func (t *Talk) Submit(typed string) {
	if strings.TrimSpace(typed) != "" && !t.doAtOnce(typed) {
		t.enqueue(Request{Text: typed})
	}
}

// Deliver takes mail.
func (t *Talk) Deliver(mail string) { t.enqueue(Request{Text: mail, Mail: true}) }

func (t *Talk) enqueue(r Request) {
	t.Begin()
	t.Queue = append(t.Queue, r)
	t.steer()
	t.next()
}

// Retract takes the newest request that the user typed out of the queue.
func (t *Talk) Retract() (typed string, found bool) {
	for i, r := range slices.Backward(t.Queue) {
		if !r.Mail {
			t.Queue = slices.Delete(t.Queue, i, i+1)
			return r.Text, true
		}
	}
	return "", false
}

// Interrupt ends the current job, and reports whether there was one.
func (t *Talk) Interrupt() bool {
	if t.Job != nil {
		t.Job.cancel()
		t.Job.Doing, t.Job.Stopping = "Stopping", true
	}
	return t.Job != nil
}

func (t *Talk) show(r *Request) {
	if !r.shown {
		r.shown = true
		t.Session.Log.Add(transcript.Request, r.Text)
	}
}

func (t *Talk) next() {
	if t.Job != nil || len(t.Queue) == 0 {
		return
	}
	r := t.Queue[0]
	t.Queue = t.Queue[1:]
	t.show(&r)
	if name, argument, isCommand := t.commandIn(r); isCommand {
		t.run("/"+name, func(ctx context.Context) error { return t.command(ctx, name, argument) })
		t.Job.given = r.given
		return
	}
	t.warned = false
	t.run("Working", func(ctx context.Context) error {
		err := t.turn(ctx, r)
		if jsonrpc.CodeOf(err) != acp.CodeNoModel || t.Foreign || t.Teammate {
			return err
		}
		t.note(transcript.Note, "No model is connected yet. Choose one, and it gets this request.")
		if err := t.chooseEndpoint(ctx); err != nil {
			return err
		}
		return t.turn(ctx, r)
	})
}
