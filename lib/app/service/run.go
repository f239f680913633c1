package service

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"time"

	"termlings/lib/proto/httpretry"
	"termlings/lib/sys/cli"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/environ"
	"termlings/lib/sys/jsonx"
	"termlings/lib/sys/text"
	"termlings/lib/team/workspace"
)

// A Run is one sync.
type Run struct {
	context.Context
	Env environ.Env
	Now time.Time

	app           App
	ws            workspace.Dir
	window        window // by the date in UTC
	full          bool
	state         state
	result        Result
	progressShown bool
}

const stateFile = "sync-state.json"

type state struct {
	Provider string `json:"provider"`
	Subject
	LastSyncAt int64           `json:"lastSyncAt"`
	LastWindow string          `json:"lastWindow"`
	Counts     map[string]int  `json:"counts"`
	Resume     json.RawMessage `json:"resume,omitempty"`
	Unknown    jsonx.Object    `json:",unknown"`
}

// A Result is what a sync has staged.
type Result struct {
	Account any // or property
	Report  Report
	Counts  map[string]int
	// Resume is what the next sync needs in order to fetch less.
	Resume any
	// Print shows the report to people.
	Print func(*cli.Call)
}

// Resume reads the last sync's Result.Resume into v. It leaves v alone if there is
// none, or if everything is to be fetched again.
func (r *Run) Resume(v any) error {
	if r.full || r.state.Resume == nil {
		return nil
	}
	if err := jsonx.Unmarshal(r.state.Resume, v); err != nil {
		return diag.Hint(fmt.Errorf("resume in %s: %w", stateFile, err), "sync with --full")
	}
	return nil
}

// Read holds the store while work runs, which must be quick.
func (r *Run) Read(work func(*Store) error) error { return use(r.ws, r.app.ID, r.Env, work) }

// Save ends a sync. It writes what stage has staged, with the report and the
// state of the sync, or none of it.
func (r *Run) Save(stage func(*Store) (Result, error)) error {
	r.Progress("saving")
	return r.Read(func(s *Store) (err error) {
		if r.result, err = stage(s); err != nil {
			return err
		}
		h := r.result.Report.header()
		r.state = state{h.Provider, h.Subject, h.GeneratedAt, h.Window, r.result.Counts, nil, r.state.Unknown}
		if r.result.Resume != nil {
			r.state.Resume, err = jsonx.Marshal(r.result.Resume)
			s.fail(err)
		}
		s.StageRecord("reports", h.ID, r.result.Report)
		s.Stage(stateFile, r.state)
		return s.commit()
	})
}

func (r *Run) print(c *cli.Call) error {
	output := struct {
		Account  any    `json:"account,omitempty"`
		Property any    `json:"property,omitempty"`
		Report   Report `json:"report"`
		State    state  `json:"state"`
	}{r.result.Account, nil, r.result.Report, r.state}
	if r.state.PropertyID != "" {
		output.Account, output.Property = nil, output.Account
	}
	r.result.Report.header().warn()
	return c.Print(output, func() { r.result.Print(c) })
}

// Progress says what the sync is doing, on a terminal.
func (r *Run) Progress(format string, args ...any) {
	if canShowProgress() {
		r.progressShown = true
		fmt.Fprint(os.Stderr, "\r\x1b[K", text.Cut(text.Line(fmt.Sprintf(format, args...)), 70))
	}
}

func canShowProgress() bool { return cli.IsTerminal(os.Stderr) && os.Getenv("TERM") != "dumb" }

func (r *Run) clearProgress() {
	if r.progressShown {
		r.progressShown = false
		fmt.Fprint(os.Stderr, "\r\x1b[K")
	}
}

// Client returns a client that shows its waits as progress, or where there is no
// terminal notes the long ones.
func (r *Run) Client(service string, secrets ...string) httpretry.Client {
	return httpretry.Client{Service: service, Secrets: secrets, Notify: func(err *httpretry.Error, wait time.Duration) {
		r.Progress("trying again in %s: %v", cli.Span(max(wait, time.Second)), err)
		if !canShowProgress() && wait >= 10*time.Second {
			diag.Notef("trying again in %s: %v", cli.Span(wait), err)
		}
	}}
}
