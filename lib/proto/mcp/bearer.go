package mcp

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"termlings/lib/proto/httpretry"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/jsonx"
	"termlings/lib/sys/xdg"
)

// A login is what is kept from signing in to one server.
type login struct {
	Server   string       `json:"server"` // its host, for whoever looks at the file
	Resource string       `json:"resource"`
	Endpoint string       `json:"tokenEndpoint"`
	Client   registration `json:"client"`
	Access   string       `json:"accessToken,omitempty"`
	Refresh  string       `json:"refreshToken,omitempty"`
	Expires  int64        `json:"expires,omitempty"` // in Unix seconds
	// Scopes are those to ask for next time: all that the server has wanted so far.
	Scopes  []string     `json:"scopes,omitempty"`
	Unknown jsonx.Object `json:",unknown"`
}

// loginPath goes by the address, so that a token never reaches another one.
func (s Server) loginPath() string {
	sum := sha256.Sum256([]byte(s.URL))
	return filepath.Join(xdg.Config(), "mcp-logins", fmt.Sprintf("%x.json", sum[:16]))
}

func (s Server) ownsAuthorization() bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(s.Headers)), func(name string) bool { return strings.EqualFold(name, "Authorization") })
}

// SignOut forgets the server's tokens, and reports whether there were any.
func SignOut(server Server) (bool, error) {
	if !disk.Exists(server.loginPath()) {
		return false, nil
	}
	return true, disk.Remove(server.loginPath())
}

// A bearer gives the access token of a server. It reads the file each time, as
// another process may have signed in, signed out or renewed the token.
type bearer struct {
	path string // empty where no token is to be sent

	mu   sync.Mutex
	used []string
}

func newBearer(server Server) *bearer {
	if server.URL == "" || server.ownsAuthorization() || server.anonymous {
		return &bearer{}
	}
	return &bearer{path: server.loginPath()}
}

func (b *bearer) secrets() []string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Clone(b.used)
}

// token returns "" if nobody has signed in. It renews one that has expired or was refused.
func (b *bearer) token(ctx context.Context, refused string) (string, error) {
	if b.path == "" || !disk.Exists(b.path) {
		return "", nil
	}
	var l login
	if _, err := disk.Settings.ReadJSON(b.path, &l); err != nil {
		return "", diag.Hint(err, "delete that file, and sign in again")
	}
	if l.needsRenewal(refused) {
		// Under the lock, since a refresh token may be good for one use only.
		err := disk.UpdateJSON(b.path, disk.Secret, func(stored *login, _ bool) error {
			defer func() { l = *stored }()
			if !stored.needsRenewal(refused) {
				return disk.ErrUnchanged
			}
			return stored.renew(ctx)
		})
		if err != nil {
			return "", err
		}
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if l.Access != "" && !slices.Contains(b.used, l.Access) {
		b.used = append(b.used, l.Access)
	}
	return l.Access, nil
}

func (l *login) needsRenewal(refused string) bool {
	const margin = 10 // seconds, for the request's way
	expired := l.Expires != 0 && time.Now().Unix() >= l.Expires-margin
	return l.Refresh != "" && (expired || l.Access == refused)
}

// renew drops tokens that are no good any more, and keeps them through a fault that may pass.
func (l *login) renew(ctx context.Context) error {
	// An answer that is abandoned would take the new refresh token with it.
	err := l.obtain(context.WithoutCancel(ctx), url.Values{"grant_type": {"refresh_token"}, "refresh_token": {l.Refresh}})
	if status := httpretry.Status(err); status == http.StatusBadRequest || status == http.StatusUnauthorized {
		l.Access = ""
		l.Refresh = ""
		return nil
	}
	if err != nil {
		return fmt.Errorf("its token could not be renewed: %v", err)
	}
	return nil
}

// obtain exchanges a grant for tokens.
func (l *login) obtain(ctx context.Context, form url.Values) error {
	header := http.Header{"Content-Type": {"application/x-www-form-urlencoded"}, "Accept": {"application/json"}}
	form.Set("resource", l.Resource)
	switch c := l.Client; {
	case c.Secret == "" || c.Method == "none":
		form.Set("client_id", c.ID)
	case c.Method == "client_secret_post":
		form.Set("client_id", c.ID)
		form.Set("client_secret", c.Secret)
	default:
		header.Set("Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(url.QueryEscape(c.ID)+":"+url.QueryEscape(c.Secret))))
	}
	var answer struct {
		Access   string      `json:"access_token"`
		Refresh  string      `json:"refresh_token"`
		Lifetime json.Number `json:"expires_in"`
		Error    string      `json:"error"`
	}
	request := httpretry.Request{Method: http.MethodPost, URL: l.Endpoint, Header: header, Body: []byte(form.Encode())}
	if err := askAuthority(ctx, request, &answer, l.Client.Secret, l.Refresh, form.Get("code")); err != nil {
		return err
	}
	if answer.Access == "" { // some servers refuse with a status of 200
		return fmt.Errorf("it gave no token: %w", &httpretry.Error{Status: http.StatusBadRequest, Message: answer.Error})
	}
	l.Access = answer.Access
	l.Refresh = cmp.Or(answer.Refresh, l.Refresh)
	l.Expires = 0
	if seconds, err := answer.Lifetime.Int64(); err == nil && seconds > 0 {
		l.Expires = time.Now().Unix() + min(seconds, 1<<32)
	}
	return nil
}

// noteWanted has the next sign-in ask for the scopes that a refusal names.
func (b *bearer) noteWanted(refusal error) {
	challenge := challengeIn(refusal)
	if challenge == nil || len(challenge.scopes) == 0 || b.path == "" || !disk.Exists(b.path) {
		return
	}
	disk.UpdateJSON(b.path, disk.Secret, func(l *login, _ bool) error { // the refusal is the error to report
		l.Scopes = union(l.Scopes, challenge.scopes)
		return nil
	})
}

func union(first, second []string) (all []string) {
	for _, word := range slices.Concat(first, second) {
		if !slices.Contains(all, word) {
			all = append(all, word)
		}
	}
	return all
}
