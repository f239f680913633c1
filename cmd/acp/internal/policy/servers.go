package policy

import (
	"context"
	"fmt"

	"termlings/cmd/acp/internal/tools"
	"termlings/lib/sys/sandbox"
)

// authorizeCallOut asks about a tool whose effect is unknown. In plan mode, no
// allowance from the config or from another mode counts.
func (g *Gate) authorizeCallOut(ctx context.Context, action *tools.Action, ask Ask) error {
	mode, why := g.Mode(), "This calls a tool of an MCP server, which the sandbox does not confine."
	switch {
	case mode == Plan:
		why = "The session is in plan mode, and this calls a tool of an MCP server, which may change things."
	case mode == FullControl, action.Allowed:
		return nil
	}
	return g.approve(ctx, subject{target: string(mode), command: action.Command}, why, ask)
}

// Confinement returns the sandbox for a server that the runtime starts on the
// model's behalf, or nil if it needs none. In plan mode it cannot write the project.
func (g *Gate) Confinement() (*sandbox.Options, error) {
	mode := g.Mode()
	if mode == FullControl || sandbox.Inside() {
		return nil, nil
	}
	options, err := g.Box.usable()
	if err != nil {
		return nil, fmt.Errorf("%w, and only full_control lets a language server run on the host", err)
	}
	options.ReadOnly = mode == Plan
	return &options, nil
}
