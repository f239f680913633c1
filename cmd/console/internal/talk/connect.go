package talk

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"termlings/cmd/console/internal/transcript"
	"termlings/cmd/console/internal/widget"
	"termlings/lib/model/modelconfig"
	"termlings/lib/proto/acp"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/environ"
)

// connect ends with an answer from the model, which is not stored.
func (t *Talk) connect(ctx context.Context) error {
	err := t.chooseEndpoint(ctx)
	if err == nil {
		t.on(func() { t.doAtOnce("/btw Are you there? Answer in one short sentence.") })
	}
	return err
}

func (t *Talk) connectAndQuit(ctx context.Context) error {
	err := t.chooseEndpoint(ctx)
	t.on(func() {
		if err == nil {
			t.OnlyConnect(t.Session.Setting(Model).Current)
		} else if errors.Is(err, context.Canceled) {
			err = nil
		}
		t.loop.Quit(err)
	})
	return nil
}

// An endpoint is what the user has said so far.
type endpoint struct {
	preset modelconfig.Preset
	acp.ModelsRequest
}

func (e endpoint) entry() modelconfig.Entry {
	return modelconfig.Entry{Provider: e.Provider, BaseURL: e.BaseURL}
}

// chooseEndpoint saves nothing until the last question is answered.
func (t *Talk) chooseEndpoint(ctx context.Context) error {
	l, err := t.ensure(ctx)
	if err != nil {
		return err
	}
	var e endpoint
	if e.Provider, err = t.ask(ctx, Question{Title: "Connect a model", Choices: providers()}); err != nil {
		return err
	}
	e.preset, _ = modelconfig.FindPreset(e.Provider)
	offered, err := t.reach(ctx, l, &e)
	if err != nil {
		return err
	}
	entry, err := t.askModel(ctx, e, offered)
	if err != nil {
		return err
	}
	alias, err := save(entry, e.Key)
	if err == nil {
		err = t.set(ctx, l, acp.ConfigOption{ID: Model}, alias)
	}
	if err == nil {
		t.note(transcript.Note, "Connected `"+alias+"`, and saved it as the default.")
	}
	return err
}

func providers() (choices []widget.Choice) {
	for _, p := range modelconfig.Presets() {
		_, detail, _ := strings.Cut(p.BaseURL, "://")
		detail, _, _ = strings.Cut(detail, "/")
		if p.BaseURL == "" {
			detail = "llama.cpp, vLLM, LM Studio, a gateway"
		} else if i := slices.IndexFunc(p.KeyVariables, func(name string) bool { return os.Getenv(name) != "" }); i >= 0 {
			detail = p.KeyVariables[i] + " is set"
		}
		choices = append(choices, widget.Choice{Value: p.Name, Label: p.Title, Detail: detail})
	}
	return choices
}

// reach asks for the address and key until the endpoint lists its models, or the
// user would rather name one.
func (t *Talk) reach(ctx context.Context, l link, e *endpoint) ([]acp.ListedModel, error) {
	for {
		if err := t.askAddress(ctx, e); err != nil {
			return nil, err
		} else if err := t.askKey(ctx, e); err != nil {
			return nil, err
		}
		t.on(func() { t.Job.Doing = "Asking " + e.preset.Title + " for its models" })
		var offered acp.ModelsResponse
		err := l.Call(ctx, acp.MethodModels, e.ModelsRequest, &offered)
		if err == nil || ctx.Err() != nil {
			return offered.Models, ctx.Err()
		}
		next, err := t.ask(ctx, Question{Title: "The models could not be listed", Problem: err.Error(), Help: diag.HintOf(err), Choices: []widget.Choice{
			{Value: "again", Label: "Try again"}, {Value: "name", Label: "Name a model anyway"},
		}})
		if next != "again" {
			return nil, err
		}
	}
}

// known returns the endpoint as the environment and saved keys complete it.
func (e endpoint) known() (modelconfig.Model, error) { return e.entry().Resolve(os.Environ()) }

func (t *Talk) askAddress(ctx context.Context, e *endpoint) error {
	if e.preset.NeedsKey { // a service, with an address of its own
		return nil
	}
	for problem := ""; ; {
		usual, _ := e.known()
		question := Question{Title: "Address of the " + strings.TrimSuffix(e.preset.Title, " server") + " server", Help: "Such as http://localhost:8080/v1"}
		question.Default = cmp.Or(usual.BaseURL, e.BaseURL)
		question.Problem = problem
		address, err := t.ask(ctx, question)
		e.BaseURL = strings.TrimSpace(address)
		if err != nil {
			return err
		} else if _, err = e.known(); err == nil && e.BaseURL != "" {
			return nil
		}
		problem = "That is not a web address. It must start with http:// or https://."
	}
}

func (t *Talk) askKey(ctx context.Context, e *endpoint) error {
	usual, missing := e.known()
	question := Question{Title: "API key for " + e.preset.Title, Secret: true, Help: "It is saved in a file that only you can read."}
	if usual.Key != "" {
		question.Help = "Leave it empty to use the one from " + usual.KeySource + "."
	} else if missing == nil {
		question.Help = "Leave it empty if the server needs none."
	}
	for {
		key, err := t.ask(ctx, question)
		e.Key = strings.TrimSpace(key)
		if err != nil || e.Key != "" || missing == nil {
			return err
		}
		question.Problem = missing.Error()
	}
}

func (t *Talk) askModel(ctx context.Context, e endpoint, offered []acp.ListedModel) (entry modelconfig.Entry, err error) {
	question := Question{Title: "Which model?", Help: "Pick one, or type any other name.", Open: true}
	for _, m := range offered {
		choice := widget.Choice{Value: m.Name}
		if m.ContextWindow > 0 {
			choice.Detail = fmt.Sprintf("%dk tokens", m.ContextWindow/1000)
		}
		question.Choices = append(question.Choices, choice)
	}
	if len(offered) == 0 {
		question.Help = "Type its name, as the server knows it."
	}
	for entry = e.entry(); entry.Name == "" && err == nil; entry.Name = strings.TrimSpace(entry.Name) {
		entry.Name, err = t.ask(ctx, question)
	}
	if i := slices.IndexFunc(offered, func(m acp.ListedModel) bool { return m.Name == entry.Name }); i >= 0 {
		entry.ContextWindow = offered[i].ContextWindow
		entry.MaxOutput = offered[i].MaxOutput
		entry.Efforts = offered[i].Efforts
	}
	return entry, err
}

// save leaves a model that is already saved as the user has set it up.
func save(entry modelconfig.Entry, key string) (alias string, err error) {
	config, err := modelconfig.Load()
	if err == nil && key != "" {
		err = modelconfig.SaveKey(entry, environ.Env(os.Environ()), key)
	}
	if err != nil {
		return "", err
	}
	same := func(e modelconfig.Entry) bool {
		return e.Provider == entry.Provider && e.Name == entry.Name && e.BaseURL == entry.BaseURL
	}
	if i := slices.IndexFunc(config.Models, same); i >= 0 {
		alias = config.Aliases()[i]
		if key != "" && config.Models[i].APIKey != "" {
			return "", diag.Hint(fmt.Errorf("%s has an apiKey of its own, which outranks the new key", alias), "remove it in %s", modelconfig.ConfigPath())
		}
	} else if alias, err = modelconfig.Save(entry); err != nil {
		return "", err
	}
	return alias, modelconfig.Update(func(config *modelconfig.Config) error {
		config.DefaultModel = alias
		return nil
	})
}
