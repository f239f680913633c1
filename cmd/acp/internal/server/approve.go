package server

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"termlings/cmd/acp/internal/loop"
	"termlings/cmd/acp/internal/policy"
	"termlings/lib/proto/acp"
	"termlings/lib/sys/ids"
)

// allowInProject is the id of the one option that is not named by its kind.
const allowInProject = "allow_in_project"

// optionsFor keeps each answer at one place in the list, so that a habit of the
// fingers cannot turn a rejection into a lasting rule.
func optionsFor(question policy.Question) []acp.PermissionOption {
	if question.Next != "" {
		return []acp.PermissionOption{
			{ID: acp.AllowOnce, Kind: acp.AllowOnce, Name: "Approve and go, in the mode " + string(question.Next)},
			{ID: acp.RejectOnce, Kind: acp.RejectOnce, Name: "Keep planning"},
		}
	}
	options := []acp.PermissionOption{
		{ID: acp.AllowOnce, Kind: acp.AllowOnce, Name: "Allow once"},
		{ID: acp.AllowAlways, Kind: acp.AllowAlways, Name: "Always allow exactly this"},
		{ID: acp.RejectOnce, Kind: acp.RejectOnce, Name: "Reject"},
		{ID: acp.RejectAlways, Kind: acp.RejectAlways, Name: "Always reject exactly this"},
	}
	if question.Host != "" {
		options[0].Name = "Allow once, until this turn ends"
		options[3].Name = "Always reject this host"
	}
	if question.Rules == nil {
		return options
	}
	what := "these"
	if len(question.Rules) == 1 {
		what = nameOf(question.Rules[0])
	}
	options[1].Name = "Always allow " + what + " in this session"
	return append(options, acp.PermissionOption{ID: allowInProject, Kind: acp.AllowAlways, Name: "Always allow " + what + " in this project"})
}

func nameOf(rule policy.Rule) string {
	const longest = 36
	if rule.Host != "" {
		return "this host"
	}
	if rule.Command != "" && (len(rule.Command) > longest || strings.Contains(rule.Command, "\n")) {
		return "exactly this"
	}
	return `"` + rule.String() + `"`
}

// explain adds the rules that are too many for the name of an option.
func explain(question policy.Question) string {
	if len(question.Rules) < 2 {
		return question.Why
	}
	var names []string
	for _, rule := range question.Rules {
		names = append(names, `"`+rule.String()+`"`)
	}
	return question.Why + "\nThese have no rule yet: " + strings.Join(names, ", ")
}

// Approve asks the client about a call.
func (s *session) Approve(ctx context.Context, call loop.Call, question policy.Question) (policy.Answer, error) {
	picked, reason, err := s.ask(ctx, announce(call), explain(question), optionsFor(question))
	return policy.Answer{
		Allow:   picked.Kind == acp.AllowOnce || picked.Kind == acp.AllowAlways,
		Always:  picked.Kind == acp.AllowAlways || picked.Kind == acp.RejectAlways,
		Project: picked.ID == allowInProject,
		Reason:  reason,
	}, err
}

// ask has the user pick an option. If they end the turn instead, the error is [context.Canceled].
func (s *session) ask(ctx context.Context, call acp.ToolCall, why string, options []acp.PermissionOption) (picked acp.PermissionOption, reason string, err error) {
	call.Content = append(textContent(why), call.Content...)
	var response acp.PermissionResponse
	if err := s.conn.Call(ctx, acp.MethodPermission, acp.PermissionRequest{SessionID: s.id, Call: call, Options: options}, &response); err != nil {
		return picked, "", err
	}
	if response.Outcome.Outcome == "cancelled" {
		return picked, "", context.Canceled
	}
	for _, option := range options {
		if response.Outcome.Outcome == "selected" && response.Outcome.OptionID == option.ID {
			return option, response.Meta.Reason, nil
		}
	}
	return picked, "", errors.New("the client gave an answer that was not offered")
}

var errDeclined = errors.New("declined")

// confirm puts a command's own question, as a call of its own, and returns the id of
// an option that allows.
func (s *session) confirm(ctx context.Context, title, why string, options []acp.PermissionOption) (string, error) {
	call := acp.ToolCall{ID: "confirm-" + ids.Hex(8), Title: title, Kind: "other", Status: acp.StatusPending}
	s.send(call)
	picked, _, err := s.ask(ctx, call, why, options)
	outcome := acp.ToolCall{ID: call.ID, Status: acp.StatusCompleted, Content: textContent(picked.Name)}
	if picked.Kind != acp.AllowOnce {
		outcome.Status = acp.StatusFailed
		err = cmp.Or(err, errDeclined)
	}
	s.updateCall(outcome)
	return picked.ID, err
}
