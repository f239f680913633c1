package agent

import (
	"cmp"
	"context"
	"os"
	"slices"

	"termlings/cmd/acp/internal/loop"
	"termlings/cmd/acp/internal/lsptools"
	"termlings/cmd/acp/internal/mcptools"
	"termlings/cmd/acp/internal/tools"
	"termlings/lib/proto/mcp"
	"termlings/lib/sys/xdg"
	"termlings/lib/team/trust"
)

// The tool providers that talk to other programs.
const (
	mcpProvider = "mcp_tools"
	lspProvider = "lsp_tools"
)

// servers are a session's MCP and language servers.
type servers struct {
	mcp *mcptools.Provider // nil unless it is this session's to close
	lsp *lsptools.Provider
}

// withLSP switches the language servers on or off, if -tool-providers has not.
func (r *Runtime) withLSP(providers []string) []string {
	switch {
	case r.flags.ExperimentalLSP:
		return append(providers, lspProvider)
	case r.flags.ToolProviders == nil:
		return slices.DeleteFunc(providers, func(name string) bool { return name == lspProvider })
	}
	return providers
}

func (r *Runtime) mcpConfig() string {
	if r.flags.MCPConfig == "" {
		return ""
	}
	return xdg.Absolute(r.flags.MCPConfig)
}

// mcpSecrets returns the config, for the sandbox to hide: it may hold keys, and
// names commands that run on the host.
func (r *Runtime) mcpSecrets() []string {
	path := cmp.Or(r.mcpConfig(), mcp.DefaultConfig())
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() || err != nil && r.flags.MCPConfig != "" {
		return []string{path}
	}
	return nil
}

// startServers returns at once.
func (a *Agent) startServers() {
	a.servers.lsp = &lsptools.Provider{Workspace: a.workspace, Confinement: a.Gate.Confinement}
	if a.setup.mcp == nil && slices.Contains(a.runtime.providers, mcpProvider) {
		env, _ := a.runtime.environ()
		sources := mcp.Sources{Config: a.runtime.mcpConfig(), Dir: a.setup.Dir, Vouched: trust.Vouches}
		a.servers.mcp = mcptools.Start(sources, a.setup.MCPServers, mcp.Options{Dir: a.setup.Dir, Env: env})
		a.setup.mcp = a.servers.mcp
	}
}

func (s servers) close() {
	if s.mcp != nil {
		s.mcp.Close()
	}
	s.lsp.Close()
}

// awaitServers gets the tools of the MCP servers for the turn that is about to begin.
func (a *Agent) awaitServers(ctx context.Context) {
	if a.setup.mcp == nil {
		return
	}
	offered := a.setup.mcp.Tools(ctx, a.workspace)
	a.mu.Lock()
	a.offered = offered
	a.mu.Unlock()
	for _, warning := range a.setup.mcp.Warnings() {
		a.setup.User.Show(loop.Notice{Text: warning, Warning: true})
	}
}

// MCP returns the session's MCP servers, or nil if -tool-providers leaves them out.
func (a *Agent) MCP() *mcptools.Provider { return a.setup.mcp }

func (a *Agent) mcpTools() []tools.Tool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.offered
}

func (a *Agent) lspTools() []tools.Tool { return a.servers.lsp.Tools() }
