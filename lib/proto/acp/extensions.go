package acp

// The methods that our own agent adds, for the console.
const (
	// MethodModels takes a [ModelsRequest].
	MethodModels = "_termlings/models"
	// MethodSandbox takes a [SessionRef].
	MethodSandbox = "_termlings/sandbox"
	// MethodMessages takes a [SessionRef].
	MethodMessages = "_termlings/messages"
)

// ModelsRequest asks what an endpoint offers. An address or key that it leaves
// out is found as for a saved model.
type ModelsRequest struct {
	Provider string `json:"provider"`
	BaseURL  string `json:"baseUrl,omitempty"`
	Key      string `json:"key,omitempty"`
}

// ModelsResponse has an endpoint's models, in its own order.
type ModelsResponse struct {
	Models []ListedModel `json:"models"`
}

// A ListedModel has zero for the limits that its endpoint does not tell.
type ListedModel struct {
	Name          string   `json:"model"`
	ContextWindow int      `json:"contextWindow,omitempty"`
	MaxOutput     int      `json:"maxOutput,omitempty"`
	Efforts       []string `json:"efforts,omitempty"`
}

// MessagesResponse has the messages that /rewind can go back to, the first first.
type MessagesResponse struct {
	Messages []InfoUpdate `json:"messages"`
}

// SandboxResponse says what confines a session's commands, unless its mode lifts that.
type SandboxResponse struct {
	// Type is a backend, [InSandbox] or [NoSandbox].
	Type string `json:"type"`
}

const (
	InSandbox = "inside" // the whole agent runs in one
	NoSandbox = "none"   // none works here
)
