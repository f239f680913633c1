package talk

import (
	"context"
	"errors"
	"fmt"

	"termlings/cmd/console/internal/transcript"
	"termlings/cmd/console/internal/widget"
	"termlings/lib/proto/acp"
	"termlings/lib/sys/diag"
)

func (t *Talk) setting(category string) (setting acp.ConfigOption) {
	t.on(func() { setting = t.Session.Setting(category) })
	return setting
}

func (t *Talk) pick(ctx context.Context, title string, setting acp.ConfigOption) (string, error) {
	question := Question{Title: title, Default: setting.Current}
	for _, choice := range setting.Choices {
		question.Choices = append(question.Choices, widget.Choice{Value: choice.Value, Label: choice.Name, Detail: choice.Description})
	}
	return t.ask(ctx, question)
}

func (t *Talk) choose(ctx context.Context, l link, category, value string) (err error) {
	setting := t.setting(category)
	if value == "" {
		if value, err = t.pick(ctx, "Choose a "+category, setting); err != nil {
			return err
		}
	}
	if err = t.set(ctx, l, setting, value); err == nil {
		t.note(transcript.Note, fmt.Sprintf("The %s is now `%s`.", category, t.setting(category).Current))
	}
	return err
}

func (t *Talk) pickModel(ctx context.Context, l link, verb string) error {
	setting := t.setting(Model)
	if len(setting.Choices) == 0 {
		return diag.Hint(errors.New("no model is saved"), "/connect adds one")
	}
	alias, err := t.pick(ctx, map[string]string{"use": "Choose a model", "del": "Delete a model, and its key if no other uses it"}[verb], setting)
	if err != nil {
		return err
	} else if verb == "del" {
		return t.forward(ctx, l, "/model del "+alias)
	} else if err := t.set(ctx, l, setting, alias); err != nil { // to learn its efforts
		return err
	}
	effort := ""
	if efforts := t.setting(Effort); len(efforts.Choices) > 1 {
		if effort, err = t.pick(ctx, "How much should "+alias+" reason?", efforts); err != nil {
			return t.set(t.life, l, setting, setting.Current)
		}
	}
	return t.forward(ctx, l, "/model use "+alias+" "+effort)
}
