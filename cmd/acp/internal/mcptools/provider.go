// Package mcptools offers a model the tools of a session's MCP servers.
package mcptools

import (
	"context"
	"errors"
	"fmt"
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
	sources mcp.Sources
	brought []acp.MCPServer
	options mcp.Options

	changing sync.Mutex // held while servers start or end
	closed   bool

	mu       sync.Mutex
	peers    []*peer // by name; replaced, never changed
	warnings []string
	told     int // how many of them
}

type peer struct {
	server mcp.Server
	stop   context.CancelFunc
	// The rest is set once started is closed.
	started chan struct{}
	client  *mcp.Client // nil if it did not start
	failure error
	about   mcp.About
}

// Start begins to start, all at once, the servers of the sources and those that
// the client brought, which replace any of the same name.
func Start(sources mcp.Sources, brought []acp.MCPServer, options mcp.Options) *Provider {
	p := &Provider{sources: sources, brought: brought, options: options}
	p.options.Warn = p.note
	p.Reload("")
	return p
}

// Reload reads the sources again. It starts the servers that are new, have changed or
// had failed, and the one that is named, and ends those that are gone. No turn may be running.
func (p *Provider) Reload(restart string) {
	p.changing.Lock()
	defer p.changing.Unlock()
	if p.closed {
		return
	}
	servers, err := p.sources.Read()
	p.noteError("a list of MCP servers is not used: ", err)
	for _, server := range p.brought {
		servers = append(slices.DeleteFunc(servers, func(s mcp.Server) bool { return s.Name == server.Name }), mcp.Server{
			Name: server.Name, Transport: server.Type, Command: server.Command, Args: server.Args, Env: byName(server.Env),
			URL: server.URL, Headers: byName(server.Headers),
		})
	}
	slices.SortStableFunc(servers, func(a, b mcp.Server) int { return strings.Compare(a.Name, b.Name) })
	peers := make([]*peer, len(servers))
	var stale []*peer
	for _, old := range p.all() {
		i := slices.IndexFunc(servers, func(s mcp.Server) bool {
			return s.Name == old.server.Name && s.Entry == old.server.Entry && !s.Untrusted
		})
		if i >= 0 && peers[i] == nil && old.server.Name != restart && !old.failed() {
			peers[i] = old
		} else {
			stale = append(stale, old)
		}
	}
	closeAll(stale) // first, as a server may hold a port or a lock
	for i, server := range servers {
		if peers[i] == nil {
			peers[i] = p.start(server)
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.peers = peers
}

func (p *Provider) start(server mcp.Server) *peer {
	ctx, stop := context.WithCancel(context.Background())
	peer := &peer{server: server, stop: stop, started: make(chan struct{})}
	go func() {
		defer close(peer.started)
		peer.client, peer.failure = mcp.Connect(ctx, server, p.options)
		if peer.failure == nil {
			peer.about = peer.client.About()
		}
	}()
	return peer
}

func (p *Provider) all() []*peer {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.peers
}

func (p *peer) starting() bool {
	select {
	case <-p.started:
		return false
	default:
		return true
	}
}

func (p *peer) failed() bool { return !p.starting() && p.failure != nil }

// await returns why the server cannot be used, once that is known.
func (p *peer) await(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-p.started:
		return p.failure
	}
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

// A listing is one server's tools, with the names that the model knows them by.
type listing struct {
	*peer
	tools []tools.Tool
	err   error
}

// list waits for the servers to start, and returns a listing for each.
func (p *Provider) list(ctx context.Context, w *tools.Workspace) []listing {
	peers := p.all()
	listings := make([]listing, len(peers))
	lists := make([][]mcp.Tool, len(peers))
	var asking sync.WaitGroup
	for i, peer := range peers {
		asking.Go(func() {
			listings[i] = listing{peer: peer, err: peer.await(ctx)}
			if listings[i].err == nil {
				lists[i], listings[i].err = peer.client.Tools(ctx)
			}
		})
	}
	asking.Wait()
	taken := map[string]bool{}
	for i, peer := range peers {
		for _, tool := range lists[i] {
			listings[i].tools = append(listings[i].tools, peer.offer(tool, nameOf(peer.server, tool.Name, taken), w))
		}
	}
	return listings
}

// Tools waits for the servers to start. The list is the same from call to call
// unless a server has changed its own, as a changed one voids the model's cache.
// A server that has ended keeps its tools, and is started again by a call.
func (p *Provider) Tools(ctx context.Context, w *tools.Workspace) []tools.Tool {
	listings := p.list(ctx, w)
	if ctx.Err() != nil {
		return nil
	}
	for _, l := range listings {
		var challenge *mcp.Challenge
		if l.server.Untrusted || errors.As(l.failure, &challenge) {
			p.note(fmt.Sprintf("going on without %v; type /mcp, or %s", l.err, diag.HintOf(l.err)))
		} else if l.failure != nil {
			p.noteError("going on without ", l.err)
		} else {
			p.noteError("could not list the tools of ", l.err)
		}
	}
	listings = slices.DeleteFunc(listings, func(l listing) bool { return l.failure != nil })
	return append(arrange(listings, w), resourceTool(listings, w)...)
}

// Close returns once every server's processes are gone.
func (p *Provider) Close() {
	p.changing.Lock()
	defer p.changing.Unlock()
	p.closed = true
	closeAll(p.all())
}

func closeAll(peers []*peer) {
	var closing sync.WaitGroup
	for _, peer := range peers {
		closing.Go(func() {
			peer.stop()
			<-peer.started
			if peer.client != nil {
				peer.client.Close()
			}
		})
	}
	closing.Wait()
}
