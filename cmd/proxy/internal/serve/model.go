package serve

import (
	"bytes"
	"cmp"
	"context"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"

	"termlings/cmd/proxy/internal/meter"
	"termlings/lib/model/prices"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/hosts"
	"termlings/lib/sys/jsonx"
	"termlings/lib/team/runtimes"
)

// keyHeaders are those in which the four wires carry a key.
var keyHeaders = []string{"Authorization", "X-Api-Key", "X-Goog-Api-Key", "Api-Key"}

// endpointOf returns the endpoint whose stand-in key a request to the proxy itself has.
func (p *proxy) endpointOf(r *http.Request) (endpoint runtimes.Endpoint, found bool) {
	if address, _ := hosts.ParseAddress(r.Host, 80); !address.IsLoopback() {
		return endpoint, false
	}
	offered := []string{r.URL.Query().Get("key")}
	for _, name := range keyHeaders {
		offered = append(offered, strings.TrimPrefix(r.Header.Get(name), "Bearer "))
	}
	for _, endpoint := range p.Runtime.Endpoints {
		if slices.ContainsFunc(offered, func(key string) bool { return subtle.ConstantTimeCompare([]byte(key), []byte(endpoint.StandIn)) == 1 }) {
			return endpoint, true
		}
	}
	return endpoint, false
}

// The calls that get the key, as METHOD and the path below the provider's address. Files,
// batches, fine-tuning and keys of their own would spend or leak past the meter.
const (
	version   = `(?:/v1|/v1beta|/v1alpha)?`
	modelName = `[\w.:@/-]+`
)

var (
	billedCall = regexp.MustCompile(`^POST ` + version + `/(?:messages|responses|responses/compact|chat/completions|embeddings|models/([\w.-]+):(?:generateContent|streamGenerateContent))$`)
	freeCall   = regexp.MustCompile(`^(?:POST ` + version + `/(?:messages/count_tokens|responses/input_tokens|models/[\w.-]+:countTokens|api/show)|` +
		`GET ` + version + `/(?:models(?:/` + modelName + `)?|api/(?:ps|tags|version)|props))$`)
)

// A modelCall is one request to an endpoint.
type modelCall struct {
	endpoint runtimes.Endpoint
	target   *url.URL
	billed   bool
	model    string
	body     []byte
	asked    meter.Request
}

// mostRequest is twice what any provider is known to take.
const mostRequest = 200 << 20

func readCall(r *http.Request, endpoint runtimes.Endpoint) (c modelCall, err error) {
	c.endpoint = endpoint
	if c.target, err = url.Parse(endpoint.BaseURL); err != nil {
		return c, errors.New("the model's address is not valid")
	}
	root := strings.TrimSuffix(strings.TrimSuffix(strings.TrimSuffix(c.target.Path, "/"), "/v1"), "/v1beta")
	below, isBelow := strings.CutPrefix(r.URL.Path, root)
	billed := billedCall.FindStringSubmatch(r.Method + " " + below)
	if !isBelow || path.Clean(r.URL.Path) != r.URL.Path || billed == nil && !freeCall.MatchString(r.Method+" "+below) {
		return c, fmt.Errorf("the key is for model calls only, and %s %s is none", r.Method, r.URL.EscapedPath())
	}
	query := r.URL.Query()
	maps.Copy(query, c.target.Query())
	c.target.Path = r.URL.Path
	c.target.RawPath = ""
	c.target.RawQuery = query.Encode()
	body := bytes.NewBuffer(make([]byte, 0, min(max(r.ContentLength, 0), mostRequest)+bytes.MinRead))
	if _, err := body.ReadFrom(http.MaxBytesReader(nil, r.Body, mostRequest)); err != nil {
		return c, fmt.Errorf("read the request: %w", err)
	}
	c.body = body.Bytes()
	if strings.HasSuffix(below, "/responses") && asksForBackground(c.body) {
		return c, errors.New(`a response in the background cannot be metered; leave out "background"`)
	}
	if c.billed = billed != nil; c.billed {
		c.model = cmp.Or(billed[1], modelIn(c.body), "unnamed")
		c.asked = meter.ReadRequest(c.body)
	}
	return c, nil
}

// asksForBackground finds a request that the provider goes on with, and bills, after its answer.
func asksForBackground(body []byte) bool {
	var request struct{ Background bool }
	if bytes.Contains(body, []byte(`"background"`)) { // decoding each body would delay its answer
		json.Unmarshal(body, &request)
	}
	return request.Background
}

// modelIn stops at the model's name, which most programs send first.
func modelIn(body []byte) (model string) {
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.Token()
	for decoder.More() {
		if key, err := decoder.Token(); err != nil {
			break
		} else if key == "model" {
			decoder.Decode(&model)
			break
		}
		if decoder.Decode(new(json.RawMessage)) != nil {
			break
		}
	}
	return model
}

