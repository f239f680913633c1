package acp

import "encoding/json"

// SessionRequest starts a session, or with an id loads or resumes one.
type SessionRequest struct {
	SessionID      string        `json:"sessionId,omitempty"`
	Dir            string        `json:"cwd"`
	AdditionalDirs []string      `json:"additionalDirectories,omitempty"`
	MCPServers     []MCPServer   `json:"mcpServers"`
	SystemPrompt   *SystemPrompt `json:"systemPrompt,omitempty"`
	Meta           Meta          `json:"_meta,omitzero"`
}

// An MCPServer is a command, or with a Type of http or sse an address.
type MCPServer struct {
	Type    string   `json:"type,omitempty"`
	Name    string   `json:"name"`
	Command string   `json:"command,omitempty"`
	Args    []string `json:"args,omitzero"`
	Env     []Pair   `json:"env,omitzero"`
	URL     string   `json:"url,omitempty"`
	Headers []Pair   `json:"headers,omitzero"`
}

// A Pair is an environment variable or a header.
type Pair struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// A SystemPrompt is a client's addition to the agent's instructions.
type SystemPrompt struct {
	Mode    string    `json:"mode"`
	Content []Content `json:"content"`
}

// SessionResponse answers a [SessionRequest]. Only a new session's has an id.
type SessionResponse struct {
	SessionID string         `json:"sessionId,omitempty"`
	Modes     *Modes         `json:"modes,omitempty"`
	Options   []ConfigOption `json:"configOptions,omitempty"`
	Meta      Meta           `json:"_meta,omitzero"`
}

// SessionRef is the parameters of cancel, close and delete.
type SessionRef struct {
	SessionID string `json:"sessionId"`
}

// Modes are a session's modes.
type Modes struct {
	Current   string `json:"currentModeId"`
	Available []Mode `json:"availableModes"`
}

// A Mode is one way for a session to work.
type Mode struct {
	ID          string `json:"id"`
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
}

// SetModeRequest changes a session's mode.
type SetModeRequest struct {
	SessionID string `json:"sessionId"`
	ModeID    string `json:"modeId"`
}

// A ConfigOption is a setting of a session. Its type is select, since this
// client does not offer to take others.
type ConfigOption struct {
	ID       string   `json:"id"`
	Name     string   `json:"name"`
	Category string   `json:"category,omitempty"` // mode, model or thought_level
	Type     string   `json:"type"`
	Current  string   `json:"currentValue"`
	Choices  []Choice `json:"options"`
}

// A Choice is one value of a [ConfigOption], or a group of them.
type Choice struct {
	Value       string   `json:"value"`
	Name        string   `json:"name"`
	Description string   `json:"description,omitempty"`
	Group       []Choice `json:"options,omitempty"`
}

// SetOptionRequest changes a [ConfigOption]. The answer is an [OptionsUpdate].
type SetOptionRequest struct {
	SessionID string `json:"sessionId"`
	ConfigID  string `json:"configId"`
	Value     string `json:"value"`
}

// ListRequest asks for a page of stored sessions.
type ListRequest struct {
	Dir    string `json:"cwd,omitempty"`
	Cursor string `json:"cursor,omitempty"`
}

// ListResponse is a page of stored sessions.
type ListResponse struct {
	Sessions []SessionInfo `json:"sessions"`
	Next     string        `json:"nextCursor,omitempty"`
}

// SessionInfo describes a stored session.
type SessionInfo struct {
	SessionID string `json:"sessionId"`
	Dir       string `json:"cwd"`
	InfoUpdate
}

// PromptRequest starts a turn.
type PromptRequest struct {
	SessionID string    `json:"sessionId"`
	Prompt    []Content `json:"prompt"`
	Meta      Meta      `json:"_meta,omitzero"`
}

// PromptResponse ends a turn.
type PromptResponse struct {
	StopReason string `json:"stopReason"`
	Meta       Meta   `json:"_meta,omitzero"`
}

