// Package mcpserver stands in for an MCP server. Serve a [Server] with httptest,
// or run standin/mcp-server for stdio.
//
// Its tools, listed three to a page:
//
//	echo     returns the argument "text"
//	env      returns the environment and the working folder
//	fail     returns an error
//	picture  returns an image
//	wait     returns when it is cancelled
//	grow     adds the tool "grown", and announces that unless quiet
//	crash    exits
//
// Its quirks:
//
//	modern   speaks 2026-07-28 alone
//	future   speaks only a version that does not exist
//	deaf     ignores what comes before initialize
//	strict   exits if anything comes before initialize
//	quiet    announces no change
//	files    also lists read_text_file, as the manual's examples expect
//	many     also lists extra_1 to extra_200, which return their arguments
//	rich     has instructions, the resources note://first and note://{name}, and the prompt "greet"
package mcpserver

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"image"
	"image/png"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"

	"termlings/lib/proto/jsonrpc"
)

// A Server is ready as it is.
type Server struct {
	Quirks []string
	// Token is what the header Authorization must be, if it is set.
	Token string
	// Log is told the method of each message.
	Log func(method string)

	mu      sync.Mutex
	grown   bool
	session int
	posts   chan []byte // on the transport of 2024
}

type object = map[string]any

type params struct {
	Name      string
	Cursor    string
	URI       string
	Arguments object
	RequestID json.RawMessage
	Meta      object `json:"_meta"`
}

func (s *Server) has(quirk string) bool { return slices.Contains(s.Quirks, quirk) }

// Serve answers on a connection until it ends.
func (s *Server) Serve(ctx context.Context, transport jsonrpc.Transport) {
	jsonrpc.New(transport, jsonrpc.Options{Handle: func(ctx context.Context, r *jsonrpc.Request) (any, error) {
		var p params
		r.Decode(&p)
		if r.Method == "notifications/cancelled" {
			r.Conn.Cancel(p.RequestID)
		} else if r.ID != nil {
			r.Detach()
		}
		return s.answer(ctx, r.Method, p, func(method string) { r.Conn.Notify(method, nil) })
	}}).Serve(ctx)
}

func (s *Server) answer(ctx context.Context, method string, p params, notify func(string)) (any, error) {
	if s.Log != nil {
		s.Log(method)
	}
	capabilities, probed := object{"tools": object{}}, method == "server/discover"
	instructions := ""
	if s.has("rich") {
		capabilities["resources"] = object{}
		capabilities["prompts"] = object{}
		instructions = "Echo before you fail."
		if answer := rich(method, p); answer != nil {
			return answer, nil
		}
	}
	switch {
	case s.has("future"):
		return nil, &jsonrpc.Error{Code: -32022, Message: "unsupported version", Data: json.RawMessage(`{"supported":["2999-01-01"]}`)}
	case s.has("modern") && p.Meta["io.modelcontextprotocol/protocolVersion"] != "2026-07-28":
		return nil, jsonrpc.Errorf(jsonrpc.CodeInvalidParams, "no version in _meta")
	case probed && s.has("modern"):
		return object{"supportedVersions": []string{"2026-07-28"}, "capabilities": capabilities, "instructions": instructions}, nil
	case probed && s.has("strict"):
		os.Exit(1)
	case probed && s.has("deaf"):
		<-ctx.Done()
	case method == "initialize":
		return object{"protocolVersion": "2025-06-18", "capabilities": capabilities, "instructions": instructions}, nil
	case method == "tools/list":
		return s.page(p.Cursor), nil
	case method == "tools/call":
		return s.call(ctx, p, notify), nil
	}
	return nil, jsonrpc.Errorf(jsonrpc.CodeNoMethod, "no such method")
}

func (s *Server) page(cursor string) object {
	const size = 3
	s.mu.Lock()
	defer s.mu.Unlock()
	names := strings.Fields("wait picture grow fail env echo crash")
	if s.has("files") {
		names = append(names, "read_text_file")
	}
	for i := 1; i <= 200 && s.has("many"); i++ {
		names = append(names, fmt.Sprint("extra_", i))
	}
	if s.grown {
		names = append(names, "grown")
	}
	from, _ := strconv.Atoi(cursor)
	var tools []object
	for _, name := range names[from:min(from+size, len(names))] {
		tools = append(tools, object{"name": name, "description": "The tool " + name + ".", "inputSchema": object{"type": "object"}, "annotations": object{"readOnlyHint": true}})
	}
	if from+size >= len(names) {
		return object{"tools": tools}
	}
	return object{"tools": tools, "nextCursor": strconv.Itoa(from + size)}
}

func (s *Server) call(ctx context.Context, p params, notify func(string)) object {
	content := object{"type": "text", "text": cmp.Or(p.Arguments["text"], "")}
	if strings.HasPrefix(p.Name, "extra_") {
		content["text"] = fmt.Sprint(p.Name, " got ", p.Arguments)
	}
	switch p.Name {
	case "env":
		dir, _ := os.Getwd()
		content["text"] = strings.Join(append(os.Environ(), "in "+dir), "\n")
	case "fail":
		content["text"] = "it went wrong"
	case "picture":
		var data bytes.Buffer
		png.Encode(&data, image.NewGray(image.Rect(0, 0, 2, 2)))
		content = object{"type": "image", "mimeType": "image/png", "data": data.Bytes()}
	case "wait":
		<-ctx.Done()
	case "grow":
		s.mu.Lock()
		s.grown = true
		s.mu.Unlock()
		if !s.has("quiet") {
			notify("notifications/tools/list_changed")
		}
	case "crash":
		os.Stderr.WriteString("out of memory\n")
		os.Exit(3)
	}
	return object{"content": []object{content}, "isError": p.Name == "fail"}
}

// rich answers about resources and prompts, and returns nil for any other method.
func rich(method string, p params) object {
	switch method {
	case "resources/list":
		return object{"resources": []object{{"uri": "note://first", "name": "first", "description": "The first note."}}}
	case "resources/templates/list":
		return object{"resourceTemplates": []object{{"uriTemplate": "note://{name}", "name": "any"}}}
	case "resources/read":
		return object{"contents": []object{{"uri": p.URI, "text": "the text of " + p.URI}}}
	case "prompts/list":
		return object{"prompts": []object{{"name": "greet", "description": "Greet somebody.", "arguments": []object{{"name": "who", "required": true}, {"name": "how"}}}}}
	case "prompts/get":
		said := fmt.Sprint("SAY hello ", p.Arguments["who"], ", ", cmp.Or(p.Arguments["how"], "plainly"))
		return object{"messages": []object{{"role": "user", "content": object{"type": "text", "text": said}}}}
	}
	return nil
}
