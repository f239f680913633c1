package page

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"termlings/lib/proto/cdp"
	"termlings/lib/sys/jsonx"
)

// A Message is something that a page logged, threw or failed to load.
type Message struct {
	// Kind is console, exception, request, or browser for what that says itself.
	Kind string `json:"kind"`
	// Level is error, warning, info or debug.
	Level string `json:"level"`
	Text  string `json:"text"`
	// Source is the script and line, or the address that was asked for.
	Source string `json:"source,omitempty"`
}

// A Console is the latest messages of a tab's page.
type Console struct {
	Messages []Message `json:"messages"`
	// Dropped counts the older ones, for which there was no room.
	Dropped int `json:"dropped"`
}

const mostMessages, longestMessage = 500, 2000

// A journal is a tab's console. Its counts are of all messages since the tab opened.
type journal struct {
	messages []Message
	count    int
	// The counts when the present page began, when the running command did, and
	// when errors were last reported.
	atPage, atCommand, atReport int
	asked                       map[string]Message // the unanswered requests, by id
}

func (j *journal) add(m Message) {
	if strings.HasPrefix(m.Source, "chrome-extension:") { // such as a password manager
		return
	}
	m.Text = Shorten(m.Text, longestMessage)
	j.messages = append(j.messages, m)
	j.count++
	if len(j.messages) > mostMessages { // errors outlast chatter
		oldest := max(slices.IndexFunc(j.messages[:mostMessages/2], func(m Message) bool { return m.Level != "error" }), 0)
		j.messages = slices.Delete(j.messages, oldest, oldest+1)
	}
}

// since returns the messages after the first count, as far as they are kept.
func (j *journal) since(count int) []Message {
	return slices.Clone(j.messages[max(len(j.messages)-(j.count-count), 0):])
}

// turnPage forgets the last page, but for what the running command made it say.
func (j *journal) turnPage(commanded bool) {
	j.atPage = j.count
	if commanded {
		j.atPage = j.atCommand
	}
	j.messages = j.since(j.atPage)
}

type remoteValue struct {
	Type, Subtype, Description, UnserializableValue string
	Value                                           json.RawMessage
	Preview                                         *struct {
		Overflow   bool
		Properties []struct{ Name, Value string }
	}
}

func (v remoteValue) String() string {
	if v.Type == "undefined" {
		return v.Type
	}
	if v.Preview == nil || v.Subtype != "" && v.Subtype != "array" {
		return cmp.Or(v.Description, v.UnserializableValue, jsonx.Text(v.Value))
	}
	var parts []string
	for _, p := range v.Preview.Properties {
		if v.Subtype == "array" {
			parts = append(parts, p.Value)
		} else {
			parts = append(parts, p.Name+": "+p.Value)
		}
	}
	if v.Preview.Overflow {
		parts = append(parts, "…")
	}
	if v.Subtype == "array" {
		return "[" + strings.Join(parts, ", ") + "]"
	}
	return "{" + strings.Join(parts, ", ") + "}"
}

var placeholder = regexp.MustCompile(`%[sdifoOc]`)

// formatted joins the arguments of console.log, the first of which may be a format.
func formatted(args []remoteValue) string {
	if len(args) == 0 {
		return ""
	}
	rest := args[1:]
	line := placeholder.ReplaceAllStringFunc(args[0].String(), func(verb string) string {
		if len(rest) == 0 {
			return verb
		}
		value := rest[0].String()
		rest = rest[1:]
		if verb == "%c" { // a style
			return ""
		}
		return value
	})
	parts := []string{line}
	for _, arg := range rest {
		parts = append(parts, arg.String())
	}
	return strings.Join(parts, " ")
}

type scriptPlace struct {
	URL        string
	LineNumber int // from 0
}

func (p scriptPlace) String() string {
	if p.URL == "" {
		return ""
	}
	return fmt.Sprintf("%s:%d", Bare(p.URL), p.LineNumber+1)
}

// consoleEvent is the parameters of all the events that make a message.
type consoleEvent struct {
	Type, RequestID, ErrorText, BlockedReason string
	Canceled                                  bool
	Args                                      []remoteValue
	StackTrace                                struct{ CallFrames []scriptPlace }
	ExceptionDetails                          struct {
		scriptPlace
		Text      string
		Exception remoteValue
	}
	Entry struct {
		scriptPlace
		Source, Level, Text string
	}
	Request  struct{ URL, Method string }
	Response struct{ Status int }
}

var consoleLevels = map[string]string{"error": "error", "assert": "error", "warning": "warning", "debug": "debug", "verbose": "debug"}

func (j *journal) hear(event cdp.Event) {
	const mostAsked = 2000
	var e consoleEvent
	switch event.Method {
	case "Runtime.consoleAPICalled", "Runtime.exceptionThrown", "Log.entryAdded", "Network.requestWillBeSent", "Network.responseReceived", "Network.loadingFailed":
		json.Unmarshal(event.Params, &e) // another event may give one of these names another type
	default:
		return
	}
	switch event.Method {
	case "Runtime.consoleAPICalled":
		place := append(e.StackTrace.CallFrames, scriptPlace{})[0]
		j.add(Message{"console", cmp.Or(consoleLevels[e.Type], "info"), formatted(e.Args), place.String()})
	case "Runtime.exceptionThrown":
		thrown := e.ExceptionDetails
		j.add(Message{"exception", "error", strings.TrimSpace(thrown.Text + " " + thrown.Exception.String()), thrown.scriptPlace.String()})
	case "Log.entryAdded":
		if e.Entry.Source != "network" { // those come as requests
			j.add(Message{"browser", cmp.Or(consoleLevels[e.Entry.Level], "info"), e.Entry.Text, e.Entry.scriptPlace.String()})
		}
	case "Network.requestWillBeSent":
		if j.asked == nil || len(j.asked) > mostAsked {
			j.asked = map[string]Message{}
		}
		j.asked[e.RequestID] = Message{"request", "error", e.Request.Method, Bare(e.Request.URL)}
	default:
		j.hearAnswer(e)
	}
}

func (j *journal) hearAnswer(e consoleEvent) {
	m, known := j.asked[e.RequestID]
	delete(j.asked, e.RequestID)
	switch {
	case !known, e.Canceled, strings.HasSuffix(m.Source, "/favicon.ico"): // which the page did not ask for
	case e.Response.Status >= 400:
		m.Text += fmt.Sprint(" got HTTP ", e.Response.Status)
		j.add(m)
	case e.ErrorText+e.BlockedReason != "":
		m.Text += " failed: " + cmp.Or(e.BlockedReason, e.ErrorText)
		j.add(m)
	}
}

// Console returns the messages of the present page.
func (t *Tab) Console() (c Console) {
	t.locked(func() {
		c.Messages = t.journal.since(t.journal.atPage)
		c.Dropped = t.journal.count - t.journal.atPage - len(c.Messages)
		t.journal.atReport = t.journal.count
	})
	return c
}

// Errors returns those of the present page: all, or only those that no command
// has reported. Typed is taken out of them.
func (t *Tab) Errors(all bool, typed string) (found []Message) {
	t.locked(func() {
		from := t.journal.atPage
		if !all {
			from = max(from, t.journal.atReport)
		}
		found = slices.DeleteFunc(t.journal.since(from), func(m Message) bool { return m.Level != "error" })
		t.journal.atReport = t.journal.count
	})
	for i := range found {
		if typed != "" {
			found[i].Text = strings.ReplaceAll(found[i].Text, typed, "…")
		}
	}
	return found
}
