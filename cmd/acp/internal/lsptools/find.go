package lsptools

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"termlings/cmd/acp/internal/lsp"
)

// find returns the one place that the model points at, or for a bare name its
// definitions. Without an error there is at least one.
func (q *query) find(ctx context.Context, in nameInput) ([]lsp.Place, error) {
	in.Symbol = strings.TrimSuffix(strings.TrimSpace(in.Symbol), "()")
	if in.Symbol == "" && (in.Path == "" || in.Line < 1 || in.Column < 1) {
		return nil, errors.New("give a symbol, or a path, line and column")
	} else if in.Path == "" {
		return q.definitionsOf(ctx, in.Symbol)
	}
	path, lines, err := q.source(in.Path)
	if err != nil {
		return nil, err
	} else if in.Line > len(lines) {
		return nil, fmt.Errorf("%s has no line %d", in.Path, in.Line)
	} else if in.Line < 1 {
		return q.findInFile(ctx, in, path, lines)
	}
	line := lines[in.Line-1]
	if in.Symbol != "" {
		in.Column = columnOf(line, lastPart(in.Symbol), in.Column)
	}
	if in.Column < 1 || in.Column > utf8.RuneCountInString(line) {
		return nil, fmt.Errorf("that is not on line %d of %s, which reads: %.300s", in.Line, in.Path, line)
	}
	return []lsp.Place{{Path: path, Line: in.Line, Column: in.Column}}, nil
}

// findInFile prefers a file's definition of a name to its first mention, which
// is often a comment.
func (q *query) findInFile(ctx context.Context, in nameInput, path string, lines []string) ([]lsp.Place, error) {
	outline, _ := q.outline(ctx, in.Path) // a lasting failure shows in the question that follows
	if defined := named(outline, in.Symbol); len(defined) > 0 {
		return defined, nil
	}
	for i, line := range lines {
		trimmed := strings.TrimSpace(line)
		if column := columnOf(line, lastPart(in.Symbol), 0); column > 0 && !strings.HasPrefix(trimmed, "//") && !strings.HasPrefix(trimmed, "#") {
			return []lsp.Place{{Path: path, Line: i + 1, Column: column}}, nil
		}
	}
	return nil, fmt.Errorf("%s does not have the name %s", in.Path, in.Symbol)
}

func (q *query) definitionsOf(ctx context.Context, name string) ([]lsp.Place, error) {
	symbols, err := q.search(ctx, lastPart(name))
	places := named(symbols, name)
	if err == nil && len(places) == 0 {
		q.say("the project defines no %s; give the path and line of a place that uses it", name)
		err = errors.New(strings.Join(q.lines, "\n"))
	}
	return places, err
}

// named returns where the symbols of that name are. What precedes its last dot
// narrows the choice, if it fits any.
func named(symbols []lsp.Symbol, name string) []lsp.Place {
	last := lastPart(name)
	owner := lastPart(strings.TrimRight(strings.TrimSuffix(name, last), ".:"))
	var all, owned []lsp.Place
	for _, s := range symbols {
		if lastPart(s.Name) != last {
			continue
		}
		if column := columnOf(s.Source, last, s.Column); column > 0 { // some servers point at the keyword before it
			s.Column = column
		}
		all = append(all, s.Place)
		if owner != "" && columnOf(s.Container+" "+s.Name, owner, 0) > 0 {
			owned = append(owned, s.Place)
		}
	}
	if owned != nil {
		return slices.Compact(owned)
	}
	return slices.Compact(all)
}

func lastPart(name string) string { return name[strings.LastIndexAny(name, ".:")+1:] }

// columnOf returns the column of name as a whole word of line, or 0. Of several
// it takes the nearest to a column.
func columnOf(line, name string, near int) (best int) {
	inWord := func(r rune) bool {
		return r == '_' || r == '$' || unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r)
	}
	distance := func(column int) int { return max(column-near, near-column) }
	column, previous := 0, ' '
	for i, r := range line {
		column++
		if rest, found := strings.CutPrefix(line[i:], name); found && name != "" && !inWord(previous) {
			if next, _ := utf8.DecodeRuneInString(rest); !inWord(next) && (best == 0 || distance(column) < distance(best)) {
				best = column
			}
		}
		previous = r
	}
	return best
}
