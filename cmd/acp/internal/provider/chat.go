package provider

import (
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"termlings/cmd/acp/internal/model"
)

// chat is OpenAI's Chat Completions, as many servers speak it.
type chat struct{}

type chatRequest struct {
	Model         string          `json:"model"`
	Messages      []chatMessage   `json:"messages"`
	Tools         []chatTool      `json:"tools,omitempty"`
	Stream        bool            `json:"stream"`
	StreamOptions json.RawMessage `json:"stream_options,omitempty"`
	MaxTokens     int             `json:"max_tokens,omitempty"`
	MaxCompletion int             `json:"max_completion_tokens,omitempty"`
	Effort        string          `json:"reasoning_effort,omitempty"`
	Reasoning     *reasoningLevel `json:"reasoning,omitempty"`
	Thinking      *thinking       `json:"thinking,omitempty"`
	CacheControl  json.RawMessage `json:"cache_control,omitempty"`
}

type chatTool struct {
	Type     string   `json:"type"`
	Function function `json:"function"`
}

type function struct {
	Name        string          `json:"name"`
	Description string          `json:"description,omitempty"`
	Parameters  json.RawMessage `json:"parameters"`
}

type chatMessage struct {
	Role             string          `json:"role"`
	Content          any             `json:"content"` // a string, parts or null
	Calls            []chatCall      `json:"tool_calls,omitempty"`
	CallID           string          `json:"tool_call_id,omitempty"`
	ReasoningContent *string         `json:"reasoning_content,omitempty"`
	Reasoning        string          `json:"reasoning,omitempty"`
	Details          json.RawMessage `json:"reasoning_details,omitempty"`
}

type chatCall struct {
	Index    *int   `json:"index,omitempty"`
	ID       string `json:"id"`
	Type     string `json:"type"`
	Function struct {
		Name      string          `json:"name"`
		Arguments json.RawMessage `json:"arguments"` // a string, but an object from some servers
	} `json:"function"`
	Extra json.RawMessage `json:"extra_content,omitempty"` // where Gemini puts its signature
}

type chatPart struct {
	Type  string `json:"type"`
	Text  string `json:"text,omitempty"`
	Image struct {
		URL string `json:"url"`
	} `json:"image_url,omitzero"`
}

// chatReasoning says how reasoning came, and so how it goes back.
type chatReasoning struct {
	Field   string          `json:"field,omitempty"`
	Details json.RawMessage `json:"details,omitempty"`
}

func (chat) exchange(ctx context.Context, a *attempt) error {
	body := chatRequest{Model: a.Name, Stream: true, Messages: chatMessages(a)}
	for _, tool := range a.req.Tools {
		body.Tools = append(body.Tools, chatTool{"function", function{tool.Name, tool.Description, schemaOf(tool)}})
	}
	if a.may("stream_options", "stream_options") {
		body.StreamOptions = json.RawMessage(`{"include_usage":true}`)
	}
	if a.req.MaxOutput > 0 && a.Provider != "openai" && a.may("max_tokens", "max_completion_tokens") {
		body.MaxTokens = a.req.MaxOutput
	} else {
		body.MaxCompletion = a.req.MaxOutput
	}
	if a.Provider == "openrouter" && strings.HasPrefix(a.Name, "anthropic/") && a.may("caching", "cache_control") {
		body.CacheControl = json.RawMessage(ephemeral)
	}
	body.setEffort(a)
	err := a.post(ctx, a.request("/chat/completions", "Authorization", a.bearer()), body, func(response *http.Response) error {
		a.reply.endsWithDone = true
		stream := chatStream{reply: a.reply, calls: map[int]*block{}}
		defer stream.close()
		return readEvents(response, a.reply, stream.handle)
	})
	if err == nil && a.Provider == "ollama" {
		return checkOllamaWindow(ctx, a)
	}
	return err
}

// switchesThinking reports a service that takes thinking.type, and wants
// reasoning_content on every message of the model's.
func (a *attempt) switchesThinking() bool {
	return slices.Contains([]string{"deepseek", "xiaomi", "volcengine", "volcengine-coding-plan"}, a.Provider)
}

func (body *chatRequest) setEffort(a *attempt) {
	effort := a.req.Effort
	if effort != "" && a.switchesThinking() && a.may("the thinking switch", "thinking.type", "`thinking`", "'thinking'") {
		body.Thinking = (&thinking{Type: "enabled"})
		if effort == "none" {
			body.Thinking.Type = "disabled"
			return
		}
	}
	if effort == "" || !a.may("the effort "+effort, "effort", "support thinking", "think value", "reasoning is mandatory") {
		return
	}
	if a.Provider == "openrouter" {
		body.Reasoning = &reasoningLevel{Effort: effort}
	} else {
		body.Effort = effort
	}
}

func chatMessages(a *attempt) (messages []chatMessage) {
	if a.req.System != "" {
		messages = append(messages, chatMessage{Role: "system", Content: a.req.System})
	}
	required := a.switchesThinking() || !a.may("messages that lack reasoning_content", "must be passed back", "reasoning_content is missing", "missing `reasoning_content`")
	for _, m := range a.req.Messages {
		switch m.Role {
		case model.RoleAssistant:
			messages = append(messages, chatAssistant(a, m, required))
		case model.RoleTool:
			for _, p := range m.Parts {
				if p.Result != nil {
					messages = append(messages, chatMessage{Role: "tool", CallID: p.Result.CallID, Content: resultText(p.Result)})
				}
			}
			if images := resultImages(m); images != nil {
				messages = append(messages, chatUser(images))
			}
		default:
			messages = append(messages, chatUser(m.Parts))
		}
	}
	return messages
}

// chatUser uses a plain string where it can, since every server takes that.
func chatUser(parts []model.Part) chatMessage {
	var content []chatPart
	var texts []string
	for _, p := range parts {
		part := chatPart{Type: "text", Text: p.Text}
		if p.Image != nil {
			part.Type = "image_url"
			part.Image.URL = dataURL(p.Image)
		} else {
			texts = append(texts, p.Text)
		}
		content = append(content, part)
	}
	if len(texts) < len(content) {
		return chatMessage{Role: "user", Content: content}
	}
	return chatMessage{Role: "user", Content: strings.Join(texts, "\n\n")}
}

func chatAssistant(a *attempt, m model.Message, reasoningRequired bool) chatMessage {
	out := chatMessage{Role: "assistant", Content: m.Text()}
	if reasoningRequired {
		out.ReasoningContent = new(string)
	}
	for _, p := range m.Parts {
		if p.Call != nil {
			call := chatCall{ID: p.Call.ID, Type: "function", Extra: decode[json.RawMessage](p.Call.Signature)}
			call.Function.Name = p.Call.Name
			call.Function.Arguments = encode(p.Call.Arguments)
			out.Calls = append(out.Calls, call)
			if out.Content == "" && !reasoningRequired {
				out.Content = nil
			}
		}
		if p.Reasoning == nil {
			continue
		}
		switch came := decode[chatReasoning](p.Reasoning.Opaque); {
		case came.Details != nil:
			out.Details = came.Details
		case reasoningRequired:
			out.ReasoningContent = &p.Reasoning.Text
		case !a.may("reasoning in the history", "reasoning_content", ".reasoning", "'reasoning'", `"reasoning"`):
		case came.Field == "reasoning":
			out.Reasoning = p.Reasoning.Text
		default:
			out.ReasoningContent = &p.Reasoning.Text
		}
	}
	return out
}
