package runtimes

import (
	"fmt"
	"path/filepath"
	"strings"

	"termlings/lib/model/modelconfig"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/environ"
	"termlings/lib/sys/hosts"
	"termlings/lib/sys/ids"
	"termlings/lib/sys/jsonx"
	"termlings/lib/sys/sandbox"
)

// A Network is what a sandboxed runtime needs of its proxy.
type Network struct {
	// Endpoints are the models that the proxy calls for it, and meters.
	Endpoints []Endpoint `json:"endpoints"`
	// Hosts are those that it calls by itself, as it does under a subscription.
	Hosts hosts.List `json:"hosts"`
	// Optional are those that it tries and does without. Nobody is asked about them.
	Optional hosts.List `json:"optional"`
	// TriesRegistry adds any host called registry.*, unless the project needs that one. The
	// package manager that could name it may be built into the runtime, and not installed.
	TriesRegistry bool `json:"triesRegistry,omitempty"`
	// ProxyEnv holds the proxies and certificates that its own settings name.
	ProxyEnv environ.Env `json:"proxyEnv"`
}

// An Endpoint is one provider's address, and the secrets that go with each call.
type Endpoint struct {
	BaseURL string `json:"baseUrl"`
	// Provider is the runtime's name for it, if the runtime has several endpoints.
	Provider string `json:"provider,omitempty"`
	// StandIn is the key that the runtime has. The proxy knows the endpoint by it.
	StandIn string `json:"standIn"`
	// Key takes its place, unless KeyCommand prints one. A local server may need none.
	Key        string `json:"key"`
	KeyCommand string `json:"keyCommand"`
	// KeyHeaders carry the key. With none, it goes wherever the stand-in came.
	KeyHeaders []string          `json:"keyHeaders"`
	Headers    map[string]string `json:"headers"`
}

func newEndpoint(baseURL, key string) Endpoint {
	return Endpoint{BaseURL: strings.TrimSpace(baseURL), Key: strings.TrimSpace(key), StandIn: "termlings-stand-in-" + ids.Hex(32), Headers: map[string]string{}}
}

// inside returns the address that the runtime is given in place of BaseURL.
func (e Endpoint) inside() string {
	_, rest, _ := strings.Cut(e.BaseURL, "://")
	rest, _, _ = strings.Cut(rest, "?")
	_, path, _ := strings.Cut(rest, "/")
	return strings.TrimSuffix(sandbox.ProxyURL+"/"+path, "/")
}

// A Connection says how a sandboxed runtime reaches its model.
type Connection struct {
	Network
	// Model is the one that it will call, if that can be told before the start.
	Model string `json:"model"`
	// Env is given to it. Withheld are the variables that would hold a real key.
	Env      environ.Env `json:"env"`
	Withheld []string    `json:"withheld"`
	// Provider is its own name for the service, if it has several.
	Provider string `json:"provider"`
	// Direct are those among them for which it holds the login itself.
	Direct []string `json:"direct"`

	arguments []string
}

// Metered reports whether the proxy sees the runtime's model calls.
func (c Connection) Metered() bool { return len(c.Endpoints) > 0 }

// Connect works that out from the user's environment. Given is the part of it that
// the operator has granted to the agent.
func (r Runtime) Connect(command []string, user, given environ.Env) (c Connection, err error) {
	connect := r.driver().connect
	switch {
	case r.Definition != nil:
		c = connectByVariables(user, given.Plus(user.Only(r.Definition.Variables)))
		r.Definition.connect(&c, user)
	case connect != nil && r.hostedAgent(command) == "":
		c, err = connect(command[1:], user)
	default:
		c = connectByVariables(user, given)
	}
	for _, endpoint := range c.Endpoints {
		if err == nil && !isWebAddress(endpoint.BaseURL) {
			err = diag.Hint(fmt.Errorf("the address of %s's model is no web address", filepath.Base(command[0])), "it must start with https:// or http://")
		}
	}
	return c, err
}

func isWebAddress(s string) bool { return strings.HasPrefix(s, "http") && len(hosts.InText(s)) > 0 }

// connectByVariables serves any program that reads a provider's usual variables, and
// has been granted its key.
func connectByVariables(user, given environ.Env) (c Connection) {
	for _, preset := range modelconfig.Presets() {
		held := given.Only(preset.KeyVariables).Keys()
		if len(held) == 0 || len(preset.URLVariables) == 0 || c.Env.Get(held[0]) != "" {
			continue
		}
		model, err := modelconfig.Entry{Provider: preset.Name}.Resolve(user)
		if err != nil {
			continue
		}
		endpoint := newEndpoint(model.BaseURL, given.Get(held[0]))
		c.Endpoints = append(c.Endpoints, endpoint)
		for _, variable := range held {
			c.Env = c.Env.With(variable, endpoint.StandIn)
		}
		for _, variable := range preset.URLVariables {
			c.Env = c.Env.With(variable, endpoint.inside())
		}
	}
	return c
}

// savedKey returns the key that our own config has for a provider at an address, or "".
func savedKey(provider, baseURL string) string {
	model, _ := modelconfig.Entry{Provider: provider, BaseURL: baseURL}.Resolve(nil)
	return model.Key
}

// Redact returns one of the user's settings files, by its name, without model keys.
func (r Runtime) Redact(path string, content []byte, c Connection) ([]byte, error) {
	if redact := r.driver().redact; redact != nil {
		return redact(path, content, c)
	}
	return content, nil
}

// NetworkVariable carries a Network to sandbox-exec, which passes it to no command.
const NetworkVariable = "TERMLINGS_NETWORK"

// Variable returns n as a KEY=value.
func (n Network) Variable() string {
	encoded, _ := jsonx.Marshal(n) // it holds only strings
	return NetworkVariable + "=" + string(encoded)
}

// NetworkIn is the reverse of [Network.Variable].
func NetworkIn(env environ.Env) (n Network, err error) {
	if encoded := env.Get(NetworkVariable); encoded != "" {
		err = jsonx.Unmarshal([]byte(encoded), &n)
	}
	return n, err
}
