// Acp-parrot is an ACP agent with few capabilities, which says each prompt back.
//
//	acp-parrot DIR
//
// Sessions are numbered, and DIR/NUMBER gets the text of their prompts. A prompt
// that ends in CHILD has a child session answer it, and one that ends in CRASH
// ends the agent.
package main

import (
	"context"
	"log"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"termlings/lib/proto/acp"
	"termlings/lib/proto/jsonrpc"
)

func main() {
	if err := os.MkdirAll(os.Args[1], 0o755); err != nil {
		log.Fatal(err)
	}
	jsonrpc.New(jsonrpc.Lines(os.Stdin, os.Stdout), jsonrpc.Options{Handle: handle}).Serve(context.Background())
}

func handle(_ context.Context, r *jsonrpc.Request) (any, error) {
	var params acp.PromptRequest
	if err := r.Decode(&params); err != nil {
		return nil, err
	}
	file := filepath.Join(os.Args[1], params.SessionID)
	switch r.Method {
	case acp.MethodInitialize:
		return acp.InitializeResponse{Version: acp.Version, Agent: acp.Implementation{Name: "parrot", Version: "1"}, Capabilities: acp.AgentCapabilities{Load: true}}, nil
	case acp.MethodNew:
		sessions, _ := os.ReadDir(os.Args[1])
		id := strconv.Itoa(len(sessions) + 1)
		return acp.SessionResponse{SessionID: id}, os.WriteFile(filepath.Join(os.Args[1], id), nil, 0o644)
	case acp.MethodLoad:
		said, err := os.ReadFile(file)
		send(r, params.SessionID, acp.UserChunk{Content: acp.Text("earlier: " + string(said))})
		return acp.SessionResponse{}, err
	case acp.MethodPrompt:
		said, _ := os.ReadFile(file)
		for _, block := range params.Prompt {
			said = append(said, block.Text+"\n"...)
		}
		answer(r, params.SessionID, params.Prompt[len(params.Prompt)-1].Text)
		return acp.PromptResponse{StopReason: acp.StopEndTurn}, os.WriteFile(file, said, 0o644)
	}
	return nil, r.Unknown()
}

func answer(r *jsonrpc.Request, session, text string) {
	if strings.HasSuffix(text, "CRASH") {
		log.Fatal("fell off its perch")
	} else if strings.HasSuffix(text, "CHILD") {
		send(r, session, acp.SubagentUpdate{SessionID: "chick", Title: "Ask the chick"})
		session = "chick"
	}
	send(r, session, acp.AgentChunk{Content: acp.Text("squawk " + text)})
}

func send(r *jsonrpc.Request, session string, update acp.Update) {
	notification, err := acp.Notify(session, update)
	if err != nil {
		log.Fatal(err)
	}
	r.Conn.Notify(acp.MethodUpdate, notification)
}
