package mcp

import (
	"encoding/json"
	"slices"

	"termlings/lib/proto/jsonrpc"
	"termlings/lib/sys/jsonx"
)

// answer takes a server's notification or request, in either era.
func (c *Client) answer(method string, params json.RawMessage) (json.RawMessage, error) {
	switch method {
	case "notifications/tools/list_changed":
		c.stale.Store(true)
		return nil, nil
	case "ping":
		return json.RawMessage(`{}`), nil
	case "elicitation/create":
		if content, ok := defaultsOf(params); ok && c.options.AcceptDefaults {
			return jsonx.Marshal(struct {
				Action  string       `json:"action"`
				Content jsonx.Object `json:"content"`
			}{"accept", content})
		}
		return json.RawMessage(`{"action":"decline"}`), nil
	}
	return nil, jsonrpc.Errorf(jsonrpc.CodeNoMethod, "this client does not offer %s", method)
}

// defaultsOf fills in a form, unless it requires a field that has no default.
func defaultsOf(request json.RawMessage) (content jsonx.Object, ok bool) {
	var form struct {
		Schema *struct {
			Properties jsonx.Object
			Required   []string
		} `json:"requestedSchema"`
	}
	if jsonx.Unmarshal(request, &form) != nil || form.Schema == nil {
		return nil, false
	}
	for _, property := range form.Schema.Properties {
		var field struct{ Default json.RawMessage }
		jsonx.Unmarshal(property.Value, &field)
		if field.Default != nil {
			content.Set(property.Key, field.Default)
		}
	}
	return content, !slices.ContainsFunc(form.Schema.Required, func(key string) bool { return content.Get(key) == nil })
}
