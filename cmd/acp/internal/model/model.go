// Package model is what the agent loop and the providers say to each other:
// conversations, tools and replies in a form that belongs to no vendor.
package model

import (
	"context"
	"encoding/json"
	"errors"

	"termlings/lib/model/conversation"
)

// A Client talks to one model. Several goroutines may use it at once.
type Client interface {
	// Stream sends the request, calls emit for each piece of the reply as it
	// arrives, and returns the whole reply. It calls emit from one goroutine
	// at a time, never after it returns, and does not change the request.
	// A reply holds only complete tool calls, each with an id. After an
	// error, cancellation included, the reply is not to be used.
	Stream(ctx context.Context, req Request, emit func(Delta)) (Reply, error)
}

// ErrContextOverflow is wrapped by the error for a request that does not fit
// the model's context window, or that was refused in words which could mean so.
var ErrContextOverflow = errors.New("the conversation does not fit the model's context window")

// A Request asks for the next assistant message. Every tool call in Messages
// has exactly one result, in the Tool messages that directly follow it.
// Messages of one role may follow each other.
type Request struct {
	System    string    `json:"system,omitempty"`
	Messages  []Message `json:"messages"`
	Tools     []Tool    `json:"tools,omitempty"`
	Effort    string    `json:"effort,omitempty"`    // reasoning effort; empty for the model's default
	MaxOutput int       `json:"maxOutput,omitempty"` // in tokens; 0 for the model's default
	CacheKey  string    `json:"cacheKey,omitempty"`  // the same for requests that share a prefix
}

// A Tool is something that the model may call.
type Tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Schema      json.RawMessage `json:"schema"` // JSON Schema of the arguments
	// Foreign is set if another program wrote Schema, so that a service may refuse it.
	Foreign bool `json:"foreign,omitempty"`
}

// A Delta is a piece of a reply on its way. One field is set.
type Delta struct {
	Text      string `json:"text,omitempty"`
	Reasoning string `json:"reasoning,omitempty"`
	// Retry says, for a person, why the request is being sent again. The
	// deltas before it are void.
	Retry string `json:"retry,omitempty"`
}

// A Reply is the model's whole answer to a request.
type Reply struct {
	Message Message `json:"message"`
	Usage   Usage   `json:"usage"`
	Stop    Stop    `json:"stop"`
	// Tier is the one that served it, as the price table names it. An account can have its own default.
	Tier string `json:"tier,omitempty"`
}

// Stop says why a reply ended.
type Stop string

const (
	StopEnd       Stop = "end"        // the model has finished
	StopToolCalls Stop = "tool_calls" // it waits for results
	StopMaxOutput Stop = "max_output" // it was cut off
	StopRefusal   Stop = "refusal"    // it, or a filter, declined
	StopPaused    Stop = "paused"     // it goes on if its message is sent back
)

// The conversation's own types, which session logs share.
type (
	Role       = conversation.Role
	Message    = conversation.Message
	Part       = conversation.Part
	Image      = conversation.Image
	Reasoning  = conversation.Reasoning
	Opaque     = conversation.Opaque
	ToolCall   = conversation.ToolCall
	ToolResult = conversation.ToolResult
	Usage      = conversation.Usage
)

const (
	RoleUser      = conversation.RoleUser
	RoleAssistant = conversation.RoleAssistant
	RoleTool      = conversation.RoleTool
)

// UserText returns a message from the user that holds only text.
func UserText(text string) Message { return conversation.UserText(text) }
