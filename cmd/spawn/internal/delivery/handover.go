package delivery

import (
	"maps"
	"slices"
	"strings"
	"time"

	"termlings/lib/sys/ids"
	"termlings/lib/team/mail"
	"termlings/lib/team/presence"
)

const (
	// settleTime is the silence after a paste that makes Enter a key of its own. A
	// program that is never silent gets the key after echoTime.
	settleTime = 4 * time.Millisecond
	echoTime   = 500 * time.Millisecond
	// promptTime is how long a program that waits for input may take to read it.
	promptTime = 100 * time.Millisecond
	// A submit key that began no turn is pressed again after retryTime, at most
	// retries times.
	retryTime = 1500 * time.Millisecond
	retries   = 3
	// lostTime is how long an empty composer takes to prove a paste lost, once the
	// program has shown that it is alive.
	lostTime = 10 * time.Second
	// hungTime is how long a runtime may read and draw nothing before it is restarted.
	hungTime = 5 * time.Minute
	// returnPause leaves a person who has pressed Esc the time to go on typing.
	returnPause = 3 * time.Second
)

const (
	handingOver = presence.HandingOver
	draftIsOpen = "a draft or a menu is open in its terminal"
)

// obstacle says why no turn can be started on this screen.
func obstacle(s Screen) Report {
	if s.Obstacle == "" && s.Composer == Holding {
		return Report{Held: draftIsOpen}
	}
	return Report{Held: s.Obstacle, Wake: s.ObstacleEnds}
}

func (m *Machine) rest(s Screen) Report {
	queue, err := m.world.Waiting(m.inHand())
	report := m.standing()
	hasWork := queue.Any || m.opening != "" || m.progress.Unfinished || m.crashed
	switch {
	case err != nil:
		report.Held = err.Error()
	case !queue.Any && len(m.hand) > 0: // the mail for which a turn was interrupted is gone
		m.letGo(s)
		report.Held = handingOver
		report.Wake = m.now
	case !hasWork:
		if queue.Paused == "" {
			m.forgetRetry()
		}
		report = m.standing()
		report.Held = queue.Paused
		m.mindReady()
		m.mindTask(s)
	case m.limit != nil:
		report.Held = m.limit.Reason
	case m.now.Before(m.trouble.retryAt) && queue.LastPerson == m.trouble.lastPerson:
		report.Held = report.Why
		report.Wake = m.trouble.retryAt
	case obstacle(s).Held != "":
		report.Held = obstacle(s).Held
		report.Wake = obstacle(s).Wake
	default:
		return m.handOver(s)
	}
	if len(m.unremoved) > 0 {
		report.Held = "mail that it has dealt with cannot be removed from the queue"
	}
	return report
}

func (m *Machine) handOver(s Screen) Report {
	if m.limit = m.world.Budget(); m.limit != nil {
		return m.rest(s)
	}
	text := m.opening
	var batch []mail.Item
	if text == "" {
		reserved, release, err := m.world.Reserve(m.inHand(), false)
		if err != nil {
			return Report{Held: err.Error()}
		}
		defer release()
		if hopeless := m.hopeless(reserved); len(hopeless) > 0 {
			return m.setAside(hopeless)
		}
		text, batch = m.compose(reserved)
	}
	if text == "" { // nothing was left to say
		m.crashed = false
		m.progress.Unfinished = false
		return Report{Wake: m.now}
	}
	key, next := Submit, submitted
	if s.Composer == Unseen && s.TakesPastes {
		key, next = NoKey, pasted
	}
	if !m.world.Type(s, text, key) {
		return Report{Held: handingOver, Wake: m.now.Add(settleTime)}
	}
	m.crashed = m.crashed && m.opening != ""
	m.firstBatch = m.firstBatch && m.opening != ""
	m.take(batch, false)
	m.enter(next, s)
	return Report{Held: handingOver, Wake: m.now.Add(time.Millisecond)}
}

func (m *Machine) take(batch []mail.Item, begun bool) {
	m.hand = append(m.hand, batch...)
	for _, item := range batch {
		if !slices.Contains(m.progress.Typed, item.ID) {
			m.progress.Typed = append(m.progress.Typed, item.ID)
		}
	}
	m.remember(begun)
}

// compose returns what to type for some mail, and the part of the mail that this stands for.
func (m *Machine) compose(reserved []mail.Item) (text string, batch []mail.Item) {
	has := m.alreadyHas(reserved)
	var had, envelopes []string
	m.prompt = nil
	for _, item := range reserved {
		if has[item.ID] {
			had = append(had, item.ID)
			batch = append(batch, item)
			continue
		}
		// Mail that has failed goes alone, so that the rest does not fail with it.
		isSuspect := m.progress.Strikes[item.ID] > 0
		if isSuspect && len(envelopes) > 0 {
			break
		}
		envelopes = append(envelopes, m.world.Envelope(item))
		m.prompt = append(m.prompt, item.ID)
		batch = append(batch, item)
		if isSuspect {
			break
		}
	}
	if notice := m.goOn(had); notice != "" {
		id := ids.Stamped("msg", m.now, 8)
		envelopes = slices.Insert(envelopes, 0, m.world.Envelope(mail.Item{ID: id, Sender: mail.Workspace(), Text: notice, TS: m.now.UnixMilli()}))
	}
	return strings.Join(envelopes, "\n"), batch
}

