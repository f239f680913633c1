// Package requests owns the questions that agents put to the operator, and
// their answers. The value of a variable passes through it into an .env file,
// and into no record, message or error.
package requests

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/ids"
	"termlings/lib/sys/jsonx"
	"termlings/lib/sys/text"
	"termlings/lib/team/activity"
	"termlings/lib/team/alert"
	"termlings/lib/team/confine"
	"termlings/lib/team/mail"
	"termlings/lib/team/roster"
	"termlings/lib/team/workspace"
)

// The types of request, and the statuses.
const (
	Env     = "env"
	Confirm = "confirm"
	Choice  = "choice"
	Access  = "access"

	Pending   = "pending"
	Resolved  = "resolved"
	Dismissed = "dismissed"
)

// A Request is one file of store/requests.
type Request struct {
	ID     string `json:"id"`
	TS     int64  `json:"ts" jsonx:"truncate"`
	Type   string `json:"type"`
	Status string `json:"status"`
	mail.Sender
	VarName  string   `json:"varName,omitempty"`
	Reason   string   `json:"reason,omitempty"`
	URL      string   `json:"url,omitempty"`
	EnvScope string   `json:"envScope,omitempty"`
	Question string   `json:"question,omitempty"`
	Options  []string `json:"options,omitempty"`
	// Grant is what a request for access asks for.
	Grant confine.Grant `json:"grant,omitzero"`
	// Waiting are further agents that want the same host.
	Waiting []string `json:"waiting,omitempty"`
	// Landing is the id of the landing that waits for the answer, if one does.
	Landing    string `json:"landing,omitempty"`
	ResolvedAt int64  `json:"resolvedAt,omitempty" jsonx:"truncate"`
	// Response is yes, no or an option. A request for a variable has none.
	Response string `json:"response,omitempty"`
	// Note is what the operator added to the answer or dismissal.
	Note    string       `json:"note,omitempty"`
	Unknown jsonx.Object `json:",unknown"`

	// ws is where it is stored, and whose apps may claim VarName.
	ws workspace.Dir
}

// Subject says what is asked for.
func (r Request) Subject() string {
	switch {
	case r.Type == Choice:
		return r.Question + " [" + strings.Join(r.Options, ", ") + "]"
	case r.Type != Env:
		return r.Question
	case r.Reason == "":
		return r.VarName
	}
	return r.VarName + ": " + r.Reason
}

// Paths returns what to watch for changes to requests.
func Paths(ws workspace.Dir) []string { return []string{folder(ws)} }

func folder(ws workspace.Dir) string { return ws.Path("store", "requests") }

// List returns every request, the newest first. A damaged one costs a warning.
func List(ws workspace.Dir) (list []Request, err error) {
	names, err := disk.Files(folder(ws), ".json")
	for _, id := range names {
		if r, err := read(ws, id); err != nil {
			diag.Warnf("skipped a request: %v", err)
		} else {
			list = append(list, r)
		}
	}
	slices.SortStableFunc(list, func(a, b Request) int { return cmp.Compare(b.TS, a.TS) })
	return list, err
}

func read(ws workspace.Dir, id string) (r Request, err error) {
	path, err := disk.Child(folder(ws), id, ".json")
	if err != nil {
		return r, err
	}
	if found, err := disk.ReadJSON(path, &r); err != nil || !found {
		return r, cmp.Or(err, errGone(id))
	}
	r.ID = id
	r.ws = ws
	r.Status = cmp.Or(r.Status, Pending)
	return r, nil
}

func errGone(id string) error { return fmt.Errorf("the request %s has been deleted", id) }

// Find returns the request that an id or an unambiguous prefix stands for.
func Find(ws workspace.Dir, typed string) (Request, error) {
	names, err := disk.Files(folder(ws), ".json")
	if err != nil {
		return Request{}, err
	}
	i, err := ids.Match(names, func(id string) string { return id }, typed, "request", "request list --all")
	if err != nil {
		return Request{}, err
	}
	return read(ws, names[i])
}

// Ask puts a question to the operator: one for yes or no if options is nil.
func Ask(ws workspace.Dir, asker roster.Caller, question string, options []string) (Request, error) {
	const most = 50
	r := Request{Type: Confirm, Question: question, Options: options}
	if options != nil {
		r.Type = Choice
	}
	switch {
	case strings.TrimSpace(question) == "":
		return r, errors.New("the question is empty")
	case options != nil && (len(options) < 2 || len(options) > most):
		return r, diag.Hint(fmt.Errorf("a choice needs 2 to %d options", most), "quote the question, and give each option as a word of its own")
	}
	for i, option := range options {
		if strings.TrimSpace(option) == "" || slices.Contains(options[:i], option) {
			return r, fmt.Errorf("option %d is empty or repeats another", i+1)
		}
	}
	return create(ws, asker, r)
}

// AskToLand asks whether a landing may go ahead. The answer goes to the landing
// queue, and not to the asker.
func AskToLand(ws workspace.Dir, asker roster.Caller, landing, question string) (Request, error) {
	list, err := List(ws)
	for _, earlier := range list {
		if earlier.Status == Pending && earlier.Landing == landing && earlier.Question == question {
			return earlier, nil
		}
	}
	if err != nil {
		return Request{}, err
	}
	return create(ws, asker, Request{Type: Confirm, Question: question, Landing: landing})
}

func create(ws workspace.Dir, asker roster.Caller, r Request) (Request, error) {
	if err := text.Limit("request", r.Subject()+r.URL, text.MaxBody); err != nil {
		return r, err
	}
	r.ID = "req-" + ids.Hex(8)
	r.TS = time.Now().UnixMilli()
	r.Status = Pending
	r.Sender = mail.SenderOf(asker)
	path, err := disk.Child(folder(ws), r.ID, ".json")
	if err != nil {
		return r, err
	}
	data, err := jsonx.Indent(r)
	if err == nil {
		err = disk.Create(path, data, disk.Durable)
	}
	if err == nil {
		r.log(ws, asker, "created", "asked", "summary")
		alert.Raise(ws, alert.Event{Kind: alert.Request, Agent: asker.Slug, Text: fmt.Sprintf("%s asks (%s): %s", asker.Name, r.ID, r.Subject())})
	}
	return r, err
}

func (r Request) log(ws workspace.Dir, actor roster.Caller, kind, deed, level string) {
	activity.Log(ws, actor, activity.Entry{App: "requests", Kind: kind, Level: level,
		Text: fmt.Sprintf("%s %s: %s", deed, r.ID, text.Cut(text.Line(r.Subject()), 200)), Meta: struct {
			RequestID   string `json:"requestId"`
			RequestType string `json:"requestType"`
			Status      string `json:"status"`
		}{r.ID, r.Type, r.Status}})
}
