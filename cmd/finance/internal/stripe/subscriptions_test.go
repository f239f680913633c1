package stripe

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"
)

func TestTiersInASecondCurrency(t *testing.T) {
	const price = `"id": "p", "currency": "eur", "tiers_mode": "graduated", "recurring": {"interval": "month"}`
	for _, c := range []struct {
		status, doubts int
		want           int64
	}{{http.StatusOK, 0, 5*3000 + 2*2500}, {http.StatusBadRequest, 1, 0}} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/v1/subscriptions" {
				fmt.Fprintf(w, `{"object": "list", "data": [{"currency": "kwd", "items": {"data": [{"quantity": 7, "price": {%s}}]}}]}`, price)
			} else {
				w.WriteHeader(c.status)
				if slices.Contains(r.URL.Query()["expand[]"], "currency_options.kwd.tiers") {
					fmt.Fprintf(w, `{%s, "currency_options": {"kwd": {"tiers": [{"up_to": 5, "unit_amount": 3000}, {"unit_amount": 2500}]}}}`, price)
				}
			}
		}))
		all, err := (&Client{BaseURL: server.URL, Progress: func(string, int) {}}).Subscriptions(context.Background())
		server.Close()
		if err != nil {
			t.Fatalf("with status %d: %v", c.status, err)
		}
		if got, doubts := MRR(all[0]); got["p"] != c.want || len(doubts) != c.doubts {
			t.Errorf("with status %d: got %d and %q, want %d", c.status, got["p"], doubts, c.want)
		}
	}
}
