package meta

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"termlings/lib/proto/httpretry"
	"termlings/lib/sys/diag"
)

func TestAmountsAreExact(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 10000 {
		cents := random.Int64N(1 << random.IntN(50))
		var got Hundredths
		if err := json.Unmarshal(fmt.Appendf(nil, `"%d.%02d"`, cents/100, cents%100), &got); err != nil || got.In("EUR") != cents {
			t.Fatalf("%d cents read as %d, %v", cents, got, err)
		}
	}
	for _, bad := range []string{`"NaN"`, `"1,5"`, `"99999999999999999999"`, `{}`} {
		if json.Unmarshal([]byte(bad), new(Hundredths)) == nil {
			t.Errorf("%s passed for an amount", bad)
		}
	}
}

func TestAnswers(t *testing.T) {
	const usage = `{"42": [{"estimated_time_to_regain_access": 0}, {"estimated_time_to_regain_access": %d}]}`
	for _, test := range []struct {
		status, minutes int
		body, says      string
		requests        int
		waited          time.Duration
	}{
		{400, 5, `{"error": {"code": 80004}}`, "again later", 2, 5 * time.Minute},
		{400, 6, `{"error": {"code": 80000}}`, "wait of 6m", 1, 0},
		{403, 0, `{"error": {"code": 4}}`, "again later", 2, time.Minute},
		{200, 0, `{"error": {"code": 17}}`, "again later", 2, time.Minute},
		{400, 0, `{"error": {"code": 2, "message": "down"}}`, "down", 2, 0},
		{400, 0, `{"error": {"code": 99, "is_transient": true, "message": "odd"}}`, "odd", 2, 0},
		{500, 0, `{"error": {"code": 190}}`, "request env", 1, 0},
		{400, 0, `{"error": {"code": 2635}}`, "META_ADS_API_VERSION", 1, 0},
		{400, 0, `{"error": {"code": 3018}}`, "37 months", 1, 0},
		{400, 0, `{"error": {"code": 100, "error_subcode": 1487534}}`, "shorter window", 3, 0},
		{200, 0, `<html><title>Sign in</title>`, "a web page: Sign in", 2, 0},
		{200, 0, `{}`, "not a list", 1, 0},
		{200, 0, `{"data": [], "paging": {"next": "x", "cursors": {"after": "a"}}}`, "do not advance", 2, 0},
	} {
		requests, waited := 0, time.Duration(0)
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			requests++
			w.Header().Set("X-Business-Use-Case-Usage", fmt.Sprintf(usage, test.minutes))
			w.WriteHeader(test.status)
			fmt.Fprint(w, test.body)
		}))
		sleep := func(_ context.Context, wait time.Duration) error { waited += wait.Truncate(time.Second); return nil }
		client := Client{HTTP: httpretry.Client{Attempts: 2, Sleep: sleep}, BaseURL: server.URL, Version: Version, Progress: func(string, int) {}}
		_, err := client.Ads(context.Background())
		server.Close()
		if said := fmt.Sprint(err, diag.HintOf(err)); !strings.Contains(said, test.says) || requests != test.requests || waited != test.waited {
			t.Errorf("%s: %q after %d requests and %s", test.body, said, requests, waited)
		}
	}
}
