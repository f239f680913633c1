package provider

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"termlings/cmd/acp/internal/model"
	"termlings/lib/proto/httpretry"
)

const (
	anthropicVersion    = "2026-10-21"
	anthropicOldVersion = "2023-06-01"
	ephemeral           = `{"type":"ephemeral"}`
)

// anthropic is Anthropic's Messages API.
type anthropic struct {
	mu        sync.Mutex // held while asking
	described *anthropicModel
}

type anthropicRequest struct {
	Model     string             `json:"model"`
	MaxTokens int                `json:"max_tokens"`
	Stream    bool               `json:"stream"`
	System    []anthropicBlock   `json:"system,omitempty"`
	Tools     []anthropicTool    `json:"tools,omitempty"`
	Messages  []anthropicMessage `json:"messages"`
	Thinking  *thinking          `json:"thinking,omitempty"`
	Output    reasoningLevel     `json:"output_config,omitzero"`
}

type thinking struct {
	Type    string `json:"type"`
	Display string `json:"display,omitempty"`
	Budget  int    `json:"budget_tokens,omitempty"`
}

type anthropicTool struct {
	Name        string          `json:"name"`
	Description string          `json:"description,omitempty"`
	Schema      json.RawMessage `json:"input_schema"`
}

type anthropicMessage struct {
	Role    string           `json:"role"`
	Content []anthropicBlock `json:"content"`
}

type anthropicBlock struct {
	Type      string           `json:"type"`
	Text      string           `json:"text,omitempty"`
	Thinking  *string          `json:"thinking,omitempty"`
	Signature string           `json:"signature,omitempty"`
	Data      string           `json:"data,omitempty"`
	ID        string           `json:"id,omitempty"`
	Name      string           `json:"name,omitempty"`
	Input     json.RawMessage  `json:"input,omitempty"`
	CallID    string           `json:"tool_use_id,omitempty"`
	Content   []anthropicBlock `json:"content,omitempty"`
	IsError   bool             `json:"is_error,omitempty"`
	Source    *anthropicImage  `json:"source,omitempty"`
	Cache     json.RawMessage  `json:"cache_control,omitempty"`
}

type anthropicImage struct {
	Type      string `json:"type"`
	MediaType string `json:"media_type"`
	Data      []byte `json:"data"`
}

func (c *client) anthropicRequest(path, version string) httpretry.Request {
	key, bearer := c.Key, c.bearer() // a gateway may take only one of the two
	if c.KeySource == "ANTHROPIC_AUTH_TOKEN" {
		key = ""
	} else if strings.HasPrefix(c.BaseURL, "https://api.anthropic.com") {
		bearer = ""
	}
	return c.request("/../v1"+path, "Anthropic-Version", cmp.Or(c.APIVersion, version), "X-Api-Key", key, "Authorization", bearer)
}

// describe asks once what the model can do. A gateway may not say.
func (w *anthropic) describe(ctx context.Context, c *client) *anthropicModel {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.described != nil {
		return w.described
	}
	var described anthropicModel
	c.peek(ctx, c.anthropicRequest("/models/"+url.PathEscape(c.Name), anthropicVersion), &described)
	if ctx.Err() == nil {
		w.described = &described
	}
	return &described
}

// peek asks for something that a request can do without.
func (c *client) peek(ctx context.Context, req httpretry.Request, v any) {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	req.Once = true
	c.http.JSON(ctx, req, v)
}

func (w *anthropic) exchange(ctx context.Context, a *attempt) error {
	described := w.describe(ctx, a.client)
	version := anthropicOldVersion
	if a.may("API version "+anthropicVersion, "anthropic-version", "anthropic_version") {
		version = anthropicVersion
	}
	// The limit is required, and with the prompt it has to fit the window.
	body := anthropicRequest{Model: a.Name, Stream: true, MaxTokens: cmp.Or(a.req.MaxOutput, 32_000)}
	if a.req.MaxOutput == 0 && described.MaxOutput > 0 {
		body.MaxTokens = max(body.MaxTokens, described.Window/5)
	}
	if described.MaxOutput > 0 {
		body.MaxTokens = min(body.MaxTokens, described.MaxOutput)
	} else if body.MaxTokens > 8192 && !a.may("room for a long answer", "max_tokens") {
		body.MaxTokens = 8192
	}
	if strings.TrimSpace(a.req.System) != "" {
		body.System = []anthropicBlock{{Type: "text", Text: a.req.System}}
	}
	for _, tool := range a.req.Tools {
		body.Tools = append(body.Tools, anthropicTool{tool.Name, tool.Description, schemaOf(tool)})
	}
	for _, m := range a.req.Messages {
		message := anthropicMessage{Role: "user", Content: anthropicBlocks(m.Parts)}
		if m.Role == model.RoleAssistant {
			message.Role = "assistant"
		}
		body.Messages = append(body.Messages, message)
	}
	if a.may("caching", "cache_control") {
		body.markForCache()
	}
	body.setThinking(a, described)
	return a.post(ctx, a.anthropicRequest("/messages", version), body, func(response *http.Response) error {
		stream := anthropicStream{reply: a.reply, open: map[int]*block{}}
		return readEvents(response, a.reply, stream.handle)
	})
}

