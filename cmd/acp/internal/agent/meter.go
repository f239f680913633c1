package agent

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"termlings/cmd/acp/internal/model"
	"termlings/lib/model/conversation"
	"termlings/lib/model/prices"
	"termlings/lib/model/sessionlog"
)

// A meter adds up what a session's requests cost: those of turns, children, summaries
// and side questions.
type meter struct {
	session sessionlog.Session
	warn    func(string)

	mu     sync.Mutex
	total  conversation.Cost
	warned bool
}

func newMeter(a *Agent) *meter {
	m := &meter{session: a.Log.Session, warn: a.Gate.Box.Warn}
	answered := slices.ContainsFunc(a.History().Messages, func(m conversation.Message) bool { return m.Role == conversation.RoleAssistant })
	if cost, counted := a.Log.Cost(); counted || answered {
		m.total = cost
	}
	return m
}

// charge returns the cost of one request.
func (m *meter) charge(model, tier string, used conversation.Usage) conversation.Cost {
	cost := conversation.Cost{Unpriced: true}
	table, err := prices.Load()
	if usd := table.Cost(model, prices.TokensOf(used), prices.Extras{Tier: tier}); err == nil && usd != nil && used.Input > 0 {
		cost = conversation.Cost{USD: *usd}
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.total = m.total.Plus(cost)
	if err = errors.Join(err, m.session.SetCost(m.total)); err != nil && !m.warned {
		m.warned = true
		m.warn(fmt.Sprintf("the session's cost cannot be counted: %v", err))
	}
	return cost
}

// Cost returns what the session has come to so far.
func (a *Agent) Cost() conversation.Cost {
	a.meter.mu.Lock()
	defer a.meter.mu.Unlock()
	return a.meter.total
}

// A metered client gives each reply its cost.
type metered struct {
	model.Client
	name  string
	meter *meter
}

func (c metered) Stream(ctx context.Context, request model.Request, emit func(model.Delta)) (model.Reply, error) {
	reply, err := c.Client.Stream(ctx, request, emit)
	if err == nil {
		reply.Usage.Cost = c.meter.charge(c.name, reply.Tier, reply.Usage)
	}
	return reply, err
}
