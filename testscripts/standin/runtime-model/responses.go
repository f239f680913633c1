package main

import (
	"encoding/json"
	"io"
)

// scriptTool is all that Codex gives its default model. It runs JavaScript that calls the other tools.
const scriptTool = "exec"

func parseResponses(body []byte) (request, error) {
	var wire struct {
		Instructions string
		Tools        []json.RawMessage
		Input        []struct {
			Type, Role      string
			Content, Output content
		}
	}
	err := json.Unmarshal(body, &wire)
	req := request{hasTools: len(wire.Tools) > 0, system: []string{wire.Instructions}}
	for _, item := range wire.Input {
		switch {
		case item.Type == "additional_tools":
			req.hasTools = true
			req.shell = scriptTool
		case item.Role == "assistant", item.Type == "function_call", item.Type == "custom_tool_call":
			req.modelSpoke()
		case item.Type == "function_call_output", item.Type == "custom_tool_call_output":
			req.results = append(req.results, item.Output.text())
		case item.Role == "user":
			req.userSaid(item.Content.text())
		default:
			req.system = append(req.system, item.Content.text())
		}
	}
	return req, err
}

func answerResponses(w io.Writer, id string, calls []call, used tokens) {
	event(w, "response.created", `"response":{"id":"resp_%s"}`, id)
	for i, c := range calls {
		arguments := `"cmd":` + quote(c.command)
		if c.ask {
			arguments += `,"sandbox_permissions":"require_escalated","justification":"The stand-in asks."`
		}
		if c.tool == scriptTool {
			event(w, "response.output_item.done", `"item":{"type":"custom_tool_call","call_id":"call_%s_%d","name":%q,"input":%s}`,
				id, i, scriptTool, quote("text((await tools.exec_command({"+arguments+"})).output)"))
			continue
		}
		event(w, "response.output_item.done", `"item":{"type":"function_call","call_id":"call_%s_%d","name":"exec_command","arguments":%s}`,
			id, i, quote("{"+arguments+"}"))
	}
	if len(calls) == 0 {
		event(w, "response.output_item.done", `"item":{"type":"message","id":"msg_%s","role":"assistant","content":[{"type":"output_text","text":%s}]}`,
			id, quote(plainAnswer))
	}
	prompt := used.input + used.cacheRead + used.cacheWrite
	event(w, "response.completed", `"response":{"id":"resp_%s","usage":{"input_tokens":%d,"input_tokens_details":{"cached_tokens":%d,"cache_write_tokens":%d},"output_tokens":%d,"total_tokens":%d}}`,
		id, prompt, used.cacheRead, used.cacheWrite, used.output, prompt+used.output)
}
