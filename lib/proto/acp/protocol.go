// Package acp holds the records of version 1 of the Agent Client Protocol, and a
// client for any agent that speaks it. Encode them with package jsonx, which
// writes a nil list as [].
package acp

import (
	"encoding/json"

	"termlings/lib/proto/jsonrpc"
)

// Version is the protocol's.
const Version = 1

// The methods of an agent.
const (
	MethodInitialize   = "initialize"
	MethodAuthenticate = "authenticate"
	MethodLogout       = "logout"
	MethodNew          = "session/new"
	MethodLoad         = "session/load"
	MethodResume       = "session/resume"
	MethodList         = "session/list"
	MethodClose        = "session/close"
	MethodDelete       = "session/delete"
	MethodPrompt       = "session/prompt"
	MethodCancel       = "session/cancel"
	MethodSetMode      = "session/set_mode"
	MethodSetOption    = "session/set_config_option"
)

// The methods of a client.
const (
	MethodUpdate          = "session/update"
	MethodPermission      = "session/request_permission"
	MethodReadFile        = "fs/read_text_file"
	MethodWriteFile       = "fs/write_text_file"
	MethodTerminalCreate  = "terminal/create"
	MethodTerminalOutput  = "terminal/output"
	MethodTerminalWait    = "terminal/wait_for_exit"
	MethodTerminalKill    = "terminal/kill"
	MethodTerminalRelease = "terminal/release"
)

// Error codes, besides those of package jsonrpc.
const (
	CodeAuthRequired = -32000
	CodeNotFound     = -32002
	CodeNoModel      = 1001 // our own: no model is connected
)

// MethodCancelRequest withdraws a request, from either side.
const MethodCancelRequest = "$/cancel_request"

type cancelRequest struct {
	ID json.RawMessage `json:"requestId"`
}

// Abandon is the protocol's [jsonrpc.Options.Abandon].
func Abandon(c *jsonrpc.Conn, id json.RawMessage) { c.Notify(MethodCancelRequest, cancelRequest{id}) }

// CancelRequest handles [MethodCancelRequest].
func CancelRequest(r *jsonrpc.Request) error {
	var params cancelRequest
	err := r.Decode(&params)
	r.Conn.Cancel(params.ID)
	return err
}

// Empty is a result with nothing in it. As a capability, a pointer to it means yes.
type Empty struct{}

// Meta holds what termlings adds to the protocol. Other programs ignore it.
type Meta struct {
	// Session, in session/new, names a session to continue or else to start.
	Session string `json:"termlings/session,omitempty"`
	// Resumed, in the answer to that, says that it was continued.
	Resumed bool `json:"termlings/resumed,omitempty"`
	// Reason, in the rejection of a permission request, is passed to the model.
	Reason string `json:"termlings/reason,omitempty"`
	// Usage is in the answer to a prompt.
	Usage *TurnUsage `json:"termlings/usage,omitempty"`
	// Fork, in the answer to the prompt /fork, is the id of the new session. It
	// is stored and not open: resume it to go on there.
	Fork string `json:"termlings/fork,omitempty"`
	// Rewound, in the answer to /rewind, is the message that the conversation went
	// back to just before. A client that shows it should load the session again.
	Rewound *string `json:"termlings/rewound,omitempty"`
	// Aside marks the chunk that answers /btw, which is no part of the conversation.
	Aside bool `json:"termlings/aside,omitempty"`
	// Steer marks a prompt that is withdrawn if the turn that it was sent into is
	// cancelled before the model has it. The answer then has Withdrawn.
	Steer     bool `json:"termlings/steer,omitempty"`
	Withdrawn bool `json:"termlings/withdrawn,omitempty"`
	// Typed marks a command that a person typed, which so needs no confirmation.
	Typed bool `json:"termlings/typed,omitempty"`
	// Task, on a tool call, is the id under which it goes on in the background.
	Task string `json:"termlings/task,omitempty"`
	// Line, on a diff, is the number in the file of its texts' first line.
	Line int `json:"termlings/line,omitempty"`
	// Call, on a child session, is the id of the tool call that it works for.
	Call string `json:"termlings/call,omitempty"`
	// AtOnce marks a command that is answered even during a turn.
	AtOnce bool `json:"termlings/atOnce,omitempty"`
	// Turn marks a command that stands for a request to the model.
	Turn bool `json:"termlings/turn,omitempty"`
}

