package provider

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"termlings/cmd/acp/internal/model"
	"termlings/lib/model/modelconfig"
	"termlings/lib/sys/diag"
	"termlings/testscripts/modelserver"
)

// picky starts the stand-in behind a check, whose text refuses a request with status 400.
func picky(t *testing.T, provider string, check func(body []byte) string) *talk {
	server := &modelserver.Server{Key: key}
	k := serve(t, provider, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if why := check(body); why != "" && r.Method == http.MethodPost {
			w.WriteHeader(http.StatusBadRequest)
			w.Write(encode(map[string]any{"error": map[string]string{"message": why}}))
			return
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		server.ServeHTTP(w, r)
	}))
	k.server = server
	return k
}

func TestWhatCouldBeAFullContext(t *testing.T) {
	for said, could := range map[string]bool{
		"Input length 140000 exceeds the maximum allowed input length of 131040 tokens.":       true,
		"The input (140000 tokens) is longer than the model's context length (131072 tokens).": true,
		"Input is too long for requested model.":                                               true,
		"invalid params, context window exceeds limit":                                         true,
		"Range of input length should be [1, 98304]":                                           true,
		"Prompt exceeds max length":                                                            true,
		"prompt token count of 140000 exceeds the limit of 128000":                             true,
		"litellm.ContextWindowExceededError: Context Window exceeded for given call.":          true,
		"Request too large for gpt on tokens per min (TPM): Limit 30000, Requested 50000":      true,
		"Prompt contains 40000 tokens, too large for model with 32768 maximum":                 true,
		"the messages do not fit in 4096 tokens":                                               true,
		"输入内容超长":                                                                               true,
		"Too many tokens, please wait before trying again.":                                    false,
		"Invalid 'tools': array too long. Expected an array with maximum length 128":           false,
		"max_tokens is too large: 32000. This model supports at most 16384 completion tokens":  false,
		"Your prompt exceeds what our usage policy allows":                                     false,
		"no such thing": false,
	} {
		k := picky(t, "openai-compatible", func([]byte) string { return said })
		if err := k.fails(said, "hello"); errors.Is(err, model.ErrContextOverflow) != could {
			t.Errorf("%q: a full context is not %v", said, could)
		}
	}
	k := picky(t, "openai-compatible", func([]byte) string { return "bad request" })
	k.client.ContextWindow = 1000
	k.same(errors.Is(k.fails("bad request", strings.Repeat("long ", 500)), model.ErrContextOverflow), true)
}

func TestAWaitInWordsIsKept(t *testing.T) {
	eachWire(t, func(k *talk) {
		var waits []time.Duration
		k.client.http.Sleep = func(_ context.Context, wait time.Duration) error {
			waits = append(waits, wait)
			return nil
		}
		k.ask("ERROR Rate limit reached on tokens per min. Please try again in 24.5s.", "SAY there")
		k.same(waits, []time.Duration{24500 * time.Millisecond})
	})
}

func TestTheServiceGivesTheWindow(t *testing.T) {
	for provider, quirks := range map[string]string{"anthropic": "", "gemini": "", "openrouter": "openrouter", "openai-compatible": "vllm"} {
		k := start(t, provider, quirks)
		k.same(k.client.ContextWindow, 128_000)
		k.ask("hello")
		k.use(provider, "large")
		k.same(k.client.ContextWindow, 1_000_000)
		configured, _ := modelconfig.Entry{Provider: provider, Name: "large", BaseURL: k.url, ContextWindow: 5000}.Resolve(nil)
		k.same(configured.ContextWindow, 5000)
	}
}

