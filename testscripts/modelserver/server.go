package modelserver

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"termlings/lib/sys/disk"
)

// A Server is an http.Handler. Its zero value works.
type Server struct {
	Dir    string // for the script and the logs; optional
	Window int    // in tokens of four bytes; 0 for no limit
	Key    string // if set, the only key accepted
	Quirks string // with commas between them

	mu       sync.Mutex
	requests []Request
	serial   int
	issued   map[string]issue // by call id
	attempts map[string]int   // failures played, by reply
	used     []string         // the replies of DIR/script that were given
	cached   map[string]int   // the size of the last prompt, by system text
}

// A Request is what was asked, in the same form for every wire.
type Request struct {
	Wire     string          `json:"wire"`
	Model    string          `json:"model"`
	Effort   string          `json:"effort"`
	System   string          `json:"system"`
	Tools    []string        `json:"tools"`
	User     string          `json:"user"`    // user text since the model last spoke
	Results  []string        `json:"results"` // tool results since then
	History  []string        `json:"history"` // every message, as "ROLE: TEXT"
	Images   int             `json:"images"`
	Tokens   int             `json:"tokens"`
	Rejected string          `json:"rejected,omitempty"`
	Body     json.RawMessage `json:"body"`
	Header   http.Header     `json:"header"`

	turns  []turn
	shell  string // the tool that RUN calls
	cached int
}

// A turn is one message, or one tool result.
type turn struct {
	role   string // user, assistant or tool
	text   string
	images int
	calls  []string // ids
	answer string   // the id that a result answers
}

// An issue is what came with a tool call, and so has to come back with it.
type issue struct{ model, reasoning, prefix string }

// A wire is one protocol, for the length of one request.
type wire interface {
	parse(r *Request) error
	stream(out *events, r *Request, reply reply)
	errorBody(f *failure) any
	overflow(tokens, window int) *failure
}

// A failure is an HTTP error.
type failure struct {
	status        int
	code, message string
	retry         bool
}

func (f *failure) Error() string { return f.message }

func invalid(format string, args ...any) error {
	return &failure{status: 400, message: fmt.Sprintf(format, args...)}
}

type object = map[string]any

// Requests returns the requests so far.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

func (s *Server) quirk(name string) bool { return slices.Contains(strings.Split(s.Quirks, ","), name) }

func (s *Server) ServeHTTP(w http.ResponseWriter, h *http.Request) {
	body, _ := io.ReadAll(h.Body)
	r := &Request{Body: body, Header: h.Header}
	protocol := s.route(h, r)
	keys := []string{strings.TrimPrefix(h.Header.Get("Authorization"), "Bearer "), h.Header.Get("X-Api-Key"), h.Header.Get("X-Goog-Api-Key")}
	switch {
	case s.Key != "" && !slices.Contains(keys, s.Key):
		refuse(w, protocol, &failure{status: 401, code: "invalid_api_key", message: "Incorrect API key provided: " + cmp.Or(keys...)})
	case h.Method == http.MethodGet:
		s.list(w, h, protocol)
	case r.Wire == "":
		http.NotFound(w, h)
	default:
		if reply, f := s.accept(protocol, r); f != nil {
			refuse(w, protocol, f)
		} else {
			w.Header().Set("Content-Type", "text/event-stream")
			protocol.stream(&events{server: s, w: w, done: h.Context().Done()}, r, reply)
		}
	}
}

// accept checks and logs a request, and chooses its reply.
func (s *Server) accept(protocol wire, r *Request) (reply, *failure) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.issued == nil {
		s.issued = map[string]issue{}
		s.attempts = map[string]int{}
		s.cached = map[string]int{}
	}
	err := protocol.parse(r)
	if err == nil {
		err = r.checkPairs()
	}
	r.summarise()
	if err != nil {
		r.Rejected = err.Error()
	}
	s.record(r)
	var f *failure
	switch {
	case errors.As(err, &f):
		return reply{}, f
	case err != nil:
		return reply{}, &failure{status: 400, message: err.Error()}
	case r.Model == "missing":
		return reply{}, &failure{status: 404, code: "model_not_found", message: "The model `missing` does not exist or you do not have access to it."}
	case s.Window > 0 && r.Tokens > s.Window && s.quirk("ollama"):
		r.Tokens = s.Window
	case s.Window > 0 && r.Tokens > s.Window:
		return reply{}, protocol.overflow(r.Tokens, s.Window)
	}
	r.cached = min(s.cached[r.System], r.Tokens)
	s.cached[r.System] = r.Tokens
	return s.choose(protocol, r)
}

