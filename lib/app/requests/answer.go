package requests

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"termlings/lib/app/landings"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/text"
	"termlings/lib/team/mail"
	"termlings/lib/team/roster"
	"termlings/lib/team/workspace"
)

// Answer resolves a pending request and tells the asker. The answer is y, yes,
// n or no, an option's text or else its number, or the value of the variable.
func Answer(ws workspace.Dir, operator roster.Caller, id, answer, note string) (Request, error) {
	return settle(ws, operator, id, Resolved, note, func(r *Request) (err error) {
		switch {
		case r.Type == Env:
			return r.store(ws, answer)
		case r.isForHost():
			return r.allowHost(ws, strings.TrimSpace(answer))
		case r.Type == Choice:
			r.Response, err = pick(r.Options, strings.TrimSpace(answer))
		default:
			r.Response, err = yesOrNo(strings.TrimSpace(answer))
		}
		if r.granted() {
			_, err = r.Grant.Apply(ws, false)
		}
		return err
	})
}

// Dismiss closes a pending request with no answer, and tells the asker.
func Dismiss(ws workspace.Dir, operator roster.Caller, id, note string) (Request, error) {
	return settle(ws, operator, id, Dismissed, note, func(*Request) error { return nil })
}

// CheckPending returns an error if the request is closed.
func (r Request) CheckPending() error {
	if r.Status != Pending {
		return fmt.Errorf("%s is already %s", r.ID, r.Status)
	}
	return nil
}

func settle(ws workspace.Dir, operator roster.Caller, id, status, note string, decide func(*Request) error) (Request, error) {
	if operator.IsAgent() {
		return Request{}, errors.New("only the operator may close a request")
	}
	r, err := Find(ws, id)
	if err = cmp.Or(err, text.Limit("note", note, text.MaxBody)); err != nil {
		return r, err
	}
	path, _ := disk.Child(folder(ws), r.ID, ".json") // Find has read it
	err = disk.UpdateJSON(path, disk.Durable, func(stored *Request, _ bool) (err error) {
		if r, err = read(ws, r.ID); err != nil {
			return err
		}
		if err := r.CheckPending(); err != nil {
			return err
		}
		r.Status = status
		r.ResolvedAt = time.Now().UnixMilli()
		r.Note = note
		err = decide(&r)
		*stored = r
		return err
	})
	if err != nil {
		return Request{}, err
	}
	r.log(ws, operator, status, status, "detail")
	if r.Landing != "" {
		return r, landings.Start(ws)
	}
	if r.isForHost() {
		r.tellOfHost(ws, operator)
		return r, nil
	}
	message := r.message()
	if r.granted() {
		message += "\n" + r.restartForGrant(ws)
	}
	mail.Tell(ws, operator, r.ReplyAddress(ws), message)
	return r, nil
}

func (r Request) message() string {
	message := fmt.Sprintf("[REQUEST] %s is %s: %s", r.ID, r.Status, cmp.Or(r.Question, r.VarName))
	switch {
	case r.Status == Dismissed:
	case r.Type == Env:
		message += "\n" + r.Whereabouts()
	default:
		message += "\nAnswer: " + r.Response
	}
	return strings.TrimSpace(message + "\n" + r.Note)
}

func yesOrNo(answer string) (string, error) {
	switch strings.ToLower(answer) {
	case "y", "yes":
		return "yes", nil
	case "n", "no":
		return "no", nil
	}
	return "", errors.New("the answer must be yes or no")
}

// Menu returns a line for each option. It shows no numbers beside options that
// could be taken for them.
func (r Request) Menu() []string {
	numeric := slices.ContainsFunc(r.Options, func(option string) bool { return strings.Trim(option, "0123456789") == "" })
	lines := make([]string, len(r.Options))
	for i, option := range r.Options {
		lines[i] = fmt.Sprintf("%d) %s", i+1, text.Line(option))
		if numeric {
			lines[i] = "- " + text.Line(option)
		}
	}
	return lines
}

func pick(options []string, answer string) (string, error) {
	i := slices.Index(options, answer)
	if i < 0 {
		i = slices.IndexFunc(options, func(option string) bool { return strings.EqualFold(option, answer) })
	}
	if n, err := strconv.Atoi(answer); i < 0 && err == nil && n <= len(options) {
		i = n - 1
	}
	if i < 0 {
		return "", diag.Hint(errors.New("the answer is none of the options"), "give one of them or its number: %s", strings.Join(options, ", "))
	}
	return options[i], nil
}

// Withdraw closes a request that no longer needs an answer, and tells nobody.
func Withdraw(ws workspace.Dir, id, note string) error {
	path, err := disk.Child(folder(ws), id, ".json")
	if err != nil {
		return err
	}
	return disk.UpdateJSON(path, disk.Durable, func(r *Request, found bool) error {
		if !found || r.Status != Pending {
			return disk.ErrUnchanged
		}
		r.Status = Dismissed
		r.ResolvedAt = time.Now().UnixMilli()
		r.Note = note
		return nil
	})
}