// markForCache marks the system text, the end of this request, and the end of
// the one before, which the service would not find behind a step of many blocks.
func (body *anthropicRequest) markForCache() {
	mark := func(blocks []anthropicBlock) {
		if len(blocks) > 0 {
			blocks[len(blocks)-1].Cache = json.RawMessage(ephemeral)
		}
	}
	mark(body.System)
	marks := 0
	for i, m := range slices.Backward(body.Messages) {
		if m.Role == "user" && marks < 2 && (i == len(body.Messages)-1 || body.Messages[i+1].Role != "user") {
			mark(m.Content)
			marks++
		}
	}
}

func (body *anthropicRequest) setThinking(a *attempt, described *anthropicModel) {
	effort, can := a.req.Effort, described.Capabilities
	takes := func(kind string) bool {
		return (can == nil || can.Thinking.Types[kind].Supported) && a.may(kind+" thinking", kind, "thinking.", "support thinking", "thinking:")
	}
	budget := min(thinkingBudget(a, effort), body.MaxTokens/2)
	switch {
	case effort == "none":
		if takes("disabled") {
			body.Thinking = &thinking{Type: "disabled"}
		}
		return
	case takes("adaptive"):
		body.Thinking = &thinking{Type: "adaptive", Display: "summarized"}
	case effort != "" && budget >= 1024 && !midTurnWithoutThinking(a.req.Messages) && takes("enabled"):
		body.Thinking = &thinking{Type: "enabled", Budget: budget}
	}
	if effort == "minimal" {
		effort = "low"
	}
	if effort != "" && (can == nil || described.takesEffort(effort)) && a.may("the effort "+effort, "effort", "output_config") {
		body.Output.Effort = effort
	}
}

// thinkingBudget is an effort for the models that take a number of tokens.
func thinkingBudget(a *attempt, effort string) int {
	return cmp.Or(a.ThinkingBudget, map[string]int{"minimal": 1024, "low": 2048, "medium": 8192, "high": 16384}[effort], 24576)
}

// midTurnWithoutThinking reports a turn that began without thinking, as after a
// change of model. Thinking by budget cannot start in the middle of one.
func midTurnWithoutThinking(messages []model.Message) (without bool) {
	for _, m := range slices.Backward(messages) {
		if m.Role == model.RoleUser {
			break
		} else if m.Role == model.RoleAssistant {
			without = m.Parts[0].Reasoning == nil
		}
	}
	return without
}

func anthropicBlocks(parts []model.Part) (blocks []anthropicBlock) {
	image := func(i model.Image) anthropicBlock {
		return anthropicBlock{Type: "image", Source: &anthropicImage{"base64", i.MediaType, i.Data}}
	}
	for _, p := range parts {
		b := anthropicBlock{Type: "text", Text: p.Text}
		switch {
		case p.Image != nil:
			b = image(*p.Image)
		case p.Reasoning != nil:
			b = decode[anthropicBlock](p.Reasoning.Opaque)
			if b.Type == "thinking" {
				b.Thinking = &p.Reasoning.Text
			}
		case p.Call != nil:
			b = anthropicBlock{Type: "tool_use", ID: p.Call.ID, Name: p.Call.Name, Input: json.RawMessage(p.Call.Arguments)}
		case p.Result != nil:
			b = anthropicBlock{Type: "tool_result", CallID: p.Result.CallID, IsError: p.Result.IsError, Content: []anthropicBlock{{Type: "text", Text: p.Result.Text}}}
			for _, i := range p.Result.Images {
				b.Content = append(b.Content, image(i))
			}
		}
		blocks = append(blocks, b)
	}
	return blocks
}
