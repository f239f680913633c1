package talk

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"termlings/cmd/console/internal/transcript"
	"termlings/cmd/console/internal/widget"
	"termlings/lib/proto/acp"
	"termlings/lib/sys/cli"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/text"
)

func (t *Talk) startAfresh(ctx context.Context) error {
	client, err := t.agent(ctx)
	if err != nil {
		return err
	}
	return t.keepingMode(ctx, client, destination{})
}

// keepingMode goes to another session in the mode of this one.
func (t *Talk) keepingMode(ctx context.Context, client *acp.Client, to destination) error {
	was := t.setting(Mode).Current
	l, err := t.enter(ctx, client, to)
	if now := t.setting(Mode); err == nil && was != "" && now.Current != was {
		return t.set(ctx, l, now, was)
	}
	return err
}

func (t *Talk) resume(ctx context.Context, id string) error {
	client, err := t.agent(ctx)
	if err != nil {
		return err
	}
	stored, err := t.storedSessions(ctx, client)
	var current string
	t.on(func() { current = t.Session.ID })
	if id == "" {
		stored = slices.DeleteFunc(stored, func(c widget.Choice) bool { return c.Value == current })
		if err == nil && len(stored) == 0 {
			err = errors.New("this folder has no other session")
		}
		if err == nil {
			id, err = t.ask(ctx, Question{Title: "Resume a session", Choices: stored})
		}
		if err != nil {
			return err
		}
	} else {
		stored = slices.DeleteFunc(stored, func(c widget.Choice) bool { return !strings.HasPrefix(c.Value, id) })
		if len(stored) == 1 {
			id = stored[0].Value
		}
	}
	if id == current {
		return errors.New("that is this session")
	}
	if _, err = t.enter(ctx, client, destination{id: id, replay: true}); err == nil {
		t.note(transcript.Note, "Resumed `"+id+"`.")
	}
	return err
}

func (t *Talk) storedSessions(ctx context.Context, client *acp.Client) (choices []widget.Choice, err error) {
	const mostPages = 100
	if client.Agent.Capabilities.Session.List == nil {
		return nil, diag.Hint(errors.New("this agent does not list its sessions"), "write /resume ID")
	}
	request := acp.ListRequest{Dir: t.Dir}
	for range mostPages {
		var page acp.ListResponse
		if err := client.Call(ctx, acp.MethodList, request, &page); err != nil {
			return nil, err
		}
		for _, s := range page.Sessions {
			choice := widget.Choice{Value: s.SessionID, Label: text.Cut(text.Line(s.Title), 80), Detail: s.SessionID}
			if updated, err := time.Parse(time.RFC3339, s.UpdatedAt); err == nil {
				choice.Label = fmt.Sprintf("%3s  %s", cli.Span(time.Since(updated)), choice.Label)
			}
			if s.Title != "" || t.Foreign { // ours have a title once anything is said
				choices = append(choices, choice)
			}
		}
		request.Cursor = page.Next
		if page.Next == "" {
			break
		}
	}
	return choices, nil
}
