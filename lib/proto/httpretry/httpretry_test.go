package httpretry

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

const secret = "made/up+key"

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

// call returns the waits that the client would have made.
func call(t *testing.T, c Client, req Request) (waits []time.Duration, err error) {
	c.Service, c.Secrets = "shop", []string{secret}
	c.Sleep = func(_ context.Context, wait time.Duration) error { waits = append(waits, wait); return nil }
	err = c.JSON(t.Context(), req, new(any))
	return waits, err
}

func answer(status int, body string, headers ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for i := 0; i < len(headers); i += 2 {
			w.Header().Set(headers[i], headers[i+1])
		}
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}
}

func TestWaitsAsAsked(t *testing.T) {
	for wanted, handler := range map[time.Duration]http.HandlerFunc{
		7 * time.Second:         answer(429, "", "Retry-After", "7"),
		1500 * time.Millisecond: answer(503, "", "Retry-After", "1.5"),
		20 * time.Millisecond:   answer(529, "", "Retry-After", "7", "Retry-After-Ms", "20"),
		30 * time.Second:        answer(408, "", "Date", "Mon, 01 Jan 2001 00:00:00 GMT", "Retry-After", "Mon, 01 Jan 2001 00:00:30 GMT"),
		34 * time.Second:        answer(429, `[{"error":{"details":[{},{"retryDelay":"34s"}]}}]`),
		time.Second:             answer(400, "", "X-Should-Retry", "true", "Retry-After", "1"),
	} {
		if waits, _ := call(t, Client{Attempts: 2}, Request{URL: serve(t, handler)}); !slices.Equal(waits, []time.Duration{wanted}) {
			t.Errorf("waited %v, not %s", waits, wanted)
		}
	}
}

func TestBackoff(t *testing.T) {
	waits, _ := call(t, Client{Attempts: 7}, Request{URL: serve(t, answer(500, "", "Retry-After", "NaN"))})
	for i, most := range []time.Duration{500, 1000, 2000, 4000, 8000, 8000} {
		most *= time.Millisecond
		if waits[i] > most || waits[i] < most*3/4 {
			t.Errorf("wait %d is %s", i, waits[i])
		}
	}
}

func TestNoRetry(t *testing.T) {
	for wanted, handler := range map[string]http.HandlerFunc{
		"shop answered 402: Payment Required":                            answer(402, ""),
		"shop answered 500: a web page: Bad & broken":                    answer(500, "<!DOCTYPE html><title>Bad &amp;\n broken</title><p>...", "X-Should-Retry", "false"),
		"shop answered 429: slow (it asks for a wait of 1h0m0s)":         answer(429, `{"error":"slow"}`, "Retry-After", "3600"),
		"shop answered 401: [key] and [key] are wrong":                   answer(401, `{"error":{"message":"made\/up+key and made%2Fup%2Bkey are wrong"}}`),
		"shop answered 400: Provider returned error: prompt is too long": answer(400, `{"error":{"message":"Provider returned error","metadata":{"raw":"{\"message\":\"prompt is too long\"}"}}}`),
		"shop answered 404: Not Found here":                              answer(404, `{"detail":"Not Found here"}`),
	} {
		if waits, err := call(t, Client{}, Request{URL: serve(t, handler)}); fmt.Sprint(err) != wanted || waits != nil {
			t.Errorf("got %q after %v, wanted %q", err, waits, wanted)
		}
	}
	_, err := call(t, Client{}, Request{URL: serve(t, answer(400, "\x1b[2J"+strings.Repeat("x", 1<<21)))})
	if said := err.Error(); len(said) > 700 || strings.Contains(said, "\x1b") {
		t.Errorf("got %.100q", said)
	}
}

func TestClassify(t *testing.T) {
	client := Client{Classify: func(e *Error) { e.Retry = e.Code == "17 OAuthException" }}
	if waits, _ := call(t, client, Request{URL: serve(t, answer(400, `{"error":{"code":17,"type":"OAuthException"}}`))}); len(waits) != 5 {
		t.Errorf("waited %v", waits)
	}
}

func TestCutAnswer(t *testing.T) {
	var calls atomic.Int32
	url := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if calls.Add(1) <= 2 {
			w.Header().Set("Content-Length", "100")
		}
		fmt.Fprint(w, "{}")
	})
	var failed *Error
	if _, err := call(t, Client{}, Request{Method: "POST", URL: url, Body: []byte("pay"), Once: true}); !errors.As(err, &failed) || failed.Unsent || calls.Load() != 1 {
		t.Errorf("a paid request gave %v after %d calls", err, calls.Load())
	}
	if waits, err := call(t, Client{}, Request{URL: url}); err != nil || len(waits) != 1 {
		t.Errorf("got %v after %v", err, waits)
	}
}

func TestSilence(t *testing.T) {
	for _, begins := range []bool{false, true} {
		url := serve(t, func(w http.ResponseWriter, r *http.Request) {
			if begins {
				http.NewResponseController(w).Flush()
			}
			<-r.Context().Done()
		})
		if _, err := call(t, Client{Idle: 50 * time.Millisecond, Attempts: 2}, Request{URL: url}); fmt.Sprint(err) != "shop: no answer for 50ms" {
			t.Errorf("got %v", err)
		}
	}
}

func TestUnsent(t *testing.T) {
	stopped := httptest.NewServer(nil)
	stopped.Close()
	_, err := call(t, Client{}, Request{URL: stopped.URL + "/?token=hidden", Once: true})
	if failed := new(Error); !errors.As(err, &failed) || !failed.Unsent || strings.Contains(err.Error(), "hidden") {
		t.Errorf("got %v", err)
	}
}

func TestRedirects(t *testing.T) {
	seen := make(chan string, 10)
	note := func(w http.ResponseWriter, r *http.Request) {
		seen <- r.Header.Get("X-Api-Key") + r.Header.Get("Referer")
		fmt.Fprint(w, "{}")
	}
	other := serve(t, note)
	home := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if to := map[string]string{"/near": "/new", "/far": other, "/leak": other + "/?k=" + secret}[r.URL.Path]; to != "" {
			http.Redirect(w, r, to, http.StatusTemporaryRedirect)
		} else {
			note(w, r)
		}
	})
	for request, wanted := range map[string]string{"POST /near": secret + home + "/near", "GET /far": "", "POST /far": "not sent", "GET /leak": "not sent"} {
		method, path, _ := strings.Cut(request, " ")
		_, err := call(t, Client{}, Request{Method: method, URL: home + path, Header: http.Header{"X-Api-Key": {secret}}})
		got := "not sent"
		if len(seen) > 0 {
			got = <-seen
		}
		if got != wanted || (err != nil) != (wanted == "not sent") {
			t.Errorf("%s: the server saw %q, and the error is %v", request, got, err)
		}
	}
}
