package server

import (
	"cmp"
	"context"
	"slices"

	"termlings/cmd/acp/internal/policy"
	"termlings/lib/model/modelconfig"
	"termlings/lib/proto/acp"
	"termlings/lib/proto/jsonrpc"
)

// The ids of the config options.
const modeOption, modelOption, effortOption = "mode", "model", "reasoning_effort"

func modes() []acp.Mode {
	return []acp.Mode{
		{ID: string(policy.Default), Name: "Default", Description: "Work in the sandbox, and ask before leaving it"},
		{ID: string(policy.Plan), Name: "Plan", Description: "Look and plan; change nothing until the plan is approved"},
		{ID: string(policy.FullControl), Name: "Full control", Description: "No sandbox and no approvals"},
	}
}

func (s *session) describe() acp.SessionResponse {
	return acp.SessionResponse{Modes: &acp.Modes{Current: string(s.agent.Gate.Mode()), Available: modes()}, Options: s.options()}
}

func (s *session) options() []acp.ConfigOption {
	settings := s.agent.History().Settings
	mode := acp.ConfigOption{ID: modeOption, Name: "Mode", Category: "mode", Type: "select", Current: settings.Mode}
	for _, m := range modes() {
		mode.Choices = append(mode.Choices, acp.Choice{Value: m.ID, Name: m.Name, Description: m.Description})
	}
	options := []acp.ConfigOption{mode}
	m, _ := s.agent.Model() // a prompt reports what is wrong with it
	config, _ := modelconfig.Load()
	// A model that cannot be used is still shown, or no other could be chosen.
	if current := cmp.Or(append([]string{settings.Model, m.Alias, config.DefaultModel}, config.Aliases()...)...); current != "" {
		options = append(options, selector(modelOption, "Model", "model", current, config.Aliases()))
	}
	if len(m.Efforts) > 0 {
		options = append(options, selector(effortOption, "Reasoning", "thought_level", cmp.Or(settings.Effort, "default"), append([]string{"default"}, m.Efforts...)))
	}
	return options
}

func selector(id, name, category, current string, values []string) acp.ConfigOption {
	option := acp.ConfigOption{ID: id, Name: name, Category: category, Type: "select", Current: current}
	if !slices.Contains(values, current) {
		values = append(values, current)
	}
	for _, value := range values {
		option.Choices = append(option.Choices, acp.Choice{Value: value, Name: value})
	}
	return option
}

func (s *server) setMode(ctx context.Context, r *jsonrpc.Request, params acp.SetModeRequest) (any, error) {
	_, err := s.setOption(ctx, r, acp.SetOptionRequest{SessionID: params.SessionID, ConfigID: modeOption, Value: params.ModeID})
	return acp.Empty{}, err
}

func (s *server) setOption(_ context.Context, _ *jsonrpc.Request, params acp.SetOptionRequest) (any, error) {
	open, err := s.session(params.SessionID)
	if err != nil {
		return nil, err
	}
	set := map[string]func(string) error{modeOption: open.agent.SetMode, modelOption: open.agent.SetModel, effortOption: open.agent.SetEffort}[params.ConfigID]
	if set == nil {
		return nil, badParams("no config option %q", params.ConfigID)
	}
	if err := set(params.Value); err != nil {
		return nil, jsonrpc.WithCode(jsonrpc.CodeInvalidParams, err)
	}
	if params.ConfigID == modeOption {
		open.sendMode()
	}
	return acp.OptionsUpdate{Options: open.options()}, nil
}

// sendMode sends both forms in which a client may follow the mode.
func (s *session) sendMode() {
	s.send(acp.ModeUpdate{ModeID: string(s.agent.Gate.Mode())})
	s.send(acp.OptionsUpdate{Options: s.options()})
}
