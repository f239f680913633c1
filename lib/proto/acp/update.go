package acp

import (
	"encoding/json"

	"termlings/lib/sys/jsonx"
)

// An Update is news of a session: one of the types in this file.
type Update interface{ kind() string }

// A Chunk is a piece of a message. A new MessageID starts a new message.
type Chunk struct {
	Content   Content `json:"content"`
	MessageID string  `json:"messageId,omitempty"`
	Meta      Meta    `json:"_meta,omitzero"`
}

type (
	// A UserChunk is from the user, in a replay.
	UserChunk Chunk
	// An AgentChunk is from the agent's answer.
	AgentChunk Chunk
	// A ThoughtChunk is from its reasoning.
	ThoughtChunk Chunk
)

// A ToolCall announces a call.
type ToolCall struct {
	ID        string          `json:"toolCallId"`
	Title     string          `json:"title,omitempty"`
	Name      string          `json:"name,omitempty"`
	Kind      string          `json:"kind,omitempty"`
	Status    string          `json:"status,omitempty"`
	Content   []ToolContent   `json:"content,omitzero"`
	Locations []Location      `json:"locations,omitzero"`
	RawInput  json.RawMessage `json:"rawInput,omitempty"`
	RawOutput json.RawMessage `json:"rawOutput,omitempty"`
	Meta      Meta            `json:"_meta,omitzero"`
}

// A ToolCallUpdate replaces the fields of a call that it sets.
type ToolCallUpdate ToolCall

// The statuses of a tool call; the first three are also those of a plan's entry.
const (
	StatusPending    = "pending"
	StatusInProgress = "in_progress"
	StatusCompleted  = "completed"
	StatusFailed     = "failed"
)

// ToolContent is something that a call shows.
type ToolContent struct {
	Type       string   `json:"type"` // content, diff or terminal
	Content    *Content `json:"content,omitempty"`
	Path       string   `json:"path,omitempty"`
	OldText    *string  `json:"oldText,omitempty"`
	NewText    *string  `json:"newText,omitempty"`
	TerminalID string   `json:"terminalId,omitempty"`
	Meta       Meta     `json:"_meta,omitzero"`
}

// A Location is a place that a call touches.
type Location struct {
	Path string `json:"path"`
	Line int    `json:"line,omitempty"`
}

// A PlanUpdate is the whole plan.
type PlanUpdate struct {
	Entries []PlanEntry `json:"entries"`
}

// A PlanEntry is one step of a plan.
type PlanEntry struct {
	Content  string `json:"content"`
	Priority string `json:"priority"`
	Status   string `json:"status"`
}

// A CommandsUpdate lists the slash commands, which are sent as prompt text.
type CommandsUpdate struct {
	Commands []Command `json:"availableCommands"`
}

// A Command is a slash command, named without its slash.
type Command struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	Input       struct {
		Hint string `json:"hint"`
	} `json:"input,omitzero"`
	Meta Meta `json:"_meta,omitzero"`
}

// A ModeUpdate gives the session's new mode.
type ModeUpdate struct {
	ModeID string `json:"currentModeId"`
}

// An OptionsUpdate gives all of the session's settings.
type OptionsUpdate struct {
	Options []ConfigOption `json:"configOptions"`
}

// An InfoUpdate gives the session's title and the time of its last change.
type InfoUpdate struct {
	Title     string `json:"title,omitempty"`
	UpdatedAt string `json:"updatedAt,omitempty"`
}

// A UsageUpdate says how many tokens of the context window are in use.
type UsageUpdate struct {
	Used int `json:"used"`
	Size int `json:"size"`
}

// A Notice is for the user, and no part of the conversation.
type Notice struct {
	Severity    string `json:"severity"` // info, warning or error
	Title       string `json:"title"`
	Description string `json:"description,omitempty"`
}

// A CompactionUpdate says how the summarising of a conversation stands.
type CompactionUpdate struct {
	ID      string    `json:"compactionId"`
	Status  string    `json:"status"` // in_progress, completed, failed or cancelled
	Summary []Content `json:"summary,omitempty"`
	Error   string    `json:"error,omitempty"`
}

// A SubagentUpdate announces a child session, or says how it is getting on.
type SubagentUpdate struct {
	SessionID string `json:"sessionId"`
	Title     string `json:"title,omitempty"`
	State     struct {
		State      string `json:"state"` // running, requires_action or idle
		StopReason string `json:"stopReason,omitempty"`
	} `json:"state,omitzero"`
	Meta Meta `json:"_meta,omitzero"`
}

func (CompactionUpdate) kind() string { return "compaction_update" }
func (SubagentUpdate) kind() string   { return "subagent_update" }
func (UserChunk) kind() string        { return "user_message_chunk" }
func (AgentChunk) kind() string       { return "agent_message_chunk" }
func (ThoughtChunk) kind() string     { return "agent_thought_chunk" }
func (ToolCall) kind() string         { return "tool_call" }
func (ToolCallUpdate) kind() string   { return "tool_call_update" }
func (PlanUpdate) kind() string       { return "plan" }
func (CommandsUpdate) kind() string   { return "available_commands_update" }
func (ModeUpdate) kind() string       { return "current_mode_update" }
func (OptionsUpdate) kind() string    { return "config_option_update" }
func (InfoUpdate) kind() string       { return "session_info_update" }
func (UsageUpdate) kind() string      { return "usage_update" }
func (Notice) kind() string           { return "notice" }

// Notify returns the notification that carries an update.
func Notify(sessionID string, update Update) (Notification, error) {
	fields, err := jsonx.Marshal(update)
	if err != nil {
		return Notification{}, err
	}
	encoded := []byte(`{"sessionUpdate":"` + update.kind() + `"`)
	if len(fields) > len("{}") {
		encoded = append(encoded, ',')
	}
	return Notification{sessionID, append(encoded, fields[1:]...)}, nil
}

// Decode returns the update, or nil if it is malformed or of an unknown kind.
func (n Notification) Decode() Update {
	var tag struct {
		Kind string `json:"sessionUpdate"`
	}
	jsonx.Unmarshal(n.Update, &tag)
	for _, decode := range []func(string, json.RawMessage) Update{
		decodeAs[AgentChunk], decodeAs[ThoughtChunk], decodeAs[UserChunk], decodeAs[ToolCall], decodeAs[ToolCallUpdate], decodeAs[PlanUpdate],
		decodeAs[CommandsUpdate], decodeAs[ModeUpdate], decodeAs[OptionsUpdate], decodeAs[InfoUpdate], decodeAs[UsageUpdate], decodeAs[Notice],
		decodeAs[CompactionUpdate], decodeAs[SubagentUpdate],
	} {
		if update := decode(tag.Kind, n.Update); update != nil {
			return update
		}
	}
	return nil
}

func decodeAs[T Update](kind string, data json.RawMessage) Update {
	var update T
	if update.kind() != kind || jsonx.Unmarshal(data, &update) != nil {
		return nil
	}
	return update
}
