package mcp

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/jsonx"
	"termlings/testscripts/mcpserver"
)

func serve(t *testing.T, handler http.Handler) string {
	web := httptest.NewServer(handler)
	t.Cleanup(web.Close)
	return web.URL
}

func connect(t *testing.T, server Server) *Client {
	t.Helper()
	client, err := Connect(t.Context(), server, Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(client.Close)
	return client
}

func echoes(t *testing.T, client *Client, said string) {
	t.Helper()
	result, err := client.Call(t.Context(), Tool{Name: "echo"}, fmt.Appendf(nil, `{"text":%q}`, said))
	if err != nil || result.Text() != said {
		t.Errorf("echo of %q gave %q, %v", said, result.Text(), err)
	}
}

// logged returns a server, and a function that waits until it has had a method.
func logged() (*mcpserver.Server, func(string)) {
	methods := make(chan string, 1000)
	return &mcpserver.Server{Log: func(method string) { methods <- method }}, func(wanted string) {
		for <-methods != wanted {
		}
	}
}

func TestTransports(t *testing.T) {
	for _, c := range []struct{ transport, path, quirk, version string }{
		{"", "/mcp", "", "2025-06-18"}, {"streamable_http", "/mcp", "modern", modern}, {"SSE", "/sse", "", "2025-06-18"}, {"", "/sse", "", "2025-06-18"},
	} {
		address := serve(t, &mcpserver.Server{Quirks: []string{c.quirk}, Token: "Bearer t"})
		client := connect(t, Server{Transport: c.transport, URL: address + c.path, Headers: map[string]string{"authorization": "Bearer t"}})
		if tools, err := client.Tools(t.Context()); err != nil || len(tools) != 7 || client.Version() != c.version {
			t.Errorf("%v: %d tools in %s, %v", c, len(tools), client.Version(), err)
		}
		var calls sync.WaitGroup
		for i := range 20 {
			calls.Go(func() { echoes(t, client, fmt.Sprint("call ", i)) })
		}
		calls.Wait()
	}
}

func TestCancelReachesTheServer(t *testing.T) {
	for _, path := range []string{"/mcp", "/sse"} {
		server, await := logged()
		client := connect(t, Server{URL: serve(t, server) + path})
		ctx, cancel := context.WithCancel(t.Context())
		go func() {
			await("tools/call")
			cancel()
		}()
		if _, err := client.Call(ctx, Tool{Name: "wait"}, nil); !errors.Is(err, context.Canceled) {
			t.Fatal(err)
		}
		await(methodCancelled)
		echoes(t, client, "still there")
	}
}

func TestSessionIsRenewedAndEnded(t *testing.T) {
	server, await := logged()
	client := connect(t, Server{URL: serve(t, server)})
	server.Forget()
	echoes(t, client, "in a new session")
	client.Close()
	await(http.MethodDelete)
}

func TestListIsKeptUntilItChangesOrExpires(t *testing.T) {
	for _, c := range []struct {
		quirk string
		ttl   time.Duration
		want  int
	}{{"", 0, 8}, {"quiet", 0, 7}, {"quiet", time.Hour, 7}, {"quiet", time.Nanosecond, 8}} {
		client := connect(t, Server{URL: serve(t, &mcpserver.Server{Quirks: []string{c.quirk}}), CacheTTL: c.ttl})
		client.Tools(t.Context())
		client.Call(t.Context(), Tool{Name: "grow"}, nil)
		if tools, err := client.Tools(t.Context()); err != nil || len(tools) != c.want {
			t.Errorf("%v: %d tools, %v", c, len(tools), err)
		}
	}
}

func TestHeadersStaySecret(t *testing.T) {
	elsewhere := serve(t, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a request went to another host") }))
	for want, handler := range map[string]http.HandlerFunc{
		"check the token": (&mcpserver.Server{Token: "other"}).ServeHTTP,
		"redirects":       http.RedirectHandler(elsewhere, http.StatusTemporaryRedirect).ServeHTTP,
		"not MCP":         func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.Header, r.URL) },
		"another host": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "text/event-stream")
			fmt.Fprintf(w, "event: endpoint\ndata: %s\n\n", elsewhere)
		},
	} {
		server := Server{URL: serve(t, handler) + "?key=secret-1", Headers: map[string]string{"Authorization": "Bearer secret-2"}}
		if want == "another host" {
			server.Transport = oldSSE
		}
		_, err := Connect(t.Context(), server, Options{})
		if said := fmt.Sprint(err, diag.HintOf(err)); !strings.Contains(said, want) || strings.Contains(said, "secret") {
			t.Errorf("wanted %q and no secret in: %s", want, said)
		}
	}
}

