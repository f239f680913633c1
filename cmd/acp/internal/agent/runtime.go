// Package agent puts a session together: its log, model, tools, policy and
// prompt, from the flags and the user's config. It changes neither of those.
package agent

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	"termlings/cmd/acp/internal/policy"
	"termlings/cmd/acp/internal/tools"
	"termlings/lib/model/modelconfig"
	"termlings/lib/model/sessionlog"
	"termlings/lib/proto/acp"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/sandbox"
	"termlings/lib/sys/xdg"
)

// A toolProvider is a set of tools that -tool-providers can name.
type toolProvider struct {
	name  string
	tools func(*Agent) []tools.Tool
}

// toolProviders is in the order in which the model is offered their tools.
func toolProviders() []toolProvider {
	return []toolProvider{
		{"workspace_tools", (*Agent).fileTools},
		{"shell_tools", func(a *Agent) []tools.Tool { return a.workspace.Shell() }},
		{lspProvider, (*Agent).lspTools},
		{mcpProvider, (*Agent).mcpTools},
	}
}

// fileTools returns those that suit the model of the turn that is being put together.
func (a *Agent) fileTools() []tools.Tool {
	a.mu.Lock()
	patches := a.model.WritesPatches()
	a.mu.Unlock()
	offered := a.workspace.Files()
	if patches {
		offered = a.workspace.FilesByPatch()
	}
	if slices.Contains(a.runtime.providers, lspProvider) {
		return a.servers.lsp.Checking(offered)
	}
	return offered
}

// The guards that -policy-providers can name. None of them is the sandbox or the
// approvals, which belong to the permission mode.
const (
	allGuards    = "default_allow"
	commandGuard = "command_guard"
	readGuard    = "read_before_write"
	loopGuard    = "loop_guard"
)

// A Runtime is what the sessions of one process share.
type Runtime struct {
	// granted is what the user's config and flags add to each sandbox.
	granted sandbox.Options
	Store   sessionlog.Store
	// Secrets are variables that commands must not see, besides the models' keys.
	Secrets []string

	flags       acp.Flags
	flagMode    policy.Mode // empty without the flag
	defaultMode policy.Mode
	providers   []string
	guards      []string
}

// NewRuntime checks the flags and reads the user's config.
func NewRuntime(flags acp.Flags) (*Runtime, error) {
	config, err := modelconfig.Load()
	if err != nil {
		return nil, err
	}
	r := &Runtime{Store: sessionlog.StoreAt(flags.StoreDir), flags: flags}
	r.flags.SkillsDirs = nil
	for _, dir := range flags.SkillsDirs {
		if info, err := os.Stat(xdg.Absolute(dir)); err != nil || !info.IsDir() {
			diag.Warnf("there is no folder of skills at %s", dir)
		}
		r.flags.SkillsDirs = append(r.flags.SkillsDirs, xdg.Absolute(dir))
	}
	return r, cmp.Or(r.choosePermissions(config), r.chooseProviders(), r.checkModel())
}

func (r *Runtime) choosePermissions(config modelconfig.Config) (err error) {
	if r.defaultMode, err = policy.ParseMode(cmp.Or(r.flags.PermissionMode, config.PermissionMode, string(policy.Default))); err != nil {
		return err
	}
	if r.flags.PermissionMode != "" {
		r.flagMode = r.defaultMode
	}
	saved, err := config.Sandbox.Checked()
	if err != nil {
		return fmt.Errorf("%s: sandbox: %w", modelconfig.ConfigPath(), err)
	}
	r.granted = sandbox.Options{Grants: r.flags.Grants}.Plus(sandbox.Options{Grants: saved.Grants})
	return checkSandboxType(r.sandboxType())
}

// sandboxType is read for each session, as another may have saved a choice.
func (r *Runtime) sandboxType() string {
	config, _ := modelconfig.Load() // a prompt reports what is wrong with it
	return strings.ToLower(cmp.Or(r.flags.SandboxType, config.SandboxType, config.Sandbox.Type, "auto"))
}

func checkSandboxType(name string) error {
	return oneOf("sandbox type", name, append([]string{"auto"}, sandbox.Backends()...))
}

func (r *Runtime) chooseProviders() (err error) {
	var names []string
	for _, provider := range toolProviders() {
		names = append(names, provider.name)
	}
	if r.providers, err = selection("tool provider", r.flags.ToolProviders, names); err != nil {
		return err
	}
	r.providers = r.withLSP(r.providers)
	r.guards, err = selection("policy provider", r.flags.PolicyProviders, []string{allGuards, commandGuard, readGuard, loopGuard})
	return err
}

func (r *Runtime) guarded(name string) bool {
	return slices.Contains(r.guards, allGuards) || slices.Contains(r.guards, name)
}

// selection returns the names in a list with commas, or without one all that are known.
func selection(what string, list *string, known []string) ([]string, error) {
	if list == nil {
		return known, nil
	}
	names := strings.Fields(strings.ReplaceAll(strings.ToLower(*list), ",", " "))
	if len(names) == 0 { // an unset variable in a script must not switch the guards off
		return nil, diag.Hint(fmt.Errorf("no %s is named", what), "say none, or some of: %s", strings.Join(known, ", "))
	}
	for _, name := range names {
		if err := oneOf(what, name, append(slices.Clip(known), "none")); err != nil {
			return nil, err
		}
	}
	return names, nil
}

func oneOf(what, name string, known []string) error {
	if slices.Contains(known, name) {
		return nil
	}
	return diag.Unknown(what, name, known, "choose from: "+strings.Join(known, ", "))
}

func (r *Runtime) checkModel() error {
	if r.flags.Model == "" {
		return nil
	}
	m, err := modelconfig.Resolve(r.flags.Model, os.Environ())
	if err == nil {
		_, err = m.CheckEffort(r.flags.Effort)
	}
	return err
}

// settings returns those for a session that had stored ones. Flags win, and
// full control is never inherited from an earlier run.
func (r *Runtime) settings(stored sessionlog.Settings) sessionlog.Settings {
	mode, err := policy.ParseMode(stored.Mode)
	if err != nil || mode == policy.FullControl {
		mode = r.defaultMode
	}
	chosen := sessionlog.Settings{Mode: string(cmp.Or(r.flagMode, mode)), Model: cmp.Or(r.flags.Model, stored.Model)}
	if m, err := modelconfig.Resolve(chosen.Model, os.Environ()); err == nil {
		chosen.Model = m.Alias
	}
	chosen.Effort = r.flags.Effort
	if chosen.Effort == "" && chosen.Model == stored.Model {
		chosen.Effort = stored.Effort
	}
	return chosen
}
