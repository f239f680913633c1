package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"termlings/cmd/acp/internal/policy"
	"termlings/lib/model/modelconfig"
	"termlings/lib/proto/acp"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/sandbox"
)

// save keeps a choice that already holds for the session, and says how that went.
func save(choose func(*modelconfig.Config)) string {
	if err := modelconfig.Update(func(config *modelconfig.Config) error { choose(config); return nil }); err != nil {
		return fmt.Sprintf("It holds for this session only, as it could not be saved: %v", err)
	}
	return "Saved as the default."
}

func chooseSandbox(_ context.Context, s *session, backend string) (reply, error) {
	outcome := "The types are auto, " + strings.Join(sandbox.Backends(), ", ") + "."
	backend = strings.ToLower(backend)
	if backend != "" {
		if err := s.agent.SetSandbox(backend); err != nil {
			return reply{}, err
		}
		outcome = save(func(config *modelconfig.Config) { config.SandboxType = backend })
	}
	if s.agent.Gate.Mode() == policy.FullControl {
		outcome += " Under full control, no sandbox is used."
	}
	return reply{text: fmt.Sprintf("Sandbox: %s. %s", s.agent.Gate.Box.Describe(), outcome)}, nil
}

func chooseModel(_ context.Context, s *session, argument string) (reply, error) {
	words, verb := strings.Fields(argument), "use"
	if len(words) > 0 && (strings.EqualFold(words[0], "use") || strings.EqualFold(words[0], "del")) {
		verb = strings.ToLower(words[0])
		words = words[1:]
	}
	switch {
	case len(words) == 0:
		return listModels(s)
	case verb == "del":
		return deleteModels(s, words)
	case len(words) > 2:
		return reply{}, diag.Hint(errors.New("/model use takes a model and perhaps a reasoning effort"), "write /model use ALIAS [reasoning]")
	}
	if err := s.agent.UseModel(words[0], strings.Join(words[1:], "")); err != nil {
		return reply{}, err
	}
	s.send(acp.OptionsUpdate{Options: s.options()})
	chosen := s.agent.History().Settings
	saved := save(func(config *modelconfig.Config) {
		config.DefaultModel, config.DefaultEffort = chosen.Model, chosen.Effort
		for i, alias := range config.Aliases() {
			if alias == chosen.Model && len(words) == 2 && config.Models[i].Effort != "" { // that outranks the default
				config.Models[i].Effort = chosen.Effort
			}
		}
	})
	m, _ := s.agent.Model()
	return reply{text: fmt.Sprintf("Model: %s, with reasoning %s. %s", chosen.Model, cmp.Or(chosen.Effort, m.Effort, "default"), saved)}, nil
}

func listModels(s *session) (reply, error) {
	config, err := modelconfig.Load()
	m, _ := s.agent.Model()
	return reply{text: fmt.Sprintf("- Model: %s\n- Saved: %s\n\nChoose with `/model use ALIAS [reasoning]`, and delete with `/model del ALIAS...`.",
		cmp.Or(m.Alias, "none"), cmp.Or(strings.Join(config.Aliases(), ", "), "none"))}, err
}

func deleteModels(s *session, aliases []string) (reply, error) {
	if err := modelconfig.Delete(os.Environ(), aliases...); err != nil {
		return reply{}, err
	}
	said, current := "Deleted "+strings.Join(aliases, ", ")+".", s.agent.History().Settings.Model
	if slices.ContainsFunc(aliases, func(alias string) bool { return strings.EqualFold(alias, current) }) {
		if err := s.agent.DropModel(); err != nil {
			return reply{}, err
		}
		m, _ := s.agent.Model()
		said += " This session now uses " + cmp.Or(m.Alias, "no model") + "."
	}
	s.send(acp.OptionsUpdate{Options: s.options()})
	return reply{text: said}, nil
}
