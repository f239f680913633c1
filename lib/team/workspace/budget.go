package workspace

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/jsonx"
)

// A Cap bounds what is spent from one local midnight to the next. Nil is no bound.
type Cap struct {
	USDPerDay *float64 `json:"usdPerDay,omitempty"`
	// TokensPerDay counts input, output and cache alike.
	TokensPerDay *float64 `json:"tokensPerDay,omitempty"`
}

// Budget is settings.budget: a cap for the whole team, and caps for single agents.
type Budget struct {
	Cap
	Agents  map[string]AgentBudget `json:"agents,omitempty"`
	Unknown jsonx.Object           `json:",unknown"`
}

// An AgentBudget is one entry of [Budget.Agents].
type AgentBudget struct {
	Cap
	Unknown jsonx.Object `json:",unknown"`
}

// Budget reads settings.budget. An unknown key is an error, since a misspelt one
// would cap nothing.
func (d Dir) Budget() (Budget, error) {
	config, err := d.Config()
	if err != nil {
		return Budget{}, err
	}
	budget := config.Settings.Budget
	if err := budget.Cap.check(budget.Unknown, "agents"); err != nil {
		return budget, fmt.Errorf("%s: settings.budget: %w", d.ConfigPath(), err)
	}
	for _, slug := range slices.Sorted(maps.Keys(budget.Agents)) {
		if err := budget.Agents[slug].Cap.check(budget.Agents[slug].Unknown); err != nil {
			return budget, fmt.Errorf("%s: settings.budget.agents.%s: %w", d.ConfigPath(), slug, err)
		}
	}
	return budget, nil
}

func (c Cap) check(unknown jsonx.Object, moreKeys ...string) error {
	keys := append([]string{"usdPerDay", "tokensPerDay"}, moreKeys...)
	if len(unknown) > 0 {
		return diag.Unknown("key", unknown[0].Key, keys, "the keys are: "+strings.Join(keys, ", "))
	}
	if c.USDPerDay != nil && *c.USDPerDay < 0 || c.TokensPerDay != nil && *c.TokensPerDay < 0 {
		return diag.Hint(errors.New("a cap is negative"), "for no cap, remove its key")
	}
	return nil
}

// For returns the cap of one agent.
func (b Budget) For(slug string) Cap {
	for key, own := range b.Agents {
		if strings.EqualFold(key, slug) {
			return own.Cap
		}
	}
	return Cap{}
}

// Set changes the cap of an agent, or with "" the team's.
func (b *Budget) Set(slug string, change func(Cap) Cap) {
	if slug == "" {
		b.Cap = change(b.Cap)
		return
	}
	own := change(b.For(slug))
	maps.DeleteFunc(b.Agents, func(key string, _ AgentBudget) bool { return strings.EqualFold(key, slug) })
	if own == (Cap{}) {
		return
	}
	if b.Agents == nil {
		b.Agents = map[string]AgentBudget{}
	}
	b.Agents[slug] = AgentBudget{Cap: own}
}
