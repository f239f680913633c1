// Package conversation is a conversation with a model, in a form that belongs to no
// vendor. Session logs store it, and providers translate it.
package conversation

import (
	"encoding/json"
	"math"
	"strings"
)

// Role says who a message is from.
type Role string

const (
	RoleUser      Role = "user"      // text and images
	RoleAssistant Role = "assistant" // text, reasoning and tool calls
	RoleTool      Role = "tool"      // tool results
)

// A Message is one entry of a conversation. The order of its parts matters.
type Message struct {
	Role  Role   `json:"role"`
	Parts []Part `json:"parts"`
}

// A Part is the one of Image, Reasoning, Call and Result that is set, or else
// Text.
type Part struct {
	Text      string      `json:"text,omitempty"`
	Image     *Image      `json:"image,omitempty"`
	Reasoning *Reasoning  `json:"reasoning,omitempty"`
	Call      *ToolCall   `json:"call,omitempty"`
	Result    *ToolResult `json:"result,omitempty"`
	// Opaque is what the provider wants back with a text part.
	Opaque *Opaque `json:"opaque,omitempty"`
}

// An Image is a picture in a format that MediaType names, such as image/png.
type Image struct {
	MediaType string `json:"mediaType"`
	Data      []byte `json:"data"`
}

// Reasoning is a model's thinking.
type Reasoning struct {
	Text   string  `json:"text,omitempty"` // what may be shown
	Opaque *Opaque `json:"opaque,omitempty"`
}

// Opaque is data that only the provider and model that made it can use. It
// goes back to them unchanged, and to no other.
type Opaque struct {
	Provider string          `json:"provider"`
	Model    string          `json:"model"`
	Data     json.RawMessage `json:"data,omitempty"`
}

// A ToolCall is the model's wish to run a tool.
type ToolCall struct {
	ID        string  `json:"id"`
	Name      string  `json:"name"`
	Arguments string  `json:"arguments"` // as the model wrote them: perhaps empty, or not JSON
	Signature *Opaque `json:"signature,omitempty"`
}

// A ToolResult answers the call with the id CallID.
type ToolResult struct {
	CallID  string  `json:"callId"`
	Name    string  `json:"name"` // of the tool
	Text    string  `json:"text"`
	Images  []Image `json:"images,omitempty"`
	IsError bool    `json:"isError,omitempty"`
}

// Usage counts the tokens of a request and its reply.
type Usage struct {
	Input      int  `json:"input"`                // the whole prompt
	Output     int  `json:"output"`               // the whole reply
	Cached     int  `json:"cached,omitempty"`     // the part of Input read from a cache
	Reasoning  int  `json:"reasoning,omitempty"`  // the part of Output spent on thinking
	CacheWrite int  `json:"cacheWrite,omitempty"` // the part of Input written to a cache
	Cost       Cost `json:"-"`
}

// A Cost is what some requests come to.
type Cost struct {
	USD float64 `json:"usd"`
	// Unpriced means that USD leaves out a request whose cost is not known.
	Unpriced bool `json:"unpriced,omitempty"`
}

// Plus returns the sum, to a billionth of a dollar.
func (c Cost) Plus(more Cost) Cost {
	return Cost{math.Round((c.USD+more.USD)*1e9) / 1e9, c.Unpriced || more.Unpriced}
}

// Known returns the dollars, or nil unless they are the whole cost.
func (c Cost) Known() *float64 {
	if c.Unpriced {
		return nil
	}
	return &c.USD
}

// UserText returns a message from the user that holds only text.
func UserText(text string) Message {
	return Message{Role: RoleUser, Parts: []Part{{Text: text}}}
}

// Text returns the message's text parts, joined.
func (m Message) Text() string {
	var b strings.Builder
	for _, p := range m.Parts {
		b.WriteString(p.Text)
	}
	return b.String()
}

// Calls returns the message's tool calls, in order.
func (m Message) Calls() []ToolCall {
	var calls []ToolCall
	for _, p := range m.Parts {
		if p.Call != nil {
			calls = append(calls, *p.Call)
		}
	}
	return calls
}
