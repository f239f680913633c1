// Package code draws source code and diffs.
package code

import (
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"termlings/cmd/console/internal/ui"
)

// A Syntax is as much of a language as it takes to colour one line by itself. Its
// zero value colours nothing.
type Syntax struct {
	comment  string // starts one that ends with the line
	quotes   string
	keywords []string
}

const likeC = "if else for while do switch case default break continue return goto const static struct enum union typedef void true false "

// languages are by the names of fences and the extensions of files.
var languages = []struct{ names, comment, quotes, keywords string }{
	{"go golang", "//", "\"'`", "package import func var const type struct interface map chan go defer select range if else for switch case default break continue return nil true false"},
	{"c h cc cpp c++ hpp java cs csharp kt kotlin swift scala dart php", "//", `"'`,
		likeC + "class interface namespace using import package public private protected new this try catch finally throw null nullptr fun func function let val var override"},
	{"js jsx mjs cjs ts tsx javascript typescript", "//", "\"'`",
		likeC + "let var function class extends interface type import export from new this async await try catch finally throw of in typeof null undefined"},
	{"rs rust", "//", `"`, "fn let mut const static struct enum trait impl mod use pub match if else for while loop in break continue return async await where as self true false"},
	{"py python pyi", "#", `"'`, "def class import from as if elif else for while in not and or is with try except finally raise return yield lambda pass break continue async await None True False"},
	{"rb ruby", "#", `"'`, "def class module require if elsif else unless case when while do end begin rescue ensure return yield nil true false self"},
	{"sh bash zsh shell", "#", `"'`, "if then elif else fi for while until do done case esac in function return exit export local"},
	{"sql", "--", `'`, "SELECT FROM WHERE JOIN ON GROUP ORDER BY INSERT INTO VALUES UPDATE SET DELETE CREATE ALTER DROP TABLE AND OR NOT NULL AS LIMIT"},
	{"json jsonc jsonl", "//", `"`, "true false null"},
	{"yaml yml toml ini mk makefile dockerfile", "#", `"'`, "true false null"},
}

// SyntaxOf returns the syntax for a language's name or a file's path.
func SyntaxOf(name string) Syntax {
	name = strings.ToLower(path.Base(name))
	name = name[strings.LastIndexByte(name, '.')+1:]
	for _, language := range languages {
		if slices.Contains(strings.Fields(language.names), name) {
			return Syntax{language.comment, language.quotes, strings.Fields(language.keywords)}
		}
	}
	return Syntax{}
}

// Known reports whether the syntax colours anything.
func (s Syntax) Known() bool { return s.comment != "" }

// Line returns a line in colour.
func (s Syntax) Line(line string) ui.Line { return s.marked(ui.Plain(line).String(), nil) }

func isWordByte(c byte) bool {
	return c == '_' || c >= utf8.RuneSelf || c >= '0' && c <= '9' || c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z'
}

// firstWord returns a name or number, or else one byte.
func firstWord(s string) string {
	size := 1
	for isWordByte(s[0]) && size < len(s) && isWordByte(s[size]) {
		size++
	}
	return s[:size]
}

// token returns the size and colour of what starts at i.
func (s Syntax) token(line string, i int) (size int, color ui.Color) {
	rest := line[i:]
	word := firstWord(rest)
	switch {
	case !s.Known():
		return len(rest), ui.Default
	case strings.HasPrefix(rest, s.comment) && (i == 0 || line[i-1] == ' '):
		return len(rest), ui.Muted
	case strings.Contains(s.quotes, word[:1]):
		for end := 1; end < len(rest); end++ {
			if rest[end] == '\\' {
				end++
			} else if rest[end] == rest[0] {
				return end + 1, ui.Code
			}
		}
	case word[0] >= '0' && word[0] <= '9':
		return len(word), ui.Code
	case slices.Contains(s.keywords, word) && (i == 0 || line[i-1] != '.'):
		return len(word), ui.Accent
	}
	return len(word), ui.Default
}

// marked colours a line that has no tabs, and sets off the bytes that changed.
func (s Syntax) marked(line string, changed []bool) (drawn ui.Line) {
	const longest = 2000 // an open quote costs a look at the rest
	if len(line) > longest {
		s = Syntax{}
	}
	styles := make([]ui.Style, len(line))
	for i := 0; i < len(line); {
		size, color := s.token(line, i)
		for end := i + size; i < end; i++ {
			isChanged := changed != nil && changed[i]
			styles[i] = ui.Style{Fg: color, Bold: isChanged, Underline: isChanged}
		}
	}
	from := 0
	for i := range styles {
		if i+1 == len(styles) || styles[i+1] != styles[i] {
			drawn = append(drawn, ui.Text(line[from:i+1], styles[i])...)
			from = i + 1
		}
	}
	return drawn
}
