package runs

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"termlings/lib/app/landings"
	"termlings/lib/app/requests"
	"termlings/lib/app/tasks"
	"termlings/lib/sys/text"
	"termlings/lib/sys/when"
	"termlings/lib/team/launcher"
	"termlings/lib/team/mail"
	"termlings/lib/team/presence"
	"termlings/lib/team/roster"
	"termlings/lib/team/spawnfile"
	"termlings/lib/team/usage"
	"termlings/lib/team/workspace"
)

// Grace is how long a state must last that recovery also passes through. A crashed agent,
// for one, looks given up until its restart is planned.
const Grace = 10 * time.Second

// A Lookout says whether a run's work goes on.
type Lookout struct {
	ws    workspace.Dir
	run   Run
	meter *usage.Meter
}

// NewLookout returns one for r.
func NewLookout(ws workspace.Dir, r Run) *Lookout { return &Lookout{ws, r, usage.NewMeter(ws)} }

// Paths returns what to watch for a change of the outlook.
func (l *Lookout) Paths() []string {
	return slices.Concat(presence.Paths(l.ws), tasks.Paths(l.ws), requests.Paths(l.ws), usage.Paths(l.ws),
		[]string{mail.QueueFolder(l.ws), landings.OpenFolder(l.ws)})
}

// An Outlook is the team at one moment. Its outcome is [Running] while anything will
// move by itself. It is read from many files, so only one that lasts can be trusted.
type Outlook struct {
	Verdict
	Statuses []presence.Status
	// Landings are those that are not over.
	Landings []landings.Landing
	// Down are the agents that nobody has stopped, and that nothing will start.
	Down []string
	// Cap is the one for the whole team that has been reached, if any.
	Cap *usage.Gauge
	// Wake is when it could change though no file does, or zero.
	Wake time.Time
	// Report is filled in unless the outcome is Running.
	Report Report
}

// A survey is an outlook in the making.
type survey struct {
	*Lookout
	Outlook
	board  *tasks.Board
	gauges []usage.Gauge
	// causes has the first that was found for each outcome.
	causes map[Outcome]string
	// givenUp matters only if work is left.
	givenUp string
}

// Look reads the workspace.
func (l *Lookout) Look() (Outlook, error) {
	s := &survey{Lookout: l, causes: map[Outcome]string{}}
	if err := s.read(); err != nil {
		return Outlook{}, err
	}
	for _, status := range s.Statuses {
		if err := s.weighAgent(status); err != nil {
			return Outlook{}, err
		}
	}
	s.weighLandings()
	s.weighReminders()
	if s.causes[Running] == "" {
		if err := s.weighResults(); err != nil {
			return Outlook{}, err
		}
	}
	s.note(Done, "nothing is left to do")
	for _, outcome := range []Outcome{Running, Budget, NeedsOperator, Failed, Stuck, Done} {
		if cause := s.causes[outcome]; cause != "" {
			s.Verdict = Verdict{outcome, cause}
			break
		}
	}
	return s.Outlook, nil
}

func (s *survey) read() error {
	agents, err := roster.List(s.ws, roster.Agent)
	if err != nil {
		return err
	}
	snapshot, err := presence.Read(s.ws, agents)
	if err != nil {
		return err
	}
	s.Statuses = snapshot.Statuses
	s.Wake = snapshot.Expires
	if s.board, err = tasks.Load(s.ws); err != nil {
		return err
	}
	if s.Landings, err = landings.Open(s.ws); err != nil {
		return err
	}
	s.gauges, err = s.meter.Gauges("")
	s.Cap = s.capOn("")
	return err
}

func (s *survey) note(outcome Outcome, format string, args ...any) {
	s.causes[outcome] = cmp.Or(s.causes[outcome], fmt.Sprintf(format, args...))
}

// isRecent reports whether the grace after that time still lasts.
func (s *survey) isRecent(ms int64) bool {
	over := time.UnixMilli(ms).Add(Grace)
	if time.Now().After(over) {
		return false
	}
	s.Wake = when.Earliest(s.Wake, over)
	return true
}

