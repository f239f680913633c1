package lsptools

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"termlings/cmd/acp/internal/lsp"
	"termlings/lib/sys/text"
)

func (q *query) diagnostics(ctx context.Context, in diagnosticsInput) error {
	path, _, err := q.source(in.Path)
	if err != nil {
		return err
	}
	return q.ask(ctx, path, func(ctx context.Context, server *lsp.Server) error {
		found, confirmed, err := server.Diagnostics(ctx, path)
		for _, d := range found {
			if d.Rule != "" {
				d.Message += " [" + d.Rule + "]"
			}
			q.say("%s: %s: %s", q.where(d.Place), d.Severity, d.Message)
		}
		if len(found) == 0 {
			q.say("no problems in %s", in.Path)
		}
		if !confirmed {
			q.say("[that is the server's last report; it has sent none since the latest change]")
		}
		return err
	})
}

func (q *query) definition(ctx context.Context, in nameInput) error {
	places, err := q.find(ctx, in)
	if err == nil && in.Path != "" {
		at := places[0]
		err = q.ask(ctx, at.Path, func(ctx context.Context, server *lsp.Server) (err error) {
			places, err = server.Definition(ctx, at)
			return err
		})
	}
	q.show(places)
	if len(places) == 0 {
		q.say("no definition was found")
	}
	return err
}

func (q *query) references(ctx context.Context, in nameInput) error {
	places, err := q.find(ctx, in)
	if err != nil {
		return err
	} else if len(places) > 1 {
		q.show(places)
		return fmt.Errorf("several things are named %s; call again with the path and line of one:\n%s", in.Symbol, strings.Join(q.lines, "\n"))
	}
	return q.ask(ctx, places[0].Path, func(ctx context.Context, server *lsp.Server) error {
		found, err := server.References(ctx, places[0])
		q.say("%s", text.Count(len(found), "place"))
		q.show(found)
		return err
	})
}

func (q *query) symbols(ctx context.Context, in symbolsInput) (err error) {
	var found []lsp.Symbol
	if in.Path != "" {
		found, err = q.outline(ctx, in.Path)
		found = slices.DeleteFunc(found, func(s lsp.Symbol) bool { return !strings.Contains(strings.ToLower(s.Name), strings.ToLower(in.Query)) })
	} else if strings.TrimSpace(in.Query) == "" {
		return errors.New("give a query or a path")
	} else {
		found, err = q.search(ctx, in.Query)
	}
	const mostMatches = 50
	for i, s := range found {
		if i == mostMatches && in.Path == "" {
			q.say("[%d more; give a longer query]", len(found)-i)
			break
		}
		if s.Container != "" {
			s.Name += " in " + s.Container
		}
		q.say("%s: %s %s", q.where(s.Place), s.Kind, s.Name)
	}
	if len(found) == 0 {
		q.say("no symbols were found")
	}
	return err
}

func (q *query) outline(ctx context.Context, named string) (found []lsp.Symbol, err error) {
	path, _, err := q.source(named)
	if err != nil {
		return nil, err
	}
	err = q.ask(ctx, path, func(ctx context.Context, server *lsp.Server) (err error) {
		found, err = server.Outline(ctx, path)
		return err
	})
	return found, err
}

// search asks the servers of all the project's languages at once. Exact matches
// come first. Unless all fail, a server's failure is a line of the result.
func (q *query) search(ctx context.Context, name string) ([]lsp.Symbol, error) {
	languages := q.project.Languages()
	if len(languages) == 0 {
		return nil, errors.New("the working folder has no source files that a language server reads")
	}
	answers, failures := make([][]lsp.Symbol, len(languages)), make([]error, len(languages))
	var asking sync.WaitGroup
	for i, language := range languages {
		asking.Go(func() {
			failures[i] = q.pool.Ask(ctx, q.project, language, func(ctx context.Context, server *lsp.Server) (err error) {
				answers[i], err = server.Symbols(ctx, name)
				return err
			})
		})
	}
	asking.Wait()
	if !slices.Contains(failures, nil) {
		return nil, errors.Join(failures...)
	}
	for _, failure := range failures {
		if failure != nil {
			q.say("[%v]", failure)
		}
	}
	var exact, near []lsp.Symbol
	for _, s := range slices.Concat(answers...) {
		if lastPart(s.Name) == lastPart(name) {
			exact = append(exact, s)
		} else {
			near = append(near, s)
		}
	}
	return append(exact, near...), ctx.Err()
}
