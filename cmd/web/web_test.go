package main

import (
	"errors"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"termlings/lib/model/prices"
	"termlings/lib/team/usage"
)

func TestWhoGetsIn(t *testing.T) {
	b := newBoard()
	b.post("team", "private", nil)
	server := httptest.NewServer(newServer("RIGHT", b).Handler)
	defer server.Close()
	for _, c := range []struct {
		request, host, authorization string
		status                       int
	}{
		{"GET /live", "127.0.0.1:9", "Bearer RIGHT", 200},
		{"GET /live", "LOCALHOST", "Bearer RIGHT", 200},
		{"GET /live", "[::1]:8000", "Bearer RIGHT", 200},
		{"GET /", "localhost:8000", "", 200},
		{"GET /page.js", "localhost", "", 200},
		{"GET /live", "localhost", "", 401},
		{"GET /live", "localhost", "Bearer ", 401},
		{"GET /live", "localhost", "Bearer RIGHTER", 401},
		{"GET /live?token=RIGHT", "localhost", "", 401},
		{"GET /live", "site.test", "Bearer RIGHT", 421},
		{"GET /live", "127.0.0.1.site.test:80", "Bearer RIGHT", 421},
		{"GET /", "localhost.site.test", "", 421},
		{"POST /live", "localhost", "Bearer RIGHT", 405},
		{"OPTIONS /live", "localhost", "", 405},
		{"GET /page/", "localhost", "", 404},
	} {
		method, path, _ := strings.Cut(c.request, " ")
		request, _ := http.NewRequest(method, server.URL+path, nil)
		request.Host = c.host
		request.Header.Set("Authorization", c.authorization)
		response, err := server.Client().Do(request)
		if err != nil {
			t.Fatal(err)
		}
		response.Body.Close()
		if response.StatusCode != c.status {
			t.Errorf("%v: got %s", c, response.Status)
		}
		header := response.Header
		if header.Get("Content-Security-Policy") != contentPolicy || header.Get("Referrer-Policy") != "no-referrer" || len(response.Cookies()) > 0 {
			t.Errorf("%v: the headers are %v", c, header)
		}
	}
}

func TestAReaderGetsTheNewestOfWhatChanged(t *testing.T) {
	b := newBoard()
	b.post("team", 1, nil)
	b.post("feed", 1, nil)
	_, seen, changed := b.since(0)
	b.post("team", 1, nil)
	select {
	case <-changed:
		t.Fatal("woken for no change")
	default:
	}
	b.post("feed", 2, nil)
	b.post("feed", 3, errors.New("damaged"))
	<-changed
	if lines, _, _ := b.since(seen); string(lines) != `{"part":"feed","value":3,"problem":"damaged"}`+"\n" {
		t.Errorf("got %s", lines)
	}
}

func TestTheChartPutsEachRequestInItsStep(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		now := time.UnixMilli(1.8e12 + random.Int64N(1e9))
		reach := 1 + random.Int64N(now.Sub(startOf(now, longestStep)).Milliseconds())>>random.IntN(8)
		usd := 0.25
		var records []usage.Record
		for range random.IntN(30) {
			records = append(records, usage.Record{TS: now.UnixMilli() - random.Int64N(reach), Agent: "ada", CostUSD: &usd, Tokens: prices.Tokens{Input: 7}})
		}
		c := chartOf(records, nil, now)
		counted := 0
		for i, bar := range c.Bars {
			from := c.Start + int64(i)*c.Step
			var wanted spent
			for _, r := range records {
				if from <= r.TS && r.TS < from+c.Step {
					wanted = spent{wanted.USD + usd, wanted.Tokens + 7}
					counted++
				}
			}
			if bar["ada"] != wanted {
				t.Fatalf("step %d has %v, not %v", i, bar["ada"], wanted)
			}
		}
		if counted != len(records) {
			t.Fatalf("%d of %d requests are in the chart", counted, len(records))
		}
		if reach < (45*time.Minute).Milliseconds() && c.Step != time.Minute.Milliseconds() {
			t.Fatalf("%d ms of work has steps of %d ms", reach, c.Step)
		}
	}
}
