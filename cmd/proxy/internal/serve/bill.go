package serve

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"sync"
	"time"

	"termlings/cmd/proxy/internal/meter"
	"termlings/lib/app/tasks"
	"termlings/lib/model/prices"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/ids"
	"termlings/lib/sys/text"
	"termlings/lib/team/runtimes"
	"termlings/lib/team/usage"
	"termlings/lib/team/workspace"
)

// A bill keeps one model call in the usage log. An estimate is written before the call is
// sent, so that a proxy which is killed has lost no request, and the count replaces it.
type bill struct {
	proxy *proxy
	call  modelCall
	// record and table are looked up while the budget is checked.
	prepared sync.WaitGroup
	record   usage.Record
	table    prices.Table

	// parts is how many of the answer have come, and written what the log has of them.
	parts   int
	written meter.Reading
	closed  bool
	syncs   []func() error
}

func (p *proxy) newBill(call modelCall) *bill {
	b := &bill{proxy: p, call: call, closed: !call.billed}
	b.record = usage.Record{ID: ids.Hex(16), TS: time.Now().UnixMilli(), Agent: p.Agent}
	if call.billed {
		b.prepared.Go(func() { b.table, _ = prices.Load() }) // the budget's check reports a faulty config
		b.prepared.Go(func() { b.record.Task = tasks.Current(p.Workspace, p.Agent) })
	}
	return b
}

// open is called before the call is sent.
func (b *bill) open() { b.write(meter.Reading{}, true) }

// note is called before each part of the answer is passed on. The prompt's count alone
// does not hold up the first.
func (b *bill) note(reading meter.Reading) {
	b.parts++
	if reading.Ended || reading.Counted && !b.written.Counted || b.parts > 1 && reading.HasPrompt() && !b.written.HasPrompt() {
		b.write(reading, !reading.Ended)
	}
}

// close returns once the last word on the call is on disk.
func (b *bill) close(reading meter.Reading) {
	b.write(reading, false)
	b.sync()
	if b.call.billed {
		b.proxy.meter.TellUnpriced(b.record, b.table)
	}
}

// void is close for a call that was not sent, or that the provider has refused.
func (b *bill) void() {
	b.append(usage.Record{ID: b.record.ID, TS: b.record.TS, Agent: b.record.Agent, Model: b.record.Model, Void: true})
	b.sync()
}

func (b *bill) sync() {
	for _, sync := range b.syncs {
		if err := sync(); err != nil {
			diag.Warnf("%v", err)
		}
	}
}

func (b *bill) write(reading meter.Reading, open bool) {
	if b.closed {
		return
	}
	b.written = reading
	b.prepared.Wait()
	r := &b.record
	r.Open = open
	r.Model = cmp.Or(reading.Model, b.call.model)
	if !b.table.Has(r.Model) && b.table.Has(b.call.model) { // the user has priced it by the name that they call it
		r.Model = b.call.model
	}
	r.Model = text.Cut(text.Line(r.Model), 200)
	r.Extras = reading.Extras(b.call.asked)
	r.Tier = text.Cut(text.Line(r.Tier), 200)
	r.Tokens = reading.Tokens(b.call.asked)
	r.Estimated = ""
	if reading.Ended && reading.IsEmpty() { // an answer that was only an error is not billed
		r.Tokens = prices.Tokens{}
	} else if !reading.Counted {
		r.Estimated = usage.Uncounted
	}
	r.CostUSD = b.table.Cost(r.Model, r.Tokens, r.Extras)
	b.append(*r)
}

func (b *bill) append(r usage.Record) {
	if b.closed || !disk.Exists(string(b.proxy.Workspace)) {
		return
	}
	b.closed = !r.Open
	sync, err := usage.Append(b.proxy.Workspace, r)
	if err == nil {
		b.syncs = append(b.syncs, sync)
	} else if !r.Open {
		diag.Warnf("a model request is not in the usage log yet: %v", err)
		b.proxy.unlogged.add(r)
	}
}

// A backlog holds the records that could not be written, as on a full disk.
type backlog struct {
	mu      sync.Mutex
	records []usage.Record
}

func (b *backlog) add(r usage.Record) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.records = append(b.records, r)
}

func (b *backlog) write(ws workspace.Dir) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	for len(b.records) > 0 {
		sync, err := usage.Append(ws, b.records[0])
		if err != nil {
			return err
		}
		sync()
		b.records = b.records[1:]
	}
	return nil
}

// commandKeys keeps the key that an endpoint's command has printed.
type commandKeys struct {
	mu  sync.Mutex
	key string
	at  time.Time
}

// of runs the user's command again after five minutes, as Claude Code does.
func (k *commandKeys) of(ctx context.Context, endpoint runtimes.Endpoint) (string, error) {
	if endpoint.KeyCommand == "" {
		return endpoint.Key, nil
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	if time.Since(k.at) < 5*time.Minute {
		return k.key, nil
	}
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", endpoint.KeyCommand)
	cmd.WaitDelay = time.Second
	output, err := cmd.Output()
	if err != nil && !errors.Is(err, exec.ErrWaitDelay) { // a password manager may leave its daemon behind
		return "", fmt.Errorf("the operator's command that prints the key has failed: %w", err)
	}
	k.key = strings.TrimSpace(string(output))
	k.at = time.Now()
	return k.key, nil
}

func (k *commandKeys) forget() {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.at = time.Time{}
}
