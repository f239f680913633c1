package usage

import (
	"maps"

	"termlings/lib/model/prices"
)

// Today returns what each agent has spent since midnight, as the caps count it.
// It reads only what the log has gained since the last call.
func (m *Meter) Today() (map[string]Total, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	run, err := readRunCap(m.ws)
	if err != nil {
		return nil, err
	}
	if err := m.catchUp(run); err != nil {
		return nil, err
	}
	totals := maps.Clone(m.settled)
	for _, r := range m.open {
		if !r.mayBeUnderWay() {
			totals[r.Agent] = totals[r.Agent].Plus(r, m.table)
		}
	}
	return totals, nil
}

// And returns the sum of two totals.
func (t Total) And(other Total) Total {
	t.Requests += other.Requests
	t.Tokens = t.Tokens.Plus(other.Tokens)
	t.PricedUSD = prices.Round(t.PricedUSD + other.PricedUSD)
	for _, name := range other.Unpriced {
		t.Unpriced = including(t.Unpriced, name)
	}
	for _, reason := range other.Estimated {
		t.Estimated = including(t.Estimated, reason)
	}
	t.CostUSD = nil
	if len(t.Unpriced) == 0 {
		usd := t.PricedUSD
		t.CostUSD = &usd
	}
	return t
}
