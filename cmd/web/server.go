package main

import (
	"crypto/subtle"
	"embed"
	"io"
	"log"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"
)

//go:embed page
var page embed.FS

// The page may run its one script, and talk only to us. With no Trusted Types
// policy, the browser refuses to turn any string into markup.
const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src data:; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

// An empty line this often lets the page tell a quiet team from a dead tunnel.
const heartbeat = 15 * time.Second

// newServer serves the page's files, which say nothing of the team, and to whoever
// has the token the stream that fills them. It sets no cookie: a browser would send
// that to every port of this host, and so to agents' servers.
func newServer(token string, b *board) *http.Server {
	routes := http.NewServeMux()
	for route, file := range map[string]string{"/{$}": "index.html", "/page.css": "page.css", "/page.js": "page.js"} {
		routes.HandleFunc("GET "+route, func(w http.ResponseWriter, r *http.Request) { http.ServeFileFS(w, r, page, "page/"+file) })
	}
	routes.HandleFunc("GET /live", func(w http.ResponseWriter, r *http.Request) {
		if subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte("Bearer "+token)) != 1 {
			w.Header().Set("WWW-Authenticate", "Bearer")
			http.Error(w, "termlings web: open the whole address that the command printed", http.StatusUnauthorized)
			return
		}
		stream(w, r, b)
	})
	return &http.Server{
		Handler:           guard(routes),
		ReadHeaderTimeout: 10 * time.Second,
		IdleTimeout:       time.Minute,
		MaxHeaderBytes:    64 << 10,
		ErrorLog:          log.New(io.Discard, "", 0),
	}
}

func guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", contentPolicy)
		header.Set("Referrer-Policy", "no-referrer")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Cross-Origin-Opener-Policy", "same-origin")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("Cache-Control", "no-store")
		caller, _ := netip.ParseAddrPort(r.RemoteAddr)
		ours := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
		switch {
		case !isLoopbackName(r.Host):
			http.Error(w, "termlings web: use the host 127.0.0.1 or localhost", http.StatusMisdirectedRequest)
		case isFromAgent(int(caller.Port()), ours.Port):
			http.Error(w, "termlings web: this page is closed to agents and to the shared browser", http.StatusForbidden)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// isLoopbackName refuses a site that has pointed its own name at 127.0.0.1. Any
// port will do, since a tunnel's need not be ours.
func isLoopbackName(host string) bool {
	name := strings.ToLower((&url.URL{Host: host}).Hostname())
	return name == "127.0.0.1" || name == "localhost" || name == "::1"
}

// stream writes each part of the board as a JSON line, and again when it changes.
// A slow reader skips to the newest, and holds up nobody else.
func stream(w http.ResponseWriter, r *http.Request, b *board) {
	w.Header().Set("Content-Type", "application/x-ndjson")
	connection := http.NewResponseController(w)
	seen := 0
	for {
		lines, version, changed := b.since(seen)
		seen = version
		if len(lines) == 0 {
			lines = []byte("\n")
		}
		connection.SetWriteDeadline(time.Now().Add(time.Minute))
		if _, err := w.Write(lines); err != nil || connection.Flush() != nil {
			return
		}
		select {
		case <-changed:
		case <-time.After(heartbeat):
		case <-r.Context().Done():
			return
		}
	}
}
