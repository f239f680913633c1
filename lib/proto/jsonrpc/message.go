package jsonrpc

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/jsonx"
	"termlings/lib/sys/text"
)

// The error codes of JSON-RPC, and the one that ACP and LSP add for a request
// that was cancelled.
const (
	CodeParse          = -32700
	CodeInvalidRequest = -32600
	CodeNoMethod       = -32601
	CodeInvalidParams  = -32602
	CodeInternal       = -32603
	CodeCancelled      = -32800
)

// An Error is the failure of one request.
type Error struct {
	Code    int             `json:"code"`
	Message string          `json:"message"`
	Data    json.RawMessage `json:"data,omitempty"`
}

func (e *Error) Error() string { return e.Message }

// WithCode returns err as a handler's error with that code. Its hint is kept.
func WithCode(code int, err error) *Error {
	message := err.Error()
	if hint := diag.HintOf(err); hint != "" {
		message += hintMark + hint
	}
	return &Error{Code: code, Message: text.Line(message)}
}

// hintMark joins a hint to a message, which is all that most peers display.
const hintMark = "; hint: "

// Errorf returns an error with that code.
func Errorf(code int, format string, args ...any) *Error {
	return WithCode(code, fmt.Errorf(format, args...))
}

// CodeOf returns the code of the [Error] that err wraps, or 0.
func CodeOf(err error) int {
	if e := (*Error)(nil); errors.As(err, &e) {
		return e.Code
	}
	return 0
}

func asError(err error) *Error {
	if e := (*Error)(nil); errors.As(err, &e) {
		return e
	}
	if errors.Is(err, context.Canceled) {
		return Errorf(CodeCancelled, "the request was cancelled")
	}
	return WithCode(CodeInternal, err)
}

type message struct {
	Version string          `json:"jsonrpc"`
	ID      json.RawMessage `json:"id,omitempty"`
	Method  string          `json:"method,omitempty"`
	Params  json.RawMessage `json:"params,omitempty"`
	Result  json.RawMessage `json:"result,omitempty"`
	Error   *Error          `json:"error,omitempty"`
}

// outgoing is a message whose payload is yet to be encoded.
type outgoing struct {
	Version string          `json:"jsonrpc"`
	ID      json.RawMessage `json:"id,omitempty"`
	Method  string          `json:"method,omitempty"`
	Params  any             `json:"params,omitempty"`
	Result  any             `json:"result,omitempty"`
	Error   *Error          `json:"error,omitempty"`
}

// parse returns a message, or with what it could learn of the id, its fault.
func parse(data []byte) (message, *Error) {
	var m message
	err := jsonx.Unmarshal(data, &m)
	if err != nil && !json.Valid(data) {
		return m, Errorf(CodeParse, "%v", err)
	} else if err != nil {
		var addressed struct{ ID json.RawMessage }
		jsonx.Unmarshal(data, &addressed)
		m.ID = addressed.ID
	}
	if len(m.ID) > 0 && (m.ID[0] == '{' || m.ID[0] == '[' || m.ID[0] == 't' || m.ID[0] == 'f') {
		return message{}, Errorf(CodeInvalidRequest, "an id is a string or a number")
	}
	switch {
	case err != nil:
		return m, Errorf(CodeInvalidRequest, "not a JSON-RPC message: %v", err)
	case m.isResponse():
	case m.Version != "2.0" || m.Method == "":
		return m, Errorf(CodeInvalidRequest, `a request needs "jsonrpc": "2.0" and a method`)
	}
	return m, nil
}

func (m *message) isResponse() bool { return m.Method == "" && (m.Result != nil || m.Error != nil) }
