package main

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"termlings/lib/app/landings"
	"termlings/lib/app/runs"
	"termlings/lib/sys/text"
	"termlings/lib/team/activity"
	"termlings/lib/team/presence"
	"termlings/lib/team/roster"
)

// say shows one line of progress.
func (r *runner) say(format string, args ...any) {
	if !r.in.Quiet {
		fmt.Fprintln(os.Stderr, time.Now().Format(time.TimeOnly), text.Cut(text.Line(fmt.Sprintf(format, args...)), 200))
	}
}

// A progress shows what the team does, what troubles an agent, and what the run waits
// for while nobody works.
type progress struct {
	*runner
	feed     *activity.Feed
	troubles map[string]string
	// steps has the last step that was shown of each landing.
	steps map[string]string
	// crashed has the agents for which a crash was shown.
	crashed map[string]bool
	lull    spell
	shown   string
}

func (r *runner) newProgress() *progress {
	feed := &activity.Feed{WS: r.ws, Reader: roster.Operator(r.ws)}
	feed.Follow(1) // the run does without a feed that cannot be read
	return &progress{runner: r, feed: feed, troubles: map[string]string{}, steps: map[string]string{}, crashed: map[string]bool{}}
}

func (p *progress) show(o runs.Outlook) {
	p.showFeed()
	p.showLandings(o.Landings)
	var lull string
	if o.Outcome == runs.Running {
		lull = o.Reason
	}
	for _, status := range o.Statuses {
		var trouble string
		if slices.Contains([]presence.State{presence.Failed, presence.Limited, presence.Blocked}, status.State) {
			trouble = fmt.Sprintf("%s is %s: %s", status.Agent, status.State, status.Story())
		}
		isRestarting := !status.Online && status.Until != 0 // the feed tells of that
		if trouble != "" && !isRestarting && status.Why != p.troubles[status.Agent] {
			p.say("%s", trouble)
		}
		p.troubles[status.Agent] = status.Why
		if status.State == presence.Working || trouble == lull {
			lull = ""
		}
	}
	// Heartbeats bring the next look soon enough.
	if p.lull.lasts(lull, presence.Heartbeat, new(time.Time)) && lull != p.shown {
		p.shown = lull
		p.say("waiting: %s", lull)
	}
}

func (p *progress) showFeed() {
	entries, _ := p.feed.Added()
	for _, entry := range entries {
		slug := entry.ActorSlug
		switch {
		case slug == "":
		case entry.Kind == "crashed" && !p.crashed[slug]:
			p.crashed[slug] = true
			p.say("%s %s; 'termlings attach --print %[1]s' shows its screen", slug, entry.Text)
		default:
			p.say("%s %s", slug, entry.Text)
		}
	}
}

// showLandings tells of the steps that take long. The feed has only the outcome.
func (p *progress) showLandings(open []landings.Landing) {
	for _, l := range open {
		var step string
		switch reviewer, isAgent := strings.CutPrefix(l.Reviewer, "agent:"); {
		case l.State == landings.Checking:
			step = "is being checked"
		case l.State == landings.InReview && isAgent:
			step = "waits for the review of " + reviewer
		case l.State == landings.InReview:
			step = fmt.Sprintf("waits for your review; 'termlings land show %s' shows it", l.ID)
		}
		if step != "" && step != p.steps[l.ID] {
			p.steps[l.ID] = step
			p.say("the landing of %s %s", l.Agent, step)
		}
	}
}
