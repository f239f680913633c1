package server

import (
	"context"
	"os"
	"slices"

	"termlings/cmd/acp/internal/provider"
	"termlings/lib/model/modelconfig"
	"termlings/lib/proto/acp"
	"termlings/lib/proto/jsonrpc"
	"termlings/lib/sys/environ"
	"termlings/lib/sys/sandbox"
)

func listEndpoint(ctx context.Context, r *jsonrpc.Request, params acp.ModelsRequest) (any, error) {
	entry, env := modelconfig.Entry{Provider: params.Provider, BaseURL: params.BaseURL}, environ.Env(os.Environ())
	if params.Key != "" { // by a variable, so that nothing in the key is expanded
		entry.APIKey = "${the key}"
		env = env.With("the key", params.Key)
	}
	m, err := entry.Resolve(env)
	if err != nil {
		return nil, jsonrpc.WithCode(jsonrpc.CodeInvalidParams, err)
	} else if params.Key != "" {
		m.KeySource = "what was typed"
	}
	r.Detach()
	listed, err := provider.List(ctx, m)
	var response acp.ModelsResponse
	for _, model := range listed {
		response.Models = append(response.Models, acp.ListedModel(model))
	}
	return response, err
}

func (s *server) nameSandbox(_ context.Context, _ *jsonrpc.Request, params acp.SessionRef) (any, error) {
	open, err := s.session(params.SessionID)
	if err != nil {
		return nil, err
	} else if sandbox.Inside() {
		return acp.SandboxResponse{Type: acp.InSandbox}, nil
	} else if backend := open.agent.Gate.Box.Describe(); slices.Contains(sandbox.Backends(), backend) {
		return acp.SandboxResponse{Type: backend}, nil
	}
	return acp.SandboxResponse{Type: acp.NoSandbox}, nil
}
