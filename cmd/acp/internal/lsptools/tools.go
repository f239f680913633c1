// Package lsptools gives a model the answers of language servers.
package lsptools

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"termlings/cmd/acp/internal/lsp"
	"termlings/cmd/acp/internal/tools"
	"termlings/lib/model/sessionlog"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/libexec"
	"termlings/lib/sys/sandbox"
	"termlings/lib/sys/text"
)

// A Provider has the language servers of one session. It costs nothing until
// a tool is called.
type Provider struct {
	Workspace *tools.Workspace
	// Confinement returns the sandbox for a server, or nil if it needs none.
	Confinement func() (*sandbox.Options, error)

	pool   lsp.Pool
	checks checks
}

// Close ends the servers.
func (p *Provider) Close() {
	p.checks.close()
	p.pool.Close()
}

type diagnosticsInput struct {
	Path string `json:"path" doc:"A source file."`
}

type nameInput struct {
	Symbol string `json:"symbol,omitempty" doc:"The name. Alone, it is looked up in the whole project."`
	Path   string `json:"path,omitempty" doc:"A file that has the name."`
	Line   int    `json:"line,omitempty" doc:"A line of that file that has the name, counted from 1."`
	Column int    `json:"column,omitempty" doc:"In place of symbol: where the name is on that line, in characters from 1."`
}

type symbolsInput struct {
	Query string `json:"query,omitempty" doc:"A name, or a part of one."`
	Path  string `json:"path,omitempty" doc:"List this file's symbols, in place of searching the project."`
}

// Tools returns the same tools whichever servers are installed.
func (p *Provider) Tools() []tools.Tool {
	return []tools.Tool{
		define(p, "lsp_diagnostics", "Get the compiler's errors and warnings for a source file from its language server, without a build. A change that you make reports that file's errors by itself.",
			func(in diagnosticsInput) string { return "Diagnostics of " + in.Path }, (*query).diagnostics),
		define(p, "lsp_definition", "Find where a name is defined, as the compiler resolves it, also in dependencies. Best with path, line and symbol of a place that uses it.",
			func(in nameInput) string { return "Definition of " + in.String() }, (*query).definition),
		define(p, "lsp_references", "Find the definition and every use of a function, type or variable. Unlike search, it skips other things of the same name.",
			func(in nameInput) string { return "References to " + in.String() }, (*query).references),
		define(p, "lsp_symbols", "Find functions, types and variables by name in the project, in all its languages, or get the outline of one file.",
			func(in symbolsInput) string { return "Symbols " + strings.TrimSpace(in.Query+" "+in.Path) }, (*query).symbols),
	}
}

func (in nameInput) String() string {
	return cmp.Or(in.Symbol, fmt.Sprintf("%s:%d:%d", in.Path, in.Line, in.Column))
}

// A query is one call. It collects the lines of its result.
type query struct {
	*Provider
	files   *sandbox.Policy
	project lsp.Project
	lines   []string
}

func define[In any](p *Provider, name, description string, title func(In) string, run func(*query, context.Context, In) error) tools.Tool {
	return tools.Define(name, tools.Reads, description, func(_ context.Context, in In, _ *sandbox.Policy) (*tools.Action, error) {
		return &tools.Action{
			View: sessionlog.View{Title: title(in), Kind: "search"},
			Run: func(ctx context.Context, grant tools.Grant) (tools.Result, error) {
				q, err := p.newQuery(grant.Files)
				if err == nil {
					err = run(q, ctx, in)
				}
				if err != nil {
					return tools.Result{}, err
				}
				output := p.Workspace.NewOutput()
				output.Write([]byte(strings.Join(q.lines, "\n")))
				return tools.Result{Text: output.Finish()}, nil
			},
		}, nil
	})
}

func (p *Provider) newQuery(files *sandbox.Policy) (*query, error) {
	q := &query{Provider: p, files: files}
	q.project = lsp.Project{Root: files.Dir(), Read: q.read}
	q.project.Env, _ = p.Workspace.Environ()
	options, err := p.Confinement()
	if err != nil || options == nil {
		return q, err
	}
	confine, err := libexec.Path("sandbox-exec")
	q.project.Confine = slices.Concat([]string{confine}, options.Args(), []string{"--"})
	return q, err
}

func (q *query) read(path string) ([]byte, error) {
	file, err := q.files.OpenFile(path, os.O_RDONLY)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return disk.Document.ReadOpen(file)
}

// source returns the physical path and the lines of a file that the model named.
func (q *query) source(path string) (physical string, lines []string, err error) {
	if physical, _, err = q.files.Resolve(path); err == nil {
		lines, err = q.project.Lines(physical)
	}
	return physical, lines, err
}

// ask puts a question to the server of a file.
func (q *query) ask(ctx context.Context, path string, question func(context.Context, *lsp.Server) error) error {
	language, err := lsp.LanguageOf(path)
	if err != nil {
		return err
	}
	return q.pool.Ask(ctx, q.project, language, question)
}

func (q *query) say(format string, args ...any) {
	q.lines = append(q.lines, fmt.Sprintf(format, args...))
}

func (q *query) where(place lsp.Place) string {
	if relative, err := filepath.Rel(q.project.Root, place.Path); err == nil && filepath.IsLocal(relative) {
		place.Path = relative
	}
	return fmt.Sprintf("%s:%d:%d", place.Path, place.Line, place.Column)
}

func (q *query) show(places []lsp.Place) {
	for _, place := range places {
		q.say("%s: %s", q.where(place), text.Cut(strings.TrimSpace(place.Source), 200))
	}
}