// checkPairs wants each call answered once, before anything else is said.
func (r *Request) checkPairs() error {
	if r.Model == "" || len(r.turns) == 0 {
		return invalid("a model and at least one message are required")
	}
	var open []string
	for _, t := range append(slices.Clone(r.turns), turn{role: "user"}) {
		if i := slices.Index(open, t.answer); t.role == "tool" && i >= 0 {
			open = slices.Delete(open, i, i+1)
		} else if t.role == "tool" {
			return invalid("the tool result %q answers no call of the preceding message", t.answer)
		} else if len(open) > 0 {
			return invalid("these tool calls have no result immediately after: %s", strings.Join(open, ", "))
		} else {
			open = slices.Clone(t.calls)
		}
	}
	return nil
}

func (r *Request) summarise() {
	var user []string
	for _, t := range r.turns {
		r.History = append(r.History, t.role+": "+t.text)
		r.Images += t.images
		switch t.role {
		case "assistant":
			user, r.Results = nil, nil
		case "tool":
			r.Results = append(r.Results, t.text)
		default:
			user = append(user, t.text)
		}
	}
	r.User = strings.Join(user, "\n")
	r.Tokens = len(r.Body) / 4
}

func (r *Request) offer(name string, schema json.RawMessage) error {
	var parsed struct {
		Type       string
		Properties map[string]json.RawMessage
	}
	if !isName(name) || len(name) > 64 || slices.Contains(r.Tools, name) {
		return invalid("tool names must be unique and match ^[a-zA-Z0-9_-]{1,64}$: %q", name)
	}
	if json.Unmarshal(schema, &parsed) != nil || parsed.Type != "object" {
		return invalid("the schema of tool %q must have type \"object\"", name)
	}
	r.Tools = append(r.Tools, name)
	if r.shell == "" && parsed.Properties["command"] != nil {
		r.shell = name
	}
	return nil
}

func isName(s string) bool {
	return s != "" && strings.Trim(s, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-") == ""
}

func (s *Server) record(r *Request) {
	if !json.Valid(r.Body) {
		r.Body = nil
	}
	s.requests = append(s.requests, *r)
	if s.Dir == "" {
		return
	}
	err := disk.WriteJSON(filepath.Join(s.Dir, "last.json"), r, disk.Disposable)
	if r.Rejected != "" {
		err = errors.Join(err, disk.Append(filepath.Join(s.Dir, "rejected"), r.Rejected))
	}
	if err = errors.Join(err, disk.Append(filepath.Join(s.Dir, "requests.jsonl"), r)); err != nil {
		log.Print(err)
	}
}

func (s *Server) remember(callID string, with issue) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.issued[callID] = with
}

func refuse(w http.ResponseWriter, protocol wire, f *failure) {
	if f.retry {
		w.Header().Set("Retry-After-Ms", "1")
	}
	writeJSON(w, f.status, protocol.errorBody(f))
}

func writeJSON(w http.ResponseWriter, status int, v any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	json.NewEncoder(w).Encode(v)
}

// sign returns a signature that holds for exactly these values.
func sign(values ...any) string {
	data, _ := json.Marshal(values)
	sum := sha256.Sum256(data)
	return base64.StdEncoding.EncodeToString(sum[:12])
}

// content is a string or a list of parts, as OpenAI's two wires have it.
type content struct {
	text   string
	images int
	set    bool
}

func (c *content) UnmarshalJSON(data []byte) error {
	c.set = string(data) != "null"
	if json.Unmarshal(data, &c.text) == nil {
		return nil
	}
	var parts []struct {
		Type, Text string
		Image      json.RawMessage `json:"image_url"`
	}
	err := json.Unmarshal(data, &parts)
	var texts []string
	for _, part := range parts {
		if !strings.Contains(part.Type, "image") {
			texts = append(texts, part.Text)
		} else {
			c.images++
			if !strings.Contains(string(part.Image), "data:image/") {
				return invalid("Invalid image URL")
			}
		}
	}
	c.text = strings.Join(texts, "\n")
	return err
}
