package serve

import (
	"bytes"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strconv"
	"strings"
	"testing"

	"termlings/lib/team/runtimes"
)

func TestADownloadPassesWholeOrFails(t *testing.T) {
	content := make([]byte, 5<<20+17)
	rand.NewChaCha8([32]byte{}).Read(content)
	origin := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Length", strconv.Itoa(len(content)))
		w.Header().Set("Etag", "kept")
		if r.URL.Path == "/cut" {
			w.Write(content[:1<<20])
		} else {
			w.Write(content)
		}
	}))
	defer origin.Close()
	p := &proxy{}
	p.makeClients()
	server := httptest.NewServer(http.HandlerFunc(p.fetch))
	defer server.Close()
	via, _ := url.Parse(server.URL)
	client := &http.Client{Transport: &http.Transport{Proxy: http.ProxyURL(via)}}
	for _, call := range []string{"GET /", "GET /", "HEAD /", "GET /cut", "GET /"} {
		method, path, _ := strings.Cut(call, " ")
		request, _ := http.NewRequest(method, origin.URL+path, nil)
		response, err := client.Do(request)
		if err != nil {
			t.Fatal(call, err)
		}
		got, err := io.ReadAll(response.Body)
		response.Body.Close()
		want := map[string][]byte{"GET /": content, "GET /cut": content[:1<<20]}[call]
		if !bytes.Equal(got, want) || (err != nil) != (path == "/cut") || response.Header.Get("Etag") != "kept" {
			t.Errorf("%s gave %d bytes, %v, %v", call, len(got), response.Header, err)
		}
	}
}

func TestABackgroundResponseIsRefused(t *testing.T) {
	for body, refused := range map[string]bool{
		`{"model": "m", "background": true}`:                          true,
		`{"model": "m", "background": false}`:                         false,
		`{"model": "m", "tools": [{"background": true}], "input": 1}`: false,
	} {
		request := httptest.NewRequest(http.MethodPost, "/v1/responses", strings.NewReader(body))
		if _, err := readCall(request, runtimes.Endpoint{BaseURL: "https://provider.test/v1"}); (err != nil) != refused {
			t.Errorf("%s: %v", body, err)
		}
	}
}
