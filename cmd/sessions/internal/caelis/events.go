package caelis

import (
	"cmp"
	"encoding/base64"
	"slices"
	"strings"
	"time"

	"termlings/lib/model/conversation"
	"termlings/lib/model/sessionlog"
	"termlings/lib/sys/jsonx"
)

type event struct {
	Time    string
	Message message
	Meta    struct {
		Type   string `json:"event_type"`
		Kind   string `json:"kind"`
		Parent string `json:"parent_session_id"`
		Usage  struct {
			Input  int `json:"prompt_tokens"`
			Output int `json:"completion_tokens"`
		} `json:"usage"`
		Compaction struct {
			Trigger string `json:"trigger"`
			Note    string `json:"note"`
			Before  int    `json:"pre_tokens"`
			After   int    `json:"post_tokens"`
		} `json:"compaction"`
	}
}

type message struct {
	Role            conversation.Role
	Text, Reasoning string
	ContentParts    []struct{ Type, Text, Data string }
	ToolCalls       []struct{ ID, Name, Args string }
	ToolResponse    *struct {
		ID, Name string
		Result   jsonx.Object
	}
}

func (e event) convert() (converted sessionlog.Event, ok bool) {
	if at, err := time.Parse(time.RFC3339Nano, e.Time); err == nil {
		converted.Time = at.UnixMilli()
	}
	said := conversation.Message{Role: e.Message.Role, Parts: e.Message.parts()}
	if len(said.Parts) == 0 || !slices.Contains([]conversation.Role{conversation.RoleUser, conversation.RoleAssistant, conversation.RoleTool}, said.Role) {
		return converted, false
	}
	switch was := e.Meta.Compaction; cmp.Or(e.Meta.Type, e.Meta.Kind, "conversation") {
	case "compaction":
		converted.Kind = sessionlog.KindCompaction
		converted.Compaction = &sessionlog.Compaction{
			Trigger: strings.TrimSuffix(was.Trigger, "_recovery"), Note: was.Note, Summary: said.Text(), Before: was.Before, After: was.After, Context: []conversation.Message{said},
		}
	case "conversation", "recovery":
		converted.Kind, converted.Message = sessionlog.KindMessage, &said
		if used := e.Meta.Usage; used.Input > 0 {
			converted.Usage = &conversation.Usage{Input: used.Input, Output: used.Output}
		}
	}
	return converted, converted.Kind != ""
}

// parts leaves signatures out, which hold only in the conversation that caelis sent.
func (m message) parts() (parts []conversation.Part) {
	if m.Role == conversation.RoleTool {
		if r := m.ToolResponse; r != nil {
			shown := slices.DeleteFunc(r.Result, func(member jsonx.Member) bool {
				return member.Key == "metadata" || strings.HasPrefix(member.Key, "_ui_")
			})
			encoded, _ := jsonx.Marshal(shown) // it has just been decoded
			parts = append(parts, conversation.Part{Result: &conversation.ToolResult{CallID: r.ID, Name: r.Name, Text: string(encoded), IsError: shown.Get("error") != nil}})
		}
		return parts
	}
	if m.Reasoning != "" {
		parts = append(parts, conversation.Part{Reasoning: &conversation.Reasoning{Text: m.Reasoning}})
	}
	parts = append(parts, m.content()...)
	for _, call := range m.ToolCalls {
		parts = append(parts, conversation.Part{Call: &conversation.ToolCall{ID: call.ID, Name: call.Name, Arguments: call.Args}})
	}
	return parts
}

func (m message) content() (parts []conversation.Part) {
	say := func(text string) {
		if m.Role == conversation.RoleUser {
			text = withoutMode(text)
		}
		if strings.TrimSpace(text) != "" {
			parts = append(parts, conversation.Part{Text: text})
		}
	}
	for _, part := range m.ContentParts {
		if part.Type != "image" {
			say(part.Text)
			m.Text = ""
			continue
		}
		data, _ := base64.StdEncoding.DecodeString(part.Data)
		if image, err := conversation.NewImage(data); err == nil {
			parts = append(parts, conversation.Part{Image: &image})
		} else {
			say("[An image is left out: " + err.Error() + "]")
		}
	}
	say(m.Text)
	return parts
}

// withoutMode removes the hidden instruction that leads a request in plan mode.
func withoutMode(text string) string {
	if !strings.HasPrefix(strings.TrimSpace(text), "<caelis-session-mode") {
		return text
	}
	_, rest, found := strings.Cut(text, "</caelis-session-mode>")
	if !found {
		_, rest, _ = strings.Cut(text, ">")
	}
	return strings.TrimLeft(rest, " \r\n")
}

// addViews gives each result a title, from its call.
func addViews(events []sessionlog.Event) {
	kinds := map[string]string{"READ": "read", "LIST": "search", "GLOB": "search", "SEARCH": "search", "WRITE": "edit", "PATCH": "edit", "BASH": "execute", "PLAN": "think"}
	arguments := map[string]string{}
	for i, event := range events {
		if event.Message == nil {
			continue
		}
		for _, call := range event.Message.Calls() {
			arguments[call.ID] = call.Arguments
		}
		if result := event.Message.Parts[0].Result; result != nil {
			var about struct {
				Command string `json:"command"`
				Path    string `json:"path"`
				Pattern string `json:"pattern"`
				Task    string `json:"task"`
			}
			jsonx.Unmarshal([]byte(arguments[result.CallID]), &about) // they need not be valid
			title := strings.TrimSpace(result.Name + " " + cmp.Or(about.Command, about.Path, about.Pattern, about.Task))
			events[i].View = &sessionlog.View{Title: title, Kind: cmp.Or(kinds[result.Name], "other")}
		}
	}
}
