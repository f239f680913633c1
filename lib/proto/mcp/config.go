package mcp

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/jsonx"
	"termlings/lib/sys/text"
	"termlings/lib/sys/xdg"
)

// A Server says how to reach one server, and what to use of it.
type Server struct {
	Name string
	// Transport is stdio, streamable (or http) or sse. If it is empty, Command
	// or URL decides.
	Transport string
	Command   string
	Args      []string
	Env       map[string]string
	Workdir   string
	URL       string
	Headers   map[string]string
	OAuth     OAuth

	Prefix  string   // of its tools' names, for a model; Name by default
	Include []string // the tools to use; all by default
	Allow   []string // the tools that need no approval
	// Zero stands for the defaults: 30 seconds, 30 minutes and the server's word.
	StartTimeout, CallTimeout, CacheTTL time.Duration

	// File and Entry are where it is configured, and how: on one line, with no variable replaced.
	File, Entry string
	// Untrusted is set for a project's server that the user has yet to accept. It cannot be started.
	Untrusted bool

	anonymous bool     // no stored token is sent
	fault     error    // of its entry in the config
	expanded  []string // the values of variables
}

// Allows reports whether the config lets a tool be called without approval.
func (s Server) Allows(tool string) bool { return matches(s.Allow, tool) }

// matches takes a final * for any ending.
func matches(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		start, open := strings.CutSuffix(pattern, "*")
		return pattern == name || open && strings.HasPrefix(name, start)
	})
}

const maxServers = 1000

// DefaultConfig returns the path of the user's list of servers.
func DefaultConfig() string { return filepath.Join(xdg.Home(), ".agents", "mcp_servers.json") }

// ReadConfig returns the servers in the file at path, or with no path in the
// default one, which may be missing. An entry's own fault is reported by [Connect].
func ReadConfig(path string) ([]Server, error) {
	if path == os.DevNull {
		return nil, nil
	}
	data, err := disk.Settings.Read(cmp.Or(path, DefaultConfig()))
	if path == "" && errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return parseConfig(cmp.Or(path, DefaultConfig()), data)
}

func parseConfig(path string, data []byte) ([]Server, error) {
	data, err := text.UTF8(path, data)
	if err != nil {
		return nil, err
	}
	data = strict(data)
	if len(bytes.TrimSpace(data)) == 0 {
		return nil, nil
	}
	var file struct {
		CacheTTL scalar        `json:"cache_ttl_seconds"`
		Servers  *jsonx.Object `json:"mcpServers"`
		Unknown  jsonx.Object  `json:",unknown"`
	}
	if err := disk.DecodeJSON(path, data, &file); err != nil {
		return nil, err
	}
	ttl, err := file.CacheTTL.seconds("cache_ttl_seconds")
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	} else if file.Servers == nil && len(file.Unknown) > 0 {
		return nil, diag.Hint(fmt.Errorf("%s has no mcpServers", path), `write {"mcpServers": {"NAME": {"command": ...}}}; see termlings-mcp(5)`)
	} else if file.Servers == nil {
		return nil, nil
	} else if len(*file.Servers) > maxServers {
		return nil, diag.Hint(fmt.Errorf("%s has more servers than the limit of %d", path, maxServers), "remove those that are not in use")
	}
	var servers []Server
	for _, member := range *file.Servers {
		server, line := Server{Name: member.Key, CacheTTL: ttl}, 1+bytes.Count(data[:max(bytes.Index(data, member.Value), 0)], []byte("\n"))
		var compact bytes.Buffer
		json.Compact(&compact, member.Value)
		server.File = path
		server.Entry = compact.String()
		var e entry
		var bad *jsonx.Error
		if errors.As(jsonx.Unmarshal(member.Value, &e), &bad) {
			server.fault = diag.At(path, line+bad.Line-1, "%s", bad.Reason)
		} else if e.Disabled || e.Enabled != nil && !*e.Enabled {
			continue
		} else if slices.ContainsFunc(servers, func(s Server) bool { return s.Name == server.Name }) {
			server.fault = diag.At(path, line, "an earlier entry has this name")
		} else if err := e.fill(&server); err != nil {
			server.fault = diag.At(path, line, "%v", err)
		}
		servers = append(servers, server)
	}
	return servers, nil
}

