package server

import (
	"context"
	"slices"
	"sync"

	"termlings/cmd/acp/internal/loop"
)

// A line holds the open prompts of a session, and makes them run one at a time,
// in the order sent.
type line struct {
	mu     sync.Mutex
	places []*place
	nudge  chan struct{} // closed when a prompt joins
}

// A place is one open prompt.
type place struct {
	atOnce   bool // it neither waits nor is waited for
	isText   bool // for the model
	request  loop.Request
	ctx      context.Context
	cancel   context.CancelFunc
	answered chan struct{}

	joined  *place // the prompt whose turn took this one in
	outcome loop.Outcome
	err     error
}

func (l *line) busy() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.ContainsFunc(l.places, func(p *place) bool { return !p.atOnce })
}

// join adds a prompt. The caller waits for ahead, unless that is nil, and calls
// leave when its answer is out.
func (l *line) join(ctx context.Context, p *place) (_ context.Context, ahead <-chan struct{}) {
	l.mu.Lock()
	defer l.mu.Unlock()
	p.ctx, p.cancel = context.WithCancel(ctx)
	p.answered = make(chan struct{})
	for _, other := range l.places {
		if !p.atOnce && !other.atOnce {
			ahead = other.answered
		}
	}
	l.places = append(l.places, p)
	if l.nudge != nil && len(l.joiners()) > 0 {
		close(l.nudge)
		l.nudge = nil
	}
	return p.ctx, ahead
}

func (l *line) leave(p *place) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.places = slices.DeleteFunc(l.places, func(other *place) bool { return other == p })
	p.cancel()
	close(p.answered)
}

// cancel ends every open prompt. Each result is closed once one is answered.
func (l *line) cancel() (answered []<-chan struct{}) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, p := range l.places {
		p.cancel()
		answered = append(answered, p.answered)
	}
	return answered
}

// joiners returns the text that the running turn may take: all that is behind
// it, up to a prompt that has to run first.
func (l *line) joiners() (next []*place) {
	running := slices.IndexFunc(l.places, func(p *place) bool { return !p.atOnce })
	for _, p := range l.places[running+1:] {
		if p.atOnce || p.joined != nil {
			continue
		} else if !p.isText || p.ctx.Err() != nil {
			break
		}
		next = append(next, p)
	}
	return next
}

// An inbox is the line as one prompt's turn sees it.
type inbox struct {
	*line
	running *place
}

func (in inbox) Take() (requests []loop.Request) {
	in.mu.Lock()
	defer in.mu.Unlock()
	for _, p := range in.joiners() {
		p.joined = in.running
		requests = append(requests, p.request)
	}
	return requests
}

func (in inbox) Waiting() <-chan struct{} {
	in.mu.Lock()
	defer in.mu.Unlock()
	if len(in.joiners()) > 0 {
		now := make(chan struct{})
		close(now)
		return now
	} else if in.nudge == nil {
		in.nudge = make(chan struct{})
	}
	return in.nudge
}
