package provider

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"termlings/cmd/acp/internal/model"
	"termlings/lib/proto/httpretry"
	"termlings/lib/sys/jsonx"
	"termlings/lib/sys/text"
)

const anyArguments = `{"type":"object","properties":{}}`

func schemaOf(tool model.Tool) json.RawMessage {
	if len(tool.Schema) == 0 {
		return json.RawMessage(anyArguments)
	}
	return tool.Schema
}

func schemaKey(tool model.Tool) string { return "schema " + hash(tool.Schema) }

// prepareTools moves each schema that the service has refused into its tool's
// description, so that the model can still call the tool.
func (a *attempt) prepareTools(tools []model.Tool) []model.Tool {
	tools = slices.Clone(tools)
	for i, tool := range tools {
		if tool.Foreign && a.without[schemaKey(tool)] {
			tools[i] = model.Tool{Name: tool.Name, Description: tool.Description + "\nIts arguments follow this schema: " + string(tool.Schema), Schema: outline(tool.Schema)}
		}
	}
	return tools
}

// outline keeps the names of a schema's properties, and their types where these are simple.
func outline(schema json.RawMessage) json.RawMessage {
	var whole struct{ Properties jsonx.Object }
	json.Unmarshal(schema, &whole)
	properties := jsonx.Object{}
	for _, member := range whole.Properties {
		if member.Key == "" || len(member.Key) > 64 || strings.Trim(member.Key, plain+".") != "" {
			continue
		}
		var property struct{ Type string }
		json.Unmarshal(member.Value, &property)
		properties.Set(member.Key, json.RawMessage(`{}`))
		if slices.Contains([]string{"string", "number", "integer", "boolean"}, property.Type) {
			properties.Set(member.Key, encode(map[string]string{"type": property.Type}))
		}
	}
	return encode(map[string]any{"type": "object", "properties": properties})
}

// giveUpSchema gives up that of the tool which a refusal names, or if it names
// none, those of all tools from elsewhere.
func (a *attempt) giveUpSchema(e *httpretry.Error) string {
	if !mentions(e, "schema", "function_declarations", "functiondeclarations", ".parameters", "grammar") {
		return ""
	}
	var foreign, named []model.Tool
	for i, tool := range a.req.Tools {
		if !tool.Foreign {
			continue
		}
		foreign = append(foreign, tool)
		name := strings.ToLower(tool.Name)
		if mentions(e, "'"+name+"'", "`"+name+"`", fmt.Sprintf("tools.%d.", i), fmt.Sprintf("tools[%d]", i), fmt.Sprintf("declarations[%d]", i)) {
			named = append(named, tool)
		}
	}
	if named == nil {
		named = foreign
	}
	var names []string
	for _, tool := range named {
		a.without[schemaKey(tool)] = true
		names = append(names, tool.Name)
	}
	if names == nil {
		return ""
	}
	return "with a plainer schema for " + text.Some(names, 3)
}
