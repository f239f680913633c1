package provider

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"strings"

	"termlings/cmd/acp/internal/model"
	"termlings/lib/proto/httpretry"
)

const (
	// unsigned stands for the signature of a call that this model did not make.
	unsigned         = "skip_thought_signature_validator"
	maxContinuations = 100
)

// gemini is Google's generateContent.
type gemini struct{}

type geminiRequest struct {
	Contents []geminiContent `json:"contents"`
	System   *geminiContent  `json:"systemInstruction,omitempty"`
	Tools    []geminiTools   `json:"tools,omitempty"`
	Config   struct {
		MaxOutput int `json:"maxOutputTokens,omitempty"`
		Thinking  struct {
			Include bool   `json:"includeThoughts,omitempty"`
			Level   string `json:"thinkingLevel,omitempty"`
			Budget  *int   `json:"thinkingBudget,omitempty"`
		} `json:"thinkingConfig,omitzero"`
	} `json:"generationConfig"`
	Continuation string `json:"continuationToken,omitempty"`
}

type geminiTools struct {
	Functions []geminiFunction `json:"functionDeclarations"`
}

type geminiFunction struct {
	Name        string          `json:"name"`
	Description string          `json:"description,omitempty"`
	Schema      json.RawMessage `json:"parametersJsonSchema"`
}

type geminiContent struct {
	Role  string       `json:"role,omitempty"`
	Parts []geminiPart `json:"parts"`
}

type geminiPart struct {
	Text      *string     `json:"text,omitempty"`
	Thought   bool        `json:"thought,omitempty"`
	Signature string      `json:"thoughtSignature,omitempty"`
	Call      *geminiCall `json:"functionCall,omitempty"`
	Result    *geminiCall `json:"functionResponse,omitempty"`
	Image     *geminiBlob `json:"inlineData,omitempty"`
}

type geminiCall struct {
	ID       string            `json:"id,omitempty"`
	Name     string            `json:"name"`
	Args     json.RawMessage   `json:"args,omitempty"`
	Response map[string]string `json:"response,omitempty"`
}

type geminiBlob struct {
	MediaType string `json:"mimeType"`
	Data      []byte `json:"data"`
}

// geminiMark is what came on a part, and goes back on it.
type geminiMark struct {
	Signature string `json:"signature,omitempty"`
	ID        string `json:"id,omitempty"`
}

// geminiVersion is the API version that the user chose, if any.
func (c *client) geminiVersion() string {
	for _, version := range []string{"v1", "v1beta"} {
		if strings.HasSuffix(c.BaseURL, "/"+version) {
			return cmp.Or(c.APIVersion, version)
		}
	}
	return c.APIVersion
}

func (gemini) exchange(ctx context.Context, a *attempt) error {
	version := a.geminiVersion()
	if version == "" && a.may("API version v1", "api version v1", "unknown name") { // previews are only in v1beta
		version = "v1"
	}
	path := "/../" + cmp.Or(version, "v1beta") + "/models/" + url.PathEscape(strings.TrimPrefix(a.Name, "models/")) + ":streamGenerateContent?alt=sse"
	req, body := a.request(path, "X-Goog-Api-Key", a.Key), geminiBody(a)
	return a.post(ctx, req, body, func(response *http.Response) error {
		stream := geminiStream{reply: a.reply}
		read := func(response *http.Response) error {
			stream.token = ""
			stream.stop = ""
			stream.before = stream.usage
			return readEvents(response, a.reply, stream.handle)
		}
		err := read(response)
		for hops := 0; err == nil && stream.token != "" && hops < maxContinuations; hops++ {
			more := body
			more.Continuation, req.Once = stream.token, true // a retry starts the whole answer again
			if req, err = a.withBody(req, more); err == nil {
				err = a.http.Do(ctx, req, read)
			}
		}
		return err
	})
}

func geminiBody(a *attempt) (body geminiRequest) {
	if a.req.System != "" {
		body.System = &geminiContent{Parts: []geminiPart{{Text: &a.req.System}}}
	}
	calls := map[string]*geminiCall{}
	for _, m := range a.req.Messages {
		content := geminiContent{Role: "user", Parts: geminiParts(m.Parts, calls)}
		if m.Role == model.RoleAssistant {
			content.Role = "model"
		}
		body.Contents = append(body.Contents, content)
		if images := resultImages(m); images != nil {
			body.Contents = append(body.Contents, geminiContent{Role: "user", Parts: geminiParts(images, nil)})
		}
	}
	var functions []geminiFunction
	for _, tool := range a.req.Tools {
		functions = append(functions, geminiFunction{tool.Name, tool.Description, schemaOf(tool)})
	}
	if functions != nil {
		body.Tools = []geminiTools{{functions}}
	}
	body.Config.MaxOutput = a.req.MaxOutput
	config := &body.Config.Thinking
	switch effort := a.req.Effort; {
	case effort == "" || !a.may("the effort "+effort, "thinking", "budget"):
	case effort == "none":
		config.Budget = new(int)
		return body
	case a.ThinkingBudget > 0 || strings.Contains(a.Name, "gemini-2"):
		budget := thinkingBudget(a, effort)
		config.Budget = &budget
	case effort == "max": // its highest
		config.Level = "XHIGH"
	default:
		config.Level = strings.ToUpper(effort)
	}
	config.Include = a.may("thoughts", "thinking")
	return body
}

