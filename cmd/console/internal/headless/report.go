package headless

import (
	"context"
	"encoding/json"
	"strings"
	"sync"

	"termlings/cmd/console/internal/schema"
	"termlings/lib/proto/acp"
	"termlings/lib/sys/cli"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/jsonx"
	"termlings/lib/sys/text"
)

// A result is the object of -format json, and the last line of jsonl.
type result struct {
	Type         string          `json:"type,omitempty"`
	SessionID    string          `json:"session_id"`
	Output       string          `json:"output"`
	Structured   json.RawMessage `json:"structured_output,omitempty"`
	PromptTokens int             `json:"prompt_tokens,omitempty"`
	Resumed      bool            `json:"resumed"`
	ForkedFrom   string          `json:"forked_from,omitempty"`
	StopReason   string          `json:"stop_reason,omitempty"`
	Usage        *acp.TurnUsage  `json:"usage,omitempty"`
	Error        string          `json:"error,omitempty"`
	Hint         string          `json:"hint,omitempty"`
}

// An event is any other line of jsonl.
type event struct {
	Type      string          `json:"type"` // session, update or refused
	SessionID string          `json:"session_id"`
	Resumed   *bool           `json:"resumed,omitempty"`
	Update    json.RawMessage `json:"update,omitempty"`
	Call      *acp.ToolCall   `json:"tool_call,omitempty"`
}

// A report follows a turn, and prints it in one format.
type report struct {
	call    *cli.Call
	format  string
	verbose bool
	schema  *schema.Schema // nil for an answer in words
	result  result

	mu        sync.Mutex
	begun     bool
	early     []event // those that came before the session's own line
	message   strings.Builder
	messageID string
}

func (r *report) printLine(v any) error {
	line, err := jsonx.Marshal(v)
	if err != nil {
		return err
	}
	r.call.Write(append(line, '\n'))
	return r.call.Flush()
}

func (r *report) stream(e event) {
	if r.format == "jsonl" && r.begun {
		r.printLine(e) // a lasting failure shows again at the end
	} else if r.format == "jsonl" {
		r.early = append(r.early, e)
	}
}

func (r *report) begin(session acp.SessionResponse, named bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.begun = true
	r.result.SessionID = session.SessionID
	r.result.Resumed = session.Meta.Resumed
	if named && session.Meta.Resumed {
		diag.Notef("continuing session %s", session.SessionID)
	} else if named {
		diag.Notef("started session %s", session.SessionID)
	}
	r.stream(event{Type: "session", SessionID: session.SessionID, Resumed: &session.Meta.Resumed})
	for _, e := range r.early {
		r.stream(e)
	}
}

func (r *report) update(n acp.Notification) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.stream(event{Type: "update", SessionID: n.SessionID, Update: n.Update})
	switch update := n.Decode().(type) {
	case acp.AgentChunk:
		if update.MessageID != r.messageID {
			r.endMessage()
		}
		r.messageID = update.MessageID
		r.message.WriteString(update.Content.Text)
	case acp.ToolCall:
		r.endMessage()
		if r.verbose {
			diag.Notef("%s", brief(update.Title))
		}
	case acp.Notice:
		if update.Severity == "info" {
			diag.Notef("%s", update.Title)
		} else {
			diag.Warnf("%s", update.Title)
		}
	}
}

func brief(title string) string { return text.Cut(text.Line(title), 160) }

// endMessage makes the message so far the answer, unless it is blank.
func (r *report) endMessage() {
	if message := r.message.String(); strings.TrimSpace(message) != "" {
		r.result.Output = strings.TrimRight(strings.TrimLeft(message, "\r\n"), " \t\r\n")
	}
	r.message.Reset()
}

// refuse answers a question that nobody is there to see.
func (r *report) refuse(_ context.Context, request acp.PermissionRequest) acp.PermissionResponse {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.stream(event{Type: "refused", SessionID: request.SessionID, Call: &request.Call})
	diag.Notef("refused, as nobody is here to approve it: %s", brief(request.Call.Title))
	response := request.Answer(acp.RejectOnce)
	response.Meta.Reason = "this run is unattended, so nobody can approve anything. Do what you can without approval, and say in your answer what is left."
	return response
}

func (r *report) finish(failure error) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.endMessage()
	if r.format == "text" && r.schema != nil { // what a program reads fits, or is not there
		if failure != nil {
			return failure
		}
		return r.printLine(r.result.Structured)
	}
	if r.format == "text" {
		if r.result.Output != "" {
			r.call.Printf("%s\n", r.result.Output)
		}
		return failure
	}
	if r.format == "jsonl" {
		r.result.Type = "result"
	}
	if r.result.Usage != nil {
		r.result.PromptTokens = r.result.Usage.LastInput
	}
	if failure != nil {
		r.result.Error = failure.Error()
		r.result.Hint = diag.HintOf(failure)
	}
	printErr := r.printLine(r.result)
	if failure == nil {
		return printErr
	}
	return failure
}
