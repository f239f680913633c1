// Package holder is the process that holds a workspace's browser by its pipe, and
// the way to reach it. It decides who may use which tab. Its socket is hidden from
// sandboxes, so an agent's command comes only from this tool, run by the launcher.
package holder

import (
	"path/filepath"
	"time"

	"termlings/cmd/browser/internal/page"
	"termlings/cmd/browser/internal/store"
	"termlings/lib/app/browser"
	"termlings/lib/sys/frame"
	"termlings/lib/sys/jsonx"
	"termlings/lib/team/workspace"
)

// A connection carries one request, and one reply in pieces.
const (
	frameRequest frame.Kind = 'q'
	framePiece   frame.Kind = 'p'
	frameEnd     frame.Kind = 'e'
)

// An Op is what a request asks for.
type Op string

// These are about tabs, and work whatever state a page is in.
const (
	List   Op = "tabs"
	Locate Op = "locate" // only says which tab is meant
	Show   Op = "request-help"
	Use    Op = "tabs-use"
	Close  Op = "tabs-close"
)

// These are about a page.
const (
	Navigate   Op = "navigate"
	Click      Op = "click"
	Focus      Op = "focus"
	Type       Op = "type"
	Press      Op = "press"
	Answer     Op = "dialog"
	Cursor     Op = "cursor"
	Read       Op = "extract"
	Snapshot   Op = "snapshot"
	Screenshot Op = "screenshot"
	Cookies    Op = "cookies"
	Travel     Op = "history"
	Hover      Op = "hover"
	Scroll     Op = "scroll"
	Expect     Op = "wait"
	Upload     Op = "upload"
	Resize     Op = "viewport"
	Console    Op = "console"
)

// A Request is one command.
type Request struct {
	// Key proves that the sender is outside every sandbox: Landlock may let an
	// agent connect to a hidden socket.
	Key     string        `json:"key"`
	Op      Op            `json:"op"`
	Actor   store.Actor   `json:"actor"`
	Timeout time.Duration `json:"timeout"`
	// Proxy is the control socket of the actor's proxy, or "" if no list of hosts holds them.
	Proxy string `json:"proxy"`
	// Tab is an index or an id, or "" for the actor's usual tab.
	Tab string `json:"tab"`
	// Target is an address, a ref, a selector or a key.
	Target string `json:"target"`
	Text   string `json:"text"`
	// Confirm presses Enter after the text, or accepts the dialog.
	Confirm bool       `json:"confirm"`
	Shape   page.Shape `json:"shape"`
	// Amount is the steps of Travel, or the pixels of Scroll.
	Amount      int              `json:"amount"`
	Expectation page.Expectation `json:"expectation"`
	Viewport    page.Viewport    `json:"viewport"`
	// Paths are copies that no agent can reach, for Upload.
	Paths []string `json:"paths"`
}

// A Reply has what its request's Op gives.
type Reply struct {
	Fault *page.Fault `json:"fault,omitempty"`
	Place
	Owner   string         `json:"owner"`
	Tabs    []Tab          `json:"tabs"`
	Owners  []store.Owner  `json:"owners"`
	Content page.Content   `json:"content"`
	Nodes   []page.Node    `json:"nodes"`
	Image   string         `json:"image"`
	Cookies []jsonx.Object `json:"cookies"`
	Console page.Console   `json:"console"`
	// Refused says which of the page's connections the tab's proxy has turned away.
	Refused []string `json:"refused"`
}

// A Place is where a command has left its tab.
type Place struct {
	page.Info
	// Opened is a tab that the page opened, and Followed whether later commands go there.
	Opened   *page.Info `json:"opened,omitempty"`
	Followed bool       `json:"followed,omitempty"`
	// Errors are the first of the page's new errors, and MoreErrors counts the rest.
	Errors     []page.Message `json:"errors,omitempty"`
	MoreErrors int            `json:"moreErrors,omitempty"`
}

// A Tab is a line of the list of tabs.
type Tab struct {
	ID       string `json:"id"` // its index
	TargetID string `json:"targetId"`
	Title    string `json:"title,omitempty"`
	URL      string `json:"url,omitempty"`
	// Active is whether the caller's commands go there.
	Active      bool   `json:"active"`
	Owner       string `json:"owner,omitempty"`
	InviteCount int    `json:"inviteCount"`
}

func socketPath(ws workspace.Dir) string { return filepath.Join(browser.RuntimeDir(ws), "socket") }
