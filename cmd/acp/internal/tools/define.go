package tools

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"

	"termlings/cmd/acp/internal/model"
	"termlings/lib/sys/jsonx"
	"termlings/lib/sys/sandbox"
)

// Define makes a tool whose arguments are the struct In. Its fields have the
// tags json, doc and perhaps enum; those without omitempty are required.
func Define[In any](name string, can Capabilities, description string, prepare func(context.Context, In, *sandbox.Policy) (*Action, error)) Tool {
	shape := schemaOf(reflect.TypeFor[In]())
	return Tool{
		Tool: model.Tool{Name: name, Description: description, Schema: encode(shape)},
		Can:  can,
		Prepare: func(ctx context.Context, arguments json.RawMessage, files *sandbox.Policy) (*Action, error) {
			var in In
			if err := shape.decode(arguments, &in); err != nil {
				return nil, fmt.Errorf("bad arguments: %w", err)
			}
			return prepare(ctx, in, files)
		},
	}
}

type schema struct {
	Type        string       `json:"type"`
	Description string       `json:"description,omitempty"`
	Enum        []string     `json:"enum,omitempty"`
	Items       *schema      `json:"items,omitempty"`
	Properties  jsonx.Object `json:"properties,omitempty"`
	Required    []string     `json:"required,omitempty"`
}

func schemaOf(t reflect.Type) *schema {
	switch t.Kind() {
	case reflect.String:
		return &schema{Type: "string"}
	case reflect.Bool:
		return &schema{Type: "boolean"}
	case reflect.Int:
		return &schema{Type: "integer"}
	case reflect.Pointer:
		return schemaOf(t.Elem())
	case reflect.Slice:
		return &schema{Type: "array", Items: schemaOf(t.Elem())}
	}
	object := &schema{Type: "object"}
	for i := range t.NumField() {
		field := t.Field(i)
		key, optional := strings.CutSuffix(field.Tag.Get("json"), ",omitempty")
		property := schemaOf(field.Type)
		property.Description = field.Tag.Get("doc")
		property.Enum = strings.Fields(field.Tag.Get("enum"))
		object.Properties.Set(key, encode(property))
		if !optional {
			object.Required = append(object.Required, key)
		}
	}
	return object
}

// encode is for values that cannot fail to encode.
func encode(v any) json.RawMessage {
	encoded, _ := jsonx.Marshal(v)
	return encoded
}

func (s *schema) decode(arguments json.RawMessage, into any) error {
	var given jsonx.Object
	if err := jsonx.Unmarshal(arguments, &given); err != nil {
		return err
	}
	given = s.understand(given)
	for _, key := range s.Required {
		if value := given.Get(key); value == nil || string(value) == "null" {
			return fmt.Errorf("%q is missing; this tool requires %s", key, strings.Join(s.Required, ", "))
		}
	}
	return jsonx.Unmarshal(encode(given), into)
}
