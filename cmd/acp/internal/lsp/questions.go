package lsp

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"termlings/lib/sys/jsonx"
)

// A location is a Location or a LocationLink.
type location struct {
	URI         string
	Range       span
	TargetURI   string
	TargetRange span `json:"targetSelectionRange"`
}

// placer returns a function that turns positions into places, and reads each file once.
func (s *Server) placer() func(path string, at position) Place {
	files := map[string][]string{}
	return func(path string, at position) Place {
		lines, known := files[path]
		if !known {
			lines, _ = s.project.Lines(path)
			files[path] = lines
		}
		place := Place{Path: path, Line: at.Line + 1}
		if at.Line >= 0 && at.Line < len(lines) {
			place.Source = lines[at.Line]
		}
		place.Column = s.encoding.column(place.Source, at.Character)
		return place
	}
}

func compare(a, b Place) int {
	return cmp.Or(strings.Compare(a.Path, b.Path), a.Line-b.Line, a.Column-b.Column)
}

// Definition returns where the name at a place is defined.
func (s *Server) Definition(ctx context.Context, at Place) ([]Place, error) {
	return s.locate(ctx, "textDocument/definition", at, nil)
}

// References returns where the name at a place is declared and used.
func (s *Server) References(ctx context.Context, at Place) ([]Place, error) {
	return s.locate(ctx, "textDocument/references", at, json.RawMessage(`{"includeDeclaration":true}`))
}

func (s *Server) locate(ctx context.Context, method string, at Place, more json.RawMessage) (places []Place, err error) {
	open, err := s.open(at.Path)
	if err != nil {
		return nil, err
	} else if at.Line < 1 || at.Line > len(open.lines) {
		return nil, fmt.Errorf("%s has no line %d", at.Path, at.Line)
	}
	params := about(at.Path)
	params.Position = &position{at.Line - 1, s.encoding.units(open.lines[at.Line-1], at.Column)}
	params.Context = more
	var answer json.RawMessage
	if err := s.call(ctx, method, params, &answer); err != nil {
		return nil, err
	} else if answer[0] == '{' {
		answer = json.RawMessage("[" + string(answer) + "]")
	}
	var locations []location
	if err := jsonx.Unmarshal(answer, &locations); err != nil {
		return nil, fmt.Errorf("the answer of %s is malformed: %w", s.name, err)
	}
	place := s.placer()
	for _, l := range locations {
		if l.TargetURI != "" {
			l.URI, l.Range = l.TargetURI, l.TargetRange
		}
		places = append(places, place(pathOf(l.URI), l.Range.Start))
	}
	slices.SortFunc(places, compare)
	return slices.Compact(places), nil
}

// A Symbol is a name that the project defines.
type Symbol struct {
	Place
	Name, Kind, Container string
}

// A symbol is a DocumentSymbol, or in a flat list has a location.
type symbol struct {
	Name      string
	Kind      int
	Container string `json:"containerName"`
	Location  *location
	Selection span `json:"selectionRange"`
	Children  []symbol
}

const symbolKinds = "symbol file module namespace package class method property field constructor enum interface function variable " +
	"constant string number boolean array object key null member struct event operator type-parameter"

// Outline returns the symbols of a file, in order.
func (s *Server) Outline(ctx context.Context, path string) ([]Symbol, error) {
	if _, err := s.open(path); err != nil {
		return nil, err
	}
	var answer []symbol
	err := s.call(ctx, "textDocument/documentSymbol", about(path), &answer)
	symbols := flatten(answer, path, "", s.placer())
	slices.SortStableFunc(symbols, func(a, b Symbol) int { return compare(a.Place, b.Place) })
	return symbols, err
}

// Symbols returns those of the project that match a query, the best first.
func (s *Server) Symbols(ctx context.Context, query string) ([]Symbol, error) {
	// Several servers read a project only once one of its files is open.
	for _, path := range sortedKeys(s.stamps) {
		if len(s.documents) == 0 && s.language.idOf(path) != "" {
			s.Outline(ctx, path)
		}
	}
	var answer []symbol
	err := s.call(ctx, "workspace/symbol", struct {
		Query string `json:"query"`
	}{query}, &answer)
	return flatten(answer, "", "", s.placer()), err
}

func flatten(tree []symbol, path, container string, place func(string, position) Place) (symbols []Symbol) {
	kinds := strings.Fields(symbolKinds)
	for _, node := range tree {
		if node.Kind < 0 || node.Kind >= len(kinds) {
			node.Kind = 0
		}
		if node.Location != nil {
			path = pathOf(node.Location.URI)
			node.Selection = node.Location.Range
		}
		symbols = append(symbols, Symbol{place(path, node.Selection.Start), node.Name, kinds[node.Kind], cmp.Or(node.Container, container)})
		symbols = append(symbols, flatten(node.Children, path, node.Name, place)...)
	}
	return symbols
}
