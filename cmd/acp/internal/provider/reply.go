package provider

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"termlings/cmd/acp/internal/model"
	"termlings/lib/proto/httpretry"
	"termlings/lib/proto/sse"
	"termlings/lib/sys/ids"
	"termlings/lib/sys/jsonx"
)

// Limits of one answer's stream. Events take many times the room of their text.
const (
	maxStream = 256 << 20
	maxText   = 16 << 20 // with thoughts and arguments
	maxBlocks = 10_000
)

// A reply gathers an answer as it streams.
type reply struct {
	origin model.Opaque
	emit   func(model.Delta)
	blocks []*block
	size   int // of their text
	usage  model.Usage
	tier   string
	stop   model.Stop // empty until the service has said that it is done

	endsWithDone bool // [DONE] says so too, as some servers give no finish reason
}

type kind int

const (
	textBlock kind = iota
	reasoningBlock
	callBlock
)

// A block is a part in the making.
type block struct {
	kind     kind
	text     strings.Builder // for a call, its arguments
	id, name string
	opaque   json.RawMessage
}

func (r *reply) add(k kind) *block {
	r.blocks = append(r.blocks, &block{kind: k})
	return r.blocks[len(r.blocks)-1]
}

func (r *reply) write(b *block, text string) {
	r.size += len(text)
	if r.size > maxText {
		return
	}
	b.text.WriteString(text)
	if text != "" && b.kind == textBlock {
		r.emit(model.Delta{Text: text})
	} else if text != "" && b.kind == reasoningBlock {
		r.emit(model.Delta{Reasoning: text})
	}
}

func (r *reply) finish() model.Reply {
	out := model.Reply{Message: model.Message{Role: model.RoleAssistant}, Usage: r.usage, Stop: r.stop, Tier: r.tier}
	var seen []string
	for i, b := range r.blocks {
		var opaque *model.Opaque
		if b.opaque != nil {
			opaque = &model.Opaque{Provider: r.origin.Provider, Model: r.origin.Model, Data: b.opaque}
		}
		text := b.text.String()
		part := model.Part{Text: text, Opaque: opaque}
		switch {
		case b.kind == callBlock:
			cut := r.stop == model.StopMaxOutput && !json.Valid([]byte(text)) && (text != "" || i == len(r.blocks)-1)
			if cut || b.name == "" || r.stop == model.StopRefusal {
				continue
			}
			if b.id == "" || slices.Contains(seen, b.id) {
				b.id = "call_" + ids.Hex(24)
			}
			seen = append(seen, b.id)
			part = model.Part{Call: &model.ToolCall{ID: b.id, Name: b.name, Arguments: text, Signature: opaque}}
		case text == "" && opaque == nil:
			continue
		case b.kind == reasoningBlock:
			part = model.Part{Reasoning: &model.Reasoning{Text: text, Opaque: opaque}}
		}
		out.Message.Parts = append(out.Message.Parts, part)
	}
	if len(seen) > 0 {
		out.Stop = model.StopToolCalls
	} else if out.Stop == model.StopToolCalls {
		out.Stop = model.StopEnd
	}
	return out
}

// errEnd is how a handler says that it has seen the stream's last event.
var errEnd = errors.New("end of the stream")

// readEvents calls handle for each event, decoded. An answer that ends before
// the reply has a stop is a fault that may pass.
func readEvents[E any](response *http.Response, r *reply, handle func(event *E, data []byte) error) error {
	var end tail
	limited := &io.LimitedReader{R: response.Body, N: maxStream}
	body := bufio.NewReader(io.TeeReader(limited, &end))
	if first, _ := body.Peek(1); len(first) == 1 && strings.Contains("{[<", string(first)) {
		data, _ := io.ReadAll(io.LimitReader(body, 1<<20))
		e := streamError(data)
		e.Message = "the answer is not an event stream: " + e.Message
		return e
	}
	for events := sse.NewReader(body); ; {
		next, err := events.Next()
		if err == nil {
			err = handleEvent(next, r, handle)
		}
		var failed *httpretry.Error
		switch {
		case len(r.blocks) > maxBlocks:
			return errTooManyParts()
		case r.size > maxText:
			return &httpretry.Error{Message: fmt.Sprintf("the answer's text is larger than the limit of %d MiB", maxText>>20)}
		case err == nil:
		case errors.As(err, &failed):
			return failed
		case err != errEnd && err != io.EOF && err != io.ErrUnexpectedEOF:
			return &httpretry.Error{Message: err.Error()}
		case r.stop == "" && limited.N == 0:
			return &httpretry.Error{Message: fmt.Sprintf("the answer is larger than the limit of %d MiB", maxStream>>20)}
		case r.stop == "":
			return end.reason()
		default:
			return nil
		}
	}
}

func errTooManyParts() error {
	return &httpretry.Error{Message: fmt.Sprintf("the answer has too many parts: the limit is %d", maxBlocks)}
}

// A tail keeps the end of a stream, where Gemini puts an error as bare JSON.
type tail []byte

func (t *tail) Write(p []byte) (int, error) {
	*t = append((*t)[max(len(*t)-8192, 0):], p...)
	return len(p), nil
}

func (t tail) reason() error {
	if i := bytes.LastIndex(t, []byte("\n{")); i >= 0 && json.Valid(t[i:]) {
		return streamError(t[i:])
	}
	return &httpretry.Error{Message: "the answer broke off", Retry: true}
}

func handleEvent[E any](next sse.Event, r *reply, handle func(*E, []byte) error) error {
	if strings.TrimSpace(string(next.Data)) == "[DONE]" {
		if r.stop == "" && len(r.blocks) > 0 && r.endsWithDone {
			r.stop = model.StopEnd
		}
		return errEnd
	}
	if next.Name == "error" {
		return streamError(next.Data)
	}
	if err := jsonx.Check(next.Data); err != nil {
		return &httpretry.Error{Message: err.Error()}
	}
	var event E
	var mismatch *json.UnmarshalTypeError // an unknown variant may use a field in another way
	if err := json.Unmarshal(next.Data, &event); err == nil || errors.As(err, &mismatch) {
		return handle(&event, next.Data)
	}
	if next.Name == "ping" {
		return nil
	}
	return &httpretry.Error{Message: "the answer holds an event that is not JSON", Retry: true}
}

func isSet(raw json.RawMessage) bool { return len(raw) > 0 && string(raw) != "null" }