func (s *survey) capOn(slug string) *usage.Gauge {
	for _, g := range s.gauges {
		if g.Reached() && (g.Agent == "" || strings.EqualFold(g.Agent, slug)) {
			return &g
		}
	}
	return nil
}

// CapReached is the verdict for work that a cap holds up.
func CapReached(g usage.Gauge) Verdict {
	return Verdict{Budget, fmt.Sprintf("%s; raise that with '%s'", g, g.HowToRaise())}
}

func (s *survey) weighAgent(status presence.Status) error {
	slug := status.Agent
	queued, held, err := mail.Next(s.ws, slug, 0, nil)
	if err != nil {
		return err
	}
	if held {
		s.note(NeedsOperator, "%s's mail from agents is paused; end that with 'termlings inbox %[1]s --resume'", slug)
	}
	if !status.Online {
		return s.weighOffline(status, len(queued) > 0)
	}
	hasMail := len(queued) > 0 || status.Held != "" && !status.Paused
	story := fmt.Sprintf("%s is %s: %s", slug, status.State, status.Story())
	switch reached := s.capOn(slug); {
	case status.State == presence.Working:
		s.note(Running, "%s is working", slug)
	case status.State == presence.Blocked && s.isRecent(status.Since):
		s.note(Running, "%s", story)
	case status.State == presence.Blocked:
		s.note(NeedsOperator, "%s is blocked: %s", slug, status.Why)
	case reached != nil:
		if hasMail || len(s.board.Started(slug)) > 0 {
			s.note(Budget, "%s", CapReached(*reached).Reason)
		}
	case status.State == presence.Failed && status.Until == 0 && !hasMail && !s.isRecent(status.Since):
		s.givenUp = cmp.Or(s.givenUp, story)
	case status.Refused:
		s.note(NeedsOperator, "%s's key or account is refused; %s", slug, status.Why)
	case status.State == presence.Failed, status.State == presence.Limited:
		s.note(Running, "%s", story)
	case hasMail:
		s.note(Running, "%s has mail: %s", slug, status.WhyHeld())
	case status.State == presence.Unknown && s.mayBeAtWork(status):
		s.note(Running, "%s", story)
	case status.State == presence.Idle && Stalled(s.ws, slug, time.UnixMilli(s.run.StartedAt)) != "":
		s.note(Running, "%s is idle on a task, and will be reminded of it or lose it", slug)
	}
	return nil
}

func (s *survey) weighOffline(status presence.Status, hasMail bool) error {
	slug := status.Agent
	record, found, err := launcher.Read(s.ws, slug)
	_, hasLauncher := launcher.Running(s.ws, slug)
	awaitsRestart := status.State == presence.Failed || status.IsUnlinked()
	switch {
	case hasLauncher, awaitsRestart && s.isRecent(max(status.Since, status.Until)):
		s.Wake = when.Earliest(s.Wake, time.Now().Add(Grace)) // a death changes no file
		s.note(Running, "%s is %s: %s", slug, status.State, status.Story())
	case status.State == presence.Failed && status.Until == 0:
		s.givenUp = cmp.Or(s.givenUp, slug+" has failed: "+status.Why)
	case awaitsRestart, found && record.End == nil, !found && hasMail:
		s.Down = append(s.Down, slug)
	}
	if hasMail && status.State == presence.Failed {
		s.note(Failed, "%s has failed: %s", slug, status.Why)
	} else if hasMail {
		s.note(Stuck, "%s has mail, and is offline: %s", slug, status.Why)
	}
	return err
}

// mayBeAtWork is for an agent that is starting, or whose program reports no state. Silence
// is no evidence, so that one works until it has closed its tasks and, as lead, answered.
func (s *survey) mayBeAtWork(status presence.Status) bool {
	config, _ := spawnfile.Load(s.ws) // spawn reports a damaged file
	if config.Row(status.Runtime).Known() || status.Typing || len(s.board.Started(status.Agent)) > 0 {
		return true
	}
	if status.Agent != s.run.Lead || s.run.ID == "" {
		return false
	}
	answers := Report{Lead: s.run.Lead, Since: s.run.StartedAt}
	return answers.readMail(s.ws) == nil && answers.SummaryAt == 0
}

