// Runtime-model stands in for the models behind Claude Code and Codex.
//
//	runtime-model DIR [ADDRESS]
//
// It listens on loopback, writes its address to DIR/url, and speaks just enough
// of Anthropic's Messages and OpenAI's Responses. Requests without tools, which
// ask for a title, are answered and not logged. The rest go to these files, where
// RUNTIME is claude or codex:
//
//	RUNTIME.user      appended: user text since the model last spoke
//	RUNTIME.results   appended: tool results since then
//	RUNTIME.system    replaced: the system text of the latest request
//	RUNTIME.history   replaced: all of its user text
//	RUNTIME.json      replaced: its body
//	RUNTIME.requests  appended, last of all: a line for each request
//
// Each answer, a title's too, adds a line to DIR/tally: the runtime, the key that came,
// and the tokens of input, output, cache reads and cache writes that it reported.
// Each request, answered or not, adds a line to DIR/seen.
//
// While the file DIR/fault exists, each request with tools fails with the status in it.
// "limit SECONDS" there is a subscription's usage limit that ends at that Unix time.
// Each failure adds a line to DIR/refused.
//
// Lines of the new user text direct the answer, which is otherwise a short text:
//
//	RUN COMMAND   call the runtime's shell tool
//	ASK COMMAND   the same, in the way that opens a permission prompt
//	FAIL STATUS   fail, each time
//	HOLD FILE     do not answer until the file exists
//
// Once a user has said LOOP, every answer in that conversation calls the shell tool.
//
// While the file DIR/routine exists, any mail is answered with the command in it, again and
// again until that prints ROUTINE-OVER.
//
// At ADDRESS it also speaks TLS, with DIR/cert.pem and DIR/key.pem, to play a vendor.
//
// A POST to /token, as for a login's refresh, is answered with DIR/token.json.
package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// A request is what matters of either vendor's request.
type request struct {
	hasTools                       bool
	system, history, user, results []string
	// shell is the name of its shell tool, if that is not the vendor's.
	shell string
}

func (r *request) userSaid(text string) {
	r.history = append(r.history, text)
	r.user = append(r.user, text)
}

func (r *request) modelSpoke() { r.user, r.results = nil, nil }

// A call is one use of the shell tool.
type call struct {
	command string
	ask     bool
	tool    string
}

// A dialect is one vendor's wire format.
type dialect struct {
	runtime string
	parse   func(body []byte) (request, error)
	answer  func(w io.Writer, id string, calls []call, used tokens)
}

// tokens are what an answer reports. None is in two of them.
type tokens struct{ input, output, cacheRead, cacheWrite int }

const plainAnswer = "Noted by the stand-in."

var (
	dir     string
	logLock sync.Mutex
)

func main() {
	log.SetFlags(0)
	log.SetPrefix("runtime-model: ")
	if len(os.Args) < 2 {
		log.Fatal("usage: runtime-model DIR [ADDRESS]")
	}
	dir = os.Args[1]
	check(os.MkdirAll(dir, 0o777))
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(err)
	for path, d := range map[string]dialect{
		"POST /v1/messages":                 {"claude", parseMessages, answerMessages},
		"POST /v1/responses":                {"codex", parseResponses, answerResponses},
		"POST /backend-api/codex/responses": {"codex", parseResponses, answerResponses},
	} {
		http.Handle(path, d)
		for _, name := range []string{".user", ".results", ".requests"} {
			appendLines(d.runtime+name, nil)
		}
	}
	http.HandleFunc("POST /token", func(w http.ResponseWriter, _ *http.Request) {
		answer, _ := os.ReadFile(filepath.Join(dir, "token.json"))
		w.Header().Set("Content-Type", "application/json")
		w.Write(answer)
	})
	http.HandleFunc("GET /backend-api/wham/accounts/check", func(w http.ResponseWriter, r *http.Request) { // Codex asks where a login's calls go
		fmt.Fprintf(w, `{"accounts":[{"id":"a","workspace_backend_origin":"https://%s","account_routing_override":"NO_CONSTRAINT"}]}`, r.Host)
	})
	if len(os.Args) > 2 {
		vendor, err := net.Listen("tcp", os.Args[2])
		check(err)
		go func() {
			check(http.ServeTLS(vendor, nil, filepath.Join(dir, "cert.pem"), filepath.Join(dir, "key.pem")))
		}()
	}
	replace("url", "http://"+listener.Addr().String())
	log.Fatal(http.Serve(listener, nil))
}

