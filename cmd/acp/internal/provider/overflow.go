package provider

import (
	"fmt"
	"slices"

	"termlings/cmd/acp/internal/model"
	"termlings/lib/model/conversation"
	"termlings/lib/proto/httpretry"
	"termlings/lib/sys/diag"
)

// isOverflow reports a refusal that says, in a wording that we know, that the
// request is too long.
func isOverflow(e *httpretry.Error) bool {
	if outOfCredit(e) {
		return false
	}
	if mentions(e, "request too large for") { // larger than a whole minute's allowance, so no wait helps
		return true
	}
	if isRateLimit(e) {
		return false
	}
	return e.Status == 413 || mentions(e, "input token count", "prompt token count") && mentions(e, "exceeds") || mentions(e,
		"context_length_exceeded", "exceeds the context window", "prompt is too long", "prompt too long", "request_too_large",
		"maximum context length", "exceed_context_size_error", "exceeds the available context size", "exceed context limit",
		"maximum prompt length", "exceeded model token limit", "greater than the context length", "reduce the length of the messages",
		"maximum allowed input length", "longer than the model's context length", "input is too long", "context window exceed",
		"range of input length", "prompt exceeds max length")
}

// mayBeOverflow reports a refusal that a full context could explain: it speaks of
// size, or it names no other cause and the request is large.
func (a *attempt) mayBeOverflow(e *httpretry.Error) bool {
	inStream := e.Status == 0 && len(e.Body) > 0
	if isRateLimit(e) || !inStream && !slices.Contains([]int{400, 422, 500}, e.Status) {
		return false
	}
	ofInput := mentions(e, "context", "prompt", "input token", "input length", "上下文", "输入")
	if mentions(e, "schema", "'tools", "tools[", "tools.", "policy", "safety", "moderation", "filter") ||
		!ofInput && mentions(e, "max_tokens", "max_output", "max_completion") {
		return false
	}
	excess := mentions(e, "too long", "too large", "too big", "too many", "exceed", "longer than", "larger than", "overflow", "not fit", "maximum", "超")
	if excess && !mentions(e, "deadline") && (ofInput || mentions(e, "token", "length", "input", "message", "payload", "size", "长")) {
		return true
	}
	const sizeable = 8000 // some services refuse with no word at all
	tokens := len(a.req.System)/4 + conversation.Tokens(a.req.Messages...)
	return !e.Retry && (tokens > a.ContextWindow/2 || len(e.Body) == 0 && tokens > sizeable)
}

// A suspectedOverflow makes the loop compact, and keeps the service's own words
// for the case that this does not help.
type suspectedOverflow struct{ error }

func (s suspectedOverflow) Unwrap() []error { return []error{s.error, model.ErrContextOverflow} }

// failure returns the error for a refusal that no other form of the request avoids.
func (a *attempt) failure(e *httpretry.Error) error {
	if isOverflow(e) {
		return diag.Hint(fmt.Errorf("%w: %w", model.ErrContextOverflow, e), "use /compact, or start a new session")
	}
	explained := a.explain(e)
	if (e.Retry || diag.HintOf(explained) == "") && a.mayBeOverflow(e) {
		return diag.Hint(suspectedOverflow{e}, "if the conversation is too long for the model, use /compact, or start a new session")
	}
	return explained
}
