package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"termlings/lib/proto/httpretry"
	"termlings/lib/proto/jsonrpc"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/jsonx"
	"termlings/lib/sys/libexec"
	"termlings/lib/sys/text"
)

const (
	modern       = "2026-07-28"
	newestLegacy = "2025-11-25"
)

func isLegacy(version string) bool {
	return slices.Contains([]string{newestLegacy, "2025-06-18", "2025-03-26", "2024-11-05"}, version)
}

// The errors that only a modern server gives.
const (
	codeHeaderMismatch     = -32020
	codeMissingCapability  = -32021
	codeUnsupportedVersion = -32022
)

const (
	stdio      = "stdio"
	streamable = "streamable"
	oldSSE     = "sse"
)

type implementation struct {
	Name    string `json:"name"`
	Version string `json:"version"`
}

func ourselves() implementation { return implementation{"termlings", libexec.Version()} }

type meta struct {
	Version      string          `json:"io.modelcontextprotocol/protocolVersion"`
	Capabilities json.RawMessage `json:"io.modelcontextprotocol/clientCapabilities"`
	Client       implementation  `json:"io.modelcontextprotocol/clientInfo"`
}

func (c *Client) capabilities() json.RawMessage {
	if c.options.AcceptDefaults {
		return json.RawMessage(`{"elicitation":{"form":{}}}`)
	}
	return json.RawMessage(`{}`)
}

// A greeting answers server/discover or initialize.
type greeting struct {
	Version      string   `json:"protocolVersion"`
	Supported    []string `json:"supportedVersions"`
	Instructions string   `json:"instructions"`
	Capabilities struct {
		Tools     json.RawMessage `json:"tools"`
		Resources json.RawMessage `json:"resources"`
		Prompts   json.RawMessage `json:"prompts"`
	} `json:"capabilities"`
}

func (s Server) transport() (string, error) {
	name := text.Slug(s.Transport, "")
	switch {
	case s.Untrusted:
		return "", diag.Hint(fmt.Errorf("it comes from %s, and is not trusted", s.File), "see what it runs, and accept that, with 'termlings mcp trust'")
	case s.fault != nil:
		return "", s.fault
	case name == "" && s.Command == "" && s.URL == "":
		return "", errors.New("it has neither a command nor a url")
	case name == stdio && s.Command == "":
		return "", errors.New("it has no command")
	case name == stdio, name == "" && s.Command != "":
		return stdio, nil
	case slices.Contains([]string{"", streamable, "http", "streamable-http", "streamablehttp"}, name):
		name = streamable
	case name != oldSSE:
		return "", fmt.Errorf("its transport is %q, not stdio, streamable or sse", s.Transport)
	}
	if address, err := url.Parse(s.URL); err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		return "", errors.New("it needs a url that starts with http:// or https://")
	}
	return name, nil
}

// open finds out which era the server belongs to, and on a new start remembers it.
func (c *Client) open(ctx context.Context) (*session, error) {
	transport, err := c.server.transport()
	if err != nil {
		return nil, err
	}
	probe := transport != oldSSE && (c.session == nil || c.session.version == modern)
	s, err := c.openOver(ctx, transport, probe)
	switch status := httpretry.Status(err); {
	case errors.Is(err, errEndedByProbe):
		return c.openOver(ctx, transport, false)
	case c.server.Transport == "" && (status == http.StatusNotFound || status == http.StatusMethodNotAllowed):
		if s, oldErr := c.openOver(ctx, oldSSE, false); oldErr == nil {
			return s, nil
		}
	}
	return s, err
}

// errEndedByProbe is for the servers that exit if initialize does not come first.
var errEndedByProbe = errors.New("it ended when asked for its versions")

func (c *Client) openOver(ctx context.Context, transport string, probe bool) (s *session, err error) {
	s = &session{}
	patience := 3 * time.Second // some commands ignore what they do not know
	switch transport {
	case stdio:
		s.link, err = c.startCommand()
	case oldSSE:
		s.link, err = c.openEvents(ctx)
	default:
		s.link = c.newPoster()
		patience = c.startTimeout() / 2
	}
	if err != nil {
		return nil, err
	}
	if probe {
		err = c.negotiate(ctx, s, patience)
	} else {
		err = c.initialize(ctx, s)
	}
	if err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (c *Client) negotiate(ctx context.Context, s *session, patience time.Duration) error {
	timed, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	probeErr := c.discover(timed, s)
	var failed *httpretry.Error
	switch {
	case probeErr == nil, ctx.Err() != nil, errors.Is(probeErr, errNoVersion), errors.As(probeErr, &failed) && failed.Unsent:
		return probeErr
	case !s.alive():
		return errEndedByProbe
	}
	slow := timed.Err() != nil
	err := c.initialize(ctx, s)
	switch {
	case err != nil && challengeIn(probeErr) != nil: // a modern one may check tokens only on what it knows
		return probeErr
	case slow && err != nil && !s.alive():
		return errEndedByProbe
	case slow && jsonrpc.CodeOf(err) != 0 && c.discover(ctx, s) == nil: // a modern one, now awake
		return nil
	}
	return err
}

var (
	errNoVersion = errors.New("it speaks no version that this client does")
	errLegacy    = errors.New("it wants a handshake")
)

func (c *Client) discover(ctx context.Context, s *session) error {
	s.version = modern
	var answer greeting
	err := c.send(ctx, s, "server/discover", params{}, nil, &answer)
	var refusal *jsonrpc.Error
	if errors.As(err, &refusal) {
		var data struct{ Supported []string }
		jsonx.Unmarshal(refusal.Data, &data)
		switch refusal.Code {
		case codeUnsupportedVersion:
			answer.Supported, err = data.Supported, nil
			if slices.Contains(data.Supported, modern) {
				err = c.send(ctx, s, "server/discover", params{}, nil, &answer)
			}
		case codeHeaderMismatch, codeMissingCapability:
			answer.Supported, err = []string{modern}, nil
		}
	}
	switch {
	case err != nil:
		return err
	case slices.Contains(answer.Supported, modern):
		s.greeting = answer
		return s.ready(ctx, modern)
	case len(answer.Supported) == 0 || slices.ContainsFunc(answer.Supported, isLegacy):
		return errLegacy
	}
	return fmt.Errorf("%w, only %s", errNoVersion, strings.Join(answer.Supported, ", "))
}

func (c *Client) initialize(ctx context.Context, s *session) error {
	offer := struct {
		Version      string          `json:"protocolVersion"`
		Capabilities json.RawMessage `json:"capabilities"`
		Client       implementation  `json:"clientInfo"`
	}{newestLegacy, c.capabilities(), ourselves()}
	var answer greeting
	if err := s.call(ctx, "initialize", offer, nil, &answer); err != nil {
		return err
	} else if !isLegacy(answer.Version) {
		return fmt.Errorf("%w, only %s", errNoVersion, cmp.Or(answer.Version, "one that it does not name"))
	}
	s.version = answer.Version
	s.greeting = answer
	return s.ready(ctx, s.version)
}
