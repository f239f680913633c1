package mcpserver

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"sync"
)

// A Guard puts OAuth in front of a handler, and is its own authorization server. It
// approves every sign-in at once. A refresh token is good for one use.
type Guard struct {
	Next http.Handler
	// Lifetime is what it says of an access token's, in seconds.
	Lifetime int

	mu            sync.Mutex
	serial        int
	proof         string
	access, renew string
}

// Expire refuses the access token from now on, and with forGood the refresh token too.
func (g *Guard) Expire(forGood bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.access = ""
	if forGood {
		g.renew = ""
	}
}

func (g *Guard) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if g.admits(w, r) {
		r.Header.Del("Authorization")
		g.Next.ServeHTTP(w, r)
	}
}

// admits answers each request that is not for Next.
func (g *Guard) admits(w http.ResponseWriter, r *http.Request) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	origin := "http://" + r.Host
	say := json.NewEncoder(w).Encode
	switch r.URL.Path {
	case "/metadata":
		say(object{"resource": origin, "authorization_servers": []string{origin}})
	case "/.well-known/oauth-authorization-server":
		say(object{"issuer": origin, "authorization_endpoint": origin + "/in", "token_endpoint": origin + "/tokens", "registration_endpoint": origin + "/clients"})
	case "/clients":
		say(object{"client_id": "made-up"})
	case "/in":
		g.proof = r.FormValue("code_challenge")
		http.Redirect(w, r, r.FormValue("redirect_uri")+"?code=made-up-code&state="+r.FormValue("state"), http.StatusFound)
	case "/tokens":
		proof := sha256.Sum256([]byte(r.FormValue("code_verifier")))
		if base64.RawURLEncoding.EncodeToString(proof[:]) != g.proof && (g.renew == "" || r.FormValue("refresh_token") != g.renew) {
			http.Error(w, `{"error":"invalid_grant"}`, http.StatusBadRequest)
			break
		}
		g.serial++
		g.access = fmt.Sprint("made-up-access-", g.serial)
		g.renew = fmt.Sprint("made-up-refresh-", g.serial)
		say(object{"access_token": g.access, "refresh_token": g.renew, "expires_in": g.Lifetime})
	default:
		if g.access != "" && r.Header.Get("Authorization") == "Bearer "+g.access {
			return true
		}
		w.Header().Set("Www-Authenticate", `Bearer resource_metadata="`+origin+`/metadata"`)
		http.Error(w, "no good: "+r.Header.Get("Authorization"), http.StatusUnauthorized)
	}
	return false
}
