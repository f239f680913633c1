// Package prices turns tokens into money, by a dated table that the user's config can
// add to and override.
package prices

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"termlings/lib/model/modelconfig"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/jsonx"
)

// Tokens counts what a provider bills. No token is in two of the first four.
type Tokens struct {
	Input      int64 `json:"inputTokens"`
	Output     int64 `json:"outputTokens"`
	CacheRead  int64 `json:"cacheReadTokens"`
	CacheWrite int64 `json:"cacheWriteTokens"`
	// HourCacheWrite is the part of CacheWrite that is kept for an hour, which costs
	// twice as much as input.
	HourCacheWrite int64 `json:"hourCacheWriteTokens,omitempty"`
}

// Total returns the count of all of them.
func (t Tokens) Total() int64 { return t.Input + t.Output + t.CacheRead + t.CacheWrite }

// Sane bounds counts that somebody may have made up, so that no sum shrinks or overflows.
func (t Tokens) Sane() Tokens {
	for _, count := range []*int64{&t.Input, &t.Output, &t.CacheRead, &t.CacheWrite, &t.HourCacheWrite} {
		*count = min(max(*count, 0), 1e9)
	}
	t.HourCacheWrite = min(t.HourCacheWrite, t.CacheWrite)
	return t
}

// Plus returns the sum of t and more.
func (t Tokens) Plus(more Tokens) Tokens {
	return Tokens{t.Input + more.Input, t.Output + more.Output, t.CacheRead + more.CacheRead, t.CacheWrite + more.CacheWrite, t.HourCacheWrite + more.HourCacheWrite}
}

// rates are US dollars for a million tokens.
type rates struct{ input, output, cacheRead, cacheWrite float64 }

// A price has other rates for a prompt of more than longPrompt tokens, if that is not 0.
type price struct {
	rates
	longPrompt int64
	long       rates
}

func (p price) times(factor float64) price {
	scaled := func(r rates) rates {
		return rates{r.input * factor, r.output * factor, r.cacheRead * factor, r.cacheWrite * factor}
	}
	return price{scaled(p.rates), p.longPrompt, scaled(p.long)}
}

// of returns the US dollars for one request's tokens.
func (p price) of(tokens Tokens) float64 {
	r := p.rates
	if p.longPrompt > 0 && tokens.Total()-tokens.Output > p.longPrompt {
		r = p.long
	}
	micro := float64(tokens.Input)*r.input + float64(tokens.Output)*r.output + float64(tokens.CacheRead)*r.cacheRead +
		float64(tokens.CacheWrite-tokens.HourCacheWrite)*r.cacheWrite + float64(tokens.HourCacheWrite)*2*r.input
	return micro / 1e6
}

// Round drops the error that sums of dollars gather.
func Round(usd float64) float64 { return math.Round(usd*1e9) / 1e9 }

// A Table has the prices of models, by [Name] in lower case.
type Table map[string]price

// Load returns the table, with the user's prices in it.
func Load() (Table, error) {
	t := Table{}
	for line := range strings.Lines(strings.TrimSpace(table)) {
		columns := strings.Fields(line)
		var n [9]float64
		for i, column := range columns[1:] {
			n[i], _ = strconv.ParseFloat(column, 64)
		}
		listed := func(n []float64) rates { return rates{n[0], n[1], cmp.Or(n[2], n[0]), cmp.Or(n[3], n[0])} }
		t[columns[0]] = price{listed(n[:4]), int64(n[4]), listed(n[5:])}
	}
	for line := range strings.Lines(strings.TrimSpace(tiers)) {
		columns := strings.Fields(line)
		factor, _ := strconv.ParseFloat(columns[1], 64)
		for _, model := range columns[2:] {
			for tier := range strings.SplitSeq(columns[0], ",") {
				t[Name(model, tier)] = t[model].times(factor)
			}
		}
	}
	config, err := modelconfig.Load()
	if err != nil {
		return t, err
	}
	for name, own := range config.Prices {
		if own.Input == nil || own.Output == nil || len(own.Unknown) > 0 {
			return t, diag.Hint(fmt.Errorf("%s: the price of %s lacks input or output, or has an unknown key", modelconfig.ConfigPath(), name), "%s", HowToPrice(name))
		}
		r := rates{*own.Input, *own.Output, *cmp.Or(own.CacheRead, own.Input), *cmp.Or(own.CacheWrite, own.Input)}
		if min(r.input, r.output, r.cacheRead, r.cacheWrite) < 0 {
			return t, fmt.Errorf("%s: the price of %s is negative", modelconfig.ConfigPath(), name)
		}
		t[strings.ToLower(name)] = price{rates: r}
	}
	return t, nil
}

// HowToPrice tells the user how to give a model its price.
func HowToPrice(model string) string {
	if strings.HasSuffix(model, callsSuffix) {
		return "only the provider's own bill shows what " + model + " cost"
	}
	return fmt.Sprintf(`give it in %s, in dollars for a million tokens: "prices": {%s: {"input": 3, "output": 15, "cacheRead": 0.3, "cacheWrite": 3.75}}`,
		modelconfig.ConfigPath(), jsonx.Quote(model))
}

// undecorated drops what a router or a runtime adds to a name: a vendor or a window.
func undecorated(model string) string {
	model = model[strings.LastIndex(model, "/")+1:]
	if name, window, _ := strings.Cut(model, "["); strings.HasSuffix(window, "]") {
		return name
	}
	return model
}

// withoutDate drops the date that names a snapshot.
func withoutDate(model string) string {
	for _, layout := range []string{"-20060102", "@20060102", "-2006-01-02", "@2006-01-02"} {
		end := max(len(model)-len(layout), 0)
		if _, err := time.Parse(layout, model[end:]); err == nil {
			return model[:end]
		}
	}
	return model
}

// find never guesses from a name that is only like one in the table.
func (t Table) find(name string) (price, bool) {
	name = strings.ToLower(name)
	if p, found := t[name]; found {
		return p, true
	}
	model, tier, _ := strings.Cut(name, "+")
	plain := undecorated(model)
	undated := withoutDate(plain)
	// OpenRouter writes claude-opus-4.5.
	for _, model := range []string{plain, undated, strings.ReplaceAll(undated, ".", "-")} {
		if p, found := t[Name(model, tier)]; found {
			return p, true
		}
	}
	if anywhere, isUS := strings.CutSuffix(name, "+us"); isUS {
		p, found := t.find(anywhere)
		return p.times(usOnlyFactor), found
	}
	return price{}, false
}

// Has reports whether a model's price is known.
func (t Table) Has(model string) bool {
	_, found := t.find(model)
	return found
}

// Cost returns the US dollars for one request, or nil if any of it has no price.
func (t Table) Cost(model string, tokens Tokens, extras Extras) *float64 {
	usd, unpriced := t.Quote(model, tokens, extras)
	if len(unpriced) > 0 {
		return nil
	}
	return &usd
}

// Dollars shows a cost to people. Nil is unknown.
func Dollars(usd *float64) string {
	switch {
	case usd == nil:
		return "unknown"
	case *usd > 0 && *usd < 0.01:
		return fmt.Sprintf("$%.4f", max(*usd, 0.0001))
	}
	return fmt.Sprintf("$%.2f", *usd)
}
