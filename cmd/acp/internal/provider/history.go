package provider

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"hash/fnv"
	"strings"

	"termlings/cmd/acp/internal/model"
	"termlings/lib/model/modelconfig"
)

// prepare returns a copy of the request that any wire can send: no reasoning of
// another model, nothing empty, the results of one step in one message, and
// calls with usable ids and arguments. What it does to a message depends only
// on those before, so a prefix stays the same from one request to the next.
func (a *attempt) prepare(req model.Request) model.Request {
	history := req.Messages
	req.Messages = nil
	req.Tools = a.prepareTools(req.Tools)
	ids := callIDs{strict: a.Wire != modelconfig.Chat, taken: map[string]bool{}, open: map[string][]string{}}
	merge := a.Wire == modelconfig.Chat && !a.may("two messages of one role in a row", "alternate", "successive")
	for _, m := range history {
		var parts []model.Part
		says := false
		for _, p := range m.Parts {
			if p, keep := a.preparePart(p, &ids); keep {
				parts = append(parts, p)
				says = says || p.Reasoning == nil && (p.Opaque == nil || p.Text != "")
			}
		}
		last := len(req.Messages) - 1
		if says && last >= 0 && req.Messages[last].Role == m.Role && (merge || m.Role == model.RoleTool) {
			req.Messages[last].Parts = append(req.Messages[last].Parts, parts...)
		} else if says {
			req.Messages = append(req.Messages, model.Message{Role: m.Role, Parts: parts})
		}
	}
	a.prepareImages(req.Messages)
	return req
}

func (a *attempt) preparePart(p model.Part, ids *callIDs) (_ model.Part, keep bool) {
	switch {
	case p.Reasoning != nil:
		return p, a.own(p.Reasoning.Opaque) != nil
	case p.Call != nil:
		call := *p.Call
		call.ID = ids.call(call.ID)
		call.Arguments = objectArguments(call.Arguments)
		call.Signature = a.own(call.Signature)
		return model.Part{Call: &call}, true
	case p.Result != nil:
		result := *p.Result
		result.CallID = ids.result(result.CallID)
		if strings.TrimSpace(result.Text) == "" {
			result.Text = "(no text)"
		}
		return model.Part{Result: &result}, true
	}
	p.Opaque = a.own(p.Opaque)
	return p, p.Image != nil || p.Opaque != nil || strings.TrimSpace(p.Text) != ""
}

// own returns opaque data if this model made it and has not refused it since.
func (a *attempt) own(o *model.Opaque) *model.Opaque {
	if origin := a.origin(); o == nil || o.Provider != origin.Provider || o.Model != origin.Model {
		return nil
	}
	if !a.mayItem("the earlier reasoning", hash(o.Data), "signature", "encrypted content", "invalid_encrypted_content", "could not be verified",
		"item with id", "'reasoning' item", "required following item", "redacted_thinking` block") {
		return nil
	}
	return o
}

func hash(data []byte) string {
	h := fnv.New64a()
	h.Write(data)
	return fmt.Sprintf("%016x", h.Sum64())
}

// objectArguments returns a JSON object, which is all that services take back.
func objectArguments(arguments string) string {
	trimmed := strings.TrimSpace(arguments)
	if trimmed == "" {
		return "{}"
	} else if trimmed[0] == '{' && json.Valid([]byte(trimmed)) {
		return arguments
	}
	return string(encode(map[string]string{"invalid_json": arguments}))
}

// plain is what every service takes in an id or a name.
const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"

// callIDs renames the ids that one service gave and another would refuse.
type callIDs struct {
	strict bool // only letters, digits, _ and -
	taken  map[string]bool
	open   map[string][]string // the new names of unanswered calls
}

func (c *callIDs) call(id string) string {
	name := id
	if id == "" || c.taken[id] || len(id) > 64 || !c.strict && len(id) > 40 || c.strict && strings.Trim(id, plain) != "" {
		name = "call_" + hash(fmt.Append(nil, id, len(c.taken)))
	}
	c.taken[name] = true
	c.open[id] = append(c.open[id], name)
	return name
}

func (c *callIDs) result(id string) string {
	names := c.open[id]
	if len(names) == 0 {
		return id
	}
	c.open[id] = names[1:]
	return names[0]
}

// resultImages returns a user's message with the images of m's tool results,
// for the wires on which a result holds only text.
func resultImages(m model.Message) (parts []model.Part) {
	for _, p := range m.Parts {
		if p.Result == nil || len(p.Result.Images) == 0 {
			continue
		}
		parts = append(parts, model.Part{Text: fmt.Sprintf("From the result of %s (%s):", p.Result.Name, p.Result.CallID)})
		for _, image := range p.Result.Images {
			parts = append(parts, model.Part{Image: &image})
		}
	}
	return parts
}

// resultText marks a failure, for the wires that have no flag for it.
func resultText(r *model.ToolResult) string {
	if r.IsError && !strings.HasPrefix(strings.ToLower(r.Text), "error") {
		return "Error: " + r.Text
	}
	return r.Text
}

func dataURL(image *model.Image) string {
	return "data:" + image.MediaType + ";base64," + base64.StdEncoding.EncodeToString(image.Data)
}

// encode is for values that cannot fail to encode.
func encode(v any) json.RawMessage {
	data, _ := json.Marshal(v)
	return data
}

// decode reads opaque data that this package wrote. Without any, the result is zero.
func decode[T any](o *model.Opaque) (v T) {
	if o != nil {
		json.Unmarshal(o.Data, &v)
	}
	return v
}
