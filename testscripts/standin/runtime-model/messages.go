package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
)

func parseMessages(body []byte) (request, error) {
	var wire struct {
		System   content
		Tools    []struct{ Name string }
		Messages []struct {
			Role    string
			Content content
		}
	}
	err := json.Unmarshal(body, &wire)
	req := request{hasTools: len(wire.Tools) > 0, system: []string{wire.System.text()}}
	for _, tool := range wire.Tools {
		if tool.Name == "shell" { // our own runtime's
			req.shell = tool.Name
		}
	}
	for _, message := range wire.Messages {
		for _, b := range message.Content {
			switch {
			case message.Role == "assistant":
				req.modelSpoke()
			case message.Role == "system":
				req.system = append(req.system, b.Text)
			case b.Type == "tool_result":
				req.results = append(req.results, b.Content.text())
			default:
				req.userSaid(b.Text)
			}
		}
	}
	return req, err
}

// answerMessages treats ASK as RUN: Claude Code decides by its own rules what to ask about.
func answerMessages(w io.Writer, id string, calls []call, used tokens) {
	event(w, "message_start", `"message":{"id":"msg_%s","type":"message","role":"assistant","model":"standin","content":[],`+
		`"usage":{"input_tokens":%d,"cache_read_input_tokens":%d,"cache_creation_input_tokens":%d,"output_tokens":1}}`, id, used.input, used.cacheRead, used.cacheWrite)
	send := func(index int, start, delta string) {
		event(w, "content_block_start", `"index":%d,"content_block":%s`, index, start)
		event(w, "content_block_delta", `"index":%d,"delta":%s`, index, delta)
		event(w, "content_block_stop", `"index":%d`, index)
	}
	for i, c := range calls {
		send(i, fmt.Sprintf(`{"type":"tool_use","id":"toolu_%s_%d","name":%q,"input":{}}`, id, i, cmp.Or(c.tool, "Bash")),
			`{"type":"input_json_delta","partial_json":`+quote(`{"command":`+quote(c.command)+`}`)+`}`)
	}
	stop := "tool_use"
	if len(calls) == 0 {
		stop = "end_turn"
		send(0, `{"type":"text","text":""}`, `{"type":"text_delta","text":`+quote(plainAnswer)+`}`)
	}
	event(w, "message_delta", `"delta":{"stop_reason":%q},"usage":{"output_tokens":%d}`, stop, used.output)
	event(w, "message_stop", "")
}
