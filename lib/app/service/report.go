package service

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"termlings/lib/app/records"
	"termlings/lib/sys/cli"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/jsonx"
)

// A Subject names what was synced: an account, or in analytics a property.
type Subject struct {
	AccountID    string `json:"accountId,omitempty"`
	AccountName  string `json:"accountName,omitempty"`
	PropertyID   string `json:"propertyId,omitempty"`
	PropertyName string `json:"propertyName,omitempty"`
}

func (s Subject) id() string { return cmp.Or(s.AccountID, s.PropertyID) }

// A Header is embedded in each app's report. [Run.Header] makes one.
type Header struct {
	ID       string `json:"id"`
	Provider string `json:"provider"`
	Subject
	Window string `json:"window"`
	Days
	GeneratedAt int64 `json:"generatedAt" jsonx:"truncate"`
	// Warnings are reasons to doubt the figures. Every reader is told them.
	Warnings []string     `json:"warnings,omitempty"`
	Unknown  jsonx.Object `json:",unknown"`
}

func (h *Header) header() *Header { return h }

// A Report is a pointer to a struct that embeds a [Header].
type Report interface{ header() *Header }

// Header begins the report of the window that ends today in the account's zone.
// Its id has the date in UTC, so that the newest report sorts last in any zone.
func (r *Run) Header(of Subject, zone *time.Location) Header {
	local, _ := parseWindow(r.window.Label, r.Now.In(zone)) // the label has been parsed before
	return Header{ID: "rpt_" + strings.ReplaceAll(r.window.To, "-", "") + "_" + local.Label, Provider: r.app.Provider,
		Subject: of, Window: local.Label, Days: local.Days, GeneratedAt: r.Now.UnixMilli()}
}

// PrintHeading begins a report for people with its subject, its days and its age.
func (h Header) PrintHeading(c *cli.Call) {
	c.Table(nil, [][]any{{cli.Bold(cmp.Or(h.AccountName, h.PropertyName)), h.From + " to " + h.To, cli.Dim("synced " + age(h.GeneratedAt) + " ago")}})
}

func (h Header) warn() {
	for _, warning := range h.Warnings {
		diag.Warnf("%s", warning)
	}
}

// An Excerpt is embedded in the JSON of a part of a report.
type Excerpt struct {
	Window      window   `json:"window"`
	GeneratedAt int64    `json:"generatedAt" jsonx:"truncate"`
	Warnings    []string `json:"warnings,omitempty"`
}

// Excerpt has the report's own dates, which need not end today.
func (h Header) Excerpt() Excerpt {
	return Excerpt{window{h.Window, h.Days}, h.GeneratedAt, h.Warnings}
}

var errNeverSynced = errors.New("has never been synced")

// Report reads the newest report with that label, and tells standard error its
// warnings and, if it is old, its age. It must be about the account or property
// with that id, unless that is empty.
func (s *Store) Report(label, subjectID string, report Report) error {
	w, err := parseWindow(label, time.Now())
	if err != nil {
		return err
	}
	names, err := disk.Files(s.Path("reports"), ".json")
	if err != nil {
		return err
	}
	command, others := s.app+" sync --last "+w.Label, []string(nil)
	for _, name := range slices.Backward(names) {
		if other := name[strings.LastIndexByte(name, '_')+1:]; other != w.Label {
			others = append(others, other)
			continue
		}
		if _, err := disk.ReadJSON(s.Path("reports/"+name+".json"), report); err != nil {
			return err
		}
		h := report.header()
		if differ(h.id(), subjectID) {
			return diag.Hint(fmt.Errorf("for %s, the window %s %w", subjectID, w.Label, errNeverSynced), "run 'termlings %s'", command)
		}
		noteIfStale(h.GeneratedAt, command)
		h.warn()
		return nil
	}
	hint := "run 'termlings " + command + "'"
	if others != nil {
		hint += ", or give --last one of: " + strings.Join(records.Unique(others, strings.TrimSpace), ", ")
	}
	return diag.Hint(fmt.Errorf("the window %s %w", w.Label, errNeverSynced), "%s", hint)
}

// NoReport ends the report action after [Store.Report] has failed. A window that
// was never synced is null in JSON, and no failure there.
func NoReport(c *cli.Call, err error) error {
	if !c.JSON || !errors.Is(err, errNeverSynced) {
		return err
	}
	diag.Notef("%v; %s", err, diag.HintOf(err))
	return c.PrintJSON(nil)
}

func age(ms int64) string { return cli.Span(max(time.Since(time.UnixMilli(ms)), 0)) }

// noteIfStale uses standard error, so that readers of JSON learn it too.
func noteIfStale(syncedAt int64, command string) {
	if syncedAt > 0 && time.Since(time.UnixMilli(syncedAt)) > 24*time.Hour {
		diag.Notef("this data is %s old; 'termlings %s' refreshes it", age(syncedAt), command)
	}
}

// A Snapshot is embedded in one window's totals.
type Snapshot struct {
	TS       int64  `json:"ts" jsonx:"truncate"`
	Window   string `json:"window"`
	Currency string `json:"currency"`
}

func (s Snapshot) snapshot() Snapshot { return s }

// Snapshot begins the report's totals in one currency.
func (h Header) Snapshot(currency string) Snapshot {
	return Snapshot{h.GeneratedAt, h.Window, currency}
}

// StageSnapshot adds totals to metrics/daily.jsonl, in place of any of the same
// window and day.
func StageSnapshot[T interface{ snapshot() Snapshot }](s *Store, totals T) {
	const name = "metrics/daily.jsonl"
	history, err := Lines[T](s, name)
	s.fail(err)
	history = append(slices.DeleteFunc(history, func(old T) bool {
		was, now := old.snapshot(), totals.snapshot()
		return was.Window == now.Window && Date(was.TS) == Date(now.TS)
	}), totals)
	StageLines(s, name, history)
}