// Why a turn ended.
const (
	StopEndTurn     = "end_turn"
	StopMaxTokens   = "max_tokens"
	StopMaxRequests = "max_turn_requests"
	StopRefusal     = "refusal"
	StopCancelled   = "cancelled"
)

// Content is a block of a message. Its type says which fields are set.
type Content struct {
	Type     string    `json:"type"` // text, image, audio, resource_link or resource
	Text     string    `json:"text,omitempty"`
	Data     []byte    `json:"data,omitempty"`
	MimeType string    `json:"mimeType,omitempty"`
	URI      string    `json:"uri,omitempty"`
	Name     string    `json:"name,omitempty"`
	Resource *Resource `json:"resource,omitempty"`
}

// Text returns a block of text, which must not be empty.
func Text(text string) Content { return Content{Type: "text", Text: text} }

// A Resource is a document that comes with a prompt.
type Resource struct {
	URI      string  `json:"uri"`
	MimeType string  `json:"mimeType,omitempty"`
	Text     *string `json:"text,omitempty"`
	Blob     []byte  `json:"blob,omitempty"`
}

// PermissionRequest asks the user whether a tool call may run.
type PermissionRequest struct {
	SessionID string             `json:"sessionId"`
	Call      ToolCall           `json:"toolCall"`
	Options   []PermissionOption `json:"options"`
}

// A PermissionOption is one answer that the user may give.
type PermissionOption struct {
	ID   string `json:"optionId"`
	Name string `json:"name"`
	Kind string `json:"kind"`
}

// The kinds of [PermissionOption].
const (
	AllowOnce    = "allow_once"
	AllowAlways  = "allow_always"
	RejectOnce   = "reject_once"
	RejectAlways = "reject_always"
)

// PermissionResponse is the user's answer.
type PermissionResponse struct {
	Outcome struct {
		Outcome  string `json:"outcome"` // selected or cancelled
		OptionID string `json:"optionId,omitempty"`
	} `json:"outcome"`
	Meta Meta `json:"_meta,omitzero"`
}

// Answer returns the response that picks the option of that kind. If there is
// none, it is the response for a cancelled turn.
func (r PermissionRequest) Answer(kind string) (response PermissionResponse) {
	response.Outcome.Outcome = "cancelled"
	for _, option := range r.Options {
		if option.Kind == kind {
			response.Outcome.Outcome, response.Outcome.OptionID = "selected", option.ID
			break
		}
	}
	return response
}

// FileRequest reads a file through the client, or with Content writes it.
type FileRequest struct {
	SessionID string  `json:"sessionId"`
	Path      string  `json:"path"`
	Content   *string `json:"content,omitempty"`
}

// FileResponse is the text of a file.
type FileResponse struct {
	Content *string `json:"content"`
}

// TerminalRequest runs a command in the client's terminal.
type TerminalRequest struct {
	SessionID   string   `json:"sessionId"`
	Command     string   `json:"command"`
	Args        []string `json:"args"`
	Dir         string   `json:"cwd"`
	OutputLimit int      `json:"outputByteLimit"`
}

// TerminalRef answers a [TerminalRequest], and names that terminal afterwards.
type TerminalRef struct {
	SessionID  string `json:"sessionId,omitempty"`
	TerminalID string `json:"terminalId"`
}

// TerminalOutput is what a terminal's command has printed; if Truncated, the end of it.
type TerminalOutput struct {
	Output    string `json:"output"`
	Truncated bool   `json:"truncated"`
}

// TerminalExit is how a terminal's command ended.
type TerminalExit struct {
	Code   *int   `json:"exitCode"`
	Signal string `json:"signal,omitempty"`
}

// A Notification carries one encoded [Update].
type Notification struct {
	SessionID string          `json:"sessionId"`
	Update    json.RawMessage `json:"update"`
}
