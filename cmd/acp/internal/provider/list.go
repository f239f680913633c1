package provider

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"termlings/cmd/acp/internal/model"
	"termlings/lib/model/modelconfig"
	"termlings/lib/proto/httpretry"
	"termlings/lib/sys/diag"
)

const maxPages = 50

// Listed is a model that an endpoint offers. Limits that it does not tell are zero.
type Listed struct {
	Name          string   `json:"model"`
	ContextWindow int      `json:"contextWindow,omitempty"`
	MaxOutput     int      `json:"maxOutput,omitempty"`
	Efforts       []string `json:"efforts,omitempty"`
}

// List returns the models at m's endpoint, in the endpoint's order. m needs no Name.
func List(ctx context.Context, m modelconfig.Model) ([]Listed, error) {
	c, err := newClient(m)
	if err != nil {
		return nil, err
	}
	c.http.Attempts, c.http.Idle = 3, 30*time.Second
	listed, err := c.wire.list(ctx, c)
	if failed := new(httpretry.Error); errors.As(err, &failed) {
		err = c.explain(failed)
	}
	return listed, err
}

// learnLimits asks the service about a model whose limits are only guessed, and
// saves the answer for later turns and sessions.
func (c *client) learnLimits(ctx context.Context) {
	// OpenAI does not say, and Ollama's answer holds only while the model is loaded.
	if !c.GuessedWindow || c.Provider == "openai" || c.Provider == "ollama" {
		return
	}
	var listed []Listed
	if w, describes := c.wire.(*anthropic); describes {
		m := w.describe(ctx, c)
		listed = []Listed{{Name: c.Name, ContextWindow: m.Window, Efforts: m.efforts()}}
	} else {
		ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
		defer cancel()
		once := &client{Model: c.Model, http: c.http}
		once.http.Attempts = 1
		listed, _ = c.wire.list(ctx, once) // the guess serves
	}
	for _, m := range listed {
		if m.Name == strings.TrimPrefix(c.Name, "models/") && m.ContextWindow > 0 {
			c.Remember(modelconfig.Limits{ContextWindow: m.ContextWindow, Efforts: m.Efforts})
		}
	}
}

func (responses) list(ctx context.Context, c *client) ([]Listed, error) { return chat{}.list(ctx, c) }

func (chat) list(ctx context.Context, c *client) (listed []Listed, err error) {
	var page struct {
		Data []struct {
			ID         string
			Owner      string `json:"owned_by"`
			OpenRouter int    `json:"context_length"`
			VLLM       int    `json:"max_model_len"`
			Groq       int    `json:"context_window"`
			Top        struct {
				MaxOutput int `json:"max_completion_tokens"`
			} `json:"top_provider"`
		}
	}
	if err := c.http.JSON(ctx, c.request("/models", "Authorization", c.bearer()), &page); err != nil {
		return nil, err
	}
	var props struct { // llama.cpp lists the window that a model was trained for, not the one it has
		Settings struct {
			Window int `json:"n_ctx"`
		} `json:"default_generation_settings"`
	}
	if len(page.Data) == 1 && page.Data[0].Owner == "llamacpp" {
		c.peek(ctx, c.request("/../props", "Authorization", c.bearer()), &props)
	}
	loaded := ollamaWindows(ctx, c)
	for _, m := range page.Data {
		window := cmp.Or(m.OpenRouter, m.VLLM, m.Groq, props.Settings.Window, loaded[m.ID])
		// A limit near the window is no default: prompt and limit have to fit it together.
		listed = append(listed, Listed{Name: m.ID, ContextWindow: window, MaxOutput: min(m.Top.MaxOutput, window/4)})
	}
	return listed, nil
}

// ollamaWindows returns the windows of the models that Ollama has loaded.
func ollamaWindows(ctx context.Context, c *client) map[string]int {
	if c.Provider != "ollama" {
		return nil
	}
	var running struct {
		Models []struct {
			Name   string
			Window int `json:"context_length"`
		}
	}
	c.peek(ctx, c.request("/../api/ps", "Authorization", c.bearer()), &running)
	windows := map[string]int{}
	for _, m := range running.Models {
		windows[m.Name], windows[strings.TrimSuffix(m.Name, ":latest")] = m.Window, m.Window
	}
	return windows
}