func TestARefusedSchemaCostsOnlyItself(t *testing.T) {
	for _, provider := range wires {
		k := picky(t, provider, func(body []byte) string {
			if bytes.Contains(body, []byte(`"odd":1`)) {
				return "Invalid schema for function 's__bad': odd is not permitted"
			}
			return ""
		})
		k.req.Tools = append(k.req.Tools,
			model.Tool{Name: "s__bad", Foreign: true, Schema: []byte(`{"type":"object","properties":{"a":{"type":"string","odd":1}}}`)},
			model.Tool{Name: "s__good", Foreign: true, Schema: []byte(`{"type":"object","properties":{"b":{"type":"string","minLength":7}}}`)})
		k.same(len(k.ask(`CALL s__bad {"a":"x"}`).Message.Calls()), 1)
		k.same(len(k.retries), 1)
		k.same(bytes.Contains(k.last().Body, []byte(`"minLength":7`)), true)
		k.ask("SAY more")
		k.same(len(k.retries), 0)
	}
}

func picture(width, height int) model.Part {
	var data bytes.Buffer
	png.Encode(&data, image.NewGray(image.Rect(0, 0, width, height)))
	return model.Part{Image: &model.Image{MediaType: "image/png", Data: data.Bytes()}}
}

// heights returns those of the images in a request to Anthropic.
func heights(body []byte) (found []int) {
	var request anthropicRequest
	json.Unmarshal(body, &request)
	for _, m := range request.Messages {
		for _, b := range m.Content {
			if b.Source != nil {
				size, _ := png.DecodeConfig(bytes.NewReader(b.Source.Data))
				found = append(found, size.Height)
			}
		}
	}
	return found
}

func TestARefusedImageCostsOnlyItself(t *testing.T) {
	for _, c := range []struct {
		refusal string
		bad     func(heights []int) bool
		left    []int
		note    string
	}{
		{"At least one of the image dimensions exceed max allowed size: 800 pixels", func(h []int) bool { return slices.Max(h) > 800 }, []int{20, 800, 30}, ""},
		{"At most 2 image(s) may be provided in one request.", func(h []int) bool { return len(h) > 2 }, []int{900, 30}, "takes only 2"},
		{"Could not process image", func(h []int) bool { return slices.Contains(h, 900) }, []int{20, 30}, "Could not process image"},
	} {
		k := picky(t, "anthropic", func(body []byte) string {
			if h := heights(body); h != nil && c.bad(h) {
				return c.refusal
			}
			return ""
		})
		for _, height := range []int{20, 900, 30} {
			k.req.Messages = append(k.req.Messages, model.Message{Role: model.RoleUser, Parts: []model.Part{picture(50, height)}})
			k.ask("look")
		}
		k.same(heights(k.last().Body), c.left)
		k.same(bytes.Contains(k.last().Body, []byte(c.note)), true)
	}
}

func TestShrinkingKeepsThePicture(t *testing.T) {
	whole := image.NewGray(image.Rect(0, 0, 100, 300))
	draw.Draw(whole, image.Rect(0, 150, 100, 300), image.White, image.Point{}, draw.Src)
	small := average(whole, 10, 30)
	if top, bottom := small.RGBAAt(9, 14), small.RGBAAt(0, 15); top != (color.RGBA{A: 255}) || bottom != (color.RGBA{255, 255, 255, 255}) {
		t.Error(top, bottom)
	}
}

func TestASpentBudgetIsNeitherRetriedNorAFullContext(t *testing.T) {
	const said = "termlings: the prompt is too long for what is left of the budget; raise it"
	var posts atomic.Int32
	k := serve(t, "openai-compatible", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			posts.Add(1)
		}
		w.WriteHeader(http.StatusPaymentRequired)
		w.Write(encode(map[string]any{"error": map[string]string{"type": "billing_error", "message": said}}))
	}))
	k.client.ContextWindow = 1000
	err := k.fails(said, strings.Repeat("long ", 900))
	if posts.Load() != 1 || errors.Is(err, model.ErrContextOverflow) || diag.HintOf(err) != "" {
		t.Errorf("%d requests gave %v, with the hint %q", posts.Load(), err, diag.HintOf(err))
	}
}
