package mcp

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"time"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/proc"
	"termlings/lib/sys/text"
)

// OAuth is what a config says about signing in. Most servers need none of it.
type OAuth struct {
	ClientID, ClientSecret string // of a client that was registered by hand
	ClientMetadataURL      string
	CallbackPort           int      // 0 for any
	Scopes                 []string // in place of those that the server lists
}

// A Person is who signs in.
type Person struct {
	// Visit asks them to open an address in a browser.
	Visit func(address string)
	// Pasted brings the address at which a browser on another machine ended up. It may be nil.
	Pasted <-chan string
}

// SignIn gets and stores a token, by OAuth's authorization code flow with PKCE. Without
// a challenge it first asks the server for one. A failure leaves the earlier token.
func SignIn(ctx context.Context, server Server, challenge *Challenge, person Person) error {
	c := &Client{server: server, bearer: &bearer{}}
	transport, err := server.transport()
	switch {
	case err != nil:
		return c.worded(err)
	case transport == stdio:
		return c.worded(errors.New("it is a command, and only a server with a url is signed in to"))
	case server.ownsAuthorization():
		return c.worded(diag.Hint(errors.New("its entry has an Authorization header"), "remove that, to sign in instead"))
	case challenge == nil:
		challenge = provoke(ctx, server)
	}
	if err = signIn(ctx, server, challenge, person); err != nil && ctx.Err() == nil {
		// Not wrapped, or a refusal by the authority would look like a new challenge.
		failure := fmt.Errorf("could not sign in: %v", err)
		if hint := diag.HintOf(err); hint != "" {
			failure = diag.Hint(failure, "%s", hint)
		}
		return c.worded(failure)
	}
	return err
}

// provoke returns what the server says to a client with no token.
func provoke(ctx context.Context, server Server) *Challenge {
	server.anonymous = true
	client, err := Connect(ctx, server, Options{})
	if err == nil {
		defer client.Close()
		_, err = client.Tools(ctx)
	}
	challenge := &Challenge{}
	errors.As(err, &challenge)
	return challenge
}

func signIn(ctx context.Context, server Server, challenge *Challenge, person Person) error {
	address, _ := url.Parse(server.URL) // its transport has been checked
	if _, err := checkAddress(address, originOf(address)); err != nil {
		return err
	}
	resource, err := findProtection(ctx, address, challenge.metadata)
	if err != nil {
		return err
	}
	resource = cmp.Or(resource, &protected{Resource: originOf(address) + pathOf(address)})
	a, err := findAuthority(ctx, address, resource.Authorities)
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", server.OAuth.CallbackPort))
	if err != nil {
		return err
	}
	defer listener.Close()
	redirect := fmt.Sprintf("http://%s/callback", listener.Addr())
	if port := server.OAuth.CallbackPort; port != 0 { // as other clients' instructions have it registered
		redirect = fmt.Sprintf("http://localhost:%d/callback", port)
	}
	l := login{Server: address.Host, Resource: resource.Resource, Endpoint: a.Token}
	l.Scopes = scopesFor(server, challenge, resource, a)
	if l.Client, err = a.register(ctx, server.OAuth, redirect); err != nil {
		return err
	}
	state := rand.Text()
	verifier := rand.Text() + rand.Text()
	answer, err := awaitAnswer(ctx, listener, state, person, a.page(l, redirect, state, verifier))
	if err == nil {
		err = a.check(answer)
	}
	if err == nil {
		err = l.obtain(ctx, url.Values{"grant_type": {"authorization_code"}, "code": {answer.Get("code")}, "redirect_uri": {redirect}, "code_verifier": {verifier}})
	}
	if err != nil {
		return err
	}
	return disk.WriteJSON(server.loginPath(), l, disk.Secret)
}

// scopesFor asks for what the server wants now, and gives up nothing that it wanted before.
func scopesFor(server Server, challenge *Challenge, resource *protected, a *authority) []string {
	var earlier login
	disk.Settings.ReadJSON(server.loginPath(), &earlier) // a damaged one is replaced
	if earlier.Endpoint != a.Token {
		earlier.Scopes = nil
	}
	scopes := union(earlier.Scopes, challenge.scopes)
	if len(server.OAuth.Scopes) > 0 {
		scopes = server.OAuth.Scopes
	} else if len(scopes) == 0 {
		scopes = resource.Scopes
	}
	const lasting = "offline_access" // without which some give no refresh token
	if len(scopes) > 0 && slices.Contains(a.Scopes, lasting) {
		scopes = union(scopes, []string{lasting})
	}
	return scopes
}

// page returns the address at which a person signs in.
func (a *authority) page(l login, redirect, state, verifier string) string {
	page, _ := url.Parse(a.Authorize) // it has been checked
	proof := sha256.Sum256([]byte(verifier))
	query := page.Query()
	for name, value := range map[string]string{
		"response_type": "code", "client_id": l.Client.ID, "redirect_uri": redirect, "state": state, "resource": l.Resource,
		"code_challenge": base64.RawURLEncoding.EncodeToString(proof[:]), "code_challenge_method": "S256", "scope": strings.Join(l.Scopes, " "),
	} {
		if value != "" {
			query.Set(name, value)
		}
	}
	page.RawQuery = query.Encode()
	return page.String()
}

// check refuses an answer that another authority may have given (RFC 9207), and a refusal.
func (a *authority) check(answer url.Values) error {
	switch {
	case (a.NamesItself || answer.Has("iss")) && answer.Get("iss") != a.Issuer:
		return fmt.Errorf("the answer is from %q, not from %q", answer.Get("iss"), a.Issuer)
	case answer.Has("error") || answer.Get("code") == "":
		return fmt.Errorf("it was refused: %s", cmp.Or(answer.Get("error_description"), answer.Get("error"), "no reason given"))
	}
	return nil
}

// awaitAnswer sends the person to page, and returns the query with which they come back.
func awaitAnswer(ctx context.Context, listener net.Listener, state string, person Person, page string) (url.Values, error) {
	const patience = 10 * time.Minute
	answers := make(chan url.Values, 1)
	web := &http.Server{ReadHeaderTimeout: 10 * time.Second, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Get("state") != state { // any page or program can reach this port
			http.NotFound(w, r)
			return
		}
		const goodbye = "You can close this page, and go back to termlings.\n"
		w.Header().Set("Content-Length", fmt.Sprint(len(goodbye)))
		io.WriteString(w, goodbye)
		http.NewResponseController(w).Flush()
		select {
		case answers <- r.URL.Query():
		default:
		}
	})}
	go web.Serve(listener)
	defer web.Close()
	person.Visit(page)
	for expired := time.After(patience); ; {
		select {
		case answer := <-answers:
			return answer, nil
		case line := <-person.Pasted:
			pasted, err := url.Parse(strings.TrimSpace(line))
			if err == nil && pasted.Query().Get("state") == state {
				return pasted.Query(), nil
			}
			diag.Warnf("that is not the address at which this sign-in ends")
		case <-expired:
			return nil, fmt.Errorf("nobody signed in within %s", patience)
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// OpenBrowser shows a page with the command in BROWSER, or else the desktop's. It
// reports no failure, as the person is also given the address.
func OpenBrowser(page string) {
	argv, _ := text.Fields(os.Getenv("BROWSER"))
	switch {
	case len(argv) > 0:
	case runtime.GOOS == "darwin":
		argv = []string{"open"}
	case os.Getenv("DISPLAY")+os.Getenv("WAYLAND_DISPLAY") != "":
		argv = []string{"xdg-open"}
	default:
		return
	}
	proc.Detach(exec.Command(argv[0], append(argv[1:], page)...))
}