// checkOllamaWindow fails an answer to a prompt that Ollama has cut, which it does
// without a word. The estimate is low, so that a prompt which fits is never refused.
func checkOllamaWindow(ctx context.Context, a *attempt) error {
	size := len(a.req.System) + len(encode(a.req.Tools))
	for _, m := range a.req.Messages {
		for _, p := range m.Parts {
			size += len(p.Text)
			if p.Result != nil {
				size += len(p.Result.Text)
			} else if p.Call != nil {
				size += len(p.Call.Arguments)
			}
		}
	}
	tokens := max(size/6, a.reply.usage.Input+1)
	if window := ollamaWindows(ctx, a.client)[a.Name]; window > 0 && tokens > window {
		return diag.Hint(fmt.Errorf("%w: Ollama runs %s with %d tokens, and cut the prompt", model.ErrContextOverflow, a.Name, window),
			"start it with a larger window: OLLAMA_CONTEXT_LENGTH=65536 ollama serve")
	}
	return nil
}

type capability struct{ Supported bool }

type anthropicModel struct {
	ID           string
	Window       int `json:"max_input_tokens"`
	MaxOutput    int `json:"max_tokens"`
	Capabilities *struct {
		Effort   map[string]json.RawMessage
		Thinking struct{ Types map[string]capability }
	}
}

func (m anthropicModel) takesEffort(effort string) bool {
	var level capability
	return m.Capabilities != nil && json.Unmarshal(m.Capabilities.Effort[effort], &level) == nil && level.Supported
}

func (m anthropicModel) efforts() []string {
	if m.Capabilities == nil {
		return nil
	}
	types := m.Capabilities.Thinking.Types
	efforts := slices.DeleteFunc(strings.Fields("low medium high xhigh max"), func(effort string) bool { return !m.takesEffort(effort) })
	if len(efforts) == 0 && types["enabled"].Supported {
		efforts = strings.Fields("low medium high")
	}
	if types["disabled"].Supported {
		efforts = slices.Insert(efforts, 0, "none")
	}
	return efforts
}

func (*anthropic) list(ctx context.Context, c *client) (listed []Listed, err error) {
	after := ""
	for range maxPages {
		var page struct {
			Data []anthropicModel
			More bool   `json:"has_more"`
			Last string `json:"last_id"`
		}
		if err := c.http.JSON(ctx, c.anthropicRequest("/models?limit=1000"+after, anthropicVersion), &page); err != nil {
			return nil, err
		}
		for _, m := range page.Data {
			listed = append(listed, Listed{m.ID, m.Window, m.MaxOutput, m.efforts()})
		}
		after = "&after_id=" + url.QueryEscape(page.Last)
		if !page.More {
			break
		}
	}
	return listed, nil
}

func (gemini) list(ctx context.Context, c *client) (listed []Listed, err error) {
	after := ""
	for range maxPages {
		var page struct {
			NextPageToken string
			Models        []struct {
				Name                              string
				InputTokenLimit, OutputTokenLimit int
				SupportedGenerationMethods        []string
			}
		}
		req := c.request("/../"+cmp.Or(c.geminiVersion(), "v1")+"/models?pageSize=1000"+after, "X-Goog-Api-Key", c.Key)
		if err := c.http.JSON(ctx, req, &page); err != nil {
			return nil, err
		}
		for _, m := range page.Models {
			if methods := m.SupportedGenerationMethods; methods == nil || slices.Contains(methods, "generateContent") {
				listed = append(listed, Listed{Name: strings.TrimPrefix(m.Name, "models/"), ContextWindow: m.InputTokenLimit, MaxOutput: m.OutputTokenLimit})
			}
		}
		after = "&pageToken=" + url.QueryEscape(page.NextPageToken)
		if page.NextPageToken == "" {
			break
		}
	}
	return listed, nil
}