func (s *survey) weighLandings() {
	for _, l := range s.Landings {
		isParked := l.State == landings.InReview || l.State == landings.Waiting && !s.isRecent(l.UpdatedAt)
		switch {
		case landings.Ahead(s.Landings, l) != nil:
		case !isParked:
			s.Wake = when.Earliest(s.Wake, time.Now().Add(Grace)) // its worker may die
			s.note(Running, "the landing %s of %s is in the queue", l.ID, l.Agent)
		case l.UpdatedAt < s.run.StartedAt:
		case l.State == landings.Waiting:
			s.note(NeedsOperator, "the landing %s waits: %s", l.ID, l.Reason)
		case strings.HasPrefix(l.Reviewer, "agent:"):
			s.note(Stuck, "the landing %s waits for a review by %s", l.ID, l.Reviewer)
		default:
			s.note(NeedsOperator, "the landing %s waits for your review", l.ID)
		}
	}
}

// weighReminders leaves out those of an overdue task, which come daily for ever.
func (s *survey) weighReminders() {
	for _, t := range s.board.Tasks {
		if t.Status == tasks.Completed || t.UpdatedAt < s.run.StartedAt || !s.isRecent(t.DueDate) {
			continue
		}
		wakes := func(status presence.Status) bool {
			return "agent:"+status.Agent == cmp.Or(t.Assignee(), t.Creator()) && status.Online && !status.Paused && s.capOn(status.Agent) == nil
		}
		if slices.ContainsFunc(s.Statuses, wakes) {
			s.note(Running, "a reminder of %s comes by %s", t.ID, time.UnixMilli(t.DueDate).Format(time.DateTime))
		}
	}
}

// weighResults is for a team that has come to rest.
func (s *survey) weighResults() (err error) {
	if s.Report, err = s.run.Report(s.ws); err != nil {
		return err
	}
	if err := s.weighSetAside(); err != nil {
		return err
	}
	for _, asked := range s.Report.Requests {
		if asked.TS >= s.run.StartedAt {
			s.note(NeedsOperator, "%s waits for your answer to %s: %s", asked.FromName, asked.ID, asked.Subject())
		}
	}
	for _, question := range s.Report.Questions {
		s.note(NeedsOperator, "%s has asked you a question; answer with 'termlings message %[1]s'", question.Agent)
	}
	unfinished := s.Report.Unfinished()
	for _, t := range unfinished {
		if t.Assignee() == roster.OperatorAddress {
			s.note(NeedsOperator, "%s is yours: %s", t.ID, t.Title)
		} else if t.Status == tasks.Blocked {
			s.note(Stuck, "%s is blocked: %s", t.ID, cmp.Or(t.BlockedOn, t.Title))
		}
	}
	if len(unfinished) > 0 {
		s.note(Stuck, "nobody works on %s", text.Count(len(unfinished), "unfinished task"))
		if s.Cap != nil {
			s.note(Budget, "%s", CapReached(*s.Cap).Reason)
		}
	}
	if s.givenUp != "" && (len(unfinished) > 0 || s.Report.SummaryAt == 0) {
		s.note(Failed, "%s", s.givenUp)
	}
	return nil
}

// weighSetAside keeps a run from being done while some of its mail was never dealt with.
func (s *survey) weighSetAside() error {
	for _, status := range s.Statuses {
		items, err := mail.Failed(s.ws, status.Agent)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(items, func(item mail.Item) bool { return item.TS >= s.run.StartedAt && item.From != mail.Workspace().From }) {
			s.note(Failed, "mail on which %s kept failing is set aside; 'termlings inbox %[1]s --retry' queues it again", status.Agent)
		}
	}
	return nil
}
