package host

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"termlings/cmd/spawn/internal/delivery"
	"termlings/lib/app/requests"
	"termlings/lib/app/tasks"
	"termlings/lib/sys/proc"
	"termlings/lib/team/launcher"
	"termlings/lib/team/mail"
	"termlings/lib/team/roster"
	"termlings/lib/team/runtimes"
	"termlings/lib/team/usage"
)

// transcriptPatience is how long a runtime may take to write what it has reported.
const transcriptPatience = 2 * time.Second

// transcript finds the conversation that the program is in, and records it for the next start.
func (h *host) transcript() runtimes.Transcript {
	h.mu.Lock()
	record := h.record
	h.mu.Unlock()
	run := h.plan.Run
	run.Conversation = record.Conversation
	run.Since = time.UnixMilli(record.StartedAt).Add(-time.Second) // files' times are coarse
	run.PID = record.RuntimePID
	found := h.plan.Runtime().Transcript(run)
	if found.Exists() && (found.Conversation != record.Conversation || !record.HadTurn) {
		h.updateRecord(func(r *launcher.Record) {
			if r.Conversation == run.Marker { // the same one, under its real name
				r.Conversation = found.Conversation
			}
			r.Enter(found.Conversation)
			r.HadTurn = true
		})
	}
	return found
}

func (w *world) InConversation(items []mail.Item, expected bool) (has map[string]bool) {
	oldest := slices.MinFunc(items, func(a, b mail.Item) int { return cmp.Compare(a.TS, b.TS) })
	missing := func(item mail.Item) bool { return !has[item.ID] }
	transcript := w.transcript()
	proc.Await(transcriptPatience, func() bool {
		for given := range transcript.Given(time.UnixMilli(oldest.TS)) {
			if has == nil {
				has = map[string]bool{}
			}
			for _, id := range mail.IDsIn(given) {
				has[id] = true
			}
			if !slices.ContainsFunc(items, missing) {
				return true
			}
		}
		return !expected || !transcript.Exists()
	})
	if has == nil {
		for range transcript.Given(time.Time{}) { // it can be read, and all of its input is older
			return map[string]bool{}
		}
	}
	return has
}

func (w *world) Began(items []mail.Item) {
	w.beganAt = time.Now()
	if w.seen.inTurn {
		w.beganAt = w.seen.turnAt
	}
	w.brake.count(items, time.Now())
	w.queue = nil // that may have paused it
	if w.record.Conversation != "" && !w.record.HadTurn {
		w.updateRecord(func(r *launcher.Record) { r.HadTurn = true })
	}
}

func (w *world) Ended(items []mail.Item, how delivery.Ending) {
	transcript := w.transcript()
	if how == delivery.Well && transcript.Exists() {
		w.passLastWords(items, transcript)
	}
	if how == delivery.Well && w.record.Crashes > 0 {
		w.updateRecord(func(r *launcher.Record) { r.Crashes = 0 })
	}
	if w.unmetered() && transcript.Exists() {
		proc.Await(transcriptPatience, func() bool { _, written := transcript.LastWords(w.beganAt); return written || how != delivery.Well })
		w.logUsage(transcript)
	}
}

// passLastWords answers a person for an agent that has spoken only to its terminal.
func (w *world) passLastWords(items []mail.Item, transcript runtimes.Transcript) {
	last := slices.IndexFunc(items, func(item mail.Item) bool {
		// A notice of what the operator did to a task or a request asks for no answer.
		return !item.Automatic() && !mail.IsNotice(item.Text)
	})
	if last < 0 || w.hasAnswered(time.UnixMilli(items[last].TS)) {
		return
	}
	var words string
	proc.Await(transcriptPatience, func() (written bool) {
		if words, written = transcript.LastWords(w.beganAt); !written {
			words = ""
		}
		return written
	})
	if words == "" {
		return
	}
	words = strings.ToValidUTF8(words[:min(len(words), batchLimit)], "")
	asked := items[last]
	to := cmp.Or(asked.ReplyAddress(w.ws), roster.OperatorAddress)
	_, err := mail.Send(w.ws, mail.Draft{From: mail.SenderOf(w.plan.Caller), To: to, Text: words, ID: asked.ID + "_words", NotBefore: time.UnixMilli(asked.TS)})
	warned(err)
}

// hasAnswered reports whether the agent has written to a person or a channel, or has
// asked the operator something, in the turn and since the mail was sent.
func (w *world) hasAnswered(sentAt time.Time) bool {
	since := time.UnixMilli(max(sentAt.UnixMilli(), w.beganAt.Add(-time.Second).UnixMilli()))
	messages, _ := mail.Since(w.ws, since)
	if slices.ContainsFunc(messages, func(m mail.Message) bool {
		return m.FromSlug == w.slug && (m.Channel != "" || strings.HasPrefix(m.Target, "human:")) && !strings.HasSuffix(m.ID, "_words")
	}) {
		return true
	}
	asked, _ := requests.List(w.ws)
	return slices.ContainsFunc(asked, func(r requests.Request) bool { return r.FromSlug == w.slug && r.TS >= since.UnixMilli() })
}

func (w *world) Cause(message string) (f runtimes.Failure) {
	transcript := w.transcript()
	proc.Await(transcriptPatience, func() (written bool) {
		f, written = transcript.Failure(w.beganAt, message)
		return written || !transcript.Exists()
	})
	return f
}

// unmetered reports whether the proxy does not see the runtime's model calls.
func (h *host) unmetered() bool { return h.plan.Runtime().Known() && !h.plan.Connection.Metered() }

// logUsage takes from the transcript what the proxy would have logged.
func (h *host) logUsage(transcript runtimes.Transcript) {
	ws, slug := h.plan.Workspace, h.plan.Caller.Slug
	warned(usage.Import(ws, slug, transcript, usage.Source{
		Since: time.UnixMilli(h.record.StartedAt), Model: h.plan.Model, Task: tasks.Current(ws, slug),
	}))
}