type entry struct {
	Transport string            `json:"transport"`
	Type      string            `json:"type"`
	Command   scalar            `json:"command"`
	Args      []scalar          `json:"args"`
	Env       map[string]scalar `json:"env"`
	Workdir   scalar            `json:"workdir"`
	Cwd       scalar            `json:"cwd"`
	URL       scalar            `json:"url"`
	Headers   map[string]scalar `json:"headers"`
	OAuth     struct {
		ClientID          scalar          `json:"clientId"`
		ClientSecret      scalar          `json:"clientSecret"`
		ClientMetadataURL scalar          `json:"clientMetadataUrl"`
		CallbackPort      int             `json:"callbackPort"`
		Scopes            json.RawMessage `json:"scopes"`
	} `json:"oauth"`
	Prefix       string       `json:"prefix"`
	Include      []string     `json:"include_tools"`
	Allow        []string     `json:"allow_tools"`
	StartTimeout scalar       `json:"start_timeout_seconds"`
	CallTimeout  scalar       `json:"call_timeout_seconds"`
	Disabled     bool         `json:"disabled"`
	Enabled      *bool        `json:"enabled"`
	Unknown      jsonx.Object `json:",unknown"`
}

// knownKeys are those whose misspelling would go unnoticed.
const knownKeys = "transport command workdir headers prefix include_tools allow_tools start_timeout_seconds call_timeout_seconds disabled"

func (e entry) fill(s *Server) error {
	for _, member := range e.Unknown { // other programs keep keys of their own in this file
		if meant := text.Nearest(member.Key, strings.Fields(knownKeys)); meant != "" {
			diag.Warnf("the key %q of the MCP server %q is ignored; did you mean %q?", member.Key, s.Name, meant)
		}
	}
	var failure error
	expand := func(value scalar) string {
		expanded, err := s.expand(string(value))
		failure = cmp.Or(failure, err)
		return expanded
	}
	s.Transport = cmp.Or(e.Transport, e.Type)
	s.Prefix = e.Prefix
	s.Include = e.Include
	s.Allow = e.Allow
	s.Command = atHome(expand(e.Command))
	s.Workdir = atHome(expand(cmp.Or(e.Workdir, e.Cwd)))
	s.URL = strings.TrimSpace(expand(e.URL))
	for _, arg := range e.Args {
		s.Args = append(s.Args, expand(arg))
	}
	s.Env, s.Headers = map[string]string{}, map[string]string{}
	for name, value := range e.Env {
		s.Env[name] = expand(value)
	}
	for name, value := range e.Headers {
		s.Headers[name] = strings.TrimSpace(expand(value))
	}
	s.OAuth = OAuth{
		ClientID: expand(e.OAuth.ClientID), ClientSecret: expand(e.OAuth.ClientSecret),
		ClientMetadataURL: expand(e.OAuth.ClientMetadataURL), CallbackPort: e.OAuth.CallbackPort,
	}
	if e.OAuth.Scopes != nil && json.Unmarshal(e.OAuth.Scopes, &s.OAuth.Scopes) != nil {
		s.OAuth.Scopes = strings.Fields(jsonx.Text(e.OAuth.Scopes))
	}
	var startErr, callErr error
	s.StartTimeout, startErr = e.StartTimeout.seconds("start_timeout_seconds")
	s.CallTimeout, callErr = e.CallTimeout.seconds("call_timeout_seconds")
	return cmp.Or(failure, startErr, callErr)
}

func atHome(path string) string {
	path = strings.TrimSpace(path)
	if strings.HasPrefix(path+"/", "~/") {
		return xdg.Home() + path[1:]
	}
	return path
}

// A scalar is a string, or a number or boolean as it is written.
type scalar string

func (s *scalar) UnmarshalJSON(data []byte) error {
	switch data[0] {
	case '"':
		return json.Unmarshal(data, (*string)(s))
	case '{', '[':
		return errors.New("expected a string or a number")
	case 'n':
		return nil
	}
	*s = scalar(data)
	return nil
}

func (s scalar) seconds(key string) (time.Duration, error) {
	const year = 365 * 24 * 3600
	n, err := strconv.ParseFloat(cmp.Or(strings.TrimSpace(string(s)), "0"), 64)
	if err != nil || !(n >= 0) {
		return 0, fmt.Errorf("%s must be a number of seconds, not %q", key, s)
	}
	return time.Duration(min(n, year) * float64(time.Second)), nil
}
