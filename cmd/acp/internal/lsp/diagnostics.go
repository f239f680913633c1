package lsp

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"termlings/lib/proto/jsonrpc"
)

// A Diagnostic is a problem in a file.
type Diagnostic struct {
	Place
	Severity string // error, warning, info or hint
	Message  string
	Rule     string // who found it, and its code
}

type diagnostic struct {
	Range    span
	Severity int
	Code     json.RawMessage
	Source   string
	Message  string
}

// A report is what a server last published about an open document.
type report struct {
	items   []diagnostic
	count   int  // of the publications
	fresh   bool // it is about the version awaited
	awaited int
}

const methodPull = "textDocument/diagnostic"

func (s *Server) takeReport(r *jsonrpc.Request) {
	var published struct {
		URI         string
		Version     int
		Diagnostics []diagnostic
	}
	if r.Decode(&published) != nil {
		return
	}
	s.update(func() {
		path := pathOf(published.URI)
		if last, open := s.reports[path]; open && (published.Version == 0 || published.Version >= last.awaited) {
			s.reports[path] = report{published.Diagnostics, last.count + 1, true, last.awaited}
		}
	})
}

// Diagnostics returns a file's problems, in order. Unless confirmed, they are
// those from before the latest change, since which the server has said nothing.
func (s *Server) Diagnostics(ctx context.Context, path string) (found []Diagnostic, confirmed bool, err error) {
	open, err := s.open(path)
	if err != nil {
		return nil, false, err
	} else if !open.current { // so that it is checked again
		s.send(path, open.lines)
	}
	latest, err := s.awaitReport(ctx, path)
	places := s.placer()
	for _, d := range latest.items {
		severity := cmp.Or(map[int]string{2: "warning", 3: "info", 4: "hint"}[d.Severity], "error")
		code := strings.Trim(strings.TrimSuffix(string(d.Code), "null"), `"`)
		found = append(found, Diagnostic{places(path, d.Range.Start), severity, d.Message, strings.TrimSpace(d.Source + " " + code)})
	}
	slices.SortStableFunc(found, func(a, b Diagnostic) int { return compare(a.Place, b.Place) })
	return found, latest.fresh, err
}

// awaitReport asks for a report if the server takes that, which it may say at
// any time. Publications have no end, so it otherwise waits for a pause in them.
func (s *Server) awaitReport(ctx context.Context, path string) (report, error) {
	const quiet, patienceAgain, patienceAtFirst = 400 * time.Millisecond, 5 * time.Second, time.Minute
	var due <-chan time.Time
	for seen := -1; ; {
		s.mu.Lock()
		latest, pulls := s.reports[path], s.pulls
		s.mu.Unlock()
		switch {
		case pulls:
			var pulled struct{ Items []diagnostic }
			err := s.call(ctx, methodPull, about(path), &pulled)
			return report{items: pulled.Items, fresh: true}, err
		case latest.count == seen:
		case latest.fresh:
			due = time.After(quiet)
		case latest.count > 0: // some servers do not repeat themselves
			due = time.After(patienceAgain)
		default:
			due = time.After(patienceAtFirst)
		}
		seen = latest.count
		select {
		case <-s.news:
		case <-due:
			if latest.count == 0 {
				return latest, fmt.Errorf("%s has not checked this file within %s", s.name, patienceAtFirst)
			}
			return latest, nil
		case <-s.ended:
			return report{}, s.failure()
		case <-ctx.Done():
			return report{}, ctx.Err()
		}
	}
}