// alreadyHas says, by id, which of some mail from the queue the model has been given.
func (m *Machine) alreadyHas(items []mail.Item) map[string]bool {
	suspects := slices.DeleteFunc(slices.Clone(items), func(item mail.Item) bool {
		// A launcher that lost power may have remembered nothing.
		return !m.firstBatch && !slices.Contains(m.progress.Typed, item.ID) || m.takenBack[item.ID]
	})
	if len(suspects) == 0 {
		return nil
	}
	has := m.world.InConversation(suspects, false)
	maps.DeleteFunc(has, func(id string, _ bool) bool { return m.takenBack[id] })
	return has
}

// goOn returns the words for an agent whose work was cut short, or "". Had is the mail
// that it has.
func (m *Machine) goOn(had []string) string {
	wasCut := len(had) > 0 || m.progress.Unfinished && len(m.progress.Typed) == 0 && len(m.hand) == 0
	if !wasCut && !m.crashed {
		return ""
	}
	tasks := m.world.Tasks()
	notice := "Your last turn did not finish: " + m.unfinishedBecause + ". Go on from where you were, and check what is done before you repeat it."
	switch {
	case !wasCut && len(tasks) == 0:
		return ""
	case !wasCut:
		notice = "You were restarted: " + m.unfinishedBecause + ". Go on with your work."
	case len(had) > 0:
		notice += "\nYou already have the mail that it was about: " + strings.Join(had, ", ") + "."
	}
	for _, task := range tasks {
		notice += "\nYou hold the task " + task
	}
	return notice
}

// soon is for what has no event, such as a program's reading: it looks ever less often.
func (m *Machine) soon() time.Time {
	return m.now.Add(min(max(m.now.Sub(m.since)/2, time.Millisecond), time.Second))
}

func (m *Machine) notReading() Report {
	if m.now.Sub(m.since) < 200*time.Millisecond {
		return Report{Held: handingOver, Wake: m.soon()}
	}
	return Report{Held: "its mail was typed, but it is not reading its terminal", Wake: m.soon()}
}

// pressEnter waits out any dialog, which Enter would answer, and any turn or draft that
// has begun since the paste.
func (m *Machine) pressEnter(s Screen) Report {
	echoing := m.now.Sub(s.OutputAt) < settleTime && m.now.Sub(m.since) < echoTime
	isOwnEcho := !s.Reports && s.Edits == m.mark.Edits
	switch {
	case m.world.Unread():
		return m.notReading()
	case echoing || m.now.Sub(m.since) < settleTime:
		return Report{Held: handingOver, Wake: m.now.Add(settleTime)}
	case s.InTurn:
		return Report{Held: isWorking}
	case s.Obstacle != "" && !isOwnEcho:
		return obstacle(s)
	case m.world.Type(s, "", Submit):
		m.enter(submitted, s)
	}
	return Report{Held: handingOver, Wake: m.now.Add(time.Millisecond)}
}

func (m *Machine) awaitTurn(s Screen) Report {
	waited := m.now.Sub(m.since)
	unread := m.world.Unread()
	// Until it has drawn, the screen is that from before the paste.
	stalled := unread || s.Composer != Unseen && !s.OutputAt.After(m.mark.OutputAt)
	isLost := min(waited, m.now.Sub(m.lastStalled)) > lostTime
	switch {
	case stalled && m.mark.Reports && waited > m.scaled(hungTime):
		m.world.Restart("it stopped answering its terminal")
		return Report{Held: "it has stopped answering its terminal, and is being restarted"}
	case stalled:
		m.lastStalled = m.now
		return m.notReading()
	case !m.mark.Reports:
		return m.takeAsRead(s)
	case s.Composer != Unseen && s.Dialogs > m.mark.Dialogs, s.Composer == Empty && isLost:
		m.letGo(s) // a dialog or a menu has swallowed it, or a person has deleted it
		return Report{}
	case m.typedEarly && m.presses == retries && isLost:
		m.letGo(s) // the program has dropped it as it started
		return Report{}
	}
	due := m.since.Add(retryTime * time.Duration(m.presses+1))
	if pause := m.lastStalled.Add(retryTime); pause.After(due) {
		due = pause
	}
	if m.now.Before(due) && m.presses == 0 {
		return Report{Held: handingOver, Wake: due}
	}
	// The text is never typed again here, since the program may still have it.
	isOurs := s.Edits == m.mark.Edits && s.Obstacle == "" && s.Composer != Empty
	if !m.now.Before(due) && m.presses < retries && isOurs && m.world.Type(s, "", Submit) {
		m.presses++
	}
	if s.Composer == Holding && isOurs && m.presses == retries && waited > m.scaled(hungTime) {
		m.world.Restart("it would not take its mail")
	}
	report := Report{Held: "its mail was typed, but no turn has begun"}
	if waited < 2*lostTime {
		report.Wake = m.now.Add(retryTime / 3)
	}
	return report
}

