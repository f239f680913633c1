package prices

import "testing"

func TestCost(t *testing.T) {
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	table, err := Load()
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		model  string
		tokens Tokens
		wanted string
	}{
		{"claude-opus-4-5-20251101", Tokens{Input: 1e6, Output: 1e6, CacheRead: 1e6, CacheWrite: 1e6}, "$36.75"},
		{"anthropic/claude-opus-4.5", Tokens{CacheWrite: 1e6, HourCacheWrite: 1e6}, "$10.00"},
		{"Claude-Opus-4-5[1m]", Tokens{Output: 1}, "$0.0001"},
		{"gpt-5.5", Tokens{Input: 200_000, Output: 100_000}, "$4.00"},
		{"gpt-5.5", Tokens{Input: 200_000, CacheRead: 100_000}, "$2.10"},
		{"gpt-5.5", Tokens{CacheWrite: 100_000}, "$0.50"},
		{"gpt-5.5-turbo", Tokens{Input: 1}, "unknown"},
	} {
		if got := Dollars(table.Cost(c.model, c.tokens)); got != c.wanted {
			t.Errorf("%s %+v costs %s, not %s", c.model, c.tokens, got, c.wanted)
		}
	}
	for name, price := range table {
		if price.input <= 0 || price.output <= 0 || price.longPrompt > 0 && price.long.input < price.input {
			t.Errorf("%s has the price %+v", name, price)
		}
	}
}
