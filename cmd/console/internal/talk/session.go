package talk

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"termlings/cmd/console/internal/transcript"
	"termlings/lib/proto/acp"
)

// A Session is what the agent has told of one.
type Session struct {
	ID       string
	Log      *transcript.Log
	Plan     []acp.PlanEntry
	Commands []acp.Command
	Usage    acp.UsageUpdate
	Sandbox  string

	settings   []acp.ConfigOption
	modes      *acp.Modes
	children   map[string]child
	unused     bool // we started it, and the model has not been asked anything
	instructed bool // the agent has our instructions
}

type child struct {
	parent, log *transcript.Log
	item        *transcript.Item
}

func (t *Talk) newSession() *Session {
	return &Session{Log: &transcript.Log{Changed: func(item *transcript.Item) { t.Changed(item) }}, children: map[string]child{}}
}

// The categories of settings.
const (
	Mode   = "mode"
	Model  = "model"
	Effort = "thought_level"
)

// Setting returns the setting of that category, or an empty one. It has no id if
// it stands for the modes of an agent that has no such setting.
func (s *Session) Setting(category string) (setting acp.ConfigOption) {
	if i := slices.IndexFunc(s.settings, func(o acp.ConfigOption) bool { return cmp.Or(o.Category, o.ID) == category }); i >= 0 {
		setting, setting.Choices = s.settings[i], nil
		for _, choice := range s.settings[i].Choices {
			setting.Choices = append(setting.Choices, choice.Group...)
			if choice.Group == nil {
				setting.Choices = append(setting.Choices, choice)
			}
		}
	} else if category == Mode && s.modes != nil {
		setting.Current = s.modes.Current
		for _, mode := range s.modes.Available {
			setting.Choices = append(setting.Choices, acp.Choice{Value: mode.ID, Name: mode.Name, Description: mode.Description})
		}
	}
	return setting
}

// Unguarded reports whether a mode is one in which the agent asks nothing.
func Unguarded(mode string) bool {
	return slices.ContainsFunc([]string{"full", "bypass", "yolo"}, func(word string) bool { return strings.Contains(strings.ToLower(mode), word) })
}

// CycleMode goes to the next mode. It passes over those that ask nothing, which
// a running turn would use on the way.
func (t *Talk) CycleMode() {
	setting := t.Session.Setting(Mode)
	at := slices.IndexFunc(setting.Choices, func(c acp.Choice) bool { return c.Value == setting.Current })
	for _, choice := range slices.Concat(setting.Choices[at+1:], setting.Choices[:max(at, 0)]) {
		if t.open && !Unguarded(choice.Value) {
			l := link{Client: t.client, id: t.Session.ID}
			t.loop.Go(func() {
				if err := t.set(t.life, l, setting, choice.Value); err != nil {
					t.on(func() { t.Session.Log.Fail(err) })
				}
			})
			return
		}
	}
}

func (t *Talk) set(ctx context.Context, l link, setting acp.ConfigOption, value string) (err error) {
	var update acp.Update = acp.ModeUpdate{ModeID: value}
	if setting.ID == "" {
		err = l.Call(ctx, acp.MethodSetMode, acp.SetModeRequest{SessionID: l.id, ModeID: value}, nil)
	} else {
		var all acp.OptionsUpdate
		err = l.Call(ctx, acp.MethodSetOption, acp.SetOptionRequest{SessionID: l.id, ConfigID: setting.ID, Value: value}, &all)
		update = all
	}
	if err == nil {
		t.on(func() { t.receive(l.id, update) })
	}
	return err
}

func (t *Talk) receive(id string, update acp.Update) {
	s := t.Session
	defer t.followTasks(id, update)
	if c, found := s.children[id]; found {
		s.show(c.log, update)
		return
	} else if id != s.ID || !t.open {
		if t.Job != nil && !t.Job.Turn || !t.open {
			t.early[id] = append(t.early[id], update)
		}
		return
	}
	switch update := update.(type) {
	case acp.PlanUpdate:
		s.Plan = update.Entries
	case acp.CommandsUpdate:
		s.Commands = update.Commands
	case acp.UsageUpdate:
		s.Usage = update
	case acp.OptionsUpdate:
		s.settings = update.Options
		t.journal.useModel(s.Setting(Model).Current)
	case acp.ModeUpdate:
		s.setMode(update.ModeID)
	case acp.CompactionUpdate:
		t.compacting(update)
	case acp.AgentChunk:
		if update.Meta.Aside {
			t.aside += update.Content.Text
		} else {
			s.Log.Apply(update)
		}
	default:
		s.show(s.Log, update)
		t.steer()
	}
}

func (s *Session) setMode(mode string) {
	if s.modes != nil {
		s.modes.Current = mode
	}
	for i := range s.settings {
		if s.settings[i].Category == Mode {
			s.settings[i].Current = mode
		}
	}
}

func (s *Session) show(log *transcript.Log, update acp.Update) {
	news, ok := update.(acp.SubagentUpdate)
	if !ok {
		log.Apply(update)
		return
	}
	c, known := s.children[news.SessionID]
	// A follow-up is a new call to the same child.
	if call := news.Meta.Call; !known || call != "" && call != c.item.Call.ID {
		c.parent = log
		news.Title = cmp.Or(news.Title, "A child session")
		c.item, c.log = log.AddChild(call)
		s.children[news.SessionID] = c
	}
	status := map[string]string{"running": acp.StatusInProgress, "requires_action": acp.StatusPending, "idle": acp.StatusCompleted}[news.State.State]
	if stop := news.State.StopReason; stop != "" && stop != acp.StopEndTurn {
		status = acp.StatusFailed
	}
	if news.Title != "" {
		news.Title = "↳ " + news.Title
	}
	c.parent.SetChild(c.item, news.Title, status)
}

func (t *Talk) compacting(update acp.CompactionUpdate) {
	if job := t.Job; job != nil && !job.Stopping {
		job.Doing = cmp.Or(map[string]string{acp.StatusInProgress: "Summarising"}[update.Status], "Working")
	}
	switch update.Status {
	case acp.StatusCompleted:
		summary := "A summary now stands for the earlier conversation."
		for _, content := range update.Summary {
			summary += "\n\n" + content.Text
		}
		t.Session.Log.Add(transcript.Thought, summary)
	case acp.StatusFailed:
		t.Session.Log.Add(transcript.Warning, strings.TrimSuffix("The conversation was not summarised: "+update.Error, ": "))
	}
}
