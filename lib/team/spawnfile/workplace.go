package spawnfile

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"termlings/lib/sys/environ"
	"termlings/lib/sys/text"
)

// The values of [Workplace.Checkout].
const (
	Own    = "own"
	Shared = "shared"
)

// Here, as [Workplace.On], keeps one agent on this machine when the team is elsewhere.
const Here = "here"

// Elsewhere returns the command of a value of [Workplace.On], or "" for this machine.
func Elsewhere(on string) (string, error) {
	on = strings.TrimSpace(on)
	if on == "" || strings.EqualFold(on, Here) {
		return "", nil
	}
	_, err := text.Fields(on)
	return on, err
}

// A Workplace says where an agent works and what it finds there. Its keys can
// stand at the top of spawn.json, in the default route and in an agent's.
type Workplace struct {
	// Checkout is [Own], [Shared], or empty for own wherever git allows that.
	Checkout string `json:"checkout,omitempty"`
	// On is a command that reaches another machine, such as "ssh build-1", or [Here].
	On string `json:"on,omitempty"`
	// Setup is a shell command for a new checkout.
	Setup string `json:"setup,omitempty"`
	// Copy holds patterns, as in .gitignore, of ignored files to bring along.
	Copy []string          `json:"copy,omitempty"`
	Env  map[string]string `json:"env,omitempty"`
}

// TeamWorkplace returns what holds for every agent, and for a landing's check.
func (c Config) TeamWorkplace() Workplace { return c.Workplace.with(c.Default.Workplace) }

// WorkplaceFor returns the team's settings with the agent's own over them.
func (c Config) WorkplaceFor(slug string) Workplace {
	return c.TeamWorkplace().with(c.Agents[keyOf(c.Agents, slug)].Workplace)
}

func (w Workplace) with(own Workplace) Workplace {
	env := map[string]string{}
	maps.Copy(env, w.Env)
	maps.Copy(env, own.Env)
	return Workplace{
		Checkout: strings.ToLower(strings.TrimSpace(cmp.Or(own.Checkout, w.Checkout))),
		On:       cmp.Or(own.On, w.On),
		Setup:    cmp.Or(own.Setup, w.Setup),
		Copy:     slices.Concat(w.Copy, own.Copy),
		Env:      env,
	}
}

// Variables returns the workplace's. In their values, ${NAME}
// stands for the value in env.
func (w Workplace) Variables(env environ.Env) (environ.Env, error) {
	var result environ.Env
	for _, key := range slices.Sorted(maps.Keys(w.Env)) {
		value, err := environ.Expand(w.Env[key], env.Get, func(name string) error {
			return fmt.Errorf("env.%s in spawn.json needs the variable %s, which is not set", key, name)
		})
		if err != nil {
			return nil, err
		}
		result = result.With(key, value)
	}
	return result, nil
}

// check returns the first faulty key, and its fault.
func (w Workplace) check() (key string, err error) {
	if !slices.Contains([]string{"", Own, Shared}, Workplace{}.with(w).Checkout) {
		return "checkout", fmt.Errorf("%q is neither %s nor %s", w.Checkout, Own, Shared)
	}
	if _, err := Elsewhere(w.On); err != nil {
		return "on", err
	}
	for _, name := range slices.Sorted(maps.Keys(w.Env)) {
		if err := environ.CheckKey(name); err != nil {
			return "env", err
		}
		if environ.Matches([]string{"HOME", "TERMLINGS_*"}, name) {
			return "env." + name, errors.New("termlings sets that one itself")
		}
	}
	return "", nil
}