// takeAsRead is for a program that reports nothing, and has read what was typed.
func (m *Machine) takeAsRead(s Screen) Report {
	if m.firstReadAt.IsZero() {
		m.firstReadAt = m.now
	}
	if shown := m.firstReadAt.Add(promptTime); m.wasStarting() && m.now.Before(shown) {
		return Report{Held: handingOver, Wake: shown} // what it printed first may be on the way
	}
	if s.Reports { // it was only slow to start, so a turn must show that it has the mail
		m.mark.Reports = true
		m.enter(submitted, m.mark)
		m.typedEarly = true
		return Report{Held: handingOver, Wake: m.now}
	}
	if m.mayHaveAnswered(s) {
		m.letGo(s)
		return Report{}
	}
	m.opening = ""
	m.world.Began(m.hand)
	m.succeed(s, Well)
	return Report{}
}

// wasStarting reports whether the mail in hand is the first, and found nobody reading.
func (m *Machine) wasStarting() bool {
	isFirst := m.firstReadAt.IsZero() || m.firstReadAt.After(m.since)
	return isFirst && m.lastStalled.Sub(m.since) > promptTime
}

// mayHaveAnswered reports whether the mail may have gone to the program's first dialog.
func (m *Machine) mayHaveAnswered(s Screen) bool {
	return m.wasStarting() && s.Questions > m.mark.Questions
}

const isWorking = "it is working, and gets its mail when the turn ends"

// passUrgent is for a turn that is running.
func (m *Machine) passUrgent(s Screen) Report {
	queue, err := m.world.Waiting(m.inHand())
	switch {
	case err != nil:
		return Report{Held: err.Error()}
	case !queue.Any:
		return Report{Held: queue.Paused}
	case queue.Urgency == mail.Usual && s.Obstacle != "":
		return obstacle(s)
	case queue.Urgency == mail.Usual:
		return Report{Held: isWorking}
	}
	urgent, release := m.freshUrgent()
	defer release()
	switch {
	case slices.ContainsFunc(urgent, func(item mail.Item) bool { return item.Urgency == mail.Interrupt }) && s.Interrupts:
		if m.interruptedTurn != s.Turns && m.world.Type(s, "", Interrupt) {
			m.interruptedTurn = s.Turns
		}
		return Report{Held: "its turn is being interrupted", Wake: m.now.Add(retryTime)}
	case s.Obstacle != "":
		return obstacle(s)
	case len(urgent) == 0 || !s.Steers:
		return Report{Held: isWorking}
	case s.Composer != Empty:
		return Report{Held: draftIsOpen}
	case m.world.Type(s, m.envelopes(urgent), Steer):
		m.take(urgent, true)
	}
	return Report{Wake: m.now.Add(echoTime)}
}

// freshUrgent reserves the urgent mail that the model does not have yet.
func (m *Machine) freshUrgent() (urgent []mail.Item, release func()) {
	urgent, release, err := m.world.Reserve(m.inHand(), true)
	if err != nil {
		return nil, func() {}
	}
	has := m.alreadyHas(urgent)
	return slices.DeleteFunc(urgent, func(item mail.Item) bool { return has[item.ID] || m.progress.Strikes[item.ID] >= mostStrikes }), release
}

func (m *Machine) envelopes(items []mail.Item) string {
	var envelopes []string
	for _, item := range items {
		envelopes = append(envelopes, m.world.Envelope(item))
	}
	return strings.Join(envelopes, "\n")
}

// submitAgain is for a prompt of ours that the program has put back in its composer.
func (m *Machine) submitAgain(s Screen) Report {
	due := m.since.Add(returnPause)
	if m.interruptedTurn == s.Turns {
		due = m.since
	}
	switch {
	case s.Composer == Empty:
		// A person has deleted it, or has sent it and the turn is about to begin.
		m.enter(submitted, m.mark)
		return Report{}
	case s.Edits != m.mark.Edits:
		return Report{Held: draftIsOpen}
	case s.Obstacle != "":
		return obstacle(s)
	case m.now.Before(due):
		return Report{Held: handingOver, Wake: due}
	}
	urgent, release := m.freshUrgent()
	defer release()
	text := m.envelopes(urgent)
	if text != "" {
		text = "\n" + text
	}
	if m.world.Type(s, text, Submit) {
		m.take(urgent, false)
		m.prompt = append(m.prompt, mail.IDs(urgent)...)
		m.enter(submitted, s)
	}
	return Report{Held: handingOver, Wake: m.now.Add(settleTime)}
}