func geminiParts(parts []model.Part, calls map[string]*geminiCall) (out []geminiPart) {
	first := true
	for _, p := range parts {
		part := geminiPart{Text: &p.Text, Signature: decode[geminiMark](p.Opaque).Signature}
		switch {
		case p.Image != nil:
			part = geminiPart{Image: &geminiBlob{p.Image.MediaType, p.Image.Data}}
		case p.Reasoning != nil:
			part = geminiPart{Text: &p.Reasoning.Text, Thought: true, Signature: decode[geminiMark](p.Reasoning.Opaque).Signature}
		case p.Call != nil:
			mark := decode[geminiMark](p.Call.Signature)
			part = geminiPart{Signature: mark.Signature, Call: &geminiCall{ID: mark.ID, Name: p.Call.Name, Args: json.RawMessage(p.Call.Arguments)}}
			calls[p.Call.ID] = part.Call
			if first {
				part.Signature = cmp.Or(mark.Signature, unsigned)
				first = false
			}
		case p.Result != nil:
			call, key := cmp.Or(calls[p.Result.CallID], &geminiCall{Name: p.Result.Name}), "output"
			if p.Result.IsError {
				key = "error"
			}
			part = geminiPart{Result: &geminiCall{ID: call.ID, Name: call.Name, Response: map[string]string{key: p.Result.Text}}}
		}
		out = append(out, part)
	}
	return out
}

type geminiEvent struct {
	Error          json.RawMessage
	PromptFeedback struct{ BlockReason string }
	Candidates     []struct {
		Content                         geminiContent
		FinishReason, ContinuationToken string
	}
	UsageMetadata struct{ PromptTokenCount, CachedContentTokenCount, CandidatesTokenCount, ThoughtsTokenCount int }
}

type geminiStream struct {
	*reply
	token  string      // to continue with
	before model.Usage // of the requests that this one continues
}

func (s *geminiStream) handle(e *geminiEvent, data []byte) error {
	if isSet(e.Error) {
		return streamError(data)
	}
	if u := e.UsageMetadata; u.PromptTokenCount > 0 {
		s.usage = model.Usage{Input: u.PromptTokenCount, Cached: u.CachedContentTokenCount,
			Output: s.before.Output + u.CandidatesTokenCount + u.ThoughtsTokenCount, Reasoning: s.before.Reasoning + u.ThoughtsTokenCount}
	}
	if e.PromptFeedback.BlockReason != "" {
		s.stop = model.StopRefusal
	}
	if len(e.Candidates) == 0 {
		return nil
	}
	candidate := e.Candidates[0]
	for _, part := range candidate.Content.Parts {
		s.part(part)
	}
	switch reason := candidate.FinishReason; reason {
	case "", "FINISH_REASON_UNSPECIFIED":
	case "STOP":
		s.stop = model.StopEnd
	case "MAX_TOKENS":
		s.stop = model.StopMaxOutput
	case "CONTINUATION":
		s.stop, s.token = model.StopMaxOutput, candidate.ContinuationToken
	case "MISSING_THOUGHT_SIGNATURE":
		return &httpretry.Error{Status: 400, Message: "a thought signature is missing"}
	case "MALFORMED_FUNCTION_CALL", "MALFORMED_RESPONSE", "UNEXPECTED_TOOL_CALL", "TOO_MANY_TOOL_CALLS", "OTHER":
		return &httpretry.Error{Message: "the answer ended with " + reason, Retry: true}
	default:
		s.stop = model.StopRefusal
	}
	return nil
}

// part never joins a signed part with another.
func (s *geminiStream) part(p geminiPart) {
	mark, k := geminiMark{Signature: p.Signature}, textBlock
	if p.Thought {
		k = reasoningBlock
	}
	var b *block
	switch last := len(s.blocks) - 1; {
	case p.Call != nil:
		b = s.add(callBlock)
		mark.ID = p.Call.ID
		b.id, b.name = p.Call.ID, p.Call.Name
		s.write(b, cmp.Or(string(p.Call.Args), "{}"))
	case last >= 0 && s.blocks[last].kind == k && s.blocks[last].opaque == nil && p.Signature == "":
		b = s.blocks[last]
	default:
		b = s.add(k)
	}
	if p.Text != nil && p.Call == nil {
		s.write(b, *p.Text)
	}
	if mark != (geminiMark{}) {
		b.opaque = encode(mark)
	}
}