// TurnUsage counts the tokens of all the requests of a turn.
type TurnUsage struct {
	Requests  int `json:"requests"`
	Input     int `json:"input_tokens"`
	Output    int `json:"output_tokens"`
	Cached    int `json:"cached_tokens"`
	Reasoning int `json:"reasoning_tokens"`
	LastInput int `json:"last_input_tokens"`
	// CacheWrite is the part of Input that was written to a cache.
	CacheWrite int `json:"cache_write_tokens"`
	// Cost is in US dollars, and nil if it is not known.
	Cost *float64 `json:"cost_usd"`
}

// An Implementation names a client or an agent.
type Implementation struct {
	Name    string `json:"name"`
	Title   string `json:"title,omitempty"`
	Version string `json:"version"`
}

// InitializeRequest opens a connection.
type InitializeRequest struct {
	Version      *int               `json:"protocolVersion"`
	Capabilities ClientCapabilities `json:"clientCapabilities"`
	Client       Implementation     `json:"clientInfo,omitzero"`
}

// ClientCapabilities are what a client offers.
type ClientCapabilities struct {
	Files struct {
		Read  bool `json:"readTextFile"`
		Write bool `json:"writeTextFile"`
	} `json:"fs"`
	Terminal bool `json:"terminal"`
	Session  struct {
		Notices    *Empty `json:"notices,omitempty"`
		Compaction *Empty `json:"compaction,omitempty"`
	} `json:"session,omitzero"`
	Subagents *Empty `json:"subagents,omitempty"`
}

// InitializeResponse describes an agent.
type InitializeResponse struct {
	Version      int               `json:"protocolVersion"`
	Capabilities AgentCapabilities `json:"agentCapabilities"`
	AuthMethods  []AuthMethod      `json:"authMethods"`
	Agent        Implementation    `json:"agentInfo"`
}

// AgentCapabilities are what an agent offers.
type AgentCapabilities struct {
	Load    bool                `json:"loadSession"`
	Prompt  PromptCapabilities  `json:"promptCapabilities"`
	MCP     MCPCapabilities     `json:"mcpCapabilities"`
	Session SessionCapabilities `json:"sessionCapabilities"`
	Auth    struct {
		Logout *Empty `json:"logout,omitempty"`
	} `json:"auth,omitzero"`
}

// MCPCapabilities are the transports of MCP servers, besides stdio.
type MCPCapabilities struct {
	HTTP bool `json:"http"`
	SSE  bool `json:"sse"`
}

// PromptCapabilities are what a prompt may hold besides text and links.
type PromptCapabilities struct {
	Image           bool `json:"image"`
	Audio           bool `json:"audio"`
	EmbeddedContext bool `json:"embeddedContext"`
}

// SessionCapabilities are an agent's optional session methods and fields.
type SessionCapabilities struct {
	List                  *Empty `json:"list,omitempty"`
	Resume                *Empty `json:"resume,omitempty"`
	Close                 *Empty `json:"close,omitempty"`
	Delete                *Empty `json:"delete,omitempty"`
	AdditionalDirectories *Empty `json:"additionalDirectories,omitempty"`
	SystemPrompt          *Empty `json:"systemPrompt,omitempty"`
}

// An AuthMethod is a way to authenticate.
type AuthMethod struct {
	ID          string `json:"id"`
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
}

// AuthenticateRequest picks an [AuthMethod].
type AuthenticateRequest struct {
	MethodID string `json:"methodId"`
}
