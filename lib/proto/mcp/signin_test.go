package mcp

import (
	"errors"
	"net/http"
	"net/url"
	"os"
	"strings"
	"sync"
	"testing"

	"termlings/lib/sys/diag"
	"termlings/testscripts/mcpserver"
)

// browser follows the redirects, after a stranger has tried the callback.
func browser(t *testing.T) Person {
	return Person{Visit: func(page string) {
		address, _ := url.Parse(page)
		for _, visited := range []string{address.Query().Get("redirect_uri") + "?code=forged&state=guessed", page} {
			response, err := http.Get(visited)
			if err != nil {
				t.Fatal(err)
			}
			response.Body.Close()
		}
	}}
}

func guarded(t *testing.T, path string) (*mcpserver.Guard, Server) {
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	guard := &mcpserver.Guard{Next: &mcpserver.Server{}}
	return guard, Server{Name: "s", File: "list", URL: serve(t, guard) + path}
}

func challenged(t *testing.T, err error) {
	t.Helper()
	var challenge *Challenge
	if !errors.As(err, &challenge) || !strings.Contains(diag.HintOf(err), "termlings mcp login s") || strings.Contains(err.Error(), "made-up-") {
		t.Errorf("got %v, and not a challenge that has no token in it", err)
	}
}

func TestSigningInAndRenewing(t *testing.T) {
	guard, server := guarded(t, "/mcp")
	_, err := Connect(t.Context(), server, Options{})
	challenged(t, err)
	if err := SignIn(t.Context(), server, nil, browser(t)); err != nil {
		t.Fatal(err)
	}
	if info, err := os.Stat(server.loginPath()); err != nil || info.Mode().Perm() != 0o600 {
		t.Error(info, err)
	}
	clients := []*Client{connect(t, server), connect(t, server)}
	guard.Expire(false)
	var calls sync.WaitGroup
	for i := range 10 { // all are refused, and the refresh token is used once
		calls.Go(func() { echoes(t, clients[i%2], "renewed") })
	}
	calls.Wait()

	elsewhere := server
	elsewhere.URL += "/other"
	_, err = Connect(t.Context(), elsewhere, Options{})
	challenged(t, err)

	guard.Expire(true)
	_, err = clients[0].Call(t.Context(), Tool{Name: "echo"}, []byte("{}"))
	challenged(t, err)
	if err := SignIn(t.Context(), server, nil, browser(t)); err != nil {
		t.Fatal(err)
	}
	echoes(t, clients[0], "without a restart")
	if had, err := SignOut(server); !had || err != nil {
		t.Error(had, err)
	}
	_, err = clients[0].Call(t.Context(), Tool{Name: "echo"}, []byte("{}"))
	challenged(t, err)
}

func TestSigningInFromAnotherMachine(t *testing.T) {
	guard, server := guarded(t, "/sse")
	guard.Lifetime = 3600
	pasted := make(chan string, 1)
	err := SignIn(t.Context(), server, nil, Person{Pasted: pasted, Visit: func(page string) {
		request, _ := http.NewRequest(http.MethodGet, page, nil)
		response, err := http.DefaultTransport.RoundTrip(request)
		if err != nil {
			t.Fatal(err)
		}
		response.Body.Close()
		pasted <- response.Header.Get("Location")
	}})
	if err != nil {
		t.Fatal(err)
	}
	echoes(t, connect(t, server), "in")
}

func TestAddressesThatAServerMayName(t *testing.T) {
	distant, _ := url.Parse("https://mcp.example/")
	for address, ok := range map[string]bool{
		"https://login.example/x": true, "http://login.example": false, "https://localhost:8": false, "https://[::1]/": false,
		"https://0.0.0.0": false, "file:///etc/passwd": false, "javascript:alert(1)": false, "--flag": false,
	} {
		if _, err := checkAddress(distant, address); (err == nil) != ok {
			t.Errorf("%s: %v", address, err)
		}
	}
}

func FuzzChallenge(f *testing.F) {
	f.Add(`Basic realm="x, scope=no", Bearer error=bad,`, `a "b" \c`)
	f.Fuzz(func(t *testing.T, before, scope string) {
		bearerParameters(before)
		quoted := strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(scope)
		if got := bearerParameters(`Basic scope="no", Bearer realm=r, scope="` + quoted + `", DPoP scope=no`)["scope"]; got != scope {
			t.Errorf("%q became %q", scope, got)
		}
	})
}
