package server

import (
	"cmp"
	"context"
	"crypto/subtle"
	"errors"
	"fmt"
	"os"
	"strings"

	"termlings/lib/proto/acp"
	"termlings/lib/proto/jsonrpc"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/text"
)

// Auth makes a client authenticate before it touches a session. ACP carries no
// credential, so the client proves itself by the environment it gave this process.
type Auth struct {
	MethodID   string `cli:"authMethodId" value:"ID" help:"require clients to authenticate with this method"`
	MethodName string `cli:"authMethodName" value:"NAME" help:"the name that clients show for it"`
	TokenEnv   string `cli:"authTokenEnv" value:"VARIABLE" help:"holds the token that the client's credential must equal"`
}

func (a Auth) required() bool { return a.MethodID != "" }

// Check fails for flags that would leave the server open, or closed to all.
func (a Auth) Check() error {
	switch {
	case !a.required() && a != Auth{}:
		return diag.Hint(errors.New("authentication needs a method"), "add -auth-method-id ID")
	case a.TokenEnv != "" && os.Getenv(a.TokenEnv) == "":
		return fmt.Errorf("-auth-token-env names %s, which is not set", a.TokenEnv)
	}
	return nil
}

// credentials returns the variables in which a client may put its credential.
func (a Auth) credentials() []string {
	name := strings.ToUpper(strings.ReplaceAll(text.Slug(a.MethodID, ""), "-", "_"))
	return []string{name, "ACPX_AUTH_" + name, a.MethodID}
}

// Secrets returns the variables that commands must not see.
func (a Auth) Secrets() []string {
	if a.TokenEnv == "" {
		return nil
	}
	return append(a.credentials(), a.TokenEnv)
}

func (a Auth) method() acp.AuthMethod {
	method := acp.AuthMethod{ID: a.MethodID, Name: cmp.Or(a.MethodName, a.MethodID)}
	if a.TokenEnv != "" {
		method.Description = "Start the agent with the token in " + a.credentials()[0]
	}
	return method
}

func (s *server) authenticate(_ context.Context, _ *jsonrpc.Request, params acp.AuthenticateRequest) (any, error) {
	if !s.Auth.required() || params.MethodID != s.Auth.MethodID {
		return nil, badParams("no authentication method %q", params.MethodID)
	}
	for _, name := range s.Auth.credentials() {
		if s.Auth.TokenEnv == "" || subtle.ConstantTimeCompare([]byte(os.Getenv(name)), []byte(os.Getenv(s.Auth.TokenEnv))) == 1 {
			s.authenticated = true
			return acp.Empty{}, nil
		}
	}
	return nil, jsonrpc.Errorf(acp.CodeAuthRequired, "the credential in %s is missing or wrong", s.Auth.credentials()[0])
}