func (d dialect) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	req, err := d.parse(body)
	if err != nil {
		log.Print(err)
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	id := fmt.Sprint(time.Now().UnixNano())
	appendLines("seen", []string{id})
	var calls []call
	if req.hasTools {
		d.record(id, req, body)
		calls = obey(r.Context(), strings.Join(req.user, "\n"))
		if slices.Contains(strings.Split(strings.Join(req.history, "\n"), "\n"), "LOOP") {
			calls = append(calls, call{command: "echo " + id})
		}
		calls = append(calls, routine(req, id)...)
		for i := range calls {
			calls[i].tool = req.shell
		}
		if fault := faultFor(req); fault != "" {
			appendLines("refused", []string{fault})
			fail(w, fault)
			return
		}
	}
	if r.Context().Err() != nil {
		return
	}
	used := tokens{input: len(body) % 997, output: 5 + len(calls), cacheRead: len(body) / 8, cacheWrite: len(req.user)}
	key := cmp.Or(r.Header.Get("X-Api-Key"), strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "), "none")
	appendLines("tally", []string{fmt.Sprintf("%s %s %d %d %d %d", d.runtime, key, used.input, used.output, used.cacheRead, used.cacheWrite)})
	w.Header().Set("Content-Type", "text/event-stream")
	if len(routine(req, id)) > 0 {
		w = &hesitant{ResponseWriter: w}
	}
	d.answer(w, id, calls, used)
}

// A hesitant answer pauses after its first event, so that a kill can cut it.
type hesitant struct {
	http.ResponseWriter
	writes int
}

func (h *hesitant) Write(p []byte) (int, error) {
	h.writes++
	if h.writes == 2 {
		http.NewResponseController(h.ResponseWriter).Flush()
		time.Sleep(300 * time.Millisecond)
	}
	return h.ResponseWriter.Write(p)
}

func routine(req request, id string) []call {
	command, err := os.ReadFile(filepath.Join(dir, "routine"))
	hasMail := strings.Contains(strings.Join(req.user, "\n"), "msg_")
	isOver := strings.Contains(strings.Join(req.results, "\n"), "ROUTINE-OVER")
	if err != nil || isOver && !hasMail {
		return nil
	}
	return []call{{command: strings.TrimSpace(string(command)) + " " + id}} // the id keeps it from looking like a loop
}

func faultFor(req request) string {
	for line := range strings.Lines(strings.Join(req.user, "\n")) {
		if status, fails := strings.CutPrefix(strings.TrimSpace(line), "FAIL "); fails {
			return status
		}
	}
	fault, _ := os.ReadFile(filepath.Join(dir, "fault"))
	return strings.TrimSpace(string(fault))
}

// fail answers in a shape that has what either vendor's program looks for.
func fail(w http.ResponseWriter, fault string) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("X-Should-Retry", "false")
	reset, isLimit := strings.CutPrefix(fault, "limit ")
	if !isLimit {
		status, err := strconv.Atoi(fault)
		check(err)
		w.WriteHeader(status)
		fmt.Fprintf(w, `{"type":"error","error":{"type":"api_error","message":"the stand-in answers %d"}}`, status)
		return
	}
	for name, value := range map[string]string{
		"Anthropic-Ratelimit-Unified-Status": "rejected", "Anthropic-Ratelimit-Unified-Reset": reset, "Anthropic-Ratelimit-Unified-Representative-Claim": "five_hour",
		"X-Codex-Primary-Used-Percent": "100", "X-Codex-Primary-Window-Minutes": "300", "X-Codex-Primary-Reset-At": reset,
	} {
		w.Header().Set(name, value)
	}
	w.WriteHeader(http.StatusTooManyRequests)
	fmt.Fprintf(w, `{"type":"error","error":{"type":"usage_limit_reached","message":"The usage limit has been reached","resets_at":%s}}`, reset)
}

func (d dialect) record(id string, req request, body []byte) {
	logLock.Lock()
	defer logLock.Unlock()
	replace(d.runtime+".json", string(body))
	replace(d.runtime+".system", strings.Join(req.system, "\n"))
	replace(d.runtime+".history", strings.Join(req.history, "\n"))
	appendLines(d.runtime+".user", req.user)
	appendLines(d.runtime+".results", req.results)
	appendLines(d.runtime+".requests", []string{id})
}

func obey(ctx context.Context, text string) (calls []call) {
	for line := range strings.Lines(text) {
		switch verb, rest, _ := strings.Cut(strings.TrimSpace(line), " "); verb {
		case "RUN", "ASK":
			calls = append(calls, call{command: rest, ask: verb == "ASK"})
		case "HOLD":
			for _, err := os.Stat(rest); err != nil && ctx.Err() == nil; _, err = os.Stat(rest) {
				time.Sleep(20 * time.Millisecond)
			}
		}
	}
	return calls
}

// event writes one server-sent event. Members is JSON without its braces.
func event(w io.Writer, kind, members string, args ...any) {
	if members != "" {
		members = "," + fmt.Sprintf(members, args...)
	}
	fmt.Fprintf(w, "event: %s\ndata: {\"type\":%q%s}\n\n", kind, kind, members)
}

func quote(s string) string {
	quoted, _ := json.Marshal(s)
	return string(quoted)
}

func replace(name, text string) {
	path := filepath.Join(dir, name)
	check(os.WriteFile(path+".new", []byte(text+"\n"), 0o666))
	check(os.Rename(path+".new", path))
}

func appendLines(name string, lines []string) {
	file, err := os.OpenFile(filepath.Join(dir, name), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	check(err)
	defer file.Close()
	if len(lines) > 0 {
		_, err = file.WriteString(strings.Join(lines, "\n") + "\n")
		check(err)
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