func TestConfigAsPeopleSaveIt(t *testing.T) {
	t.Setenv("HOME", "/home/u")
	t.Setenv("TOKEN", "abcd")
	const clean = `{"cache_ttl_seconds": 60, "mcpServers": {
		"é": {"type": "stdio", "command": "~/bin/s", "args": ["-p", 80], "cwd": "sub", "env": {"A": true}, "call_timeout_seconds": "1.5", "note": 1},
		"w": {"url": " http://h/${TOKEN} ", "headers": {"K": "Bearer ${TOKEN}"}, "prefix": "p", "include_tools": ["a"], "allow_tools": ["*"], "args": null}}}`
	want := []Server{
		{Name: "é", Transport: stdio, Command: "/home/u/bin/s", Args: []string{"-p", "80"}, Workdir: "sub", Env: map[string]string{"A": "true"},
			Headers: map[string]string{}, CallTimeout: 1500 * time.Millisecond, CacheTTL: time.Minute},
		{Name: "w", URL: "http://h/abcd", Env: map[string]string{}, Headers: map[string]string{"K": "Bearer abcd"}, Prefix: "p",
			Include: []string{"a"}, Allow: []string{"*"}, CacheTTL: time.Minute, expanded: []string{"abcd", "abcd"}},
	}
	utf16 := "\xff\xfe"
	for _, r := range clean {
		utf16 += string([]byte{byte(r), byte(r >> 8)})
	}
	path := filepath.Join(t.TempDir(), "servers.json")
	for _, saved := range []string{clean, "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"), utf16,
		"// \"mine\n" + strings.NewReplacer("80]", "80, /* a\n\"port */ ]", `"note": 1}`, `"note": "\",]/*",}`, "null}}}", "null},},} // end").Replace(clean),
	} {
		os.WriteFile(path, []byte(saved), 0o600)
		got, err := ReadConfig(path)
		for i := range got {
			got[i].File, got[i].Entry = "", ""
		}
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q gave %+v, %v", saved, got, err)
		}
	}
	for _, entry := range []string{`{"env": "K=secret"}`, `{"headers": ["K: secret"]}`, `{"env": {"K": ["secret"]}}`, `{"env": {"K": secret}}`, `"secret"`} {
		os.WriteFile(path, []byte("{\"mcpServers\":\n{\"s\": "+entry+"}}"), 0o600)
		servers, err := ReadConfig(path)
		if err == nil {
			_, err = Connect(t.Context(), servers[0], Options{})
		}
		if said := fmt.Sprint(err); !strings.Contains(said, "servers.json:2") || strings.Contains(said, "secret") {
			t.Errorf("%s gave: %s", entry, said)
		}
	}
}

func TestMirrors(t *testing.T) {
	const marked = `{"type":"string","x-mcp-header":"A"}`
	for _, bad := range []string{
		marked, `{"properties":{"a":{"items":` + marked + `}}}`, `{"anyOf":[{"properties":{"a":` + marked + `}}]}`, `{"$defs":{"default":` + marked + `}}`,
		`{"properties":{"a":{"type":"number","x-mcp-header":"A"}}}`, `{"properties":{"a":{"type":"string","x-mcp-header":"A: b"}}}`,
		`{"properties":{"a":` + marked + `,"b":{"type":"string","x-mcp-header":"a"}}}`,
	} {
		if _, err := mirrorsOf(json.RawMessage(bad)); err == nil {
			t.Errorf("accepted %s", bad)
		}
	}
	mirrors, err := mirrorsOf(json.RawMessage(`{"properties":{"x-mcp-header":{"properties":{"a":` + marked + `}}}}`))
	if err != nil {
		t.Fatal(err)
	}
	random, pieces := rand.New(rand.NewPCG(1, 2)), []string{"a", " ", "é", "\r\n", "\t", "=?base64?", "?="}
	for range 500 {
		value := ""
		for range random.IntN(5) {
			value += pieces[random.IntN(len(pieces))]
		}
		sent := mirrored(mirrors, fmt.Appendf(nil, `{"x-mcp-header":{"a":%q}}`, value)).Get("Mcp-Param-A")
		got := strings.TrimSpace(sent)
		if inner, ok := strings.CutPrefix(got, "=?base64?"); ok && strings.HasSuffix(inner, "?=") {
			decoded, _ := base64.StdEncoding.DecodeString(strings.TrimSuffix(inner, "?="))
			got = string(decoded)
		}
		if got != value || strings.ContainsAny(sent, "\r\né") {
			t.Fatalf("%q was sent as %q", value, sent)
		}
	}
}

func TestResultText(t *testing.T) {
	for raw, want := range map[string]string{
		`{"structuredContent":{"n":12345678901234567890}}`:                                                  `{"n":12345678901234567890}`,
		`{"content":[{"type":"text","text":"1"}],"structuredContent":1}`:                                    "1",
		`{"content":[{"type":"resource","resource":{"uri":"a:b","text":"c"}},{"type":"audio","data":"x"}]}`: "[resource a:b]\nc\n[audio]",
		`{"content":[{"type":"resource_link","uri":"a:b"}]}`:                                                "[resource_link a:b]",
	} {
		var result Result
		if err := jsonx.Unmarshal([]byte(raw), &result); err != nil || result.Text() != want {
			t.Errorf("%s gave %q, %v", raw, result.Text(), err)
		}
	}
}
