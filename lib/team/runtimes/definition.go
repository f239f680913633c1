package runtimes

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"termlings/lib/sys/disk"
	"termlings/lib/sys/environ"
	"termlings/lib/sys/hosts"
	"termlings/lib/sys/jsonx"
)

// A Definition is the row of an ACP agent as a user writes it in spawn.json.
type Definition struct {
	// Command starts it so that it speaks ACP on its standard streams.
	Command string `json:"command"`
	// Variables are the patterns of those that it is given.
	Variables []string `json:"variables,omitempty"`
	// Read are the user's files and folders that it may read, such as ~/.config/goose.
	Read []string `json:"read,omitempty"`
	// Hosts are those that it calls by itself.
	Hosts hosts.List `json:"hosts,omitempty"`
	// Providers are those that the proxy calls for it, besides the usual ones.
	Providers []Provider   `json:"providers,omitempty"`
	Unknown   jsonx.Object `json:",unknown"`
}

// A Provider is a model's service whose address and key an agent reads from variables.
type Provider struct {
	// URL holds unless the user has set URLVariable.
	URL         string `json:"url"`
	URLVariable string `json:"urlVariable"`
	KeyVariable string `json:"keyVariable"`
}

// Check returns the first faulty key, and its fault.
func (d Definition) Check() (key string, err error) {
	for _, pattern := range d.Variables {
		if err := environ.CheckKey(strings.TrimSuffix(pattern, "*")); err != nil {
			return "variables", err
		}
	}
	for _, path := range d.Read {
		if !strings.HasPrefix(path, "~/") && !filepath.IsAbs(path) {
			return "read", fmt.Errorf("%q starts with neither ~/ nor /", path)
		}
	}
	for _, entry := range d.Hosts {
		if err := hosts.Check(entry); err != nil {
			return "hosts", err
		}
	}
	for _, p := range d.Providers {
		if !isWebAddress(p.URL) || environ.CheckKey(p.URLVariable) != nil || environ.CheckKey(p.KeyVariable) != nil {
			return "providers", errors.New("each needs a url that starts with https:// or http://, a urlVariable and a keyVariable")
		}
	}
	return "", nil
}

// Runtime returns the row that d stands for.
func (d Definition) Runtime(name string) Runtime {
	return hosted(Runtime{
		Name:       name,
		Title:      name,
		Product:    name,
		Definition: &d,
	}, acpMode{})
}

func (d Definition) home(user environ.Env, at Place) (Home, error) {
	home := Home{Dir: at.Dir}
	for _, path := range d.Read {
		if below, isBelow := strings.CutPrefix(path, "~/"); isBelow {
			path = filepath.Join(user.Get("HOME"), below)
		}
		if disk.Exists(path) {
			home.Read = append(home.Read, path)
		}
	}
	return home, nil
}

// connect adds the hosts and providers to c.
func (d Definition) connect(c *Connection, user environ.Env) {
	c.Hosts = d.Hosts
	for _, p := range d.Providers {
		endpoint := newEndpoint(cmp.Or(user.Get(p.URLVariable), p.URL), user.Get(p.KeyVariable))
		c.Endpoints = append(c.Endpoints, endpoint)
		c.Env = c.Env.With(p.URLVariable, endpoint.inside()).With(p.KeyVariable, endpoint.StandIn)
	}
}
