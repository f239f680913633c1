package mcp

import (
	"errors"
	"net/http"
	"strings"

	"termlings/lib/proto/httpretry"
)

// A Challenge is the error of a server that wants its user to sign in, or to grant
// more. The server has not acted on the request.
type Challenge struct {
	error
	metadata string // the address of the server's
	scopes   []string
}

// challengeIn returns what a refusal asks for, or nil if signing in would not help.
func challengeIn(err error) *Challenge {
	var failed *httpretry.Error
	if !errors.As(err, &failed) {
		return nil
	}
	said := bearerParameters(strings.Join(failed.Header.Values("Www-Authenticate"), ", "))
	if failed.Status != http.StatusUnauthorized && (failed.Status != http.StatusForbidden || said["error"] != "insufficient_scope") {
		return nil
	}
	return &Challenge{metadata: said["resource_metadata"], scopes: strings.Fields(said["scope"])}
}

// bearerParameters returns those of the Bearer scheme in a WWW-Authenticate header.
func bearerParameters(header string) map[string]string {
	found := map[string]string{}
	inBearer := false
	for header != "" {
		header = strings.TrimLeft(header, " \t,=")
		end := strings.IndexAny(header+" ", " \t,=")
		word := strings.ToLower(header[:end])
		rest, isParameter := strings.CutPrefix(strings.TrimLeft(header[end:], " \t"), "=")
		if !isParameter {
			inBearer = word == "bearer"
			header = rest
			continue
		}
		var value string
		value, header = parameterValue(strings.TrimLeft(rest, " \t"))
		if inBearer {
			found[word] = value
		}
	}
	return found
}

func parameterValue(s string) (value, rest string) {
	if !strings.HasPrefix(s, `"`) {
		end := strings.IndexAny(s+" ", " \t,")
		return s[:end], s[end:]
	}
	var quoted strings.Builder
	for i := 1; i < len(s); i++ {
		if s[i] == '"' {
			return quoted.String(), s[i+1:]
		}
		if s[i] == '\\' && i+1 < len(s) {
			i++
		}
		quoted.WriteByte(s[i])
	}
	return quoted.String(), ""
}