func (p *proxy) callModel(w http.ResponseWriter, r *http.Request, endpoint runtimes.Endpoint) {
	p.calls.Add(1)
	defer p.calls.Done()
	if r.Header.Get("Upgrade") != "" { // which makes Codex fall back on plain requests
		refuseModelCall(w, http.StatusUpgradeRequired, "invalid_request_error", "the proxy meters no WebSocket")
		return
	}
	call, err := readCall(r, endpoint)
	if err != nil {
		refuseModelCall(w, http.StatusForbidden, "permission_error", err.Error())
		return
	}
	bill := p.newBill(call)
	if err := p.checkBudget(call); err != nil {
		refuseModelCall(w, http.StatusPaymentRequired, "billing_error", strings.TrimSuffix(err.Error()+"; "+diag.HintOf(err), "; "))
		return
	}
	key, err := p.keys.of(r.Context(), endpoint)
	if err != nil {
		refuseModelCall(w, http.StatusUnauthorized, "authentication_error", err.Error())
		return
	}
	bill.open()
	var sent atomic.Bool
	trace := &httptrace.ClientTrace{WroteHeaders: func() { sent.Store(true) }}
	response, err := p.models.RoundTrip(call.request(httptrace.WithClientTrace(r.Context(), trace), r, key))
	address := hosts.InText(endpoint.BaseURL)[0]
	if err != nil {
		if sent.Load() { // the provider may bill what was given up, or broke off
			bill.close(meter.Reading{})
		} else {
			bill.void()
		}
		if r.Context().Err() == nil {
			refuseModelCall(w, http.StatusBadGateway, "api_error", strings.TrimPrefix(p.record(address, "", err), "termlings: "))
		}
		return
	}
	defer response.Body.Close()
	defer p.record(address, "its model", nil)
	maps.Copy(w.Header(), response.Header)
	dropHopHeaders(w.Header())
	if response.StatusCode != http.StatusOK {
		bill.void()
		p.passFailure(w, response, endpoint, key)
		return
	}
	reading, err := meter.Copy(flushing{w}, response.Body, response.ContentLength, bill.note)
	bill.close(reading)
	if err != nil {
		panic(http.ErrAbortHandler) // so that a cut answer does not look whole
	}
}

func (p *proxy) checkBudget(call modelCall) error {
	if !call.billed {
		return nil
	}
	if err := p.unlogged.write(p.Workspace); err != nil && p.meter.IsCapped(p.Agent) {
		return fmt.Errorf("the budget cannot be held, since usage cannot be logged: %w", err)
	}
	if limit := p.meter.Check(p.Agent); limit != nil {
		return limit
	}
	return p.meter.CheckModel(p.Agent, prices.Name(call.model, call.asked.Tier()))
}

// request returns the call as the provider is to get it.
func (c modelCall) request(ctx context.Context, r *http.Request, key string) *http.Request {
	out, _ := http.NewRequestWithContext(ctx, r.Method, c.target.String(), bytes.NewReader(c.body)) // the address has been parsed
	out.Header = r.Header.Clone()
	dropHopHeaders(out.Header)
	out.Header.Del("Accept-Encoding") // or the meter could not read the answer
	carriers := c.endpoint.KeyHeaders
	for _, name := range keyHeaders {
		if len(c.endpoint.KeyHeaders) == 0 && strings.HasSuffix(out.Header.Get(name), c.endpoint.StandIn) {
			carriers = append(carriers, name)
		}
		out.Header.Del(name)
	}
	if query := out.URL.Query(); query.Get("key") == c.endpoint.StandIn {
		query.Del("key")
		out.URL.RawQuery = query.Encode()
		carriers = append(slices.Clip(carriers), "X-Goog-Api-Key")
	}
	for _, name := range carriers {
		switch {
		case key == "":
		case name == "Authorization":
			out.Header.Set(name, "Bearer "+key)
		default:
			out.Header.Set(name, key)
		}
	}
	if password, _ := c.target.User.Password(); c.target.User != nil && out.Header.Get("Authorization") == "" {
		out.SetBasicAuth(c.target.User.Username(), password)
	}
	for name, value := range c.endpoint.Headers {
		out.Header.Set(name, value)
	}
	return out
}

func dropHopHeaders(header http.Header) {
	for name := range strings.FieldsSeq("Connection Keep-Alive Proxy-Authorization Proxy-Connection Te Trailer Transfer-Encoding Upgrade Expect") {
		header.Del(name)
	}
}

// passFailure passes on an error, which may quote the key.
func (p *proxy) passFailure(w http.ResponseWriter, response *http.Response, endpoint runtimes.Endpoint, key string) {
	const mostBytes, shortestSecret = 1 << 20, 8
	if response.StatusCode == http.StatusUnauthorized {
		p.keys.forget()
	}
	body, _ := io.ReadAll(io.LimitReader(response.Body, mostBytes))
	for _, secret := range slices.AppendSeq([]string{key}, maps.Values(endpoint.Headers)) {
		if secret = strings.TrimPrefix(secret, "Bearer "); len(secret) >= shortestSecret {
			body = bytes.ReplaceAll(body, []byte(secret), []byte("[the key]"))
		}
	}
	w.Header().Del("Content-Length")
	w.WriteHeader(response.StatusCode)
	w.Write(body)
}

// refuseModelCall answers in a shape that the programs of all four wires show.
func refuseModelCall(w http.ResponseWriter, status int, kind, message string) {
	w.Header().Set("Content-Type", "application/json")
	if status < 500 {
		w.Header().Set("X-Should-Retry", "false")
	}
	w.WriteHeader(status)
	fmt.Fprintf(w, `{"type":"error","error":{"type":%q,"message":%s}}`, kind, jsonx.Quote("termlings: "+message))
}

// flushing sends each write at once.
type flushing struct{ http.ResponseWriter }

func (f flushing) Write(p []byte) (int, error) {
	n, err := f.ResponseWriter.Write(p)
	return n, cmp.Or(err, http.NewResponseController(f.ResponseWriter).Flush())
}
