package agent

import (
	"cmp"
	"errors"
	"os"
	"reflect"

	"termlings/cmd/acp/internal/model"
	"termlings/cmd/acp/internal/policy"
	"termlings/cmd/acp/internal/provider"
	"termlings/lib/model/modelconfig"
	"termlings/lib/model/sessionlog"
	"termlings/lib/sys/sandbox"
)

// change edits the session's settings, and logs them if they differ.
func (a *Agent) change(edit func(*sessionlog.Settings) error) error {
	a.changing.Lock()
	defer a.changing.Unlock()
	old := a.History().Settings
	settings := old
	if err := edit(&settings); err != nil {
		return err
	}
	if settings != old {
		if err := a.Record(sessionlog.Event{Kind: sessionlog.KindSettings, Settings: &settings}); err != nil {
			return err
		}
	}
	a.Gate.SetMode(policy.Mode(settings.Mode))
	return nil
}

// SetMode takes effect with the next tool call.
func (a *Agent) SetMode(name string) error {
	return a.change(func(settings *sessionlog.Settings) error {
		mode, err := policy.ParseMode(name)
		settings.Mode = string(mode)
		return err
	})
}

// SetModel takes effect with the next turn, and for this session alone.
func (a *Agent) SetModel(name string) error {
	return a.change(func(settings *sessionlog.Settings) error {
		m, err := modelconfig.Resolve(name, os.Environ())
		if _, unfit := m.CheckEffort(settings.Effort); unfit != nil {
			settings.Effort = ""
		}
		settings.Model = m.Alias
		return err
	})
}

// UseModel is SetModel and SetEffort as one change.
func (a *Agent) UseModel(name, effort string) error {
	return a.change(func(settings *sessionlog.Settings) error {
		m, err := modelconfig.Resolve(name, os.Environ())
		if err == nil {
			settings.Model = m.Alias
			settings.Effort, err = m.CheckEffort(effort)
		}
		return err
	})
}

// SetSandbox takes effect with the next command, and for this session alone.
func (a *Agent) SetSandbox(backend string) error {
	if sandbox.Inside() {
		return errors.New("the whole agent runs in a sandbox, which it cannot change")
	}
	if err := checkSandboxType(backend); err != nil {
		return err
	}
	return a.Gate.Box.Use(backend)
}

// SetEffort takes effect with the next turn.
func (a *Agent) SetEffort(effort string) error {
	return a.change(func(settings *sessionlog.Settings) error {
		m, err := a.Model()
		if err == nil {
			settings.Effort, err = m.CheckEffort(effort)
		}
		return err
	})
}

// Model returns the session's model as the config describes it now.
func (a *Agent) Model() (modelconfig.Model, error) {
	m, err := modelconfig.Resolve(a.History().Settings.Model, os.Environ())
	m.ContextWindow = cmp.Or(a.runtime.flags.ContextWindow, m.ContextWindow)
	return m, err
}

// Window returns the context window of the latest turn's model, or 0 before one.
func (a *Agent) Window() int {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.model.ContextWindow
}

// connect keeps a client while its model is unchanged, for what it has learnt
// about the endpoint.
func (a *Agent) connect() (modelconfig.Model, model.Client, error) {
	m, err := a.Model()
	if err != nil {
		return m, nil, err
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if !reflect.DeepEqual(m, a.model) {
		client, err := provider.New(m)
		if err != nil {
			return m, nil, err
		}
		a.model, a.client = m, client
	}
	return m, a.client, nil
}

// DropModel leaves the session with the default model, if there is one.
func (a *Agent) DropModel() error {
	return a.change(func(settings *sessionlog.Settings) error {
		settings.Model, settings.Effort = "", ""
		return nil
	})
}
