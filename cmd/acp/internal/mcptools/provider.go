// Package mcptools offers a model the tools of a session's MCP servers.
package mcptools

import (
	"context"
	"slices"
	"strings"
	"sync"

	"termlings/cmd/acp/internal/tools"
	"termlings/lib/proto/acp"
	"termlings/lib/proto/mcp"
	"termlings/lib/sys/diag"
)

// A Provider has the servers of one session. Several goroutines may use it at once.
type Provider struct {
	peers []*peer // by name
	stop  context.CancelFunc

	mu       sync.Mutex
	warnings []string
	told     int // how many of them
}

type peer struct {
	server  mcp.Server
	started chan struct{}
	client  *mcp.Client // nil if it did not start
}

// Start begins to start, all at once, the servers in the config file and those
// that the client brought, which replace any of the same name.
func Start(config string, brought []acp.MCPServer, options mcp.Options) *Provider {
	ctx, stop := context.WithCancel(context.Background())
	p := &Provider{stop: stop}
	options.Warn = p.note
	servers, err := mcp.ReadConfig(config)
	p.noteError("the list of MCP servers is not used: ", err)
	for _, server := range brought {
		servers = append(slices.DeleteFunc(servers, func(s mcp.Server) bool { return s.Name == server.Name }), mcp.Server{
			Name: server.Name, Transport: server.Type, Command: server.Command, Args: server.Args, Env: byName(server.Env),
			URL: server.URL, Headers: byName(server.Headers),
		})
	}
	slices.SortStableFunc(servers, func(a, b mcp.Server) int { return strings.Compare(a.Name, b.Name) })
	for _, server := range servers {
		peer := &peer{server: server, started: make(chan struct{})}
		p.peers = append(p.peers, peer)
		go func() {
			defer close(peer.started)
			client, err := mcp.Connect(ctx, server, options)
			peer.client = client
			p.noteError("going on without ", err)
		}()
	}
	return p
}

func byName(pairs []acp.Pair) map[string]string {
	values := map[string]string{}
	for _, pair := range pairs {
		values[pair.Name] = pair.Value
	}
	return values
}

func (p *Provider) note(warning string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !slices.Contains(p.warnings, warning) {
		p.warnings = append(p.warnings, warning)
	}
}

func (p *Provider) noteError(consequence string, err error) {
	if hint := diag.HintOf(err); hint != "" {
		p.note(consequence + err.Error() + "; " + hint)
	} else if err != nil {
		p.note(consequence + err.Error())
	}
}

// Warnings returns those that it has not returned before.
func (p *Provider) Warnings() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	fresh := p.warnings[p.told:]
	p.told = len(p.warnings)
	return fresh
}

// Tools waits for the servers to start. The list is the same from call to call
// unless a server has changed its own, as a changed one voids the model's cache.
// A server that has ended keeps its tools, and is started again by a call.
func (p *Provider) Tools(ctx context.Context, w *tools.Workspace) (offered []tools.Tool) {
	lists := make([][]mcp.Tool, len(p.peers))
	var listing sync.WaitGroup
	for i, peer := range p.peers {
		listing.Go(func() { lists[i] = p.list(ctx, peer) })
	}
	listing.Wait()
	taken := map[string]bool{}
	for i, peer := range p.peers {
		for _, tool := range lists[i] {
			offered = append(offered, peer.offer(tool, nameOf(peer.server, tool.Name, taken), w))
		}
	}
	return offered
}

func (p *Provider) list(ctx context.Context, peer *peer) []mcp.Tool {
	select {
	case <-ctx.Done():
		return nil
	case <-peer.started:
	}
	if peer.client == nil {
		return nil
	}
	list, err := peer.client.Tools(ctx)
	if ctx.Err() == nil {
		p.noteError("could not list the tools of ", err)
	}
	return list
}

// Close returns once every server's processes are gone.
func (p *Provider) Close() {
	p.stop()
	var closing sync.WaitGroup
	for _, peer := range p.peers {
		closing.Go(func() {
			<-peer.started
			if peer.client != nil {
				peer.client.Close()
			}
		})
	}
	closing.Wait()
}
