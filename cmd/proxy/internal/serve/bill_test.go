package serve

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"termlings/lib/team/runtimes"
	"termlings/lib/team/usage"
	"termlings/lib/team/workspace"
)

// billedProxy returns a proxy with a workspace of those settings.
func billedProxy(t *testing.T, settings string) *proxy {
	for _, name := range []string{"HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME"} {
		t.Setenv(name, t.TempDir())
	}
	p := &proxy{}
	p.Workspace = workspace.Dir(t.TempDir())
	p.Agent = "ada"
	p.log.WS = p.Workspace
	p.meter = usage.NewMeter(p.Workspace)
	p.makeClients()
	if err := os.WriteFile(p.Workspace.ConfigPath(), []byte(`{"settings":`+settings+`}`), 0o600); err != nil {
		t.Fatal(err)
	}
	return p
}

// post sends a request of 400 bytes, whose estimate is 100 tokens.
func post(p *proxy, provider, fields string) *httptest.ResponseRecorder {
	body := fmt.Sprintf("%-400s", `{"model":"gpt-5.1"`+fields+`}`)
	answer := httptest.NewRecorder()
	p.callModel(answer, httptest.NewRequest(http.MethodPost, "/v1/responses", strings.NewReader(body)), runtimes.Endpoint{BaseURL: provider, StandIn: "s"})
	return answer
}

func logged(p *proxy) string {
	total, err := usage.Sum(p.Workspace, time.Time{}, func(usage.Record) bool { return true })
	return fmt.Sprint(total.Requests, total.Input, total.Estimated, err)
}

func TestARequestIsLoggedBeforeItIsSent(t *testing.T) {
	for wanted, answer := range map[string]func(http.ResponseWriter){
		"1 7 [] <nil>":       func(w http.ResponseWriter) { io.WriteString(w, `{"usage":{"input_tokens":7}}`) },
		"0 0 [] <nil>":       func(w http.ResponseWriter) { w.WriteHeader(http.StatusTooManyRequests) },
		"1 100 [size] <nil>": func(http.ResponseWriter) { panic(http.ErrAbortHandler) },
	} {
		p := billedProxy(t, `{"budget":{"tokensPerDay":50}}`)
		atArrival := make(chan string, 1)
		provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			atArrival <- fmt.Sprint(logged(p), " limited: ", p.meter.Check("ada") != nil)
			answer(w)
		}))
		post(p, provider.URL, "")
		provider.Close()
		if got := <-atArrival; got != "1 100 [size] <nil> limited: false" {
			t.Errorf("a proxy that was killed then would have left %s", got)
		}
		if got := logged(p); got != wanted {
			t.Errorf("the log has %s, not %s", got, wanted)
		}
	}
}

func TestARequestThatWasNeverSentIsNotCounted(t *testing.T) {
	p := billedProxy(t, "{}")
	provider := httptest.NewServer(nil)
	provider.Close()
	if answer := post(p, provider.URL, ""); answer.Code != http.StatusBadGateway || logged(p) != "0 0 [] <nil>" {
		t.Errorf("got %d, and the log has %s", answer.Code, logged(p))
	}
}

func TestACapInMoneyMissesNothingInSilence(t *testing.T) {
	p := billedProxy(t, `{"budget":{"usdPerDay":50}}`)
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		io.WriteString(w, `{"output":[{"type":"web_search_call"},{"type":"code_interpreter_call"}],"usage":{"output_tokens":1000}}`)
	}))
	defer provider.Close()
	if answer := post(p, provider.URL, `,"service_tier":"ultrafast"`); !strings.Contains(answer.Body.String(), "the price of gpt-5.1+ultrafast is unknown") {
		t.Errorf("a tier without a price got %s", answer.Body)
	}
	post(p, provider.URL, `,"service_tier":"priority"`)
	total, _ := usage.Sum(p.Workspace, time.Time{}, func(usage.Record) bool { return true })
	if total.Cost() != "$0.03 + unknown" {
		t.Errorf("it cost %s", total.Cost())
	}
	if notices, _ := os.ReadFile(p.Workspace.Path("store", "budget-notices.json")); !strings.Contains(string(notices), "code_interpreter calls") {
		t.Errorf("the operator was told %s", notices)
	}
}
