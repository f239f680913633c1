package mcp

import (
	"fmt"
	"os"
	"strings"

	"termlings/lib/sys/xdg"
)

// expand replaces the forms that other clients' files use: ${NAME}, ${env:NAME},
// ${NAME:-DEFAULT}, ${NAME-DEFAULT} and ${userHome}. It notes the variables' values, as secrets.
func (s *Server) expand(value string) (string, error) {
	var out strings.Builder
	for {
		before, rest, opened := strings.Cut(value, "${")
		end := closingBrace(rest)
		if !opened || end < 0 {
			return out.String() + value, nil
		}
		replacement, err := s.lookUp(rest[:end])
		if err != nil {
			return "", err
		}
		out.WriteString(before + replacement)
		value = rest[end+1:]
	}
}

// closingBrace skips the references that a default holds.
func closingBrace(s string) int {
	const deepest = 8
	depth := 0
	for i := 0; i < len(s) && depth < deepest; i++ {
		switch {
		case strings.HasPrefix(s[i:], "${"):
			depth++
		case s[i] == '}' && depth == 0:
			return i
		case s[i] == '}':
			depth--
		}
	}
	return -1
}

func (s *Server) lookUp(reference string) (string, error) {
	if reference == "userHome" {
		return xdg.Home(), nil
	}
	if !strings.HasPrefix(reference, "env:-") {
		reference = strings.TrimPrefix(reference, "env:")
	}
	name, fallback, hasDefault := strings.Cut(reference, "-")
	name, evenIfEmpty := strings.CutSuffix(name, ":")
	if strings.Contains(name, ":") {
		return "", fmt.Errorf("${%s} is not a form that is understood; use ${NAME} or ${NAME:-DEFAULT}", reference)
	}
	value, isSet := os.LookupEnv(name)
	switch {
	case hasDefault && (!isSet || evenIfEmpty && value == ""):
		return s.expand(fallback)
	case !isSet:
		return "", fmt.Errorf("the variable %s is not set", name)
	}
	s.expanded = append(s.expanded, value)
	return value, nil
}
